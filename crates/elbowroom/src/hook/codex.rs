//! Codex.

use std::fs;

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};

use super::Client;
use super::payload::{Payload, text};

pub(super) struct Codex;

impl Client for Codex {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        // The shell that starts the hook replaces itself with it, so Codex is our parent.
        let parent = std::os::unix::process::parent_id();
        let command_line = fs::read(format!("/proc/{parent}/cmdline")).unwrap_or_default();
        let mut words = command_line.split(|&byte| byte == 0);
        let program = words.next().and_then(|path| path.rsplit(|&byte| byte == b'/').next());
        let pid = program.is_some_and(|name| name.starts_with(b"codex")).then_some(parent);
        let shared_process = pid.is_some() && words.any(|word| word == b"app-server");
        Ok(payload.hook("codex", true, || tool(payload))?.map(|hook| Hook { pid, shared_process, ..hook }))
    }

    /// A script that catches the denial hides its reason, but context still arrives.
    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> serde_json::Value {
        payload.reply(Some(text), denied.then_some(text))
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    match payload.tool_name.as_deref() {
        _ if payload.tool_target_is_remote => Ok(Tool::Other),
        Some("apply_patch") => {
            let patch = text("command", payload.tool_input.command.as_deref())?;
            Ok(Tool::Files(elbowroom_shell::patch_impacts(&patch, &payload.cwd()?)))
        }
        Some("Bash") => payload.shell(),
        Some(name) if crate::mcp::is_own_tool(name) => Ok(Tool::Own),
        _ => Ok(Tool::Other),
    }
}
