//! Which items have a live claim. It is asked at every look at the board, so it reads only what says so.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::record::Lane;
use crate::Result;
use crate::claim::Record;
use crate::engine::Tx;
use crate::session::Session;
use crate::store::{Params, Word, among};

const ALL: &str = "anchor > '//' AND anchor < '/0'";
const LANE: &str = "(SELECT lane FROM items WHERE items.key = claims.key)";

/// The keys, in lower case.
pub(super) fn keys(tx: &Tx) -> Result<HashSet<String>> {
    Ok(select(tx, "NULL", ALL, [])?.into_keys().collect())
}

/// Those of these keys.
pub(super) fn among_keys(tx: &Tx, keys: &[String]) -> Result<HashSet<String>> {
    let (anchors, condition) = (Record::item_anchors(tx, keys), format!("anchor {}", among("?1")));
    Ok(select(tx, "NULL", &condition, [&anchors])?.into_keys().collect())
}

/// All of them, with their lanes. A clone has none for a team's items.
pub(super) fn lanes(tx: &Tx) -> Result<HashMap<String, Option<Lane>>> {
    select(tx, LANE, ALL, [])
}

fn select(tx: &Tx, lane: &str, anchors: &str, params: impl Params) -> Result<HashMap<String, Option<Lane>>> {
    let sql = format!(
        "SELECT renewed_at, ttl, lapsed_at, claims.process, key, session, {lane}, quiet_at, ended_at, sessions.process \
         FROM claims CROSS JOIN sessions WHERE {anchors} AND kind = 'item' AND sessions.id = session"
    );
    let (mut held, mut holders) = (HashMap::new(), HashMap::new());
    tx.db.each(&sql, params, |row| {
        let holder = match holders.entry(row.get::<String>(5)?) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let vitals = Session::read_vitals(tx, new.key(), row, 7)?;
                *new.insert(vitals)
            }
        };
        if Record::is_live(tx, row, 0, Some(holder))? {
            held.insert(row.get(4)?, row.get::<Option<Word<Lane>>>(6)?.map(|word| word.0));
        }
        Ok(())
    })?;
    Ok(held)
}
