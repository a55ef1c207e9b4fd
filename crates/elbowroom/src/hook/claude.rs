//! Claude Code.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::Act;

use super::client::{Client, Reply};
use super::payload::Payload;
use crate::environment::variable;

pub(super) struct Claude;

impl Client for Claude {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let (name, conversation) = (payload.event_name()?, payload.conversation("claude", false)?);
        // Variables that name another conversation were inherited from some outer Claude Code.
        let is_ours = variable("CLAUDE_CODE_SESSION_ID").is_none_or(|id| id == conversation.id);
        let pid = variable("CLAUDE_PID").filter(|_| is_ours).and_then(|pid| pid.parse().ok());
        Ok(payload.hook(name, conversation, || tool(payload))?.map(|hook| Hook { pid, ..hook }))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        Reply::Says(payload.reply((!denied).then_some(text), denied.then_some(text)))
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    match payload.tool_name.as_deref() {
        Some("Read") => input.file(Act::Read, "file_path"),
        Some("Edit" | "MultiEdit") => input.file(Act::Edit, "file_path"),
        Some("Write") => input.file(Act::Overwrite, "file_path"),
        Some("NotebookEdit") => input.file(Act::Edit, "notebook_path"),
        Some("Bash") => input.shell(&[]),
        Some(name) if crate::mcp::is_own_tool(name) => Ok(Tool::Own),
        _ => Ok(Tool::Other),
    }
}
