//! Items as they are stored.

use std::collections::HashMap;

use strum::{AsRefStr, EnumString};

use super::{Entry, HUMAN, Item, ItemKind, ItemStatus, Note, counts, graph};
use crate::claim::{Claim, Record, Subject};
use crate::engine::Tx;
use crate::session::Identity;
use crate::store::{Json, Params, Row, RowResult, Word, among, params};
use crate::text::quote;
use crate::{Code, Error, Result, activity};

const DEFAULT_PRIORITY: u8 = 2;
const ENTRIES_AT_ONCE: usize = 500;

/// An item's status, with `Open` split by whose turn it is. Writers keep it true, so that finding what is ready
/// is one look at an index. Claims play no part in it, since they lapse with no write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, AsRefStr, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Lane {
    Free,
    Blocked,
    Human,
    Parked,
    Assumed,
    Done,
    Archived,
}

/// An SQL condition for the lanes that hold up whatever waits on them.
pub(super) const UNFINISHED: &str = "lane IN ('free', 'blocked', 'human', 'parked')";

impl Lane {
    pub(super) fn of(item: &Item, is_blocked: bool) -> Self {
        match item.status {
            ItemStatus::Open if is_blocked => Self::Blocked,
            ItemStatus::Open if item.audience.as_deref() == Some(HUMAN) => Self::Human,
            ItemStatus::Open => Self::Free,
            ItemStatus::Parked => Self::Parked,
            ItemStatus::Assumed => Self::Assumed,
            ItemStatus::Done => Self::Done,
            ItemStatus::Archived => Self::Archived,
        }
    }

    pub(super) fn is_finished(self) -> bool {
        matches!(self, Self::Assumed | Self::Done | Self::Archived)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Stored {
    id: i64,
    pub(super) lane: Lane,
    pub(crate) item: Item,
}

impl Item {
    pub(super) fn new(tx: &Tx, key: String, kind: ItemKind) -> Self {
        Self {
            key,
            revision: 1,
            title: String::new(),
            status: ItemStatus::Open,
            kind,
            priority: DEFAULT_PRIORITY,
            list: None,
            audience: (kind != ItemKind::Task).then(|| HUMAN.to_owned()),
            parent: None,
            after: Vec::new(),
            paths: Vec::new(),
            attempts: 0,
            times_put_off: 0,
            answer: None,
            commit: None,
            askers: Vec::new(),
            last_holder: None,
            origin: None,
            created_at: tx.now,
            updated_at: tx.now,
        }
    }

    pub(super) fn is_for(&self, me: Option<&Identity>) -> bool {
        self.audience.as_ref().is_none_or(|audience| me.is_some_and(|me| me.audiences().contains(audience)))
    }

    /// Fails if the item has changed since the caller read it.
    pub(super) fn guard(&self, read: Option<u32>) -> Result<()> {
        match read.filter(|read| *read != self.revision) {
            Some(read) => Err(Error::stale(&self.key, read, self.revision)),
            None => Ok(()),
        }
    }

    pub(super) fn record(&self, tx: &Tx, by: &str, kind: &str, detail: &str) -> Result<()> {
        activity::record_claim(tx, by, kind, &self.subject(tx), detail)
    }

    pub(crate) fn subject(&self, tx: &Tx) -> Subject {
        Subject::item(&self.key, tx.workspace)
    }

    /// There are several when a holder's child has claimed it too.
    pub(crate) fn live_claims(&self, tx: &Tx) -> Result<Vec<Claim>> {
        let claims = Record::on(tx, &self.subject(tx))?.into_iter().map(|record| record.judge(tx));
        claims.filter(|claim| claim.as_ref().map_or(true, |claim| claim.live)).collect()
    }
}

impl Stored {
    fn read(row: &Row) -> RowResult<Self> {
        Ok(Self { id: row.get(0)?, lane: row.get::<Word<Lane>>(1)?.0, item: row.get::<Json<Item>>(2)?.0 })
    }

    /// The items whose rows meet an SQL condition, which may go on to order and limit them.
    pub(super) fn select(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        tx.db.all(&format!("SELECT id, lane, item FROM items WHERE {condition}"), params, Self::read)
    }

    pub(crate) fn find(tx: &Tx, key: &str) -> Result<Option<Self>> {
        tx.db.one("SELECT id, lane, item FROM items WHERE key = ?1", [key.trim().to_lowercase()], Self::read)
    }

    pub(crate) fn load(tx: &Tx, key: &str) -> Result<Self> {
        match Self::find(tx, key)? {
            Some(found) => Ok(found),
            None => Err(unknown(tx, &format!("There is no item {}.", quote(key)))?),
        }
    }

    /// The caller links it and settles its lane.
    pub(super) fn insert(tx: &Tx, item: Item, body: &str, notes: &[Note]) -> Result<Self> {
        let lane = Lane::of(&item, false);
        let id = tx.db.insert(
            "INSERT INTO items (key, lane, priority, audience, list, item, body, notes) \
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            params![
                item.key.to_lowercase(),
                Word(lane),
                item.priority,
                item.audience,
                item.list,
                Json(&item),
                body,
                Json(notes)
            ],
        )?;
        counts::adjust(tx, id, 1)?;
        Ok(Self { id, lane, item })
    }

    pub(super) fn save(&self, tx: &Tx) -> Result<()> {
        let Self { id, lane, item } = self;
        let sql = "UPDATE items SET lane = ?2, priority = ?3, audience = ?4, list = ?5, item = ?6 WHERE id = ?1";
        counts::adjust(tx, *id, -1)?;
        tx.db.execute(sql, params![id, Word(lane), item.priority, item.audience, item.list, Json(item)])?;
        counts::adjust(tx, *id, 1)
    }

    /// Saves a change that moves it in no list.
    pub(super) fn save_in_place(&self, tx: &Tx) -> Result<()> {
        tx.db.execute("UPDATE items SET item = ?2 WHERE id = ?1", params![self.id, Json(&self.item)]).map(drop)
    }

    pub(super) fn body_and_notes(&self, tx: &Tx) -> Result<(String, Vec<Note>)> {
        let read = |row: &Row| Ok((row.get(0)?, row.get::<Json<_>>(1)?.0));
        Ok(tx.db.one("SELECT body, notes FROM items WHERE id = ?1", [self.id], read)?.unwrap_or_default())
    }

    pub(super) fn set_body(&self, tx: &Tx, body: &str) -> Result<()> {
        tx.db.execute("UPDATE items SET body = ?2 WHERE id = ?1", params![self.id, body]).map(drop)
    }

    pub(super) fn add_note(&self, tx: &Tx, by: &str, text: &str) -> Result<()> {
        let (_, mut notes) = self.body_and_notes(tx)?;
        notes.push(Note { by: by.to_owned(), at: tx.now, text: text.to_owned() });
        self.set_notes(tx, &notes)
    }

    pub(super) fn set_notes(&self, tx: &Tx, notes: &[Note]) -> Result<()> {
        tx.db.execute("UPDATE items SET notes = ?2 WHERE id = ?1", params![self.id, Json(notes)]).map(drop)
    }

    pub(crate) fn entry(self, tx: &Tx, me: Option<&Identity>) -> Result<Entry> {
        let holder = self.item.live_claims(tx)?.into_iter().next();
        self.entry_with(tx, holder, me)
    }

    /// The entries of these keys, which are in lower case, in their order.
    pub(crate) fn entries(tx: &Tx, keys: &[String], me: Option<&Identity>) -> Result<Vec<Entry>> {
        let sql = format!("SELECT id, lane, item, key FROM items WHERE key {}", among("?1"));
        let mut entries = Vec::with_capacity(keys.len());
        for keys in keys.chunks(ENTRIES_AT_ONCE) {
            let found = tx.db.all(&sql, [Json(keys)], |row| Ok((row.get::<String>(3)?, Self::read(row)?)))?;
            let (mut found, mut holders) = (found.into_iter().collect::<HashMap<_, _>>(), HashMap::new());
            for record in Record::on_items(tx, keys)?.into_iter().rev() {
                holders.extend(
                    Some(record.judge(tx)?).filter(|claim| claim.live).map(|claim| (record.subject.key, claim)),
                );
            }
            for (key, stored) in keys.iter().filter_map(|key| found.remove_entry(key)) {
                entries.push(stored.entry_with(tx, holders.remove(&key), me)?);
            }
        }
        Ok(entries)
    }

    fn entry_with(self, tx: &Tx, holder: Option<Claim>, me: Option<&Identity>) -> Result<Entry> {
        let waits_on = if self.lane == Lane::Blocked { graph::waits_on(tx, &self.item)? } else { Vec::new() };
        let ready = self.lane == Lane::Free && holder.is_none() && self.item.is_for(me);
        Ok(Entry { item: self.item, ready, waits_on, holder })
    }
}

/// The error for a key that names nothing, with some that do.
pub(crate) fn unknown(tx: &Tx, cause: &str) -> Result<Error> {
    let open = Stored::select(tx, &format!("{UNFINISHED} ORDER BY priority, id LIMIT 3"), [])?;
    let mention = |Stored { item, .. }: &Stored| format!("{} {:?}", item.key, crate::text::cut(&item.title, 60));
    let others = match open.iter().map(mention).collect::<Vec<_>>() {
        none if none.is_empty() => "No item is open.".to_owned(),
        some => format!("Some open items: {}.", some.join(", ")),
    };
    Ok(Error::new(Code::UnknownItem, format!("{cause} {others}")))
}
