//! Adding an item.

use serde::{Deserialize, Serialize};

use super::{Entry, Fields, Item, ItemKind, Stored, graph, key};
use crate::engine::Tx;
use crate::{Caller, Engine, Error, Request, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct AddItem {
    /// `None` has one made up.
    pub key: Option<String>,
    pub kind: ItemKind,
    /// The title is required.
    pub fields: Fields,
    /// Items that are to come after the new one, as a task does after the question that holds it up.
    pub blocks: Vec<String>,
}

impl Request for AddItem {
    type Reply = Entry;

    fn apply(mut self, engine: &Engine, caller: &Caller) -> Result<Entry> {
        self.fields.title.get_or_insert_default();
        let body = self.fields.checked_body()?.unwrap_or_default();
        engine.write_durably_as(caller, |tx, me| {
            let mut item = Item::new(tx, self.free_key(tx)?, self.kind);
            self.fields.apply_to(tx, &mut item)?;
            item.askers.extend((self.kind != ItemKind::Task).then(|| me.id.clone()));
            let mut stored = Stored::insert(tx, item, body, &[])?;
            graph::relink(tx, None, &stored.item)?;
            // Only its parent waits on a new item, so without one there is no cycle.
            if stored.item.parent.is_some() {
                graph::refuse_cycle(tx, &stored.item)?;
            }
            if stored.find_lane(tx)? {
                stored.save(tx)?;
            }
            stored.item.record(tx, &me.id, "add", &stored.item.title)?;
            graph::settle_around(tx, &me.id, None, &stored)?;
            for blocked in &self.blocks {
                let fields = Fields { after: vec![stored.item.key.clone()], ..Fields::default() };
                super::update::perform(tx, me, Stored::load(tx, blocked)?, &super::Step::Edit(fields), None)?;
            }
            stored.entry(tx, Some(&me.identity()))
        })
    }
}

impl AddItem {
    fn free_key(&self, tx: &Tx) -> Result<String> {
        if let Some(typed) = &self.key {
            let key = key::checked(typed)?;
            return match Stored::find(tx, key)? {
                Some(taken) => Err(Error::bad_input(format!("There is already an item {}.", taken.item.key))
                    .hint("Edit that one, or leave the key out to have one made up.")),
                None => Ok(key.to_owned()),
            };
        }
        let last = tx.db.one("SELECT max(id) FROM items", [], |row| row.get::<Option<i64>>(0))?.flatten();
        Ok(key::find(tx, &format!("{} {last:?}", tx.now), |_| false)?.0)
    }
}
