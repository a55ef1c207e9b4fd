//! A scratch repository with a home of its own, and the processes that run in it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::OPTIONS;
use crate::timing::{Run, run};

pub(crate) struct Scene {
    pub(crate) repo: PathBuf,
    dir: tempfile::TempDir,
}

impl Scene {
    pub(crate) fn new() -> Self {
        let dir = tempfile::Builder::new().prefix("elbow-bench").disable_cleanup(OPTIONS.keep).tempdir().unwrap();
        let repo = dir.path().canonicalize().unwrap().join("repo");
        std::fs::create_dir_all(repo.join("src/app")).unwrap();
        if OPTIONS.keep {
            eprintln!("Keeping {}", repo.display());
        }
        let scene = Self { repo, dir };
        scene.sh("git init -q && git config user.name b && git config user.email b@example.com");
        scene.sh("git config gc.auto 0 && git config maintenance.auto false");
        scene.sh("echo start > README && git add . && git commit -qm start");
        scene
    }

    pub(crate) fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear().env("HOME", self.dir.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub(crate) fn sh(&self, script: &str) {
        assert!(self.command("sh").args(["-c", script]).status().unwrap().success(), "{script}");
    }

    pub(crate) fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.repo.join(path), text).unwrap();
    }

    pub(crate) fn elbow<S: AsRef<std::ffi::OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = self.command(std::path::absolute(&OPTIONS.elbow).unwrap());
        command.args(arguments);
        command
    }

    /// A command, given as the line that a session would type after `elbow`.
    pub(crate) fn typed(&self, session: &str, line: &str) -> Run {
        let mut command = self.elbow(shlex::split(line).unwrap());
        command.env("ELBOW_SESSION", session);
        (command, String::new())
    }

    /// Runs a command that may meet contention but no error, and returns what it printed.
    pub(crate) fn ask(&self, session: &str, line: &str) -> String {
        let output = self.typed(session, line).0.output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{line}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// A hook of Claude Code or Codex. This process stands for the client.
    pub(crate) fn hook(&self, client: &str, session: &str, event: &str, mut fields: Value) -> Run {
        fields["session_id"] = session.into();
        fields["cwd"] = self.repo.to_str().into();
        fields["hook_event_name"] = event.into();
        let mut command = self.elbow(["hook", client]);
        command.env("CLAUDE_PID", std::process::id().to_string());
        (command, fields.to_string())
    }

    /// Runs a hook that prepares a case. Should it fail, the case's reply will be wrong, and the rest can go on.
    pub(crate) fn fire(&self, client: &str, session: &str, event: &str, fields: Value) {
        let sample = run(self.hook(client, session, event, fields));
        if sample.has_failed_open() {
            eprintln!("{event}, in preparing a case: {}", sample.output);
        }
    }

    /// The fields of a call of Claude Code's edit tool.
    pub(crate) fn edit(&self, path: &str) -> Value {
        let input = json!({ "file_path": self.repo.join(path), "old_string": "a", "new_string": "b" });
        json!({ "tool_name": "Edit", "tool_input": input, "tool_use_id": "call" })
    }

    /// Announces an edit and changes one line of the file. The hook after it is left to the caller.
    pub(crate) fn begin_edit(&self, session: &str, path: &str, seed: usize) {
        self.fire("claude", session, "PreToolUse", self.edit(path));
        self.change_a_line(path, seed);
    }

    pub(crate) fn whole_edit(&self, session: &str, path: &str, seed: usize) {
        self.begin_edit(session, path, seed);
        self.fire("claude", session, "PostToolUse", self.edit(path));
    }

    pub(crate) fn change_a_line(&self, path: &str, seed: usize) {
        let text = std::fs::read_to_string(self.repo.join(path)).unwrap();
        let (mut lines, line): (Vec<&str>, _) = (text.split_inclusive('\n').collect(), source(seed + 1, LINE));
        let at = fastrand::Rng::with_seed(seed as u64).usize(..lines.len());
        lines[at] = &line;
        self.write(path, lines.concat());
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.repo.join(".git/elbow")
    }

    pub(crate) fn store_megabytes(&self) -> f64 {
        let files = std::fs::read_dir(self.store()).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() as f64 / 1e6
    }
}

pub(crate) fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": "call" })
}

const LINE: usize = 45;

/// Text that compresses about as well as source code does.
pub(crate) fn source(seed: usize, bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let words: Vec<String> = (0..300).map(|_| (0..7).map(|_| random.lowercase()).collect()).collect();
    let mut word = || &words[random.usize(..words.len())];
    (0..bytes / LINE).map(|_| format!("    let {} = {}.{}({});\n", word(), word(), word(), word())).collect()
}
