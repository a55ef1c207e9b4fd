//! Items in an export.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::fields::{MAX_AFTER, MAX_PATHS, MAX_TITLE, at_most, checked_priority, push_new};
use super::{Fields, Item, Note, Stored, graph, key};
use crate::engine::Tx;
use crate::export::{Arrival, check_id, on_line};
use crate::store::Json;
use crate::text::{self, quote};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemRecord {
    #[serde(flatten)]
    pub(crate) item: Item,
    pub(super) body: String,
    pub(super) notes: Vec<Note>,
}

impl ItemRecord {
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        tx.db.all("SELECT item, body, notes FROM items ORDER BY id", [], |row| {
            let (Json(item), body, Json(notes)) = row.try_into()?;
            Ok(Self { item, body, notes })
        })
    }

    pub(super) fn of(tx: &Tx, stored: Stored) -> Result<Self> {
        let (body, notes) = stored.body_and_notes(tx)?;
        Ok(Self { item: stored.item, body, notes })
    }

    /// [`connect_imported`] follows, once all are in.
    pub(crate) fn import(&self, tx: &Tx) -> Result<Arrival> {
        let key = key::checked(&self.item.key)?;
        check_id(&self.item.key)?;
        if let Some(found) = Stored::find(tx, key)? {
            return Ok(Arrival::beside(Self::of(tx, found)? == *self));
        }
        self.check()?;
        Stored::insert(tx, self.item.clone(), &self.body, &self.notes).map(|_| Arrival::Added)
    }

    pub(super) fn check(&self) -> Result<()> {
        let item = &self.item;
        text::within("title", &item.title, MAX_TITLE)?;
        Fields { body: Some(self.body.clone()), ..Fields::default() }.checked_body()?;
        checked_priority(item.priority.into())?;
        at_most(MAX_AFTER, "items to come after", item.after.len())?;
        at_most(MAX_PATHS, "paths", item.paths.len())?;
        item.list.iter().chain(&item.audience).try_for_each(|name| text::name("name", name).map(drop))?;
        if let Some(commit) = item.commit.as_ref().filter(|commit| !commit.bytes().all(|b| b.is_ascii_hexdigit())) {
            return Err(Error::bad_input(format!("{} is not a commit's hash.", quote(commit))));
        }
        Ok(())
    }
}

/// Links new items, each given with its line, and settles whose turn it is.
pub(crate) fn connect_imported(tx: &Tx, by: &str, added: &[(usize, &str)]) -> Result<()> {
    for &(line, key) in added {
        let mut stored = Stored::load(tx, key)?;
        let existing = |other: &String| -> Result<String> {
            let missing = || {
                Error::bad_input(format!("{key} refers to {}, which is neither here nor in the file.", quote(other)))
            };
            Ok(Stored::find(tx, other)?.ok_or_else(missing).map_err(on_line(line))?.item.key)
        };
        stored.item.parent = stored.item.parent.as_ref().map(existing).transpose()?;
        for other in std::mem::take(&mut stored.item.after) {
            push_new(&mut stored.item.after, existing(&other)?);
        }
        if graph::relink(tx, None, &stored.item)? {
            stored.save(tx)?;
        }
    }
    if let Some(cycle) = graph::find_cycle(tx, added.iter().map(|(_, key)| *key))? {
        return Err(graph::cycle_error(cycle));
    }
    let mut parents = HashSet::new();
    for &(line, key) in added {
        let mut stored = Stored::load(tx, key)?;
        if stored.find_lane(tx).map_err(on_line(line))? {
            stored.save(tx)?;
        }
        // A parent that was here before has gained a child to wait on.
        if stored.item.parent.clone().is_some_and(|parent| parents.insert(parent)) {
            graph::settle_around(tx, by, None, &stored)?;
        }
    }
    Ok(())
}
