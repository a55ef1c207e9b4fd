//! Uncommitted work: who wrote each line of it, and how to get it back.

mod adopt;
pub(crate) mod author;
mod commit;
pub(crate) mod credit;
pub(crate) mod disk;
mod fate;
pub(crate) mod generated;
pub(crate) mod ground;
mod ledger;
mod list;
pub(crate) mod news;
pub(crate) mod pruning;
pub(crate) mod quick;
pub(crate) mod reads;
mod record;
mod restore;
pub(crate) mod retention;
mod rewrite;
pub(crate) mod row;
pub(crate) mod salvage;
pub(crate) mod scan;
pub(crate) mod stake;
mod survey;
pub(crate) mod text;
pub(crate) mod track;
mod undo;
pub(crate) mod unreported;
mod version;

pub use adopt::{Adopt, Adopted};
pub use commit::{Commit, Committed, Refusal};
pub use disk::MAX_FILE;
pub use list::{Changes, ListChanges};
pub(crate) use list::{diff_of, unified_hunks};
pub use news::{ChangeNotice, FileNews, Unsaved};
pub use pruning::{Prune, PruneAside};
pub use restore::{Print, Printed, Restore, Restored, Wanted};
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
pub(crate) use text::diff;
pub use undo::{Undo, Undone};
pub(crate) use unreported::give_up_calls;

use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::Who;
use crate::{Result, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Certainty {
    Unknown,
    /// The file changed while only this session was running a command that could have changed anything.
    Likely,
    /// An edit tool wrote it, or a command that names the file.
    Certain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Lost,
    /// Its lines are in the worktree, and differ from HEAD.
    Present,
    /// Its author removed it, or an edit that picked its lines out.
    Superseded,
    Committed,
}

/// What one session did to one file in one turn, or a part of that which has gone its own way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: i64,
    pub path: String,
    /// `None` for a person, or where the author is not known.
    pub session: Option<String>,
    /// The session's shown name.
    pub name: Option<String>,
    pub certainty: Certainty,
    pub state: State,
    pub added: u32,
    pub deleted: u32,
    /// When it was last written to or, if it is no longer present, when that happened.
    pub at: Option<Time>,
    /// The shown name of the session that removed it.
    pub removed_by: Option<String>,
    pub worktree: String,
    /// A unified diff, if asked for.
    pub diff: Option<String>,
}

impl row::Row {
    pub(crate) fn shown(&self, tx: &Tx) -> Result<Change> {
        let name = |id: Option<&str>| Who::name_of(tx, id);
        Ok(Change {
            id: self.id,
            path: self.path.clone(),
            session: self.session.clone(),
            name: name(self.session.as_deref())?,
            certainty: self.certainty,
            state: self.state,
            added: self.added,
            deleted: self.deleted,
            at: self.at,
            removed_by: name(self.actor.as_deref().filter(|_| self.state != State::Present))?,
            worktree: self.worktree.clone(),
            diff: None,
        })
    }
}

/// Makes all of a session's changes another's. A subagent's turn is its parent's already.
pub(crate) fn pass_on(tx: &Tx, from: &str, to: &str) -> Result<()> {
    for column in ["session", "actor", "replaces"] {
        tx.db.execute(&format!("UPDATE changes SET {column} = ?2 WHERE {column} = ?1"), [from, to])?;
    }
    ground::Stashed::pass_on(tx, from, to)?;
    news::pass_on(tx, from, to)
}

/// Whether all that ties a session to a file is that the file changed while its command ran.
pub(crate) fn is_only_guessed(tx: &Tx, worktree: &str, path: &str, session: &str) -> Result<bool> {
    let mut rows = row::Row::present(tx, worktree, path)?;
    rows.retain(|row| row.session.as_deref() == Some(session));
    let is_announced = track::Track::load(tx, worktree, path)?
        .is_some_and(|track| track.expected(tx.now).map(author::announcer) == Some(session));
    Ok(!rows.is_empty() && !is_announced && rows.iter().all(|row| row.certainty != Certainty::Certain))
}

/// The losses of the last day that nobody has made good, newest first.
pub(crate) fn recent_losses(tx: &Tx) -> Result<Vec<Change>> {
    let rows = row::Row::select(tx, "state = 'lost' AND at > ?1 ORDER BY id DESC", [tx.now - crate::Span::days(1)])?;
    rows.iter().map(|row| row.shown(tx)).collect()
}
