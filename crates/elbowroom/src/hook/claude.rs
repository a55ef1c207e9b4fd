//! Claude Code.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};

use super::Client;
use super::payload::{Payload, text};
use crate::environment::variable;

pub(super) struct Claude;

impl Client for Claude {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        // Variables that name another conversation were inherited from some outer Claude Code.
        let is_ours = variable("CLAUDE_CODE_SESSION_ID").is_none_or(|id| id == payload.session_id);
        let pid = variable("CLAUDE_PID").filter(|_| is_ours).and_then(|pid| pid.parse().ok());
        Ok(payload.hook("claude", false, || tool(payload))?.map(|hook| Hook { pid, ..hook }))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> serde_json::Value {
        payload.reply((!denied).then_some(text), denied.then_some(text))
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = &payload.tool_input;
    let edit = |name, field| Ok(Tool::Edit(vec![payload.cwd()?.join(text(name, field)?)]));
    match payload.tool_name.as_deref() {
        Some("Edit" | "MultiEdit" | "Write") => edit("file_path", input.file_path.as_deref()),
        Some("NotebookEdit") => edit("notebook_path", input.notebook_path.as_deref()),
        Some("Bash") => Ok(Tool::Shell(text("command", input.command.as_deref())?)),
        _ => Ok(Tool::Other),
    }
}
