//! Making a board out of the items that a repair has saved.

use std::collections::BTreeSet;

use super::record::Lane;
use super::{Stored, graph};
use crate::Result;
use crate::engine::Tx;
use crate::repair::Losses;

/// `known` are the keys that there were, in lower case. An item no longer waits on one that is gone.
pub(crate) fn mend(tx: &Tx, known: &BTreeSet<String>, lost: &mut Losses) -> Result<()> {
    let keys = "SELECT id, coalesce(key, ''), item ->> 'key' FROM items";
    for (id, column, key) in tx.db.all(keys, [], |row| <(i64, String, String)>::try_from(row))? {
        if column != key.to_lowercase() {
            tx.db.execute("DELETE FROM items WHERE id = ?1", [id])?;
        }
    }
    tx.db.execute("UPDATE items SET lane = 'free', body = coalesce(body, '')", [])?;
    let mut all = Stored::select(tx, "TRUE", [])?;
    let saved: BTreeSet<_> = all.iter().map(|stored| stored.item.key.to_lowercase()).collect();
    lost.items.extend(known.difference(&saved).cloned());
    let mut is_gone = |key: &String| {
        let gone = Some(key.to_lowercase()).filter(|key| !saved.contains(key));
        gone.map(|key| lost.items.insert(key)).is_some()
    };
    for stored in &mut all {
        stored.item.after.retain(|key| !is_gone(key));
        stored.item.parent.take_if(|key| is_gone(key));
        stored.lane = Lane::of(&stored.item, false);
        graph::relink(tx, None, &stored.item)?;
        stored.save(tx)?;
    }
    for stored in &mut all {
        if stored.find_lane(tx)? {
            stored.save(tx)?;
        }
    }
    super::recount(tx)
}
