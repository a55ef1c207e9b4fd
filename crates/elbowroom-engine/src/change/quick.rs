//! Recording a write to a named file without starting git. Where that is not enough, it asks for a scan.

use std::path::Path;

use super::author::{Author, Manner};
use super::credit::{Account, Credit, is_quick};
use super::disk::{Look, MAX_FILE};
use super::ground::{GlobalExcludes, Scanned};
use super::news::Aftermath;
use super::record::Write;
use super::row::Row;
use super::track::Track;
use super::unreported;
use super::version::id_of;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::{Result, Worktree, git};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Saved,
    /// The file is ignored or too large.
    NotSaved,
    NeedsScan,
}

/// `None` if git must be asked about the user's settings first.
pub(crate) fn is_ignored(tx: &Tx, worktree: &Worktree, place: &Path) -> Result<Option<bool>> {
    let Some(common_dir) = &tx.workspace.common_dir else { return Ok(Some(false)) };
    let excludes = GlobalExcludes::get(tx, &worktree.key, "")?;
    excludes.map(|excludes| git::is_ignored(&worktree.root, common_dir, &excludes.0, place)).transpose()
}

/// Saves a file that is about to be written, and notes the edit that announces it. `scanned` says that a scan has
/// just run, so that asking for another would not help.
pub(crate) fn before(tx: &Tx, worktree: &Worktree, path: &str, call: Option<&str>, scanned: bool) -> Result<Outcome> {
    let place = worktree.root.join(path);
    let look = Look::at(&place);
    let stamp = look.stamp();
    let track = match Track::load(tx, &worktree.key, path)? {
        _ if look.size() > MAX_FILE => return Ok(Outcome::NotSaved),
        Some(track) if stamp.is_some() && track.stamp == stamp => track,
        Some(track) => match look.read(&place) {
            Some(content) if id_of(path, &content) == track.content => track,
            Some(_) if !scanned => return Ok(Outcome::NeedsScan),
            _ => return Ok(Outcome::NotSaved),
        },
        None => {
            if look.exists() && worktree.git_dir.is_some() {
                // Without a track it was clean or ignored at the last scan, and so is as HEAD has it.
                let is_as_scanned = |scan: Scanned| scan.vouches_for(&look);
                match is_ignored(tx, worktree, &place)? {
                    Some(false) if scanned || Scanned::get(tx, &worktree.key, "")?.is_some_and(is_as_scanned) => {}
                    Some(false) | None if !scanned => return Ok(Outcome::NeedsScan),
                    _ => return Ok(Outcome::NotSaved),
                }
            }
            let Some(content) = look.read(&place) else { return Ok(Outcome::NotSaved) };
            Track::start(tx, &worktree.key, path, &content)?
        }
    };
    let (announced, at) =
        call.map_or((track.announced.clone(), track.at), |call| (Some(call.to_owned()), Some(tx.now)));
    Track { stamp, announced, at, ..track }.save(tx).map(|()| Outcome::Saved)
}

/// Takes back the announcement of an edit that was denied or failed.
pub(crate) fn call_off(tx: &Tx, worktree: &Worktree, path: &str, call: &str) -> Result<()> {
    let sql = "UPDATE tracks SET announced = NULL WHERE worktree = ?1 AND path = ?2 AND announced = ?3";
    tx.db.execute(sql, [&worktree.key, path, call]).map(drop)
}

/// Records what `author` has just written. `call` is the name under which it was announced.
pub(crate) fn after(
    tx: &Tx,
    worktree: &Worktree,
    path: &str,
    author: &Author,
    call: &str,
    account: Option<Account>,
    aftermath: &mut Aftermath,
) -> Result<Outcome> {
    let place = worktree.root.join(path);
    let look = Look::at(&place);
    let stored = Track::load(tx, &worktree.key, path)?;
    if stored.as_ref().is_none_or(|track| track.content == 0 && track.base == 0) && look.exists() {
        match is_ignored(tx, worktree, &place)? {
            Some(true) => return stored.map_or(Ok(()), |track| track.delete(tx)).map(|()| Outcome::NotSaved),
            None => return Ok(Outcome::NeedsScan),
            Some(false) => {}
        }
    }
    let (stamp, Some(content)) = (look.stamp(), look.read(&place)) else { return Ok(Outcome::NotSaved) };
    let Some(mut track) = stored else { return Ok(Outcome::NeedsScan) };
    let is_new = id_of(path, &content) != track.content;
    let is_announced = track.announced.as_deref() == Some(call);
    let was_quick = is_announced && track.at.is_some_and(|at| is_quick(at, tx.now));
    let Credit { earlier: None, author, is_proven } =
        &Credit::weigh(tx, &track, &content, author.clone(), account.filter(|_| !was_quick))?
    else {
        return Ok(Outcome::NeedsScan);
    };
    if !is_new || !is_announced && !is_proven {
        unreported::confirm_edit(tx, &track, author, call, aftermath)?;
    }
    if is_new {
        // Whether lines that were swept away are lost or committed, only git can say.
        if author.manner != Manner::Targeted && has_others_lines(tx, &track, author.id())? {
            return Ok(Outcome::NeedsScan);
        }
        Write::new(&content, author).record(tx, &mut track, aftermath)?;
    }
    let announced = track.announced.take().filter(|other| other != call);
    Track { stamp, announced, ..track }.save(tx).map(|()| Outcome::Saved)
}

pub(crate) fn has_others_lines(tx: &Tx, track: &Track, me: Option<&str>) -> Result<bool> {
    let is_others = |row: &Row| row.session.as_deref() != me;
    Ok(!track.runs.is_empty() && Row::present(tx, &track.worktree, &track.path)?.iter().any(is_others))
}
