//! The payload shape that Claude Code and Codex share.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use elbowroom_engine::session::Conversation;
use elbowroom_engine::verdict::{Event, Hook, Tool};
use elbowroom_engine::{Error, Result};
use serde::Deserialize;
use serde::de::{Deserializer, Visitor};
use serde_json::json;
use serde_json::value::RawValue;

use crate::environment;

const MAX_BYTES: u64 = 96 << 20;

/// Only the fields that are used. The rest, such as the content being written, is skipped without being kept.
#[derive(Debug, Deserialize)]
pub(super) struct Payload {
    hook_event_name: String,
    pub(super) session_id: String,
    agent_id: Option<String>,
    source: Option<String>,
    cwd: Option<PathBuf>,
    pub(super) tool_name: Option<String>,
    #[serde(default)]
    pub(super) tool_input: ToolInput,
    tool_use_id: Option<String>,
    parent_tool_use_id: Option<String>,
    #[serde(default)]
    pub(super) tool_target_is_remote: bool,
}

/// Left unparsed until the tool is known, since another tool may use the same names for anything.
#[derive(Debug, Default, Deserialize)]
pub(super) struct ToolInput {
    pub(super) file_path: Option<Box<RawValue>>,
    pub(super) notebook_path: Option<Box<RawValue>>,
    pub(super) command: Option<Box<RawValue>>,
}

impl Payload {
    /// Returns as soon as the object is complete, since a client may leave the pipe open.
    pub(super) fn read(input: impl BufRead) -> Result<Self> {
        let mut input = BufReader::new(input.take(MAX_BYTES));
        Self::deserialize(&mut serde_json::Deserializer::from_reader(&mut input)).map_err(|error| {
            Error::bad_input(match input.get_ref().limit() {
                0 => format!("The payload is over {} MiB.", MAX_BYTES >> 20),
                _ => format!("The payload could not be read: {error}."),
            })
        })
    }

    pub(super) fn cwd(&self) -> Result<PathBuf> {
        match &self.cwd {
            Some(cwd) if cwd.is_absolute() => Ok(cwd.clone()),
            other => Ok(environment::current_dir()?.join(other.clone().unwrap_or_default())),
        }
    }

    /// The neutral event, leaving what concerns the client's process for its adapter to fill in.
    pub(super) fn hook(
        &self,
        agent: &str,
        marks_subagents: bool,
        tool: impl Fn() -> Result<Tool>,
    ) -> Result<Option<Hook>> {
        let event = match &*self.hook_event_name {
            "SessionStart" => Event::SessionStart { cleared: self.source.as_deref() == Some("clear") },
            "SubagentStart" => Event::SubagentStart,
            "UserPromptSubmit" => Event::Prompt,
            "PreToolUse" => Event::BeforeTool(tool()?),
            "PostToolUse" => Event::AfterTool { tool: tool()?, succeeded: true },
            "PostToolUseFailure" => Event::AfterTool { tool: tool()?, succeeded: false },
            "Stop" | "StopFailure" | "Interrupt" => Event::TurnStop,
            "SubagentStop" if self.agent_id.is_some() => Event::End,
            "SessionEnd" => Event::End,
            _ => return Ok(None),
        };
        let (agent, id, subagent) = (agent.to_owned(), self.session_id.clone(), self.agent_id.clone());
        let call = self.parent_tool_use_id.clone().or_else(|| self.tool_use_id.clone());
        let may_continue = self.hook_event_name == "Stop";
        Ok(Some(Hook { call, may_continue, ..Hook::new(Conversation { agent, id, subagent, marks_subagents }, event) }))
    }

    pub(super) fn shell(&self) -> Result<Tool> {
        Ok(Tool::Shell { command: text("command", self.tool_input.command.as_deref())?, cwd: self.cwd()? })
    }

    pub(super) fn reply(&self, context: Option<&str>, denial: Option<&str>) -> serde_json::Value {
        if self.hook_event_name == "Stop" {
            // Only a turn that is kept going hears anything more.
            return json!({ "decision": "block", "reason": context });
        }
        let mut output = json!({ "hookEventName": self.hook_event_name });
        if let Some(context) = context {
            output["additionalContext"] = context.into();
        }
        if let Some(reason) = denial {
            output["permissionDecision"] = "deny".into();
            output["permissionDecisionReason"] = reason.into();
        }
        json!({ "hookSpecificOutput": output })
    }
}

/// A text field of a tool's input. JavaScript may write half of a surrogate pair, which is read as U+FFFD.
pub(super) fn text(name: &str, field: Option<&RawValue>) -> Result<String> {
    struct Lossy;

    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    let text = field.and_then(|raw| raw.deserialize_bytes(Lossy).ok());
    text.ok_or_else(|| Error::bad_input(format!("The payload has no text in tool_input.{name}.")))
}
