//! The tasks in the columns of a board. What awaits the human is in the inbox instead.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::overview::Unclaimed;
use super::query::Query;
use super::record::Lane;
use super::{Filter, Items, Stored};
use crate::Result;
use crate::engine::Tx;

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
    let unclaimed = Unclaimed::new(tx)?;
    let held: &HashSet<String> = &unclaimed.held.keys().cloned().collect();
    let column = |mut keys: Vec<String>, is_held: bool, total: Option<usize>| -> Result<Items> {
        keys.retain(|key| held.contains(key) == is_held && found.as_ref().is_none_or(|found| found.contains(key)));
        let items = Stored::entries(tx, &keys[..limit.min(keys.len())], None)?;
        Ok(Items { items, more: total.unwrap_or(keys.len()).saturating_sub(limit), uncounted: false })
    };
    let lane = |lane: Lane, order: &str| {
        let total = found.is_none().then(|| unclaimed.count(tx, lane)).transpose()?;
        let enough = total.and_then(|_| limit.saturating_add(held.len()).try_into().ok()).unwrap_or(i64::MAX);
        let sql = format!("SELECT key FROM items WHERE lane = '{}' ORDER BY {order} LIMIT ?1", lane.as_ref());
        column(tx.db.all(&sql, [enough], |row| row.get(0))?, false, total)
    };
    Ok(Columns {
        ready: lane(Lane::Free, "priority, id")?,
        claimed: column(everything.among(tx, held)?, true, None)?,
        blocked: lane(Lane::Blocked, "priority, id")?,
        done: lane(Lane::Done, "item ->> 'updated_at' DESC, id DESC")?,
    })
}
