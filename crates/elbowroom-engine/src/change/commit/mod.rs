//! Committing one session's lines, in a worktree and an index that others are using.

mod attempt;
mod selection;

use std::path::Path;

use attempt::Attempt;
use selection::Selection;
use serde::{Deserialize, Serialize};

use super::list::Within;
use super::{Change, scan};
use crate::git::{Git, Statuses, checkout_of};
use crate::{Caller, Engine, Error, Request, Result, activity, text};

/// How often it starts again because somebody else committed first.
const ATTEMPTS: usize = 8;
const MAX_MESSAGE: usize = 100_000;

/// Commits the caller's certain lines, and its likely ones in the files that are named.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Commit {
    pub message: String,
    /// Paths or patterns, as typed; none means all.
    pub paths: Vec<String>,
    /// Skips the pre-commit and commit-msg hooks.
    pub no_verify: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Committed {
    /// The new commit; `None` if it was refused.
    pub commit: Option<String>,
    pub refusal: Option<Refusal>,
    pub changes: Vec<Change>,
    /// The caller's changes that are only likely its own, or lie in another repository or submodule.
    pub left_out: Vec<Change>,
    /// The committed files in which others' lines stay uncommitted.
    pub shared: Vec<String>,
    /// What the user's hooks printed.
    pub hook_output: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Refusal {
    NothingToCommit,
    /// A merge, rebase, cherry-pick or revert.
    InProgress {
        operation: String,
    },
    /// The caller's lines replace this peer's uncommitted lines or lie within them, and make no sense without them.
    BuildsOnPeer {
        path: String,
        peer: String,
    },
    HookFailed {
        hook: String,
    },
    /// A hook staged somebody else's lines.
    HookAddedOthers {
        path: String,
        owner: Option<String>,
    },
    HeadKeepsMoving,
}

impl Request for Commit {
    type Reply = Committed;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Committed> {
        let caller = &caller.as_author(engine)?;
        let (worktree, within) = (engine.workspace.require_worktree()?, Within::typed(engine, &self.paths)?);
        text::within("message", &self.message, MAX_MESSAGE)?;
        let checkout =
            checkout_of(&engine.workspace.cwd).ok_or_else(|| Error::bad_input("This folder is not in git."))?;
        let git_dir = Git::new(checkout, &["rev-parse", "--absolute-git-dir"]).line()?;
        let me = engine.write_as(caller, |_, me| Ok(me.id.clone()))?;
        let refused = |refusal| Ok(Committed { refusal: Some(refusal), ..Committed::default() });
        for _ in 0..ATTEMPTS {
            if let Some(operation) = in_progress(Path::new(&git_dir)) {
                return refused(Refusal::InProgress { operation: operation.to_owned() });
            }
            let statuses = Statuses::default();
            let head = statuses.of(checkout)?.head.clone();
            scan::scan(engine, worktree, &statuses, None)?;
            let (selection, mut reply) =
                engine.read(|tx| Selection::make(tx, worktree, checkout, &me, &within, !self.paths.is_empty()))?;
            if reply.refusal.is_some() {
                return Ok(reply);
            }
            let attempt =
                Attempt { engine, worktree, checkout, git_dir: Path::new(&git_dir), me: &me, head, request: &self };
            attempt.run(&selection, &mut reply)?;
            if let Some(commit) = &reply.commit {
                let subject = self.message.trim().lines().next().unwrap_or_default();
                // The commit is made, and must be reported whatever happens to the bookkeeping.
                let _ = engine.write(|tx| {
                    activity::record(tx, Some(&me), "commit", None, &format!("{commit:.10} {subject:.200}"))
                });
            }
            if reply.refusal != Some(Refusal::HeadKeepsMoving) {
                return Ok(reply);
            }
        }
        refused(Refusal::HeadKeepsMoving)
    }
}

fn in_progress(git_dir: &Path) -> Option<&'static str> {
    let markers = [
        ("MERGE_HEAD", "merge"),
        ("rebase-merge", "rebase"),
        ("rebase-apply", "rebase"),
        ("CHERRY_PICK_HEAD", "cherry-pick"),
        ("REVERT_HEAD", "revert"),
    ];
    markers.into_iter().find(|(marker, _)| git_dir.join(marker).exists()).map(|(_, operation)| operation)
}
