//! How long saved versions are kept. Present work is never pruned, and lost work goes last.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::row::Row;
use super::version::VersionId;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::store::readable_time;
use crate::workspace::Scope;
use crate::{Result, Span, Time, clock};

const EVERY: Span = Span::minutes(60);

/// Kept with the time of the last pruning.
#[derive(Serialize, Deserialize)]
struct Pruned {
    /// The size of the store then.
    store_size: i64,
}

impl Memo for Pruned {
    const TOPIC: &'static str = "pruned";
}

/// Whether there is room for files that nobody is known to be working on.
pub(super) fn has_room(tx: &Tx) -> Result<bool> {
    // The whole store's size is known at once, but history and the board do not count.
    let (limit, sql) = (tx.config.keep_size.bytes(), "SELECT coalesce(sum(length(data)), 0) FROM versions");
    Ok(tx.db.size()? < limit || tx.db.one(sql, [], |row| row.get(0))? < Some(limit))
}

pub(super) fn prune_if_due(tx: &Tx) -> Result<()> {
    let is_due = match Pruned::all(tx)?.pop() {
        Some(last) if last.at > Some(tx.now - EVERY) => {
            let (size, limit) = (tx.db.size()?, tx.config.keep_size.bytes());
            size > limit && size > last.memo.store_size + limit / 16
        }
        _ => true,
    };
    if is_due { prune(tx, clock::for_pruning(tx)?).map(drop) } else { Ok(()) }
}

struct Stored {
    at: Option<Time>,
    basis: Option<VersionId>,
    bytes: i64,
}

/// Returns how many versions were removed.
pub(crate) fn prune(tx: &Tx, now: Time) -> Result<usize> {
    let cutoff = now - tx.config.keep_versions;
    tx.db.execute("DELETE FROM changes WHERE state <> 'present' AND at < ?1", [cutoff])?;
    tx.db.execute("DELETE FROM memos WHERE topic IN ('read', 'call', 'stash') AND at < ?1", [cutoff])?;
    let stored: HashMap<VersionId, Stored> = tx
        .db
        .all("SELECT id, at, basis, length(data) FROM versions", [], |row| {
            Ok((row.get(0)?, Stored { at: readable_time(row, 1)?, basis: row.get(2)?, bytes: row.get(3)? }))
        })?
        .into_iter()
        .collect();

    // Versions are admitted in order of worth for as long as they fit.
    let (mut kept, mut room) = (HashSet::new(), tx.config.keep_size.bytes());
    let mut admit = |ids: &[VersionId], must: bool| {
        let with_bases = ids.iter().flat_map(|id| [Some(*id), stored.get(id).and_then(|version| version.basis)]);
        let new: HashSet<VersionId> = with_bases.flatten().filter(|id| !kept.contains(id)).collect();
        let bytes: i64 = new.iter().filter_map(|id| stored.get(id)).map(|version| version.bytes).sum();
        let fits = must || bytes <= room.max(0);
        if fits {
            room -= bytes;
            kept.extend(new);
        }
        fits
    };
    for ids in tx.db.all("SELECT content, base FROM tracks", [], |row| Ok([row.get(0)?, row.get(1)?]))? {
        admit(&ids, true);
    }
    for row in Row::select(tx, "state <> 'present' ORDER BY state <> 'lost', at DESC, id DESC", [])? {
        if row.remains.is_some_and(|remains| !admit(&[remains.base, remains.before, remains.after], false)) {
            tx.db.execute("DELETE FROM changes WHERE id = ?1", [row.id])?;
        }
    }
    let mut others: Vec<_> = stored.iter().filter(|(_, version)| version.at >= Some(cutoff)).collect();
    others.sort_by_key(|(_, version)| std::cmp::Reverse(version.at));
    for (id, _) in others {
        admit(&[*id], false);
    }

    let mut removed = 0;
    for id in stored.keys().filter(|id| !kept.contains(id)) {
        removed += tx.db.execute("DELETE FROM versions WHERE id = ?1", [id])?;
    }
    Pruned { store_size: tx.db.size()? }.put(tx, "", "")?;
    Ok(removed)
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
