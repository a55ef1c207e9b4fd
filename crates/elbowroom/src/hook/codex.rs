//! Codex.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};

use super::client::{Client, Parent, Reply};
use super::payload::Payload;

pub(super) struct Codex;

impl Client for Codex {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let parent = Parent::find();
        let pid = parent.pid_if(&["codex"]);
        let shared_process = pid.is_some() && parent.words().any(|word| word == b"app-server");
        let hook = payload.hook(payload.event_name()?, payload.conversation("codex", true)?, || tool(payload))?;
        Ok(hook.map(|hook| Hook { pid, shared_process, ..hook }))
    }

    /// A script that catches the denial hides its reason, but context still arrives.
    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        Reply::Says(payload.reply(Some(text), denied.then_some(text)))
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    match payload.tool_name.as_deref() {
        _ if payload.tool_target_is_remote => Ok(Tool::Other),
        Some("apply_patch") => Ok(input.patch(&input.text("command")?)),
        Some("Bash") => input.shell(&[]),
        Some(name) if crate::mcp::is_own_tool(name) => Ok(Tool::Own),
        _ => Ok(Tool::Other),
    }
}
