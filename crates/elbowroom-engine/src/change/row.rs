//! Changes as they are stored. One change is what one session did to one file in one turn.

use serde::{Deserialize, Serialize};

use super::author::Manner;
use super::text::{Label, Patch};
use super::version::{Version, VersionId};
use super::{Certainty, State};
use crate::engine::Tx;
use crate::store::{Json, Params, Word, params, readable_time};
use crate::{Result, Time};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Row {
    pub(crate) id: Label,
    pub(crate) worktree: String,
    pub(crate) path: String,
    pub(crate) state: State,
    /// `None` for a person, or for a write that cannot be put down to one session.
    pub(crate) session: Option<String>,
    pub(crate) certainty: Certainty,
    pub(crate) turn: i64,
    /// When it was last written to or, once it is no longer present, when that happened.
    pub(crate) at: Option<Time>,
    pub(crate) added: u32,
    pub(crate) deleted: u32,
    /// A session whose uncommitted lines this change replaced.
    pub(crate) replaces: Option<String>,
    /// The [unreported](super::unreported) call that seems to have written it, or [a stand-in](super::credit::UNCONFIRMED).
    pub(crate) call: Option<String>,
    /// The session that removed it, or that moved it here from another file, and its turn.
    pub(crate) actor: Option<String>,
    pub(crate) actor_turn: i64,
    pub(crate) remains: Option<Remains>,
}

/// What it takes to bring a removed change back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remains {
    pub(crate) base: VersionId,
    /// The last version that held it.
    pub(crate) before: VersionId,
    /// The version that took its place.
    pub(crate) after: VersionId,
    pub(crate) patch: Patch,
    pub(crate) manner: Manner,
    /// The unreported call that seems to have removed it, if it is lost should that call not have run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) call: Option<String>,
}

impl Remains {
    /// The base and the last version that held the change; `None` if they have been pruned.
    pub(crate) fn versions(&self, tx: &Tx, path: &str) -> Result<Option<(Version, Version)>> {
        let versions = Version::find(tx, path, self.base)?.zip(Version::find(tx, path, self.before)?);
        Ok(versions.filter(|(base, before)| self.patch.fits(base.content.lines().len(), before.content.lines().len())))
    }
}

impl Row {
    pub(crate) fn select(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Self>> {
        tx.db.all(&format!("SELECT * FROM changes WHERE {condition}"), params, |row| {
            Ok(Self {
                id: row.get(0)?,
                worktree: row.get(1)?,
                path: row.get(2)?,
                state: row.get::<Word<State>>(3)?.0,
                session: row.get(4)?,
                certainty: row.get::<Word<Certainty>>(5)?.0,
                turn: row.get(6)?,
                at: readable_time(row, 7)?,
                added: row.get(8)?,
                deleted: row.get(9)?,
                replaces: row.get(10)?,
                call: row.get(11)?,
                actor: row.get(12)?,
                actor_turn: row.get(13)?,
                remains: row.get::<Option<Json<Remains>>>(14)?.map(|json| json.0),
            })
        })
    }

    /// One file's changes in one state, newest first.
    pub(crate) fn of_file(tx: &Tx, worktree: &str, path: &str, state: State, limit: u32) -> Result<Vec<Self>> {
        let condition = "worktree = ?1 AND path = ?2 AND state = ?3 ORDER BY id DESC LIMIT ?4";
        Self::select(tx, condition, params![worktree, path, Word(state), limit])
    }

    pub(crate) fn present(tx: &Tx, worktree: &str, path: &str) -> Result<Vec<Self>> {
        Self::of_file(tx, worktree, path, State::Present, u32::MAX)
    }

    pub(crate) fn next_id(tx: &Tx) -> Result<Label> {
        Ok(tx.db.one("SELECT coalesce(max(id), 0) + 1 FROM changes", [], |row| row.get(0))?.unwrap_or(1))
    }

    pub(crate) fn save(&self, tx: &Tx) -> Result<()> {
        tx.db.execute(
            "REPLACE INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
            params![
                self.id,
                self.worktree,
                self.path,
                Word(self.state),
                self.session,
                Word(self.certainty),
                self.turn,
                self.at,
                self.added,
                self.deleted,
                self.replaces,
                self.call,
                self.actor,
                self.actor_turn,
                self.remains.as_ref().map(Json),
            ],
        )?;
        Ok(())
    }
}
