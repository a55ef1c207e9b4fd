//! Claude Code.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::{Act, Impact};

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
    let file = |act, name, field| Ok(Tool::Files(vec![Impact { path: payload.cwd()?.join(text(name, field)?), act }]));
    match payload.tool_name.as_deref() {
        Some("Read") => file(Act::Read, "file_path", input.file_path.as_deref()),
        Some("Edit" | "MultiEdit") => file(Act::Edit, "file_path", input.file_path.as_deref()),
        Some("Write") => file(Act::Overwrite, "file_path", input.file_path.as_deref()),
        Some("NotebookEdit") => file(Act::Edit, "notebook_path", input.notebook_path.as_deref()),
        Some("Bash") => payload.shell(),
        Some(name) if crate::mcp::is_own_tool(name) => Ok(Tool::Own),
        _ => Ok(Tool::Other),
    }
}
