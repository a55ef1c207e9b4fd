//! Claims in a joined clone. Items, the repo marker and team resources are the server's; paths and the rest stay here.

use super::Line;
use crate::claim::{Claim, Record, Release, Released, Renew, Revoke, Subjects, Take, Taken};
use crate::gc::{Collect, Collected};
use crate::session::{Done, Finished};
use crate::team::origin::{AFAR, OWN_COPY, is_afar, shown_worktree};
use crate::team::protocol::Afar;
use crate::team::server::{FindItems, Sweep};
use crate::{Caller, Request, Result, item};

/// The subjects that are the server's, and those that are the clone's.
fn split(line: &Line, typed: &Subjects, is_taking: bool) -> Result<(Subjects, Subjects)> {
    let is_bare = |word: &String| line.engine.workspace.is_bare_word(word);
    let (maybe, paths): (Vec<_>, Vec<_>) = typed.words.iter().cloned().partition(|word| item::is_key(word));
    // A word that is no path cannot be claimed as an area, so the server need not be asked what it is.
    let (words, maybe): (Vec<_>, Vec<_>) = maybe.into_iter().partition(|word| is_taking && is_bare(word));
    let (nobody, find) = (Caller::default(), FindItems(maybe.clone()));
    let found = match maybe.iter().any(is_bare) {
        _ if maybe.is_empty() => Vec::new(),
        true => line.demand(&nobody, find)?,
        false => line.attempt(&nobody, find).unwrap_or_default(),
    };
    let (items, unknown): (Vec<_>, Vec<_>) = maybe.into_iter().partition(|word| found.contains(word));
    // What this clone holds for the team is the team's without the need to repeat --team.
    let held = line.engine.read(|tx| {
        Record::select(
            tx,
            "anchor > '/' AND anchor < '0' AND kind = 'resource' AND instr(worktree, ?1) = 1",
            [OWN_COPY],
        )
    })?;
    let is_shared = |name: &String| typed.team || held.iter().any(|copy| copy.subject.key == name.trim());
    let (shared, own) = typed.resources.iter().cloned().partition(is_shared);
    let (items, areas) = ([&typed.items[..], &items].concat(), [&typed.areas[..], &paths, &unknown].concat());
    Ok((
        Subjects { words, items, resources: shared, repo: typed.repo, team: true, ..Subjects::default() },
        Subjects { areas, files: typed.files.clone(), resources: own, ..Subjects::default() },
    ))
}

/// The clone's copies of what the caller holds on the server.
fn held_there(line: &Line, caller: &Caller) -> Result<Vec<Record>> {
    let condition = "session = ?1 AND instr(worktree, ?2) = 1";
    line.engine.read(|tx| Record::select(tx, condition, (caller.viewer(tx)?.id, OWN_COPY)))
}

/// The server's word on paths is only an echo of the clone's.
fn without_paths(mut claims: Vec<Claim>) -> Vec<Claim> {
    claims.retain(|claim| !claim.kind.is_paths());
    claims
}

pub(in crate::team) fn take(line: &Line, caller: &Caller, take: Take) -> Result<Taken> {
    let (engine, (shared, own)) = (line.engine, split(line, &take.subjects, true)?);
    if shared.is_empty() && take.next.is_none() {
        line.refresh();
        return Take { subjects: own, ..take }.apply(engine, caller).inspect(|_| line.refresh());
    }
    let numbers_here = shared.resources.is_empty() && !own.resources.is_empty();
    let numbering = |is_here: bool| take.numbering.filter(|_| is_here == numbers_here);
    let here = Take { subjects: own, next: None, revision: None, numbering: numbering(true), ..take.clone() };
    // All or none: what the clone would refuse is not asked of the server.
    if !here.subjects.is_empty() {
        let rehearsed = engine.rehearse(caller, here.clone())?;
        if rehearsed.claims.is_empty() {
            return Ok(rehearsed);
        }
    }
    let afar = Afar { process: take.process(engine)?.map(|process| process.afar()), ..Afar::default() };
    let had = held_there(line, caller)?;
    let there =
        line.call(caller, Take { subjects: shared, numbering: numbering(false), ..take.clone() }, afar, true)?;
    if there.claims.is_empty() || (here.subjects.is_empty() && there.items.is_empty()) {
        return Ok(there);
    }
    let Taken { claims, taken_over, items, number, .. } = there;
    let (claims, taken_over) = (without_paths(claims), without_paths(taken_over));
    let has_own = !here.subjects.is_empty();
    let mut taken = here.take_with(engine, caller, items)?;
    if has_own && taken.claims.is_empty() {
        // A neighbour has been quicker since the rehearsal.
        let is_new = |claim: &&Claim| {
            had.iter().all(|old| (old.subject.kind, &old.subject.shown) != (claim.kind, &claim.subject))
        };
        let back = Release { subjects: Some(Subjects::of(claims.iter().filter(is_new))), steal: false };
        line.attempt(caller, back);
        return Ok(taken);
    }
    if !taken.claims.is_empty() {
        line.refresh();
    }
    taken.claims.splice(..0, claims);
    taken.taken_over.splice(..0, taken_over);
    Ok(Taken { number: number.or(taken.number), ..taken })
}

pub(in crate::team) fn release(line: &Line, caller: &Caller, release: Release) -> Result<Released> {
    let (engine, held) = (line.engine, held_there(line, caller)?);
    let Some(typed) = &release.subjects else {
        // What is the clone's goes in any case.
        let here = release.clone().apply(engine, caller)?;
        let there = match held.is_empty() && !release.steal {
            _ if !line.membership.may_write => None,
            true => line.attempt(caller, release),
            false => Some(line.demand(caller, release)?),
        };
        return Ok(joined(there.unwrap_or_default(), here));
    };
    let (shared, own) = split(line, typed, false)?;
    let part =
        |subjects: Subjects| (!subjects.is_empty()).then(|| Release { subjects: Some(subjects), ..release.clone() });
    let (there, here) = match (part(shared), part(own)) {
        (Some(there), here) => (there, here),
        (None, here) => return super::before_publishing(line, caller, here.unwrap_or(release)),
    };
    if let Some(refused) = here.as_ref().map(|here| engine.rehearse(caller, here.clone())).transpose()?
        && !refused.held_by_others.is_empty()
    {
        return Ok(refused);
    }
    let there = line.demand(caller, there)?;
    let here =
        here.filter(|_| there.held_by_others.is_empty()).map(|here| super::before_publishing(line, caller, here));
    Ok(joined(there, here.transpose()?.unwrap_or_default()))
}

fn joined(there: Released, here: Released) -> Released {
    let still_held = if here.still_held.is_empty() { there.still_held } else { here.still_held };
    Released {
        released: [without_paths(there.released), here.released].concat(),
        held_by_others: [there.held_by_others, here.held_by_others].concat(),
        not_held: [there.not_held, here.not_held].concat(),
        still_held,
    }
}

pub(in crate::team) fn renew(line: &Line, caller: &Caller, renew: Renew) -> Result<()> {
    Renew.apply(line.engine, caller)?;
    if line.membership.may_write { line.demand(caller, renew) } else { Ok(()) }
}

pub(in crate::team) fn revoke(line: &Line, caller: &Caller, mut revoke: Revoke) -> Result<Option<Claim>> {
    if !is_afar(&revoke.session) {
        let is_meant = |Record { subject, .. }: &Record| {
            (subject.kind, &*subject.shown, shown_worktree(&subject.worktree))
                == (revoke.kind, &revoke.subject, &revoke.worktree)
        };
        if !held_there(line, &Caller::named(&revoke.session))?.iter().any(is_meant) {
            return super::before_publishing(line, caller, revoke);
        }
        (revoke.session, revoke.worktree) =
            (line.origin().qualify(&revoke.session), line.origin().qualify(&revoke.worktree));
    }
    line.demand(caller, revoke)
}

/// A session ends whether or not the server is there, which hears of it with the next card.
pub(in crate::team) fn done(line: &Line, caller: &Caller, done: Done) -> Result<Finished> {
    let there = (!held_there(line, caller)?.is_empty()).then(|| line.attempt(caller, Release::default())).flatten();
    let mut finished = super::before_publishing(line, caller, done)?;
    finished.released.splice(..0, without_paths(there.unwrap_or_default().released));
    Ok(finished)
}

pub(in crate::team) fn collect(line: &Line, caller: &Caller, collect: Collect) -> Result<Collected> {
    let here = collect.apply(line.engine, caller)?;
    let there = line.membership.may_write.then(|| line.attempt(&Caller::default(), Sweep)).flatten();
    // A teammate who has gone away sends no card that would take these back.
    let copies = line.engine.write(|tx| {
        let mut count = 0;
        for copy in Record::select(tx, &format!("kind IN ('area', 'file') AND worktree {AFAR}"), [])? {
            count += copy.lapse(tx)?.map_or(Ok(0), |_| copy.delete(tx).map(|()| 1))?;
        }
        Ok(count)
    })?;
    Ok(Collected { claims: here.claims + there.unwrap_or(0) + copies, ..here })
}
