//! Making changes, tracks and versions agree after a repair.

use std::collections::HashSet;

use super::ground::Scanned;
use super::row::Row;
use super::track::Track;
use super::version::Version;
use super::{Certainty, State};
use crate::Result;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::repair::{Losses, Rows, sift};

pub(crate) fn unreadable(tx: &Tx) -> Result<Vec<Rows>> {
    let mut found = sift(tx, ("changes", "id", "TRUE"), |id| Row::select(tx, "id = ?1", [id]).is_ok())?;
    let versions =
        tx.db.all("SELECT id, coalesce(path, '') FROM versions", [], |row| <(i64, String)>::try_from(row))?;
    let unsound = versions.into_iter().filter(|(id, path)| Version::find(tx, path, *id).is_err());
    found.extend(unsound.map(|(id, _)| Rows { table: "versions", column: "id", value: Some(id.to_string()) }));
    let unsound = tracks(tx)?.into_iter().filter(|(worktree, path)| labels(tx, worktree, path).is_err());
    found.extend(unsound.map(|(_, path)| Rows { table: "tracks", column: "path", value: Some(path) }));
    Ok(found)
}

fn tracks(tx: &Tx) -> Result<Vec<(String, String)>> {
    tx.db.all("SELECT worktree, path FROM tracks", [], |row| row.try_into())
}

/// The changes that own lines of a file, if its script fits its versions.
fn labels(tx: &Tx, worktree: &str, path: &str) -> Result<HashSet<i64>> {
    let track = Track::load(tx, worktree, path)?.unwrap_or_default();
    let length = |id| Version::load(tx, path, id).map(|version| version.content.lines().len());
    Ok(track.script(Some(length(track.base)?), length(track.content)?)?.sizes().into_keys().collect())
}

/// `restorable` are the lost changes that there were. A file without a track is taken in afresh by the next scan.
pub(crate) fn mend(tx: &Tx, restorable: &[(i64, String)], lost: &mut Losses) -> Result<()> {
    let mut owning = HashSet::new();
    for (worktree, path) in tracks(tx)? {
        let present = HashSet::from_iter(Row::present(tx, &worktree, &path)?.iter().map(|row| row.id));
        if let Some(labels) = labels(tx, &worktree, &path).ok().filter(|labels| labels.is_subset(&present)) {
            owning.extend(labels);
        } else {
            tx.db.execute("DELETE FROM tracks WHERE worktree = ?1 AND path = ?2", [&worktree, &path])?;
            lost.authorship.insert(path);
        }
    }
    let mut kept = HashSet::new();
    for row in Row::select(tx, "TRUE", [])? {
        let is_whole = match &row.remains {
            _ if row.state == State::Present => owning.contains(&row.id),
            Some(remains) => {
                remains.versions(tx, &row.path)?.is_some() && Version::find(tx, &row.path, remains.after)?.is_some()
            }
            None => true,
        };
        if is_whole {
            kept.insert(row.id);
            continue;
        }
        tx.db.execute("DELETE FROM changes WHERE id = ?1", [row.id])?;
        match row.state {
            State::Lost => lost.restorable.insert(row.path),
            State::Present if row.certainty != Certainty::Unknown => lost.authorship.insert(row.path),
            _ => false,
        };
    }
    lost.restorable.extend(restorable.iter().filter(|(id, _)| !kept.contains(id)).map(|(_, path)| path.clone()));
    tx.db.execute("DELETE FROM memos WHERE topic = ?1", [Scanned::TOPIC]).map(drop)
}
