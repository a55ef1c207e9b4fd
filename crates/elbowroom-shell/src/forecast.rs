//! The answer: what a line would do.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What a command line would do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Forecast {
    /// In the order of the line, each listed once.
    pub impacts: Vec<Impact>,
    pub upheavals: Vec<Upheaval>,
    /// It may change files that `impacts` does not list.
    pub opaque: bool,
    /// Some git command may move HEAD or change the index, stash or worktree.
    pub runs_git: bool,
    /// It may change something that is no file of a worktree: an empty directory, a ref, a setting, a process.
    pub side_effects: bool,
}

impl Forecast {
    /// Whether the line changes nothing at all.
    pub fn reads_only(&self) -> bool {
        !(self.opaque || self.runs_git || self.side_effects)
            && self.upheavals.is_empty()
            && self.impacts.iter().all(|impact| impact.act == Act::Read)
    }
}

/// One thing done to one path.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Impact {
    /// Absolute, with links left as they were typed.
    pub path: PathBuf,
    pub act: Act,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Act {
    /// The content is shown to the caller, whole or in part.
    Read,
    /// Changed in part, or appended to.
    Edit,
    /// Replaced whole, or created. The path is a directory only where one is moved to a new name.
    Overwrite,
    /// Deleted. A directory stands for all beneath it.
    Remove,
    /// Renamed. The path may be a directory, and the destination gets an impact of its own.
    MoveTo(PathBuf),
    /// Git throws the uncommitted changes away, or with `keeps_staged` those that are not in the index.
    Discard { keeps_staged: bool },
    /// `git stash` takes the uncommitted changes away.
    Hide,
    /// The worktree's content is put in the index.
    Stage,
    /// Goes into a commit: what the index holds now, or with `from_worktree` what the worktree does.
    Commit { from_worktree: bool },
}

/// A change to what everyone in a repository stands on. `dir` is where git runs.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Upheaval {
    /// To another branch, a new one or a detached HEAD. `to` is `?` if the line computes the name.
    SwitchBranch {
        dir: PathBuf,
        to: String,
    },
    /// `git worktree remove` or `move`, with the worktree as typed.
    RemoveWorktree {
        dir: PathBuf,
        worktree: String,
    },
    /// Pops, applies or drops an entry, numbered as it is before the line runs. `None` is all of them.
    TakeStash {
        dir: PathBuf,
        entry: Option<usize>,
    },
    PushStash {
        dir: PathBuf,
    },
}
