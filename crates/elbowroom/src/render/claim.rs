//! Replies about taking, giving up and listing claims.

use elbowroom_engine::Time;
use elbowroom_engine::claim::{Claim, Kind, Lapse, Owners, Released, Taken};
use elbowroom_engine::item::{Outcome, Updated};
use elbowroom_engine::session::{Finished, State, Who};

use super::Page;
use super::item::mention;
use super::moves::Move;
use super::overlap::ROUTINE;
use super::taking::nothing_claimed;
use super::words::{self, count, name, quoted, quoted_whole};

impl Page {
    pub(crate) fn taken(&mut self, taken: &Taken, forced: bool) {
        if let Some(idle) = &taken.idle {
            return self.idle(idle);
        }
        if let Some(refusal) = &taken.refusal {
            return self.refusal(refusal, forced);
        }
        if taken.claims.is_empty() {
            self.list(&taken.held_by_others, Self::held);
            let queue = self.either("queue with --wait 5m", "try again later");
            let (nothing, steal) = (nothing_claimed(forced), self.either("--steal", "force"));
            return self.line(format!("{nothing} Do other work, or {queue}; use {steal} only if the user agrees."));
        }
        self.list(&taken.claims, |page, claim| {
            let lasts = match claim.while_active {
                true => "for as long as you are active".to_owned(),
                false => format!("for {}", page.left(claim.expires_at)),
            };
            let mut items = taken.items.iter().map(|assignment| &assignment.details.entry.item);
            match items.find(|item| claim.kind == Kind::Item && item.key == claim.subject) {
                Some(item) => format!("Claimed {} {} {lasts}.", name(&item.key), quoted_whole(&item.title)),
                None => format!("Claimed {} {lasts}.", subject(claim)),
            }
        });
        self.circumstances(taken);
        if let [only] = taken.items.as_slice() {
            self.line(format!("When it is done: {}", self.spell(Move::Tick(&only.details.entry.item.key))));
        }
    }

    /// What `run` says before its command starts. A plain claim that meets nobody is not worth a word.
    pub(crate) fn running(&mut self, taken: &Taken) {
        self.list(&taken.items, |_, assignment| {
            format!("Working on {}.", mention(&assignment.details.entry.item.brief()))
        });
        self.circumstances(taken);
    }

    /// What `run` says of its item once the command has ended. The command may have ticked it itself.
    pub(crate) fn ran(&mut self, updated: &Updated) {
        match updated.outcome {
            Outcome::NotHeld => self.line(format!(
                "{} was no longer held by this run, and stays as it is: {}.",
                mention(&updated.entry.item.brief()),
                self.standing(&updated.entry)
            )),
            _ => self.updated(updated),
        }
    }

    fn circumstances(&mut self, taken: &Taken) {
        let worth_telling: Vec<&Claim> = taken.taken_over.iter().filter(|old| old.live || old.is_stale()).collect();
        self.list(&worth_telling, |page, old| {
            let state = match old.lapse {
                Some(lapse) => format!("whose claim {}", page.lapsed(lapse, old.expires_at)),
                None => "who will be told".to_owned(),
            };
            format!("Took over {} from {}, {state}.", subject(old), name(&old.holder.name))
        });
        taken.items.iter().for_each(|assignment| self.assignment(assignment));
        self.overlaps(&taken.assessment);
        if taken.assessment.tier.is_contended() {
            self.line(format!("Your claim is recorded too. {ROUTINE}"));
        }
    }

    pub(crate) fn released(&mut self, released: &Released) {
        if !released.held_by_others.is_empty() {
            self.list(&released.held_by_others, Self::held);
            let steal = self.either("--steal", "force");
            self.line(format!(
                "Nothing was released. Ending another's live claim takes {steal}; use it only if the user agrees."
            ));
            return;
        }
        self.list(&released.released, |_, claim| {
            format!("Released {} ({}).", subject(claim), name(&claim.holder.name))
        });
        self.list(&released.not_held, |_, subject| format!("Nobody holds {}.", name(subject)));
        self.list(&released.still_held, |_, claim| format!("You still hold {}.", subject(claim)));
        if released.released.is_empty() && released.not_held.is_empty() {
            self.line("There was nothing to release.");
        }
    }

    pub(crate) fn finished(&mut self, finished: &Finished) {
        let end = if finished.who.session_state == State::Ended { "has ended" } else { "ends with its command" };
        self.line(format!("{} {end}; {} released.", name(&finished.who.name), count(finished.released.len(), "claim")));
    }

    pub(crate) fn intent(&mut self, who: &Who) {
        self.line(format!("Others now see {}: {}", name(&who.name), quoted(who.intent.as_deref().unwrap_or_default())));
    }

    pub(crate) fn owners(&mut self, owners: &Owners) {
        if owners.quiescent {
            self.line("No live claims.");
        }
        self.claims(&owners.claims);
        self.rest_unless(owners.uncounted, owners.more);
    }

    pub(super) fn claims(&mut self, claims: &[Claim]) {
        self.table(claims, |page, claim| {
            let state = match claim.lapse {
                Some(lapse) => format!("stale: {}", page.lapsed(lapse, claim.expires_at)),
                None if claim.while_active => "while active".to_owned(),
                None => format!("{} left", page.left(claim.expires_at)),
            };
            let elsewhere = claim.kind.is_paths() && claim.worktree != ".";
            [
                claim.kind.as_ref().to_owned(),
                if claim.kind == Kind::Repo { String::new() } else { name(&claim.subject) },
                name(&claim.holder.name),
                state,
                if elsewhere { format!("in {}", words::worktree(&claim.worktree)) } else { String::new() },
                claim.reason.as_deref().map(quoted).unwrap_or_default(),
            ]
        });
    }

    /// The holder, since when and for how long.
    pub(super) fn tenure(&self, claim: &Claim) -> String {
        let (holder, about) = (name(&claim.holder.name), self.about(&claim.holder, claim.reason.as_deref()));
        let left =
            if claim.while_active { String::new() } else { format!(" and has {} left", self.left(claim.expires_at)) };
        format!("{holder} {about}, who claimed it {}{left}", self.ago(claim.claimed_at))
    }

    pub(super) fn held(&self, claim: &Claim) -> String {
        let lasts = match claim.while_active {
            true => "while it is active".to_owned(),
            false => format!("for another {}", self.left(claim.expires_at)),
        };
        let (holder, about) = (name(&claim.holder.name), self.about(&claim.holder, claim.reason.as_deref()));
        format!("{holder} claimed {} {} and holds it {lasts} {about}.", subject(claim), self.ago(claim.claimed_at))
    }

    /// What is needed to size up a holder: why it is there, and whether it still is.
    pub(super) fn about(&self, holder: &Who, reason: Option<&str>) -> String {
        let intent = holder.intent.as_deref().filter(|intent| Some(*intent) != reason);
        let intent =
            intent.map(|intent| format!("{}{}", if reason.is_some() { "working on " } else { "" }, quoted(intent)));
        let pad = holder.pad.as_ref().map(|pad| format!("notes in pad {} {}", name(&pad.id), quoted(&pad.title)));
        let parts: Vec<String> =
            reason.map(quoted).into_iter().chain(intent).chain(pad).chain([self.presence(holder)]).collect();
        format!("({})", parts.join("; "))
    }

    pub(super) fn presence(&self, who: &Who) -> String {
        match who.session_state {
            State::Active => format!("active {}", self.ago(who.active_at)),
            State::Quiet => format!("quiet, last active {}", self.ago(who.active_at)),
            State::Ended => "ended".to_owned(),
        }
    }

    pub(super) fn lapsed(&self, lapse: Lapse, at: Option<Time>) -> String {
        match lapse {
            Lapse::Expired | Lapse::Unreadable => format!("expired {}", self.ago(at)),
            Lapse::SessionQuiet => format!("lapsed {}, when its session went quiet", self.ago(at)),
            Lapse::SessionEnded => "ended with its session".to_owned(),
            Lapse::ProcessGone => "ended with its process".to_owned(),
        }
    }
}

fn subject(claim: &Claim) -> String {
    words::subject(claim.kind, &claim.subject)
}
