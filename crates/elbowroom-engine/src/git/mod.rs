//! The one door through which git is run.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::{Code, Error, Result};

/// A git command under construction. It takes no optional lock, so it never rewrites the user's index.
pub struct Git {
    command: Command,
    input: Option<Vec<u8>>,
}

impl Git {
    pub fn new(dir: &Path, args: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.current_dir(dir).arg("--no-optional-locks").args(args).env("LC_ALL", "C");
        // Inside a git hook these describe the repository of that hook, which need not be the one in `dir`.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(inherited);
        }
        Self { command, input: None }
    }

    /// Works on this index file instead of the worktree's own.
    #[must_use]
    pub(crate) fn index(mut self, index: Option<&Path>) -> Self {
        self.command.envs(index.map(|index| ("GIT_INDEX_FILE", index)));
        self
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
                child.wait_with_output()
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

    /// Its output under `-z`.
    pub fn records(self) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.bytes()?).split_terminator('\0').map(str::to_owned).collect())
    }
}

/// The commit that `revision` names, if any.
pub(crate) fn commit_id(dir: &Path, revision: &str) -> Result<Option<String>> {
    Git::new(dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]).answer()
}
