//! Taking in what a joining clone brings, so that nothing is lost and nothing doubled, however often it joins.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::claim;
use crate::engine::Tx;
use crate::export::{self, Record};
use crate::fact::FactRecord;
use crate::item::ItemRecord;
use crate::session::Session;
use crate::team::card::Holding;
use crate::team::protocol::skew;
use crate::{Caller, Engine, Error, Request, Result, Time, activity};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Move {
    pub(in crate::team) records: Vec<Record>,
    /// For a clone that has left before: the ids of the items and pads that it has not changed since, and the other
    /// items as they were then.
    pub(in crate::team) untouched: HashSet<String>,
    pub(in crate::team) bases: HashMap<String, ItemRecord>,
    /// The live claims on items and the repo marker, each with its session as the clone knows it.
    pub(in crate::team) claims: Vec<(String, Holding)>,
    pub(in crate::team) now: Time,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Moved {
    pub items: usize,
    pub messages: usize,
    pub facts: usize,
    pub pads: usize,
    /// How many the project had already.
    pub known: usize,
    /// Those of them to which the clone has added something.
    pub reconciled: Vec<String>,
    /// Where the project had something else under an item's key or a pad's id: the old one, and the new.
    pub renamed: Vec<(String, String)>,
}

impl Request for Move {
    type Reply = Moved;

    fn apply(mut self, engine: &Engine, _: &Caller) -> Result<Moved> {
        engine.write(|tx| {
            let origin = tx.origin().ok_or_else(|| Error::bad_input("Only a team's server takes in a clone."))?;
            let (by, mut moved) = (origin.qualify(crate::item::HUMAN), Moved::default());
            let (records, keys) = self.make_room(tx, &by, &origin.person, &mut moved)?;
            let export::Merged { messages, facts, pads, known, .. } = export::add(tx, &by, &records)?;
            let items = moved.items;
            let summary = format!("{} joined with items: {items}, facts: {facts}, pads: {pads}", origin.person);
            activity::record(tx, None, "import", None, &summary)?;

            let skew = skew(self.now, tx.now);
            for (session, mut claim) in self.claims {
                claim.check()?;
                claim.shift(|at| at.shifted(skew));
                claim.worktree = origin.qualify(&claim.worktree);
                if let Some(key) = keys.get(&claim.subject.to_lowercase()).filter(|_| claim.kind == claim::Kind::Item) {
                    claim.subject.clone_from(key);
                }
                if let Some(holder) = Session::load(tx, &origin.qualify(&session))? {
                    claim::carry_over(tx, &holder, claim.record(tx, &holder.id)?)?;
                }
            }
            Ok(Moved { messages, facts, pads, known: known + moved.known, ..moved })
        })
    }
}

/// Records with their places in the list, and the new key for each old one, in lower case, that has changed.
type Arrivals = (Vec<(usize, Record)>, HashMap<String, String>);

impl Move {
    /// Settles each record that meets one of the project's, and returns those that are left to add.
    fn make_room(&mut self, tx: &Tx, by: &str, person: &str, moved: &mut Moved) -> Result<Arrivals> {
        let (records, mut keys) = (std::mem::take(&mut self.records), HashMap::new());
        for record in &records {
            if let Record::Item(item) = record
                && let Some(key) = item.other_key(tx, person)?
            {
                moved.renamed.push((item.item.key.clone(), key.clone()));
                keys.insert(item.item.key.to_lowercase(), key);
            }
        }
        let (mut rest, mut differing, sentences) = (Vec::new(), Vec::new(), FactRecord::sentences(tx)?);
        for (place, mut record) in records.into_iter().enumerate() {
            let is_settled = match &mut record {
                Record::Item(item) => {
                    item.rekey(&keys);
                    let base = if self.untouched.contains(&item.item.key) {
                        Some(&**item)
                    } else {
                        self.bases.get(&item.item.key)
                    };
                    let differs = item.differs_from_stored(tx, base)?;
                    differing.extend(differs.is_some_and(|differs| differs).then(|| item.clone()));
                    differs.is_some()
                }
                Record::Message(message) => {
                    message.rekey(&keys);
                    false
                }
                Record::Fact(fact) => {
                    let was_changed = fact.reconcile(tx, &sentences)?;
                    moved.reconciled.extend((was_changed == Some(true)).then(|| fact.now.fact.id.clone()));
                    was_changed.is_some()
                }
                Record::Pad(pad) => {
                    let id = pad.id().to_owned();
                    let is_known = pad.make_room(tx, person, self.untouched.contains(&id))?;
                    moved.renamed.extend((pad.id() != id).then(|| (id, pad.id().to_owned())));
                    is_known
                }
                _ => false,
            };
            if is_settled { moved.known += 1 } else { rest.push((place + 1, record)) }
        }
        // New items go in first, since a changed one may have come to wait on them.
        let (items, rest): (Vec<_>, Vec<_>) =
            rest.into_iter().partition(|(_, record)| matches!(record, Record::Item(_)));
        moved.items = export::add(tx, by, &items)?.items;
        for item in differing {
            let hint =
                format!("The team's {} has other links than this clone's. Edit yours, and join again.", item.item.key);
            item.reconcile(tx, by, self.bases.get(&item.item.key)).map_err(|error| match error.code {
                crate::Code::BadInput => error.hint(hint),
                _ => error,
            })?;
            moved.reconciled.push(item.item.key);
        }
        Ok((rest, keys))
    }
}
