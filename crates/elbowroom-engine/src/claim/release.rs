//! Giving claims up.

use serde::{Deserialize, Serialize};

use super::ending::{release, take_away};
use super::{Claim, Kind, Record, Subject, Subjects, release_own};
use crate::engine::Tx;
use crate::session::Session;
use crate::{Caller, Engine, Request, Result, item};

/// Releases all of the subjects or none. Releasing what nobody holds is no error.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Release {
    /// `None` means all of the caller's claims, and with `steal` everyone's.
    pub subjects: Option<Subjects>,
    /// Ends others' live claims too.
    pub steal: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Released {
    pub released: Vec<Claim>,
    /// The live claims that refused it.
    pub held_by_others: Vec<Claim>,
    /// The subjects that nobody held.
    pub not_held: Vec<String>,
    /// What the caller holds, given when something was not held, since that is often a slip in spelling.
    pub still_held: Vec<Claim>,
}

impl Request for Release {
    type Reply = Released;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Released> {
        let subjects =
            self.subjects.as_ref().map(|typed| typed.sorted(engine)?.resolve(&engine.workspace)).transpose()?;
        engine.try_write_as(caller, |tx, me| {
            let mut reply = Released::default();
            match subjects.clone() {
                None if self.steal => {
                    // In a team, everyone is everyone in the caller's clone.
                    let mut all = Record::all(tx)?;
                    all.retain(|record| tx.origin().is_none_or(|origin| origin.own(&record.session).is_some()));
                    self.end(tx, me, all, &mut reply)?;
                }
                None => reply.released = release_own(tx, me, caller)?,
                Some(subjects) => {
                    for (subject, _) in subjects {
                        if subject.kind == Kind::Item {
                            item::Stored::load(tx, &subject.shown)?;
                        }
                        let mut records = Record::on(tx, &subject)?;
                        if subject.kind == Kind::Area {
                            // A path releases its lease too, without the need to repeat --file.
                            records.extend(Record::on(tx, &Subject { kind: Kind::File, ..subject.clone() })?);
                        }
                        reply.not_held.extend(records.is_empty().then_some(subject.shown));
                        self.end(tx, me, records, &mut reply)?;
                    }
                }
            }
            if !reply.held_by_others.is_empty() {
                tx.abandon();
                reply.released.clear();
            } else if !reply.not_held.is_empty() {
                let own =
                    Record::of_session(tx, &me.id)?.iter().map(|own| own.judge(tx)).collect::<Result<Vec<_>>>()?;
                reply.still_held = own.into_iter().filter(|claim| claim.live).collect();
            }
            Ok(reply)
        })
    }
}

impl Release {
    fn end(&self, tx: &Tx, me: &Session, records: Vec<Record>, reply: &mut Released) -> Result<()> {
        let has_own = records.iter().any(|record| record.session == me.id);
        for record in records {
            let claim = record.judge(tx)?;
            if record.session == me.id {
                reply.released.push(release(tx, &record)?);
                item::end_areas(tx, &record)?;
            } else if self.steal || !claim.live {
                take_away(tx, me, &record, &claim)?;
                reply.released.push(claim);
            } else if !has_own {
                reply.held_by_others.push(claim);
            }
        }
        Ok(())
    }
}
