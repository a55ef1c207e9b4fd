//! Predicting merge conflicts with git's own merge, in a scratch object store, so that nothing is touched.

use std::path::{Path, PathBuf};

use super::{Git, Scratch, Statuses, commit_id};
use crate::change::MAX_FILE;
use crate::{Code, Error, Result, Worktree};

/// Untracked files past this many are a build's output, and are left out.
const MOST_FILES: usize = 5000;

/// Which uncommitted work goes on top of a worktree's HEAD.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Uncommitted<'a> {
    Nothing,
    Staged(Option<&'a Path>),
    Everything,
}

pub(crate) struct Rehearsal {
    objects: tempfile::TempDir,
    real_objects: PathBuf,
}

impl Rehearsal {
    pub(crate) fn new(common_dir: &Path) -> Result<Self> {
        let objects = tempfile::tempdir().map_err(|error| Error::io(&std::env::temp_dir(), &error))?;
        Ok(Self { objects, real_objects: common_dir.join("objects") })
    }

    fn git(&self, dir: &Path, args: &[&str]) -> Git {
        // Quoted, since a colon would otherwise split the path. A split index would write beside the real one.
        let alternate =
            format!("\"{}\"", self.real_objects.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""));
        let settings = ["-c", "core.splitIndex=false", "-c", "user.name=elbow", "-c", "user.email=elbow@localhost"];
        Git::new(dir, &settings)
            .args(args)
            .env("GIT_OBJECT_DIRECTORY", self.objects.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", alternate)
    }

    /// A commit that holds a worktree's work; `None` before its first commit.
    pub(crate) fn commit(&self, worktree: &Worktree, uncommitted: Uncommitted) -> Result<Option<String>> {
        let root = &worktree.root;
        let (Some(head), Some(git_dir)) = (commit_id(root, "HEAD")?, &worktree.git_dir) else { return Ok(None) };
        let scratch = Scratch::of(git_dir)?;
        let index = scratch.index();
        match uncommitted {
            Uncommitted::Nothing => return Ok(Some(head)),
            Uncommitted::Staged(None) => {}
            Uncommitted::Staged(Some(other)) => {
                std::fs::copy(other, &index).map(drop).map_err(|error| Error::io(other, &error))?
            }
            Uncommitted::Everything => {
                let status = Statuses::default().of(root)?;
                let is_small = |path: &&str| {
                    root.join(path).symlink_metadata().map_or(true, |entry| !entry.is_dir() && entry.len() <= MAX_FILE)
                };
                let paths = status.entries.iter().map(|entry| &*entry.dirty.path).filter(is_small).take(MOST_FILES);
                let input: String = paths.map(|path| format!("{path}\0")).collect();
                self.git(root, &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
                    .index(Some(&index))
                    .input(input)
                    .bytes()?;
            }
        }
        // An index in the middle of a merge has no tree; its HEAD is then the best there is.
        let Some(tree) = self.git(root, &["write-tree"]).index(Some(&index)).answer()? else { return Ok(Some(head)) };
        self.git(root, &["commit-tree", "--no-gpg-sign", "-p", &head, "-m", "rehearsal", &tree]).line().map(Some)
    }

    /// The paths at which merging two commits would conflict.
    pub(crate) fn conflicts(&self, dir: &Path, ours: &str, theirs: &str) -> Result<Vec<String>> {
        if self.git(dir, &["merge-base", ours, theirs]).answer()?.is_none() {
            return Ok(Vec::new());
        }
        let output = self
            .git(dir, &["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs])
            .output()?;
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(Error::new(Code::Io, "git could not rehearse a merge.")
                .hint("Predicting conflicts needs git 2.38 or later."));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(text.split('\0').skip(1).filter(|path| !path.is_empty()).map(str::to_owned).collect())
    }
}
