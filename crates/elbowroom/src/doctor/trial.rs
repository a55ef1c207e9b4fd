//! Running the installed commands for real, on a scratch repository with a store of its own.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use elbowroom_engine::text::cut;
use serde_json::{Value, json};

use super::Check;
use crate::helper::{self, Ran};
use crate::install::inspect::{Handler, Origin, is_safe_to_run};
use crate::install::{Client, Site};

const NAME: &str = "trial";
const FILE: &str = "elbow-trial";
const PATIENCE: Duration = Duration::from_secs(10);
/// Variables that would make the trial part of the caller's session or repository.
const INHERITED: [&str; 7] =
    ["ELBOW_", "CLAUDE", "COPILOT_", "CODEX_SESSION", "CODEX_THREAD", "GEMINI_SESSION", "GIT_"];
/// Those among them that say where settings are.
const KEPT: [&str; 3] = ["CLAUDE_CONFIG_DIR", "GIT_CONFIG", "GIT_EXEC_PATH"];

/// Two sessions are about to write one file, and the second must be stopped. `None` if the binary is gone.
pub(super) fn hook(site: &Site, client: Client, guard: &Handler, dir: &Path) -> Option<Check> {
    if guard.origin == Origin::Unknown {
        let finding =
            format!("The command in {} is not one that `init` writes, so it was not run.", guard.file.display());
        return Some(Check::warn(NAME, finding, "Go by whether it is seen firing."));
    }
    let binary = guard.program().filter(|binary| binary.exists())?;
    Some(attempt(NAME, site, &binary, "The installed command stopped a second writer.", |scratch| {
        // It starts where the client would start it, since it may ask which repository it is in.
        let fire = |session| {
            let payload = before_writing(client, session, &scratch.join("repo")).to_string();
            let mut command = shell(scratch, &guard.command);
            command.current_dir(dir).env("CLAUDE_PROJECT_DIR", dir).env("CURSOR_PROJECT_DIR", dir);
            helper::run(&mut command, payload.as_bytes(), PATIENCE)
        };
        let (first, second) = (fire("first")?, fire("second")?);
        let is_stopped = second.status.success() && second.out.contains("deny") && second.out.contains(FILE);
        Ok((!is_stopped).then_some(if !first.out.contains("systemMessage") { second } else { first }))
    }))
}

pub(super) fn git_hook(site: &Site, binary: &Path) -> Check {
    attempt(super::git_hook::NAME, site, binary, "Its command stopped the commit of a claimed file.", |scratch| {
        let script = format!(
            r#"touch {FILE} && git add -f {FILE} && "$0" claim {FILE} --session first >/dev/null &&
               "$0" git-hook pre-commit --session second"#
        );
        let ran = helper::run(shell(scratch, &script).arg(binary), b"", PATIENCE)?;
        Ok((ran.status.code() != Some(1) || !ran.out.contains(FILE)).then_some(ran))
    })
}

/// `run` is given the scratch folder, and returns the run that went wrong, if any.
fn attempt(
    name: &'static str,
    site: &Site,
    binary: &Path,
    success: &str,
    run: impl FnOnce(&Path) -> io::Result<Option<Ran>>,
) -> Check {
    if !is_safe_to_run(site, binary) {
        let finding = format!("{} was not run, since it may have come with the repository.", binary.display());
        return Check::warn(name, finding, "If you trust it, run its own `doctor`; if not, run `elbow init`.");
    }
    let outcome = tempfile::tempdir().and_then(|folder| {
        let scratch = folder.path().canonicalize()?;
        std::fs::create_dir(scratch.join("repo"))?;
        let made = helper::run(&mut shell(&scratch, "git init --quiet --template="), b"", PATIENCE)?;
        if made.status.success() { run(&scratch) } else { Ok(Some(made)) }
    });
    let said = match outcome {
        Ok(None) => return Check::ok(name, success),
        Ok(Some(ran)) if ran.out.trim().is_empty() => ran.last_complaint(),
        Ok(Some(ran)) => cut(ran.out.trim(), 300),
        Err(error) => error.to_string(),
    };
    let finding = format!("On a scratch repository, {} did not stop a collision: {said}", binary.display());
    Check::fail(name, finding, "Run `elbow init` with the elbow that you mean to use.")
}

fn shell(scratch: &Path, script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    for (name, _) in std::env::vars_os() {
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.to_string_lossy().starts_with(start));
        if is_among(&INHERITED) && !is_among(&KEPT) {
            command.env_remove(&name);
        }
    }
    command.args(["-c", script]).current_dir(scratch.join("repo"));
    command.env("ELBOW_HOME", scratch.join("store")).env("ELBOW_MODE", "enforce");
    command
}

/// The client's payload for a shell command that writes the file.
fn before_writing(client: Client, session: &str, repo: &Path) -> Value {
    let (input, cwd) = (json!({ "command": format!("echo {session} >> {FILE}") }), repo.to_string_lossy());
    let (event, tool) = match client {
        Client::Claude | Client::Codex | Client::Copilot => ("PreToolUse", "Bash"),
        Client::Gemini => ("BeforeTool", "run_shell_command"),
        Client::Opencode => ("PreToolUse", "bash"),
        Client::Cursor => ("preToolUse", "Shell"),
    };
    let id = if client == Client::Cursor { "conversation_id" } else { "session_id" };
    json!({"hook_event_name": event, id: session, "cwd": cwd, "tool_name": tool, "tool_input": input})
}
