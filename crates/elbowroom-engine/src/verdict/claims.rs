//! Judging an edit against others' claims and recent edits.

use std::cmp::Reverse;

use super::memory::Matter;
use super::plan::Target;
use super::{Denial, Judgement};
use crate::Result;
use crate::change::{self, generated};
use crate::claim::{Kind, Record};
use crate::config::Mode;
use crate::engine::Tx;
use crate::notice::Notice;
use crate::overlap::{self, Overlap, Tier};
use crate::session::{Session, State};
use crate::workspace::Scope;

/// What the claims on some files, or folders, say to a call that would write them.
pub(super) fn judge(
    tx: &Tx,
    me: &Session,
    mode: Mode,
    call: Option<&str>,
    targets: &[&Target],
) -> Result<Judgement<Overlap>> {
    let viewer = me.viewer(tx)?;
    let mut judgement = Judgement::default();
    for target in targets {
        let scope = target.scope();
        let mut overlaps = overlap::find(tx, &viewer, &scope)?;
        if overlaps.iter().any(|overlap| overlap.automatic) {
            let paths: Vec<&str> = overlaps.iter().map(|overlap| &*overlap.example).collect();
            let generated = generated::among(tx, &target.worktree, &paths)?;
            overlaps.retain(|overlap| !(overlap.automatic && generated.contains(&overlap.example)));
        }
        for overlap in strongest_per_peer(overlaps) {
            let blocks = mode == Mode::Enforce && blocks(tx, me, &scope, &overlap)?;
            let denial = match overlap.holder.session_state {
                _ if !blocks => None,
                State::Active => Some(Denial::WhileActive),
                _ => matter("stop", &overlap).stop_once(tx, &me.id, call)?.then_some(Denial::Once),
            };
            judgement.is_repeat |= blocks && denial.is_none();
            judgement.add(denial, overlap);
        }
    }
    Ok(judgement)
}

/// Those of the overlaps that the session has not been told of yet.
pub(super) fn untold(tx: &Tx, me: &Session, overlaps: Vec<Overlap>) -> Result<Vec<Overlap>> {
    let mut untold = Vec::new();
    for overlap in overlaps {
        if matter("tell", &overlap).tell_once(tx, &me.id)? {
            untold.push(overlap);
        }
    }
    Ok(untold)
}

/// A lease that rests on a guess stops nobody. And since areas are shared, a later one must not lock out an
/// earlier claim.
fn blocks(tx: &Tx, me: &Session, file: &Scope, overlap: &Overlap) -> Result<bool> {
    if overlap.tier != Tier::Hard || !overlap.same_worktree {
        return Ok(false);
    }
    if overlap.automatic && change::is_only_guessed(tx, &overlap.worktree, &overlap.pattern, &overlap.holder.session)? {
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
pub(super) fn folded(mut overlaps: Vec<Overlap>) -> Vec<Notice> {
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
