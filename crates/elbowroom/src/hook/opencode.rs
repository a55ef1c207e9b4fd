//! opencode, through the plugin in `install/client/opencode.ts`, which speaks Claude Code's form with opencode's tools.

use elbowroom_engine::Result;
use elbowroom_engine::verdict::{Hook, Tool};
use elbowroom_shell::Act;

use super::client::{Client, Reply};
use super::payload::Payload;
use crate::environment::variable;

/// A headless run exits as its turn stops. So the message stays in the store, and comes with the turn that this starts.
const POINTER: &str = "Elbowroom started this turn, not the user: a message is waiting for this session.";

pub(super) struct Opencode;

impl Client for Opencode {
    fn read(&self, payload: &Payload) -> Result<Option<Hook>> {
        let parent = std::os::unix::process::parent_id();
        let pid = (variable("OPENCODE_PID") == Some(parent.to_string())).then_some(parent);
        let hook = payload.hook(payload.event_name()?, payload.conversation("opencode", true)?, || tool(payload))?;
        Ok(hook.map(|hook| Hook { pid, ..hook }))
    }

    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply {
        if denied {
            Reply::Says(payload.reply(None, Some(text)))
        } else if payload.is("Stop") {
            Reply::Waits(Some(payload.reply(Some(POINTER), None)))
        } else if payload.is("PreToolUse") || payload.is("PostToolUseFailure") {
            Reply::Waits(None)
        } else {
            Reply::Says(payload.reply(Some(text), None))
        }
    }
}

fn tool(payload: &Payload) -> Result<Tool> {
    let input = payload.input()?;
    match payload.tool_name.as_deref().unwrap_or_default() {
        "read" => input.file(Act::Read, "filePath"),
        "edit" | "multiedit" => input.file(Act::Edit, "filePath"),
        "write" => input.file(Act::Overwrite, "filePath"),
        "apply_patch" => Ok(input.patch(&input.text("patchText")?)),
        "bash" => input.shell(&["workdir"]),
        name => Ok(input.mcp(name)),
    }
}
