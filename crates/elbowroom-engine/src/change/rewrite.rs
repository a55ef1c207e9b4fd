//! Writing files on a session's behalf, for `restore` and `undo`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::State;
use super::author::{Author, Manner};
use super::disk::{self, Look};
use super::news::Aftermath;
use super::record::Write;
use super::row::Row;
use super::scan::in_worktree_form;
use super::stake::Owned;
use super::text::{Content, OnConflict, Patch, is_header, merge};
use super::track::Track;
use super::version::{Version, VersionId};
use crate::engine::Tx;
use crate::text::quote;
use crate::{Error, Result, Worktree};

/// A file whose present content is saved, and what it is to become.
pub(super) struct Rewrite {
    pub(super) file: Owned,
    pub(super) content: Content,
    /// The removed changes that `content` brings back.
    pub(super) returning: Vec<Row>,
    place: PathBuf,
}

impl Rewrite {
    /// Saves the file as it is now. A scan has just run, so a file with no record is as HEAD has it.
    pub(super) fn open(tx: &Tx, worktree: &Worktree, path: &str) -> Result<Self> {
        let place = worktree.place(path).ok_or_else(|| refused(path, "it is inside .git, or behind a link"))?;
        let content =
            Look::at(&place).read(&place).ok_or_else(|| refused(path, "what is there now is too large to save"))?;
        let mut track = match Track::load(tx, &worktree.key, path)? {
            Some(track) => track,
            None => Track::start(tx, &worktree.key, path, &content)?,
        };
        let mut aftermath = Aftermath::default();
        if super::version::id_of(path, &content) != track.content {
            Write::new(&content, &Author::NOBODY).record(tx, &mut track, &mut aftermath)?;
        }
        aftermath.conclude(tx, worktree)?;
        track.save(tx)?;
        let base = Version::load(tx, path, track.base)?.content;
        let script = track.script(Some(base.lines().len()), content.lines().len())?;
        let file =
            Owned { rows: Row::present(tx, &worktree.key, path)?, track, base, content: content.clone(), script };
        Ok(Self { file, content, returning: Vec::new(), place })
    }

    /// Merges removed changes in, the latest removal first. Returns those that conflict, which are left out.
    ///
    /// With `whole_writes`, a change that was edited away comes back by reversing that edit, so that it replaces
    /// what had replaced it.
    pub(super) fn bring_back(&mut self, tx: &Tx, mut rows: Vec<Row>, whole_writes: bool) -> Result<Vec<Row>> {
        rows.sort_by_key(|row| std::cmp::Reverse((row.at, event(row), row.id)));
        let mut conflicts = Vec::new();
        // Removals within one instant have no order, so one that fails gets another try after the others.
        let mut pending: Vec<&[Row]> = rows.chunk_by(|a, b| event(a) == event(b)).collect();
        while !pending.is_empty() {
            let mut failed = Vec::new();
            for &group in &pending {
                match Self::merged(tx, &self.content, group, whole_writes)? {
                    Some(content) => {
                        self.content = content;
                        self.returning.extend_from_slice(group);
                    }
                    None => failed.push(group),
                }
            }
            if failed.len() == pending.len() {
                conflicts = failed.concat();
                break;
            }
            pending = failed;
        }
        Ok(conflicts)
    }

    /// `content` with the changes that one write removed merged back in; `None` on a conflict.
    pub(super) fn merged(tx: &Tx, content: &Content, group: &[Row], whole_writes: bool) -> Result<Option<Content>> {
        let (Row { worktree, path, .. }, Some(first)) = (&group[0], &group[0].remains) else { return Ok(None) };
        let Some((base, held)) = first.versions(tx, path)? else { return Ok(None) };
        let is_edit = first.manner == Manner::Undo
            || (first.manner != Manner::Discard && group.iter().all(|row| row.state == State::Superseded));
        let after = (whole_writes && is_edit).then(|| Version::find(tx, path, first.after)).transpose()?.flatten();
        let (base, before) = (base.content.lines(), held.content.lines());

        // What that write removed besides stays out. Its lines are known exactly, where a diff could only guess.
        let mut others =
            Row::select(tx, "worktree = ?1 AND path = ?2 AND state IN ('lost', 'superseded')", [worktree, path])?;
        others.retain(|row| event(row) == event(&group[0]) && group.iter().all(|wanted| wanted.id != row.id));
        let without = |rows: &[&[Row]]| {
            let patches = rows.iter().flat_map(|rows| *rows).filter_map(|row| Some(&row.remains.as_ref()?.patch));
            Patch::without(
                &patches.filter(|patch| patch.fits(base.len(), before.len())).collect::<Vec<_>>(),
                &base,
                &before,
            )
        };
        let (from, mut to) = after.as_ref().map_or_else(
            || (without(&[group, &others]), without(&[&others])),
            |after| (after.content.lines(), before.clone()),
        );
        if !to.first().is_some_and(|line| is_header(line)) {
            // Lines cannot come back without the file that somebody else made for them.
            to.clone_from(&before);
        }
        // Git may have written the file back with line endings that it did not have.
        let current = in_worktree_form(content.clone(), Some(&Content::from_lines(&from)), &held.content);
        Ok(merge(&from, &current.lines(), &to, OnConflict::Fail).map(|lines| Content::from_lines(&lines)))
    }

    /// Writes all of the files or, if one has no place, none.
    pub(super) fn apply_all(mut rewrites: Vec<Self>, tx: &Tx, worktree: &Worktree, author: &Author) -> Result<()> {
        // Removals go first, since one may make way for a file or a folder of the same name.
        rewrites.sort_by_key(|rewrite| rewrite.content.form().is_some());
        let leaving: HashSet<&Path> =
            rewrites.iter().filter(|rewrite| rewrite.content.form().is_none()).map(|rewrite| &*rewrite.place).collect();
        if let Some(blocked) = rewrites
            .iter()
            .find(|rewrite| rewrite.content.form().is_some() && disk::is_obstructed(&rewrite.place, &leaving))
        {
            return Err(refused(&blocked.file.track.path, "a folder is in its place, or a file in its folder's"));
        }
        let mut aftermath = Aftermath::default();
        rewrites.into_iter().try_for_each(|rewrite| rewrite.apply(tx, author, &mut aftermath))?;
        aftermath.conclude(tx, worktree)
    }

    fn apply(mut self, tx: &Tx, author: &Author, aftermath: &mut Aftermath) -> Result<()> {
        if self.content != self.file.content {
            // The base follows if that has just been set right, or every line would seem changed.
            let earlier_base = self
                .returning
                .iter()
                .find_map(|row| Version::find(tx, &row.path, row.remains.as_ref()?.base).transpose())
                .transpose()?;
            let head = earlier_base.map_or(self.file.base.clone(), |earlier| {
                in_worktree_form(self.file.base.clone(), Some(&earlier.content), &self.content)
            });
            let write = Write { head: Some(&head), returning: &self.returning, ..Write::new(&self.content, author) };
            write.record(tx, &mut self.file.track, aftermath)?;
            disk::write(&self.place, &self.content)?;
        }
        // Whatever was not recognised as it came back, or was there already, is at any rate not lost any more.
        for row in &self.returning {
            tx.db.execute("UPDATE changes SET state = 'superseded' WHERE id = ?1 AND state = 'lost'", [row.id])?;
            aftermath.returned(row);
        }
        Track { stamp: None, anchored: false, ..self.file.track }.save(tx)
    }
}

/// What tells the changes that one write removed from all others.
fn event(row: &Row) -> Option<[VersionId; 3]> {
    row.remains.as_ref().map(|remains| [remains.base, remains.before, remains.after])
}

fn refused(path: &str, why: &str) -> Error {
    Error::bad_input(format!("{} cannot be written: {why}.", quote(path)))
        .hint("`elbow restore --id ID --print` shows a change's content.")
}
