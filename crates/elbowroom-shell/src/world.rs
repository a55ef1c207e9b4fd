//! What a forecast needs to know about the machine.

use std::path::{Path, PathBuf};
use std::rc::Rc;

/// The file system and git, as they are before the line runs.
///
/// Questions are asked lazily. A line that only reads never asks those that start git: `status`, `branch`,
/// `is_revision` and `is_tracked`.
pub trait World {
    /// The value of `~` and `$HOME`.
    fn home(&self) -> Option<PathBuf>;
    /// What is at `path`, or `None` if nothing is.
    fn kind(&self, path: &Path) -> Option<FileKind>;
    /// The names in a directory, in any order.
    fn list(&self, dir: &Path) -> Vec<String>;
    /// An existing directory with its links resolved, spelled as [`Status::root`] is.
    fn real_path(&self, dir: &Path) -> PathBuf;
    /// The status of the repository or submodule that holds `dir`.
    fn status(&self, dir: &Path) -> Option<Rc<Status>>;
    /// The current branch, or `None` if HEAD is detached.
    fn branch(&self, dir: &Path) -> Option<String>;
    /// Whether `word` names a commit. It never starts with a dash.
    fn is_revision(&self, dir: &Path, word: &str) -> bool;
    /// Whether the index holds this file or, for a directory, anything beneath it.
    fn is_tracked(&self, path: &Path) -> bool;
    /// The value of `alias.NAME`. Asked only for subcommands that git does not have.
    fn git_alias(&self, dir: &Path, name: &str) -> Option<String>;
}

/// What a path names, without following a final link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Dir,
    LinkToDir,
    /// A link to anything else, or to nothing.
    Link,
}

/// Like `git status --porcelain -uall --no-renames`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub root: PathBuf,
    pub entries: Vec<Dirty>,
    /// Whether any of them is unmerged.
    pub has_conflict: bool,
}

/// A file that differs between HEAD, the index and the worktree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dirty {
    /// Relative to the root, with forward slashes. A nested repository ends in a slash.
    pub path: String,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The worktree differs from the index.
    pub unstaged: bool,
    pub untracked: bool,
    pub in_head: bool,
}
