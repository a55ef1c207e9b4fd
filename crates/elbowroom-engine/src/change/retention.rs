//! How long saved versions are kept. Present work is never pruned, and lost work goes last.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Deserialize;

use super::version::VersionId;
use crate::engine::Tx;
use crate::store::{Json, params};
use crate::workspace::Scope;
use crate::{Result, Time};

/// A row's time as a number, whatever it holds.
const AT: &str = "coalesce(CAST(at AS BIGINT), 0)";

/// Whether there is room for files that nobody is known to be working on. In a full store it reads every version.
pub(super) fn has_room(tx: &Tx) -> Result<bool> {
    // The whole store's size is known at once, but history and the board do not count.
    let (limit, sql) = (tx.config.keep_size.bytes(), "SELECT coalesce(sum(length(data)), 0) FROM versions");
    Ok(tx.db.size()? < limit || tx.db.one(sql, [], |row| row.get(0))? < Some(limit))
}

/// A row that is to go, with the time that it had then. Whatever makes it needed again gives it another time, so it can
/// be removed in a later transaction than the one that found it.
pub(crate) enum Surplus {
    Change { id: i64, at: i64 },
    Version { id: VersionId, at: i64, bytes: i64 },
    Memo { name: Box<[String; 3]>, at: i64 },
}

impl Surplus {
    /// Returns how many versions have gone.
    pub(crate) fn remove(&self, tx: &Tx) -> Result<usize> {
        match self {
            Self::Change { id, at } => {
                let sql = format!("DELETE FROM changes WHERE id = ?1 AND {AT} = ?2 AND state <> 'present'");
                tx.db.execute(&sql, [id, at]).map(|_| 0)
            }
            Self::Version { id, at, .. } => {
                tx.db.execute(&format!("DELETE FROM versions WHERE id = ?1 AND {AT} = ?2"), [id, at])
            }
            Self::Memo { name, at } => {
                let sql = format!("DELETE FROM memos WHERE topic = ?1 AND key = ?2 AND session = ?3 AND {AT} = ?4");
                tx.db.execute(&sql, params![name[0], name[1], name[2], at]).map(|_| 0)
            }
        }
    }
}

struct Stored {
    at: i64,
    basis: Option<VersionId>,
    bytes: i64,
}

/// The versions that a change's remains name.
#[derive(Deserialize)]
struct Needs {
    base: VersionId,
    before: VersionId,
    after: VersionId,
}

/// Versions are admitted in order of worth for as long as they fit.
struct Admission {
    waiting: HashMap<VersionId, Stored>,
    room: i64,
}

impl Admission {
    fn admit(&mut self, ids: &[VersionId], must: bool) -> bool {
        let with_bases = ids.iter().filter_map(|id| Some([Some(*id), self.waiting.get(id)?.basis]));
        let mut new: Vec<VersionId> = with_bases.flatten().flatten().collect();
        new.sort_unstable();
        new.dedup();
        let bytes: i64 = new.iter().filter_map(|id| self.waiting.get(id)).map(|version| version.bytes).sum();
        let fits = must || bytes <= self.room.max(0);
        if fits {
            self.room -= bytes;
            for id in &new {
                self.waiting.remove(id);
            }
        }
        fits
    }
}

/// What is past its time or finds no room. Each comes before whatever it needs, so removing can stop at any point.
pub(crate) fn surplus(tx: &Tx, now: Time) -> Result<Vec<Surplus>> {
    let cutoff = now - tx.config.keep_versions;
    let sql =
        format!("SELECT topic, key, session, {AT} FROM memos WHERE topic IN ('read', 'call', 'stash') AND at < ?1");
    let mut surplus = tx.db.all(&sql, [cutoff], |row| {
        Ok(Surplus::Memo { name: [row.get(0)?, row.get(1)?, row.get(2)?].into(), at: row.get(3)? })
    })?;
    let sql = format!("SELECT id, {AT} FROM changes WHERE state <> 'present' AND at < ?1");
    surplus.extend(tx.db.all(&sql, [cutoff], |row| Ok(Surplus::Change { id: row.get(0)?, at: row.get(1)? }))?);

    let stored = tx.db.all(&format!("SELECT id, {AT}, basis, length(data) FROM versions"), [], |row| {
        Ok((row.get(0)?, Stored { at: row.get(1)?, basis: row.get(2)?, bytes: row.get(3)? }))
    })?;
    let mut admission = Admission { waiting: stored.into_iter().collect(), room: tx.config.keep_size.bytes() };
    for ids in tx.db.all("SELECT content, base FROM tracks", [], |row| Ok([row.get(0)?, row.get(1)?]))? {
        admission.admit(&ids, true);
    }
    let sql = format!(
        "SELECT state = 'lost', {AT}, id, remains FROM changes \
         WHERE remains IS NOT NULL AND state <> 'present' AND (at < ?1) IS NOT TRUE"
    );
    let mut past: Vec<(bool, i64, i64, Json<Needs>)> = tx.db.all(&sql, [cutoff], |row| row.try_into())?;
    past.sort_unstable_by_key(|&(is_lost, at, id, _)| Reverse((is_lost, at, id)));
    for (_, at, id, Json(Needs { base, before, after })) in past {
        surplus.extend((!admission.admit(&[base, before, after], false)).then_some(Surplus::Change { id, at }));
    }
    let recent = admission.waiting.iter().filter(|(_, version)| Time::from_millis(version.at) >= Some(cutoff));
    let mut recent: Vec<_> = recent.map(|(id, version)| (Reverse(version.at), *id)).collect();
    recent.sort_unstable();
    for (_, id) in recent {
        admission.admit(&[id], false);
    }

    let mut left: Vec<_> = admission.waiting.into_iter().collect();
    left.sort_unstable_by_key(|(id, version)| (version.basis.is_none(), *id));
    surplus.extend(left.into_iter().map(|(id, Stored { at, bytes, .. })| Surplus::Version { id, at, bytes }));
    Ok(surplus)
}

/// Marks a version that is needed again, and its basis, so that a pruning which is under way spares them.
pub(super) fn spare(tx: &Tx, id: VersionId, basis: Option<VersionId>) -> Result<()> {
    let sql = format!("UPDATE versions SET at = max({AT} + 1, ?2) WHERE id = ?1");
    [id].into_iter().chain(basis).try_for_each(|id| tx.db.execute(&sql, params![id, tx.now]).map(drop))
}

/// Erases everything saved of the files in `scope`, in every worktree. Returns how many versions that was.
pub(crate) fn purge(tx: &Tx, scope: &Scope) -> Result<usize> {
    let worktree = tx.workspace.require_worktree()?;
    let paths = tx.db.all("SELECT DISTINCT path FROM versions", [], |row| row.get::<String>(0))?;
    paths.iter().filter(|path| scope.pattern.matches(&worktree.fold(path))).map(|path| erase(tx, path)).sum()
}

fn erase(tx: &Tx, path: &str) -> Result<usize> {
    tx.db.execute("DELETE FROM tracks WHERE path = ?1", [path])?;
    tx.db.execute("DELETE FROM changes WHERE path = ?1", [path])?;
    tx.db.execute("DELETE FROM versions WHERE path = ?1", [path])
}
