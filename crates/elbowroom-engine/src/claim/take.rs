//! Taking claims.

use serde::{Deserialize, Serialize};

use super::ending::take_away;
use super::{Claim, Kind, Lifetime, Record, Subject, Subjects};
use crate::engine::Tx;
use crate::overlap::{self, Assessment};
use crate::process::Process;
use crate::session::{Session, Viewer};
use crate::time::Ttl;
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, activity, text};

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
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Taken {
    /// What this call recorded: nothing, if it was refused.
    pub claims: Vec<Claim>,
    /// The live claims that refused it.
    pub held_by_others: Vec<Claim>,
    /// The claims that it replaced, lapsed or stolen.
    pub taken_over: Vec<Claim>,
    /// Who else is on the claimed paths.
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Taken {
    /// Whether the caller was refused, or shares an area with someone.
    pub fn is_contended(&self) -> bool {
        let has_area = self.claims.iter().any(|claim| claim.kind == Kind::Area);
        self.claims.is_empty() || (has_area && self.assessment.tier.is_contended())
    }
}

impl Request for Take {
    type Reply = Taken;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Taken> {
        let subjects = self.subjects.resolve(&engine.workspace)?;
        self.subjects.refuse_bare_words(&engine.workspace)?;
        let reason = self.reason.as_deref().map(|reason| text::line("reason", reason)).transpose()?;
        let no_process = |pid| Error::bad_input(format!("No running process has the pid {pid}."));
        let process = self.pid.map(|pid| Process::find(pid).ok_or_else(|| no_process(pid))).transpose()?;

        engine.write_as(caller, |tx, me| {
            let viewer = me.viewer(tx)?;
            let mut taken = Taken::default();
            for (subject, _) in &subjects {
                let record = Record {
                    subject: subject.clone(),
                    session: me.id.clone(),
                    reason: reason.map(str::to_owned),
                    automatic: false,
                    claimed_at: Some(tx.now),
                    lifetime: lifetime(tx, me, subject.kind, self.ttl),
                    process: process.clone(),
                };
                contest(tx, me, &viewer, record, self.steal, &mut taken)?;
            }
            let scopes: Vec<Scope> = subjects.iter().filter_map(|(_, scope)| scope.clone()).collect();
            taken.assessment = overlap::assess(tx, &viewer, &scopes)?.with_recent_activity(tx)?;
            if !taken.held_by_others.is_empty() || (self.only_if_clear && taken.is_contended()) {
                tx.abandon();
                taken.claims.clear();
                taken.taken_over.clear();
            }
            Ok(taken)
        })
    }
}

/// A heartbeat is honest only where something beats, so only a session with hooks gets a lifetime that follows it.
fn lifetime(tx: &Tx, me: &Session, kind: Kind, asked: Option<Ttl>) -> Lifetime {
    let default = match kind {
        Kind::Area | Kind::Resource if me.hooked && asked.is_none() => return Lifetime::WhileActive,
        Kind::Area => tx.config.area_ttl,
        Kind::Resource => tx.config.resource_ttl,
        Kind::Repo => tx.config.repo_ttl,
        Kind::File => tx.config.file_ttl,
    };
    Lifetime::Fixed { from: tx.now, ttl: asked.unwrap_or(default) }
}

/// Takes or renews the lease that comes with an edit. Another's lease stays with its holder.
pub(crate) fn lease_for_edit(tx: &Tx, me: &Session, viewer: &Viewer, file: &Scope) -> Result<()> {
    let record = Record {
        subject: Subject::paths(Kind::File, file),
        session: me.id.clone(),
        reason: None,
        automatic: true,
        claimed_at: Some(tx.now),
        lifetime: Lifetime::Fixed { from: tx.now, ttl: tx.config.edit_ttl },
        process: None,
    };
    contest(tx, me, viewer, record, false, &mut Taken::default())
}

/// Records `new` unless a live exclusive claim stands in its way.
fn contest(tx: &Tx, me: &Session, viewer: &Viewer, mut new: Record, steal: bool, taken: &mut Taken) -> Result<()> {
    let (mut own, mut displaced) = (None, Vec::new());
    for record in Record::on(tx, &new.subject)? {
        let claim = record.judge(tx)?;
        if viewer.is(&record.session) {
            own = Some((record, claim.live));
        } else if !claim.live || (steal && viewer.is_peer(tx, &record.session)?) {
            displaced.push((record, claim));
        } else if claim.kind.is_exclusive() && viewer.is_peer(tx, &record.session)? {
            taken.held_by_others.push(claim);
            return Ok(());
        }
    }
    for (record, claim) in displaced {
        take_away(tx, me, &record, &claim)?;
        taken.taken_over.push(claim);
    }

    let mut verb = if new.automatic { Some("lease") } else { Some("claim") };
    if let Some((old, live)) = own {
        if live && new.automatic && !old.automatic {
            // A lease taken by hand keeps the lifetime that was asked for.
            return Ok(());
        }
        if (&old.subject.key, &old.subject.worktree) != (&new.subject.key, &new.subject.worktree) {
            old.delete(tx)?;
        }
        if live && new.automatic == old.automatic {
            verb = (!new.automatic).then_some("renew");
            (new.claimed_at, new.reason) = (old.claimed_at, new.reason.or(old.reason));
            new.process = new.process.or(old.process);
        }
    }
    new.save(tx)?;
    if let Some(verb) = verb {
        activity::record_claim(tx, &me.id, verb, &new.subject, new.reason.as_deref().unwrap_or_default())?;
    }
    taken.claims.push(new.judge(tx)?);
    Ok(())
}
