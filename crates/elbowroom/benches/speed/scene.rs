//! A scratch repository, filled through the product's own interfaces.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

pub(crate) struct Scene {
    pub(crate) repo: PathBuf,
    dir: tempfile::TempDir,
}

impl Scene {
    pub(crate) fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let repo = dir.path().canonicalize().unwrap().join("repo");
        std::fs::create_dir_all(repo.join("src/app")).unwrap();
        let scene = Self { repo, dir };
        scene
            .sh("git init -q && git config user.name b && git config user.email b@example.com && git config gc.auto 0");
        scene.sh("echo start > README && git add . && git commit -qm start");
        scene
    }

    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear().env("HOME", self.dir.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    pub(crate) fn sh(&self, script: &str) {
        assert!(self.command("sh").args(["-c", script]).status().unwrap().success(), "{script}");
    }

    pub(crate) fn elbow<S: AsRef<std::ffi::OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Command {
        let mut command = self.command(&std::env::var("ELBOW").unwrap_or(env!("CARGO_BIN_EXE_elbow").to_owned()));
        command.args(arguments);
        command
    }

    /// A hook as its client runs it. This process stands for the client.
    pub(crate) fn hook(&self, client: &str, session: &str, event: &str, mut fields: Value) -> (Command, String) {
        fields["session_id"] = session.into();
        fields["cwd"] = self.repo.to_str().into();
        fields["hook_event_name"] = event.into();
        let mut command = self.elbow(["hook", client]);
        command.env("CLAUDE_PID", std::process::id().to_string());
        (command, fields.to_string())
    }

    /// Runs a hook without timing it.
    pub(crate) fn fire(&self, client: &str, session: &str, event: &str, fields: Value) {
        let (mut command, payload) = self.hook(client, session, event, fields);
        let mut child =
            command.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), payload.as_bytes()).unwrap();
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert!(!output.contains("systemMessage"), "{output}");
    }

    /// The fields of a call of the client's edit tool.
    pub(crate) fn edit(&self, client: &str, path: &str) -> Value {
        let (tool, input) = match client {
            "claude" => ("Edit", json!({ "file_path": self.repo.join(path), "old_string": "a", "new_string": "b" })),
            _ => (
                "apply_patch",
                json!({ "command": format!("*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch") }),
            ),
        };
        json!({ "tool_name": tool, "tool_input": input, "tool_use_id": "call" })
    }
}
