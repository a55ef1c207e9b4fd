//! Replies about who else is on some paths.

use elbowroom_engine::claim::Kind;
use elbowroom_engine::gate::{Gated, SWITCH};
use elbowroom_engine::overlap::{Assessment, Overlap, Tier};
use elbowroom_engine::preflight::Preflighted;

use super::Page;
use super::words::{self, count, name, quoted};

pub(super) const ROUTINE: &str =
    "Prefer other work; go on if the overlap is plainly harmless; if blocked, ask the user.";

impl Page {
    pub(crate) fn checked(&mut self, assessment: &Assessment) {
        self.overlaps(assessment);
        self.line(match assessment.tier {
            Tier::Clear if assessment.overlaps.is_empty() => "Clear: nobody else is there.".to_owned(),
            Tier::Clear => "Clear in this worktree. Go ahead, and expect to merge later.".to_owned(),
            Tier::Stale => "Stale: only lapsed claims. Go ahead.".to_owned(),
            Tier::Soft => format!("Soft overlap. {ROUTINE}"),
            Tier::Hard => format!("Hard overlap. {ROUTINE}"),
        });
    }

    /// `deed` is what git is about to do. With nobody in the way, nothing is said.
    pub(crate) fn gated(&mut self, Gated { stopped, found }: &Gated, deed: &str) {
        let Some(found) = found else { return };
        if !stopped {
            let authors = found.peer_changes.iter().map(super::change::author);
            let holders =
                found.assessment.overlaps.iter().filter(|overlap| overlap.same_worktree && overlap.tier.is_contended());
            let mut names: Vec<_> = authors.chain(holders.map(|overlap| name(&overlap.holder.name))).collect();
            names.sort();
            names.dedup();
            let names = words::some_of(&names, 3, String::clone);
            return self.line(format!("Elbowroom: this {deed} has files that were worked on by {names}."));
        }
        self.obstacles(found);
        let way_on = match deed {
            "commit" => "Leave those paths out, or commit only your own lines with `elbow commit -m \"…\"`.",
            _ => "Agree on it with them, or ask the user.",
        };
        self.line(format!("Elbowroom stopped this {deed}. {way_on}"));
        self.line(format!(
            "If that session is you, set ELBOW_SESSION to its name. To {deed} all the same, set {SWITCH}=off."
        ));
    }

    fn obstacles(&mut self, result: &Preflighted) {
        self.overlaps(&result.assessment);
        self.list(&result.peer_changes, |_, change| {
            let (author, lines) =
                (super::change::author(change), count((change.added + change.deleted) as usize, "line"));
            format!("{} is staged with uncommitted work of {author} ({lines}).", name(&change.path))
        });
        self.list(&result.conflicts, |_, conflict| {
            format!(
                "{} would conflict on merging with the work in {}.",
                name(&conflict.path),
                words::worktree(&conflict.worktree)
            )
        });
    }

    pub(crate) fn preflighted(&mut self, result: &Preflighted) {
        self.obstacles(result);
        let (paths, tier) = (count(result.paths.len(), "path"), result.assessment.tier.as_ref());
        self.line(match (result.passed, result.peer_changes.is_empty(), result.conflicts.is_empty()) {
            (true, ..) => format!("Preflight passed: {paths}, {tier}."),
            (_, false, _) => "Preflight failed. Commit only your own lines instead: elbow commit -m \"…\"".to_owned(),
            (_, _, false) => "Preflight failed. Do not wait and retry: agree on those lines, or tell the user.".to_owned(),
            _ => format!("Preflight failed: {paths}, {tier} overlap. Do not wait and retry: leave those paths out, or ask the user."),
        });
    }

    pub(super) fn overlaps(&mut self, assessment: &Assessment) {
        self.list(&assessment.overlaps, Self::overlap);
        self.facts_nearby(&assessment.facts);
        for events in assessment.recent_activity.chunk_by(|a, b| a.session == b.session) {
            let deeds = events.iter().map(|event| {
                let summary = Some(&event.summary).filter(|summary| !summary.is_empty()).map(|summary| quoted(summary));
                let parts =
                    [Some(name(&event.kind)), event.path.as_deref().map(name), summary, Some(self.ago(event.at))];
                parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
            });
            let deeds = deeds.collect::<Vec<_>>().join("; ");
            self.line(format!("Lately, {}: {deeds}.", name(events[0].name.as_deref().unwrap_or_default())));
        }
        if let Some(worst) = assessment.overlaps.first().filter(|_| assessment.tier.is_contended()) {
            self.line(self.surface.reach(&worst.holder));
        }
    }

    pub(super) fn overlap(&self, overlap: &Overlap) -> String {
        let (target, pattern) = (name(&overlap.target), name(&overlap.pattern));
        let meets = match (overlap.target == overlap.pattern, overlap.example == overlap.target) {
            (true, _) => format!("{target} was"),
            (false, true) => format!("{target} is inside {pattern},"),
            (false, false) if overlap.example == overlap.pattern => format!("{target} covers {pattern},"),
            (false, false) => format!("{target} meets {pattern} at {},", name(&overlap.example)),
        };
        let verb = match overlap.kind {
            None => "edited",
            Some(Kind::File) if overlap.automatic => "leased for editing",
            Some(Kind::File) => "leased",
            Some(_) => "claimed",
        };
        let (holder, since) = (name(&overlap.holder.name), self.ago(overlap.since));
        let place =
            if overlap.same_worktree { String::new() } else { format!(" in {}", words::worktree(&overlap.worktree)) };
        match overlap.lapse {
            Some(lapse) => {
                format!("{meets} {verb} by {holder}; that claim {}.", self.lapsed(lapse, overlap.expires_at))
            }
            None => format!(
                "{meets} {verb} by {holder}{place} {since} {}.",
                self.about(&overlap.holder, overlap.reason.as_deref())
            ),
        }
    }
}
