//! Gemini CLI. Its calls have no id, and a subagent's look just like its parent's.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::Act;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::{Client, Parent, Reply};
use super::payload::Payload;
use crate::environment::variable;

pub(super) struct Gemini;

#[derive(Deserialize)]
struct Response {
    error: Option<IgnoredAny>,
}

impl Client for Gemini {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let failed = || payload.tool_response.and_then(|raw| Response::deserialize(raw).ok()?.error).is_some();
        let name = match payload.event_name()? {
            "BeforeAgent" => "UserPromptSubmit",
            "BeforeTool" => "PreToolUse",
            "AfterTool" if failed() => "PostToolUseFailure",
            "AfterTool" => "PostToolUse",
            "AfterAgent" => "Stop",
            name => name,
        };
        let is_its_hook = variable("GEMINI_SESSION_ID") == payload.session_id;
        let pid = is_its_hook.then(|| Parent::find().pid_if(&["gemini", "node", "bun"])).flatten();
        let hook = payload.hook(name, payload.conversation("gemini", false)?, || tool(payload))?;
        Ok(hook.map(|hook| Hook { pid, ..hook }))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        if denied || payload.is("AfterAgent") {
            Reply::Says(json!({ "decision": "deny", "reason": text }))
        } else if payload.is("BeforeTool") {
            Reply::Waits(None)
        } else {
            Reply::Says(payload.reply(Some(text), None))
        }
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    match payload.tool_name.as_deref().unwrap_or_default() {
        "read_file" => input.file(Act::Read, "file_path"),
        "replace" => input.file(Act::Edit, "file_path"),
        "write_file" => input.file(Act::Overwrite, "file_path"),
        "run_shell_command" => input.shell(&["dir_path"]),
        name => Ok(input.mcp(name)),
    }
}
