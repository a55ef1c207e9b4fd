//! Bringing removed work back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::author::{Author, Manner};
use super::list::Within;
use super::rewrite::Rewrite;
use super::row::Row;
use super::stake::Owned;
use super::{Change, State, scan};
use crate::engine::Tx;
use crate::git::Statuses;
use crate::session::Session;
use crate::store::params;
use crate::{Caller, Engine, Error, Request, Result, activity};

/// Which changes to bring back.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Wanted {
    /// What was lost in these files or, failing that, what was last discarded or undone there.
    Paths(Vec<String>),
    Ids(Vec<i64>),
    Lost,
}

/// Saves the files as they are, then merges the changes back in. On any conflict nothing is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Restore {
    pub wanted: Wanted,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Restored {
    /// As they were before this call.
    pub restored: Vec<Change>,
    pub conflicts: Vec<Change>,
    /// What has gone with the edits that were reversed.
    pub taken_back: Vec<Change>,
    /// Others' losses in the same files.
    pub still_lost: Vec<Change>,
}

impl Request for Restore {
    type Reply = Restored;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Restored> {
        let caller = &caller.as_author(engine)?;
        let (worktree, within) = (engine.workspace.require_worktree()?, self.wanted.within(engine)?);
        if engine.existing_store()?.is_none() {
            return engine.read(|tx| self.wanted.choose(tx, &within, None)).map(|_| Restored::default());
        }
        scan::scan(engine, worktree, &Statuses::default(), None)?;
        engine.write(|tx| {
            // Getting work back must not depend on having a name.
            let me = caller.session(tx)?;
            let mut files = BTreeMap::<String, Vec<Row>>::new();
            for row in
                self.wanted.choose(tx, &within, me.as_deref())?.into_iter().filter(|row| row.state != State::Present)
            {
                files.entry(row.path.clone()).or_default().push(row);
            }
            let (mut reply, mut rewrites) = (Restored::default(), Vec::new());
            for (path, rows) in files {
                let mut rewrite = Rewrite::open(tx, worktree, &path)?;
                for row in rewrite.bring_back(tx, rows, true)? {
                    reply.conflicts.push(row.shown(tx)?);
                }
                rewrites.push(rewrite);
            }
            if !reply.conflicts.is_empty() {
                return Ok(reply);
            }
            let (author, mut remaining) = (Author::certain(me, Manner::Targeted), Vec::new());
            for Rewrite { returning, file, .. } in &rewrites {
                reply.restored.extend(returning.iter().map(|row| row.shown(tx)).collect::<Result<Vec<_>>>()?);
                let lines: u32 = returning.iter().map(|row| row.added + row.deleted).sum();
                activity::record(tx, author.id(), "restore", Some(&file.track.path), &format!("{lines} of its lines"))?;
                remaining.push((file.track.path.clone(), file.track.content));
            }
            Rewrite::apply_all(rewrites, tx, worktree, &author)?;
            for (path, before) in remaining {
                let is_taken_back = |row: &&Row| {
                    row.remains.as_ref().is_some_and(|remains| remains.before == before)
                        && reply.restored.iter().all(|restored| restored.id != row.id)
                };
                let just_now = "state = 'superseded' AND worktree = ?1 AND path = ?2 AND at = ?3 ORDER BY id DESC";
                let superseded = Row::select(tx, just_now, params![worktree.key, path, tx.now])?;
                let taken_back = superseded.iter().filter(is_taken_back).map(|row| row.shown(tx));
                reply.taken_back.extend(taken_back.collect::<Result<Vec<_>>>()?);
                for row in Row::of_file(tx, &worktree.key, &path, State::Lost, u32::MAX)? {
                    reply.still_lost.push(row.shown(tx)?);
                }
            }
            Ok(reply)
        })
    }
}

/// Gives the files as they were when they last held the changes. No file is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Print {
    pub wanted: Wanted,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Printed {
    /// The latest of the wanted changes in each file, and that file's bytes.
    pub files: Vec<(Change, Vec<u8>)>,
}

impl Request for Print {
    type Reply = Printed;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Printed> {
        let caller = &caller.as_author(engine)?;
        let within = self.wanted.within(engine)?;
        super::list::refresh(engine)?;
        engine.read(|tx| {
            let mut rows = self.wanted.choose(tx, &within, caller.session(tx)?.as_deref())?;
            rows.sort_by(|a, b| a.path.cmp(&b.path).then((b.at, b.id).cmp(&(a.at, a.id))));
            rows.dedup_by(|older, newer| older.path == newer.path);
            let print = |row: &Row| {
                let content = match &row.remains {
                    Some(remains) => remains.versions(tx, &row.path)?.map(|(_, before)| before.content),
                    None => Owned::load(tx, &row.worktree, &row.path)?.map(|file| file.content),
                };
                let content =
                    content.ok_or_else(|| Error::bad_input(format!("Change {} is no longer kept.", row.id)))?;
                Ok((row.shown(tx)?, content.body().to_vec()))
            };
            Ok(Printed { files: rows.iter().map(print).collect::<Result<_>>()? })
        })
    }
}

impl Wanted {
    fn within(&self, engine: &Engine) -> Result<Within> {
        match self {
            Self::Paths(paths) if paths.is_empty() => Err(Error::bad_input("No path was given.")),
            Self::Paths(paths) => Within::typed(engine, paths),
            _ => Within::typed(engine, &[]),
        }
    }

    fn choose(&self, tx: &Tx, within: &Within, me: Option<&Session>) -> Result<Vec<Row>> {
        if let Self::Ids(ids) = self {
            let by_id = |id: &i64| {
                let unknown = || {
                    Error::bad_input(format!("There is no change {id}."))
                        .hint("`elbow changes --all` lists those that are kept.")
                };
                Row::select(tx, "id = ?1", [id])?.pop().ok_or_else(unknown)
            };
            return ids.iter().map(by_id).collect();
        }
        let worktree = tx.workspace.require_worktree()?;
        let mut rows = Row::select(tx, "state IN ('lost', 'superseded') ORDER BY at DESC, id DESC", [])?;
        rows.retain(|row| {
            within.holds(worktree, &row.path) && (row.worktree == worktree.key || tx.workspace.has_lost(&row.worktree))
        });
        let (lost, mut superseded): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row.state == State::Lost);

        // An agent's sweep must not revive what others gave up on purpose. Naming a file, or being a person, may.
        let is_me = |session: &Option<String>| me.is_some_and(|me| session.as_ref() == Some(&me.id));
        let is_mine = |row: &Row| is_me(&row.session) != is_me(&row.actor);
        let mut chosen: Vec<Row> = lost.iter().filter(|row| is_mine(row)).cloned().collect();
        let is_named = matches!(self, Self::Paths(_));
        if is_named || (chosen.is_empty() && me.is_none_or(|me| !me.hooked)) {
            let covered: Vec<String> = chosen.iter().map(|row| row.path.clone()).collect();
            chosen.extend(lost.into_iter().filter(|row| !covered.contains(&row.path)));
        }
        if is_named && chosen.is_empty() {
            superseded.retain(|row| {
                row.remains.as_ref().is_some_and(|remains| matches!(remains.manner, Manner::Discard | Manner::Undo))
            });
            let mut latest = BTreeMap::new();
            let before = |row: &Row| row.remains.as_ref().map(|remains| remains.before);
            superseded.retain(|row| *latest.entry(row.path.clone()).or_insert(before(row)) == before(row));
            chosen = superseded;
        }
        Ok(chosen)
    }
}
