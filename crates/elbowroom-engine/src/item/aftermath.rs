//! What closing an item leaves for somebody to look at.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::graph::{Relation, related};
use super::{Brief, Item, ItemStatus, Stored};
use crate::Result;
use crate::engine::Tx;
use crate::session::is_run;

/// An assumption that the human's answer differs from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Overruled {
    pub assumed: String,
    /// The finished items that waited on the question, or whose run asked it or assumed the answer.
    pub built_on_it: Vec<Brief>,
}

pub(super) fn overruled(tx: &Tx, before: &Item, after: &Item) -> Result<Option<Overruled>> {
    let (Some(assumed), Some(answer)) = (&before.answer, &after.answer) else { return Ok(None) };
    let is_answered = (before.status, after.status) == (ItemStatus::Assumed, ItemStatus::Done);
    if !is_answered || assumed.to_lowercase() == answer.to_lowercase() {
        return Ok(None);
    }
    let mut built = with_descendants(tx, related(tx, after, Relation::Dependant)?)?;
    for run in after.askers.iter().filter(|asker| is_run(asker)) {
        let held = Stored::select(tx, "lane = 'done' AND item -> 'last_holder' ->> 'session' = ?1", [run])?;
        built.extend(held.into_iter().map(|stored| stored.item));
    }
    let mut seen = HashSet::new();
    built.retain(|item| item.status == ItemStatus::Done && seen.insert(item.key.clone()));
    Ok(Some(Overruled { assumed: assumed.clone(), built_on_it: built.iter().map(Item::brief).collect() }))
}

/// The unfinished parts of an epic that is closed.
pub(super) fn left_open(tx: &Tx, epic: &Item) -> Result<Vec<Brief>> {
    let children = if epic.is_closed() { related(tx, epic, Relation::Child)? } else { Vec::new() };
    Ok(with_descendants(tx, children)?.iter().filter(|item| !item.is_closed()).map(Item::brief).collect())
}

fn with_descendants(tx: &Tx, mut found: Vec<Stored>) -> Result<Vec<Item>> {
    let mut next = 0;
    while let Some(stored) = found.get(next) {
        found.extend(related(tx, &stored.item, Relation::Child)?);
        next += 1;
    }
    Ok(found.into_iter().map(|stored| stored.item).collect())
}
