//! Judging an edit against others' claims and recent edits.

use std::cmp::Reverse;

use super::memory::Matter;
use super::{Denial, Verdict};
use crate::claim::{self, Kind, Record};
use crate::config::Mode;
use crate::engine::Tx;
use crate::notice::Notice;
use crate::overlap::{self, Overlap, Tier};
use crate::session::{Session, State};
use crate::workspace::Scope;
use crate::{Result, activity};

/// Leases every file, or denies the whole call and leases none.
pub(super) fn before(tx: &Tx, me: &Session, mode: Mode, call: Option<&str>, files: &[Scope]) -> Result<Verdict> {
    let viewer = me.viewer(tx)?;
    let (mut denial, mut reasons, mut met) = (None, Vec::new(), Vec::new());
    for file in files {
        for overlap in strongest_per_peer(overlap::find(tx, &viewer, file)?) {
            let blocks = mode == Mode::Enforce && blocks(tx, me, file, &overlap)?;
            let denied = match overlap.holder.session_state {
                _ if !blocks => None,
                State::Active => Some(Denial::WhileActive),
                _ => matter("stop", &overlap).stop_once(tx, me, call)?.then_some(Denial::Once),
            };
            denial = denial.max(denied);
            if denied.is_some() { reasons.push(overlap) } else { met.push(overlap) }
        }
    }
    if let Some(first) = reasons.first() {
        activity::record(tx, Some(&me.id), "deny", Some(&first.target), &format!("held by {}", first.holder.name))?;
        return Ok(Verdict { denial, notices: folded(reasons) });
    }

    let mut untold = Vec::new();
    for overlap in met {
        if matter("tell", &overlap).tell_once(tx, me)? {
            untold.push(overlap);
        }
    }
    for file in files {
        claim::lease_for_edit(tx, me, &viewer, file)?;
    }
    Ok(Verdict { denial: None, notices: folded(untold) })
}

/// Only now is anything recorded as written, since a call that was announced may never run.
pub(super) fn after(tx: &Tx, me: &Session, files: &[Scope]) -> Result<()> {
    let viewer = me.viewer(tx)?;
    for file in files {
        claim::lease_for_edit(tx, me, &viewer, file)?;
        overlap::record_edit(tx, &me.id, file)?;
        activity::record(tx, Some(&me.id), "edit", Some(&file.subject), "")?;
    }
    Ok(())
}

/// Areas are shared, so two sessions may both claim a file. The later claim must not lock the earlier one out.
fn blocks(tx: &Tx, me: &Session, file: &Scope, overlap: &Overlap) -> Result<bool> {
    if overlap.tier != Tier::Hard || !overlap.same_worktree {
        return Ok(false);
    }
    if overlap.kind == Some(Kind::Area) {
        for (own, _) in Record::overlapping(tx, &file.pattern)? {
            let is_senior = own.session == me.id && !own.automatic && own.claimed_at < overlap.since;
            if is_senior && own.subject.worktree == file.worktree && own.judge(tx)?.live {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn strongest_per_peer(mut overlaps: Vec<Overlap>) -> Vec<Overlap> {
    overlaps.retain(|overlap| overlap.tier.is_contended());
    // A claim made by hand says more than the lease beside it, and stays the same for longer.
    overlaps
        .sort_by_cached_key(|o| (o.holder.session.clone(), Reverse((o.same_worktree, o.tier)), o.automatic, o.since));
    overlaps.dedup_by(|weaker, stronger| weaker.holder.session == stronger.holder.session);
    overlaps
}

fn matter(purpose: &str, overlap: &Overlap) -> Matter {
    let Overlap { target, pattern, holder, tier, worktree, reason, automatic, since, .. } = overlap;
    // Each edit moves a lease's time on, and that is no news.
    let since = since.filter(|_| !automatic);
    let picture = serde_json::json!([tier, pattern, worktree, reason, holder.intent, since]);
    Matter::new(&format!("{purpose}\0{}\0{target}", holder.session), &picture.to_string())
}

/// One notice for each overlap, the most serious first. Past a few for one peer, the rest are only counted.
fn folded(mut overlaps: Vec<Overlap>) -> Vec<Notice> {
    const PER_PEER: usize = 3;
    overlaps.sort_by_key(|overlap| Reverse((overlap.same_worktree, overlap.tier)));
    let mut shown: Vec<(Overlap, usize)> = Vec::new();
    for overlap in overlaps {
        match shown.iter_mut().filter(|(other, _)| other.holder.session == overlap.holder.session).nth(PER_PEER - 1) {
            Some((_, more)) => *more += 1,
            None => shown.push((overlap, 0)),
        }
    }
    shown.into_iter().map(|(overlap, more)| Notice::Overlap { overlap: Box::new(overlap), more }).collect()
}
