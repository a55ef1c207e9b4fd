//! The tasks in the columns of a board. What awaits the human is in the inbox instead.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::list::{Query, held};
use super::{Filter, Items, Stored};
use crate::Result;
use crate::engine::Tx;
use crate::store::params;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Columns {
    /// Unclaimed and waiting on nothing, whichever agent they are for.
    pub ready: Items,
    pub claimed: Items,
    pub blocked: Items,
    /// The last to be ticked first. The other columns are in turn.
    pub done: Items,
}

pub(crate) fn columns(tx: &Tx, find: Option<&str>, limit: usize) -> Result<Columns> {
    let everything = Query::new(Filter::All, None, None);
    let found: Option<HashSet<String>> =
        find.map(|words| everything.search(tx, words)).transpose()?.map(Vec::into_iter).map(Iterator::collect);
    let held = held(tx)?;
    let column = |mut keys: Vec<String>, is_held: bool| {
        keys.retain(|key| held.contains(key) == is_held && found.as_ref().is_none_or(|found| found.contains(key)));
        let items = keys.iter().take(limit).map(|key| Stored::load(tx, key)?.entry(tx, None));
        Ok(Items { items: items.collect::<Result<_>>()?, more: keys.len().saturating_sub(limit) })
    };
    let lane = |lane: &str, order: &str| {
        let sql = format!("SELECT key FROM items WHERE lane = ?1 ORDER BY {order}");
        tx.db.all(&sql, params![lane], |row| row.get(0)).and_then(|keys| column(keys, false))
    };
    Ok(Columns {
        ready: lane("free", "priority, id")?,
        claimed: column(everything.among(tx, &held)?, true)?,
        blocked: lane("blocked", "priority, id")?,
        done: lane("done", "item ->> 'updated_at' DESC, id DESC")?,
    })
}
