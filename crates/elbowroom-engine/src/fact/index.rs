//! Finding the facts about a path by looking only along that path, since hooks do it on every edit.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use elbowroom_pattern::Pattern;
use serde::{Deserialize, Serialize};

use super::{Fact, FactRecord, Wording};
use crate::Result;
use crate::claim::range_beneath;
use crate::engine::Tx;
use crate::memo::{Memo, Named};
use crate::repair::Losses;
use crate::store::Json;
use crate::workspace::Scope;

/// The facts in force whose patterns share an anchor, under which they are kept.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Anchored(Vec<Pointer>);

/// A fact's id, and its pattern's needle and encoded form.
#[derive(Serialize, Deserialize)]
struct Pointer(String, String, String);

impl Memo for Anchored {
    const TOPIC: &'static str = "facts-at";
}

pub(super) fn update(tx: &Tx, before: Option<&Wording>, after: &Wording) -> Result<()> {
    let id = &after.fact.id;
    for (wording, is_added) in before.map(|before| (before, false)).into_iter().chain([(after, true)]) {
        let Some(pattern) = wording.pattern().filter(|_| wording.fact.forgotten.is_none()) else { continue };
        let anchor = pattern.anchor();
        let mut here = Anchored::get(tx, &anchor, "")?.unwrap_or_default();
        here.0.retain(|Pointer(other, ..)| other != id);
        here.0.extend(is_added.then(|| Pointer(id.clone(), pattern.needle(), pattern.encode())));
        if here.0.is_empty() { Anchored::remove(tx, &anchor, "") } else { here.put(tx, &anchor, "") }?;
    }
    Ok(())
}

/// The ids of the facts in force whose patterns overlap any of these.
fn near<'a>(tx: &Tx, patterns: impl IntoIterator<Item = &'a Pattern>) -> Result<BTreeSet<String>> {
    let (mut ids, mut along) = (BTreeSet::new(), BTreeMap::new());
    for pattern in patterns {
        let (anchor, path) = (pattern.anchor(), pattern.as_path());
        let meets = |Pointer(_, needle, encoded): &&Pointer| match &path {
            Some(path) => path.contains(needle) && Pattern::decode(encoded).is_ok_and(|own| own.matches(path)),
            None => Pattern::decode(encoded).is_ok_and(|own| own.overlap(pattern).is_some()),
        };
        let mut look_in = |here: &Anchored| ids.extend(here.0.iter().filter(meets).map(|Pointer(id, ..)| id.clone()));
        for above in anchor.match_indices('/').map(|(at, _)| &anchor[..at]).chain(["", &anchor]) {
            look_in(match along.entry(above.to_owned()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Anchored::get(tx, above, "")?.unwrap_or_default()),
            });
        }
        if path.is_none() {
            let (first, past) = range_beneath(&anchor);
            Anchored::between(tx, &first, &past)?.iter().for_each(|beneath| look_in(&beneath.memo));
        }
    }
    Ok(ids)
}

/// The facts in force about any of these scopes, pinned ones first.
pub(crate) fn about(tx: &Tx, scopes: &[Scope]) -> Result<Vec<Fact>> {
    let mut facts = Vec::new();
    for id in near(tx, scopes.iter().map(|scope| &scope.pattern))? {
        facts.extend(FactRecord::find(tx, &id)?.map(|stored| stored.now.fact));
    }
    facts.sort_by_key(Fact::rank);
    Ok(facts)
}

/// Makes the index again from the facts that a repair has saved. `known` are ids that there were.
pub(crate) fn reindex(tx: &Tx, mut known: Vec<String>, lost: &mut Losses) -> Result<()> {
    let sql = "SELECT body FROM memos WHERE topic = ?1";
    let indexed = tx.db.all(sql, [Anchored::TOPIC], |row| Ok(row.get::<Json<Anchored>>(0).ok()))?;
    known.extend(indexed.into_iter().flatten().flat_map(|Json(anchored)| anchored.0).map(|Pointer(id, ..)| id));
    for id in known {
        lost.facts.extend(FactRecord::find(tx, &id)?.is_none().then(|| id.to_lowercase()));
    }
    tx.db.execute("DELETE FROM memos WHERE topic = ?1", [Anchored::TOPIC])?;
    FactRecord::by_id(tx)?.iter().try_for_each(|stored| update(tx, None, &stored.now))
}
