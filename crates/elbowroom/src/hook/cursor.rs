//! Cursor, built from its documentation.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::Act;
use serde_json::{Value, json};

use super::client::{Client, Reply};
use super::payload::Payload;

pub(super) struct Cursor;

impl Client for Cursor {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let name = match payload.event_name()? {
            "sessionStart" => "SessionStart",
            "beforeSubmitPrompt" => "UserPromptSubmit",
            "preToolUse" => "PreToolUse",
            "postToolUse" => "PostToolUse",
            "postToolUseFailure" => "PostToolUseFailure",
            "stop" if payload.status.as_ref().is_none_or(|status| status == "completed") => "Stop",
            "stop" => "Interrupt",
            "sessionEnd" => "SessionEnd",
            _ => return Ok(None),
        };
        payload.hook(name, payload.conversation("cursor", false)?, || tool(payload))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        if denied {
            Reply::Says(json!({ "permission": "deny", "agent_message": text, "user_message": text }))
        } else if payload.is("stop") {
            Reply::Says(json!({ "followup_message": text }))
        } else if payload.is("sessionStart") || payload.is("postToolUse") {
            Reply::Says(json!({ "additional_context": text }))
        } else {
            Reply::Waits(None)
        }
    }

    /// Some versions block a call whose hook prints no JSON.
    fn silence(&self) -> Option<Value> {
        Some(json!({}))
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    let path = if input.optional("path").is_some() { "path" } else { "file_path" };
    match payload.tool_name.as_deref().unwrap_or_default() {
        "Read" => input.file(Act::Read, path),
        // An edit of part of a file may come as a write of all of it, and then counts as one.
        "Write" if input.optional("old_string").is_some() => input.file(Act::Edit, path),
        "Write" => input.file(Act::Overwrite, path),
        "Delete" => input.file(Act::Remove, path),
        "Shell" => input.shell(&["working_directory", "cwd"]),
        name => Ok(input.mcp(name)),
    }
}
