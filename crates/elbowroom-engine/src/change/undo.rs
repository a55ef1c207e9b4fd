//! Taking a session's work back, and leaving everyone else's in place.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::author::{Author, Manner};
use super::list::{Within, named_session};
use super::rewrite::Rewrite;
use super::row::Row;
use super::survey::by_checkout;
use super::text::{Content, OnConflict, merge};
use super::{Change, State, scan, stake};
use crate::engine::Tx;
use crate::git::{self, Statuses};
use crate::session::Who;
use crate::{Caller, Engine, Request, Result, Worktree, activity};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Undo {
    /// Another session than the caller's.
    pub of: Option<String>,
    /// Every turn, and not only the last that changed anything.
    pub all: bool,
    /// Paths or patterns, as typed; none means all.
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Undone {
    pub of: Who,
    /// The changes that were taken back. Their ids restore them.
    pub undone: Vec<Change>,
    /// What the session had removed, and is back.
    pub returned: Vec<Change>,
    /// What it had removed, and could not be merged back in.
    pub conflicts: Vec<Change>,
    /// Whether earlier turns' changes are still there.
    pub has_earlier: bool,
}

/// What one file's share of the undo is.
#[derive(Default)]
struct Share {
    taken: HashSet<i64>,
    removed: Vec<Row>,
}

/// One file as the undo would leave it.
struct Draft {
    rewrite: Rewrite,
    conflicts: Vec<Row>,
    unstaging: Unstaging,
}

struct Unstaging {
    path: String,
    before: Content,
    after: Content,
    on_conflict: OnConflict,
}

impl Request for Undo {
    type Reply = Undone;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Undone> {
        let caller = &caller.as_author(engine)?;
        let (worktree, within) = (engine.workspace.require_worktree()?, Within::typed(engine, &self.paths)?);
        let of = engine.read(|tx| match &self.of {
            Some(name) => named_session(tx, name).map(|session| session.id.clone()),
            None => caller.identify(tx).map(|me| me.id),
        })?;
        scan::scan(engine, worktree, &Statuses::default(), None)?;
        let mut unstage = Vec::new();
        let reply = engine.write(|tx| {
            let (mut shares, has_earlier) = self.shares(tx, worktree, &of, &within)?;
            let mut reply = Undone {
                of: Who::of(tx, &of)?,
                undone: Vec::new(),
                returned: Vec::new(),
                conflicts: Vec::new(),
                has_earlier,
            };
            let mut drafts = draft(tx, worktree, &shares)?;
            // Lines that a rename brought along may only leave their file if they get back into the old one.
            let back: Vec<&Row> = drafts.iter().flat_map(|draft| &draft.rewrite.returning).collect();
            let is_back = |row: &Row| {
                back.iter().any(|old| (&old.session, old.turn, old.added) == (&row.session, row.turn, row.added))
            };
            let is_stranded = |row: &&Row| row.actor.is_some() && row.session.as_ref() != Some(&of) && !is_back(row);
            let stranded: HashSet<i64> = drafts
                .iter()
                .flat_map(|draft| &draft.rewrite.file.rows)
                .filter(is_stranded)
                .map(|row| row.id)
                .collect();
            if !stranded.is_empty() {
                shares.values_mut().for_each(|share| share.taken.retain(|id| !stranded.contains(id)));
                drafts = draft(tx, worktree, &shares)?;
            }

            let me = caller.session(tx)?;
            let (author, mut rewrites) = (Author::certain(me, Manner::Undo), Vec::new());
            for (Draft { rewrite, conflicts, unstaging }, share) in drafts.into_iter().zip(shares.values()) {
                unstage.push(unstaging);
                reply.conflicts.extend(conflicts.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
                for row in rewrite
                    .file
                    .rows
                    .iter()
                    .filter(|row| share.taken.contains(&row.id) && row.session.as_ref() == Some(&of))
                {
                    reply.undone.push(row.shown(tx)?);
                }
                reply.returned.extend(rewrite.returning.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
                activity::record(
                    tx,
                    author.id(),
                    "undo",
                    Some(&rewrite.file.track.path),
                    &format!("work of {}", reply.of.name),
                )?;
                rewrites.push(rewrite);
            }
            Rewrite::apply_all(rewrites, tx, worktree, &author)?;
            Ok(reply)
        })?;
        // The files are done. An index that is locked, or read-only in a sandbox, is left for `git status` to show.
        let _ = unstage_lines(worktree, &unstage);
        Ok(reply)
    }
}

impl Undo {
    fn shares(
        &self,
        tx: &Tx,
        worktree: &Worktree,
        of: &str,
        within: &Within,
    ) -> Result<(BTreeMap<String, Share>, bool)> {
        let mut rows = Row::select(tx, "worktree = ?1 AND (session = ?2 OR actor = ?2)", [&worktree.key, of])?;
        let is_by_undo = |row: &Row| row.remains.as_ref().is_some_and(|remains| remains.manner == Manner::Undo);
        let written = |row: &Row| (row.session.as_deref() == Some(of)).then_some(row.turn);
        let acted = |row: &Row| (row.actor.as_deref() == Some(of) && !is_by_undo(row)).then_some(row.actor_turn);
        rows.retain(|row| within.holds(worktree, &row.path));
        let last = rows.iter().flat_map(|row| [written(row), acted(row)]).max().flatten();
        let is_meant = |turn: Option<i64>| turn.is_some() && (self.all || turn == last);

        // What a committed change replaced must stay gone.
        let is_committed = |row: &&Row| row.state == State::Committed && is_meant(written(row));
        let settled: HashSet<(&str, i64)> =
            rows.iter().filter(is_committed).map(|row| (&*row.path, row.turn)).collect();
        let mut shares = BTreeMap::<String, Share>::new();
        for row in &rows {
            if row.state == State::Present && (is_meant(written(row)) || is_meant(acted(row))) {
                shares.entry(row.path.clone()).or_default().taken.insert(row.id);
            } else if is_meant(acted(row))
                && !is_meant(written(row))
                && !settled.contains(&(&*row.path, row.actor_turn))
            {
                shares.entry(row.path.clone()).or_default().removed.push(row.clone());
            }
        }
        let is_earlier = |row: &Row| row.state == State::Present && written(row).is_some() && !is_meant(written(row));
        Ok((shares, rows.iter().any(is_earlier)))
    }
}

fn draft(tx: &Tx, worktree: &Worktree, shares: &BTreeMap<String, Share>) -> Result<Vec<Draft>> {
    let one = |(path, share): (&String, &Share)| {
        let mut rewrite = Rewrite::open(tx, worktree, path)?;
        rewrite.content = rewrite.file.with_only(|label| !share.taken.contains(&label));
        // With nobody else in the file, whatever else is staged is an earlier draft of the same work.
        let on_conflict = if rewrite.content == rewrite.file.base { OnConflict::TakeTheirs } else { OnConflict::Fail };
        let unstaging = Unstaging {
            path: path.clone(),
            before: rewrite.file.content.clone(),
            after: rewrite.content.clone(),
            on_conflict,
        };
        Ok(Draft { conflicts: rewrite.bring_back(tx, share.removed.clone(), false)?, rewrite, unstaging })
    };
    shares.iter().map(one).collect()
}

/// Takes the undone lines out of the index too, or the next `git commit` would bring them back.
fn unstage_lines(worktree: &Worktree, files: &[Unstaging]) -> Result<()> {
    let paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
    let statuses = Statuses::default();
    for (checkout, mut names) in by_checkout(worktree, &paths) {
        let status = statuses.of(&checkout)?;
        let staged: HashSet<&str> =
            status.entries.iter().filter(|entry| entry.dirty.staged).map(|entry| &*entry.dirty.path).collect();
        names.retain(|(_, inner)| staged.contains(inner));
        let index = stake::staged(worktree, None, &names.iter().map(|name| name.0).collect::<Vec<_>>())?;
        let mut entries = Vec::new();
        for Unstaging { path, before, after, on_conflict } in files {
            let Some(((_, inner), staged)) = names.iter().find(|name| name.0 == path).zip(index.get(path)) else {
                continue;
            };
            let staged = scan::in_worktree_form(staged.clone(), None, before);
            let merged = merge(&before.lines(), &staged.lines(), &after.lines(), *on_conflict)
                .map(|lines| Content::from_lines(&lines));
            entries.extend(merged.filter(|merged| *merged != staged).map(|merged| (*inner, merged)));
        }
        git::set_entries(&checkout, None, &entries)?;
    }
    Ok(())
}
