//! The payload shape that the clients share, give or take a field.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use elbowroom_engine::session::Conversation;
use elbowroom_engine::verdict::{Event, Hook, Tool};
use elbowroom_engine::{Error, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::input::Input;
use crate::environment;

const MAX_BYTES: u64 = 96 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Only the fields that are used. What a tool is given and gives back is left unparsed until the tool is known.
#[derive(Debug, Deserialize)]
pub(super) struct Payload<'a> {
    hook_event_name: Option<String>,
    pub(super) session_id: Option<String>,
    pub(super) agent_id: Option<String>,
    source: Option<String>,
    cwd: Option<PathBuf>,
    pub(super) tool_name: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    pub(super) tool_response: Option<&'a RawValue>,
    tool_use_id: Option<String>,
    is_interrupt: Option<bool>,
    // Codex's.
    parent_tool_use_id: Option<String>,
    #[serde(default)]
    pub(super) tool_target_is_remote: bool,
    // Copilot CLI's.
    pub(super) parent_agent_id: Option<String>,
    // Cursor's.
    pub(super) cursor_version: Option<IgnoredAny>,
    pub(super) conversation_id: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
    pub(super) status: Option<Value>,
}

/// Returns as soon as the JSON is complete, since a client may leave the pipe open.
pub(super) fn receive(input: impl BufRead) -> Result<Box<RawValue>> {
    let mut input = BufReader::new(input.take(MAX_BYTES));
    if input.fill_buf().is_ok_and(|start| start.starts_with(BYTE_ORDER_MARK)) {
        input.consume(BYTE_ORDER_MARK.len());
    }
    Deserialize::deserialize(&mut serde_json::Deserializer::from_reader(&mut input)).map_err(|error| {
        match input.get_ref().limit() {
            0 => Error::bad_input(format!("The payload is over {} MiB.", MAX_BYTES >> 20)),
            _ => unreadable(error),
        }
    })
}

fn unreadable(reason: impl std::fmt::Display) -> Error {
    Error::bad_input(format!("The payload could not be read: {reason}."))
}

impl<'a> Payload<'a> {
    pub(super) fn parse(json: &'a RawValue) -> Result<Self> {
        Self::deserialize(json).map_err(unreadable)
    }

    pub(super) fn event_name(&self) -> Result<&str> {
        self.hook_event_name.as_deref().ok_or_else(|| unreadable("missing field `hook_event_name`"))
    }

    pub(super) fn is(&self, event_name: &str) -> bool {
        self.hook_event_name.as_deref() == Some(event_name)
    }

    pub(super) fn cwd(&self) -> Result<PathBuf> {
        let given = self.cwd.iter().chain(self.workspace_roots.iter().flatten());
        match given.into_iter().find(|dir| !dir.as_os_str().is_empty()) {
            Some(cwd) if cwd.is_absolute() => Ok(cwd.clone()),
            other => Ok(environment::current_dir()?.join(other.cloned().unwrap_or_default())),
        }
    }

    pub(super) fn input(&self) -> Result<Input<'a>> {
        Ok(Input::new(self.tool_input, self.cwd()?))
    }

    pub(super) fn conversation(&self, agent: &str, marks_subagents: bool) -> Result<Conversation> {
        let id = self.conversation_id.clone().or_else(|| self.session_id.clone());
        let id = id.ok_or_else(|| unreadable("missing field `session_id`"))?;
        Ok(Conversation { agent: agent.to_owned(), id, subagent: self.agent_id.clone(), marks_subagents })
    }

    /// The neutral event for what Claude Code calls `name`, leaving the client's process for its adapter to fill in.
    pub(super) fn hook(
        &self,
        name: &str,
        conversation: Conversation,
        tool: impl Fn() -> Result<Tool>,
    ) -> Result<Option<Hook>> {
        let event = match name {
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
        let call = self.parent_tool_use_id.clone().or_else(|| self.tool_use_id.clone());
        let replacements = match &event {
            Event::AfterTool { tool: Tool::Files(files), succeeded: true } => self.input()?.replacements(files),
            _ => Vec::new(),
        };
        let (may_continue, was_interrupted) = (name == "Stop", self.is_interrupt == Some(true));
        Ok(Some(Hook { call, may_continue, replacements, was_interrupted, ..Hook::new(conversation, event) }))
    }

    /// A reply in Claude Code's form.
    pub(super) fn reply(&self, context: Option<&str>, denial: Option<&str>) -> Value {
        if self.is("Stop") {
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
