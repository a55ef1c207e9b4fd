//! What is on record about one file of one worktree.

use super::text::{Content, Script};
use super::version::{Version, VersionId, damaged};
use crate::engine::Tx;
use crate::filing::range_beneath;
use crate::store::{Json, params, readable_time};
use crate::{Result, Span, Time};

#[derive(Debug, Clone, Default)]
pub(crate) struct Track {
    pub(crate) worktree: String,
    pub(crate) path: String,
    /// The content last seen.
    pub(crate) content: VersionId,
    pub(crate) stamp: Option<i64>,
    /// The entry of HEAD that `base` was read from: empty if HEAD has none, `None` if git has not been asked.
    pub(crate) blob: Option<String>,
    /// Whether the script has been checked against HEAD since the last write.
    pub(crate) anchored: bool,
    /// The edit that is about to write the file, as [`announcement`](super::author::announcement) names it.
    pub(crate) announced: Option<String>,
    /// When that was announced.
    pub(crate) at: Option<Time>,
    pub(crate) base: VersionId,
    /// Empty while the content is the base.
    pub(crate) runs: Vec<(i64, usize)>,
}

impl Track {
    /// The track of a file that is as HEAD has it.
    pub(crate) fn start(tx: &Tx, worktree: &str, path: &str, base: &Content) -> Result<Self> {
        let id = Version::default().save_next(tx, path, base)?;
        Ok(Self { worktree: worktree.to_owned(), path: path.to_owned(), content: id, base: id, ..Self::default() })
    }

    fn select(tx: &Tx, script: &str, condition: &str, params: impl crate::store::Params) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT worktree, path, content, stamp, blob, anchored, announced, at, base, {script} FROM tracks WHERE {condition}"
        );
        tx.db.all(&sql, params, |row| {
            Ok(Self {
                worktree: row.get(0)?,
                path: row.get(1)?,
                content: row.get(2)?,
                stamp: row.get(3)?,
                blob: row.get(4)?,
                anchored: row.get(5)?,
                announced: row.get(6)?,
                at: readable_time(row, 7)?,
                base: row.get(8)?,
                runs: row.get::<Option<Json<_>>>(9)?.map(|json| json.0).unwrap_or_default(),
            })
        })
    }

    pub(crate) fn load(tx: &Tx, worktree: &str, path: &str) -> Result<Option<Self>> {
        Ok(Self::select(tx, "script", "worktree = ?1 AND path = ?2", [worktree, path])?.pop())
    }

    /// Every track beneath a folder, without its script. These must not be saved.
    pub(crate) fn outlines(tx: &Tx, worktree: &str, folder: &str) -> Result<Vec<Self>> {
        let (first, past) = range_beneath(folder);
        Self::select(tx, "NULL", "worktree = ?1 AND path > ?2 AND path < ?3", [worktree, &first, &past])
    }

    /// The script, checked against the lengths of the base, where that is at hand, and of the content.
    pub(crate) fn script(&self, base: Option<usize>, lines: usize) -> Result<Script> {
        let script = if self.runs.is_empty() { Some(Script::unchanged(lines)) } else { Script::from_runs(&self.runs) };
        let fits = |script: &Script| script.lengths() == (base.unwrap_or(script.lengths().0), lines);
        script.filter(fits).ok_or_else(|| damaged(&self.path))
    }

    /// The edit that a write to the file is expected from just now.
    pub(crate) fn expected(&self, now: Time) -> Option<&str> {
        self.announced.as_deref().filter(|_| self.at > Some(now - Span::minutes(2)))
    }

    pub(crate) fn save(&self, tx: &Tx) -> Result<()> {
        let Self { worktree, path, content, stamp, blob, anchored, announced, at, base, runs } = self;
        let row = params![worktree, path, content, stamp, blob, anchored, announced, at, base, Json(runs)];
        tx.db.execute("REPLACE INTO tracks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)", row).map(drop)
    }

    pub(crate) fn delete(&self, tx: &Tx) -> Result<()> {
        tx.db.execute("DELETE FROM tracks WHERE worktree = ?1 AND path = ?2", [&self.worktree, &self.path]).map(drop)
    }
}
