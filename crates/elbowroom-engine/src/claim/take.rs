//! Taking claims.

use serde::{Deserialize, Serialize};

use super::contest::contest;
use super::{Claim, Kind, Lifetime, Numbering, Record, Subject, Subjects};
use crate::engine::Tx;
use crate::item::{self, Assignment, Idle, Item, Next, Obstacle, Refusal, Stored};
use crate::overlap::{self, Assessment};
use crate::process::Process;
use crate::session::{Session, Viewer};
use crate::time::Ttl;
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, text};

/// Claims all of the subjects or none. Claiming again renews.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Take {
    pub subjects: Subjects,
    pub reason: Option<String>,
    pub ttl: Option<Ttl>,
    /// The claims end early if this process dies.
    pub pid: Option<u32>,
    /// Takes the subjects from their live holders.
    pub steal: bool,
    /// Records an area only if nobody else is in it. Two callers who wait would otherwise wait for each other.
    pub only_if_clear: bool,
    /// Also picks the next item that is ready.
    pub next: Option<Next>,
    /// Fails unless the item is still at this revision.
    pub revision: Option<u32>,
    /// Takes one number of the resource instead of the resource itself.
    pub numbering: Option<Numbering>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Taken {
    /// What this call recorded: nothing, if it was refused.
    pub claims: Vec<Claim>,
    /// The live claims that refused it.
    pub held_by_others: Vec<Claim>,
    /// The claims that it replaced, lapsed or stolen.
    pub taken_over: Vec<Claim>,
    /// The items among the claims.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Assignment>,
    /// Why an item was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<Refusal>,
    /// Why there was no next item.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idle: Option<Idle>,
    /// The number of a numbered resource.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    /// Who else is on the claimed paths.
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Taken {
    /// Whether the caller was refused, or shares an area with someone. An item is had whoever is on its paths.
    pub fn is_contended(&self) -> bool {
        let has_area = self.claims.iter().any(|claim| claim.kind == Kind::Area);
        self.claims.is_empty() || (has_area && self.items.is_empty() && self.assessment.tier.is_contended())
    }

    /// Whether trying again could end otherwise with no more than others finishing their work.
    pub fn is_worth_waiting(&self) -> bool {
        let is_held =
            |why: &Refusal| matches!(why.obstacle, Obstacle::Held { .. } | Obstacle::HeldByEarlierSession { .. });
        self.is_contended()
            && self.refusal.as_ref().is_none_or(is_held)
            && self.idle.as_ref().is_none_or(|idle| idle.worth_waiting)
    }

    fn is_refused(&self) -> bool {
        !self.held_by_others.is_empty() || self.refusal.is_some()
    }
}

impl Request for Take {
    type Reply = Taken;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Taken> {
        self.take_with(engine, caller, Vec::new())
    }
}

impl Take {
    /// Claims the subjects, and the areas of items that a team's server has just `assigned` to the caller.
    pub(crate) fn take_with(mut self, engine: &Engine, caller: &Caller, assigned: Vec<Assignment>) -> Result<Taken> {
        self.only_if_clear &= assigned.is_empty();
        let subjects =
            if self.subjects.is_empty() && !assigned.is_empty() { Vec::new() } else { self.resolve(engine)? };
        let reason = self.reason.as_deref().map(|reason| text::line("reason", reason)).transpose()?;
        let process = self.process(engine)?;

        let mut taken = engine.try_write_as(caller, |tx, me| {
            let record = |subject: Subject| Record {
                lifetime: lifetime(tx, me, subject.kind, self.ttl),
                subject,
                session: me.id.clone(),
                reason: reason.map(str::to_owned),
                automatic: false,
                claimed_at: Some(tx.now),
                process: process.clone(),
            };
            self.take(tx, me, me.viewer(tx)?.inside_run_of(tx, caller)?, subjects.clone(), &assigned, record)
        })?;
        if engine.workspace.afar.is_none() {
            taken.items.iter_mut().for_each(|assignment| item::look_around(engine, assignment));
        }
        Ok(taken)
    }

    pub(crate) fn process(&self, engine: &Engine) -> Result<Option<Process>> {
        if let Some(afar) = &engine.workspace.afar {
            return Ok(afar.process.as_ref().map(Process::afar));
        }
        let no_process = |pid| Error::bad_input(format!("No running process has the pid {pid}."));
        self.pid.map(|pid| Process::find(pid).ok_or_else(|| no_process(pid))).transpose()
    }

    fn resolve(&self, engine: &Engine) -> Result<Vec<(Subject, Option<Scope>)>> {
        let typed = self.subjects.sorted(engine)?;
        let subjects =
            if self.next.is_some() && typed.is_empty() { Vec::new() } else { typed.resolve(&engine.workspace)? };
        typed.refuse_bare_words(engine)?;
        match (typed.items.len(), typed.resources.len()) {
            (1.., _) if self.next.is_some() => Err(Error::bad_input("Name an item or ask for the next one, not both.")),
            (0, _) if self.revision.is_some() => {
                Err(Error::bad_input("Only an item that is named can be guarded: other subjects have no revision."))
            }
            (_, 0 | 2..) if self.numbering.is_some() => {
                Err(Error::bad_input("A number belongs to exactly one resource."))
            }
            _ => Ok(subjects),
        }
    }

    fn take(
        &self,
        tx: &Tx,
        me: &Session,
        viewer: Viewer,
        mut subjects: Vec<(Subject, Option<Scope>)>,
        assigned: &[Assignment],
        record: impl Fn(Subject) -> Record,
    ) -> Result<Taken> {
        let (mut taken, mut scopes) = (Taken { items: assigned.to_vec(), ..Taken::default() }, Vec::new());
        for item in assigned.iter().map(|assignment| &assignment.details.entry.item) {
            scopes.extend(take_areas(tx, me, &viewer, item, &record(item.subject(tx)), &mut taken)?);
        }
        if let Some(next) = &self.next {
            let (picked, has_written) = item::pick(tx, me, &viewer, next)?;
            let Some(stored) = picked else {
                if !has_written {
                    tx.abandon();
                }
                return Ok(Taken { idle: Some(item::idle(tx, me, &viewer, next)?), ..taken });
            };
            subjects.insert(0, (stored.item.subject(tx), None));
        }
        for (mut subject, scope) in subjects {
            scopes.extend(scope);
            if subject.kind == Kind::Item {
                let stored = Stored::load(tx, &subject.shown)?;
                scopes.extend(self.take_item(tx, me, &viewer, record(stored.item.subject(tx)), stored, &mut taken)?);
                continue;
            }
            if let Some(numbering) = self.numbering.filter(|_| subject.kind == Kind::Resource) {
                let (number, numbered) = numbering.issue(tx, &subject.shown)?;
                (taken.number, subject) = (Some(number), numbered);
            }
            contest(tx, me, &viewer, record(subject), self.steal, &mut taken)?;
        }
        taken.assessment = overlap::assess(tx, &viewer, &scopes)?.with_recent_activity(tx)?;
        if taken.is_refused() || (self.only_if_clear && taken.is_contended()) {
            tx.abandon();
            let Taken { held_by_others, refusal, assessment, .. } = taken;
            return Ok(Taken { held_by_others, refusal, assessment, ..Taken::default() });
        }
        Ok(taken)
    }

    /// Returns the scopes of the areas that came with it.
    fn take_item(
        &self,
        tx: &Tx,
        me: &Session,
        viewer: &Viewer,
        claim: Record,
        stored: Stored,
        taken: &mut Taken,
    ) -> Result<Vec<Scope>> {
        let mut refusal = item::admit(tx, me, &stored.item, self.revision, self.steal)?;
        if refusal.is_none() {
            let held = taken.held_by_others.len();
            contest(tx, me, viewer, claim.clone(), self.steal, taken)?;
            let holder = taken.held_by_others.get(held);
            refusal = holder.map(|holder| item::refuse_held(tx, me, &stored.item, holder)).transpose()?;
        }
        if let Some(refusal) = refusal {
            taken.refusal.get_or_insert(refusal);
            return Ok(Vec::new());
        }
        let assignment = item::assign(tx, me, viewer, stored, &taken.taken_over)?;
        let scopes = take_areas(tx, me, viewer, &assignment.details.entry.item, &claim, taken);
        taken.items.push(assignment);
        scopes
    }
}

/// Claims the areas that come with the `claim` on an item, and returns their scopes. A clone claims its own.
fn take_areas(
    tx: &Tx,
    me: &Session,
    viewer: &Viewer,
    item: &Item,
    claim: &Record,
    taken: &mut Taken,
) -> Result<Vec<Scope>> {
    let areas = item::areas(tx, item, claim)?.into_iter().filter(|(area, _)| !area.is_copy(tx));
    // Stealing an item takes nobody's area but those that came with it.
    areas.map(|(area, scope)| contest(tx, me, viewer, area, false, taken).map(|()| scope)).collect()
}

/// Starts the fixed lifetimes of the caller's claims anew. One that has been released or taken over stays so.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Renew;

impl Request for Renew {
    type Reply = ();

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<()> {
        engine.write_as(caller, |tx, me| {
            for mut record in Record::of_session(tx, &me.id)? {
                if let Lifetime::Fixed { from, .. } = &mut record.lifetime {
                    *from = tx.now;
                    record.save(tx)?;
                }
            }
            Ok(())
        })
    }
}

/// A heartbeat is honest only where something beats, so only a session with hooks gets a lifetime that follows it.
fn lifetime(tx: &Tx, me: &Session, kind: Kind, asked: Option<Ttl>) -> Lifetime {
    let default = match kind {
        Kind::Item | Kind::Area | Kind::Resource if me.hooked && asked.is_none() => return Lifetime::WhileActive,
        Kind::Item => tx.config.item_ttl,
        Kind::Area => tx.config.area_ttl,
        Kind::Resource => tx.config.resource_ttl,
        Kind::Repo => tx.config.repo_ttl,
        Kind::File => tx.config.file_ttl,
    };
    Lifetime::Fixed { from: tx.now, ttl: asked.unwrap_or(default) }
}
