//! Copilot CLI, whose hooks are installed under Claude Code's names for events. It then uses those for tools too.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::Act;
use serde_json::json;

use super::client::{Client, Parent, Reply};
use super::payload::Payload;

pub(super) struct Copilot;

impl Client for Copilot {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let is_subagent = payload.parent_agent_id.is_some();
        // A subagent's start comes in another form, with no name. Its prompt and its own stop follow.
        let name = match payload.event_name() {
            Err(_) | Ok("Stop") if is_subagent => return Ok(None),
            Ok("UserPromptSubmit") if is_subagent => "SubagentStart",
            name => name?,
        };
        let mut conversation = payload.conversation("copilot", false)?;
        conversation.id = payload.parent_agent_id.clone().unwrap_or(conversation.id);
        let pid = Parent::find().pid_if(&["copilot"]);
        Ok(payload.hook(name, conversation, || tool(payload))?.map(|hook| Hook { pid, ..hook }))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        Reply::Says(if denied {
            json!({ "permissionDecision": "deny", "permissionDecisionReason": text })
        } else if payload.is("PreToolUse") {
            return Reply::Waits(None);
        } else if payload.is("Stop") {
            payload.reply(Some(text), None)
        } else {
            json!({ "additionalContext": text })
        })
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    match payload.tool_name.as_deref().unwrap_or_default() {
        "Edit" if let Some(patch) = input.as_text().or_else(|| input.optional("input")) => Ok(input.patch(&patch)),
        "Edit" => input.file(Act::Edit, "path"),
        "Read" => input.file(Act::Read, "path"),
        "Write" => input.file(Act::Overwrite, "path"),
        "Bash" => input.shell(&[]),
        name => Ok(input.mcp(name)),
    }
}
