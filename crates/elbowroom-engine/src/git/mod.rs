//! The one door through which git is run.

mod endings;
mod ignore;
mod index;
mod merge;
mod objects;
mod status;

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub(crate) use endings::converts_endings;
pub(crate) use ignore::{global_excludes, is_ignored};
pub(crate) use index::{IndexLock, Scratch, set_entries};
pub(crate) use merge::{Rehearsal, Uncommitted};
pub(crate) use objects::{Blob, contents, tree_blobs};
pub(crate) use status::{Reflog, Status, Statuses, checkout_of};

use crate::{Code, Error, Result};

/// A git command under construction. It takes no optional lock, so it never rewrites the user's index.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
    limit: u64,
}

impl Git {
    pub fn new(dir: &Path, args: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).args(args).env("GIT_OPTIONAL_LOCKS", "0");
        // Inside a git hook these describe the repository of that hook, which need not be the one in `dir`.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(inherited);
        }
        Self { command, input: None, limit: u64::MAX }
    }

    /// Works on this index file instead of the worktree's own.
    #[must_use]
    pub(crate) fn index(mut self, index: Option<&Path>) -> Self {
        self.command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
        self
    }

    #[must_use]
    pub(crate) fn args<S: AsRef<std::ffi::OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    #[must_use]
    pub(crate) fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    #[must_use]
    pub(crate) fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// For running the user's hooks, which should find git as they always do.
    #[must_use]
    pub(crate) fn for_user_hooks(mut self) -> Self {
        self.command.env_remove("GIT_OPTIONAL_LOCKS");
        self
    }

    /// Cuts it off, which makes it fail, once it has printed this much.
    #[must_use]
    pub(crate) fn at_most(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Runs it to its end, whatever its exit status.
    pub fn output(mut self) -> Result<Output> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let spawned = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let output = spawned.and_then(|mut child| {
            std::thread::scope(|scope| {
                if let Some((mut pipe, input)) = child.stdin.take().zip(self.input) {
                    // If git stops reading, its exit status says why.
                    scope.spawn(move || pipe.write_all(&input));
                }
                let Some(pipe) = child.stdout.take_if(|_| self.limit < u64::MAX) else {
                    return child.wait_with_output();
                };
                let stderr = child.stderr.take();
                scope.spawn(|| stderr.map(|mut unwanted| std::io::copy(&mut unwanted, &mut std::io::sink())));
                let mut stdout = Vec::new();
                pipe.take(self.limit).read_to_end(&mut stdout)?;
                Ok(Output { status: child.wait()?, stdout, stderr: Vec::new() })
            })
        });
        output.map_err(|error| Error::new(Code::Io, format!("git could not be run: {error}.")))
    }

    /// Its standard output; an error if it fails.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Error::new(Code::Io, format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
    }

    /// Its one line of output, or `None` if it fails, which for a question means "no".
    pub fn answer(self) -> Result<Option<String>> {
        let output = self.output()?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned()))
    }

    /// Its one line of output; an error if it fails.
    pub(crate) fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }

    /// Its output under `-z`.
    pub fn records(self) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.bytes()?).split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The commit that `revision` names, if any.
pub(crate) fn commit_id(dir: &Path, revision: &str) -> Result<Option<String>> {
    Git::new(dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).answer()
}
