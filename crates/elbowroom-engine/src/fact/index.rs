//! Finding the facts about a path by looking only along that path, since hooks do it on every edit.

use std::collections::BTreeSet;

use elbowroom_pattern::Pattern;
use serde::{Deserialize, Serialize};

use super::{Fact, FactRecord, Wording};
use crate::Result;
use crate::engine::Tx;
use crate::filing::{Place, anchor_of, example, places_near};
use crate::memo::{Memo, Named};
use crate::repair::Losses;
use crate::store::Json;
use crate::workspace::Scope;

/// The facts in force whose patterns share an anchor, under which they are kept.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Anchored(Vec<Pointer>);

/// A fact's id, and its pattern's encoded form.
#[derive(Serialize, Deserialize)]
struct Pointer(String, String);

impl Memo for Anchored {
    const TOPIC: &'static str = "facts-on";
}

pub(super) fn update(tx: &Tx, before: Option<&Wording>, after: &Wording) -> Result<()> {
    let id = &after.fact.id;
    for (wording, is_added) in before.map(|before| (before, false)).into_iter().chain([(after, true)]) {
        let Some(pattern) = wording.pattern().filter(|_| wording.fact.forgotten.is_none()) else { continue };
        let anchor = anchor_of(&pattern);
        let mut here = Anchored::get(tx, &anchor, "")?.unwrap_or_default();
        here.0.retain(|Pointer(other, ..)| other != id);
        here.0.extend(is_added.then(|| Pointer(id.clone(), pattern.encode())));
        if here.0.is_empty() { Anchored::remove(tx, &anchor, "") } else { here.put(tx, &anchor, "") }?;
    }
    Ok(())
}

/// The ids of the facts in force whose patterns overlap any of these.
fn near<'a>(tx: &Tx, patterns: impl IntoIterator<Item = &'a Pattern>) -> Result<BTreeSet<String>> {
    let mut ids = BTreeSet::new();
    for pattern in patterns {
        let path = pattern.as_path();
        let meets = |Pointer(_, encoded): &Pointer| example(encoded, pattern, path.as_deref()).is_some();
        for place in places_near(pattern, |least, most| Anchored::last_key(tx, least, most))? {
            let found = match place {
                Place::At(anchor) => Vec::from_iter(Anchored::get(tx, &anchor, "")?),
                Place::Between((first, past)) => {
                    Anchored::between(tx, &first, &past)?.into_iter().map(|it| it.memo).collect()
                }
            };
            ids.extend(found.into_iter().flat_map(|here| here.0).filter(meets).map(|Pointer(id, _)| id));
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
