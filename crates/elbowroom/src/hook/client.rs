//! What differs from client to client, and which client is calling.

use std::ffi::OsString;

use elbowroom_engine::verdict::Hook;
use elbowroom_engine::{Error, Result};
use serde_json::Value;

use super::payload::Payload;
use super::{claude, codex, copilot, cursor, gemini, opencode};
use crate::environment::variable;

pub(super) trait Client: Sync {
    /// The neutral event, or `None` for one that is of no concern.
    fn read(&self, payload: &Payload) -> Result<Option<Hook>>;

    /// The client's JSON for saying `text` to the model, as a denial or as context. It never says "allow",
    /// which would skip the user's own permission prompt.
    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> Reply;

    /// What to print when there is nothing to say.
    fn silence(&self) -> Option<Value> {
        None
    }
}

pub(super) enum Reply {
    Says(Value),
    /// The model would not hear it now, so it waits for a later hook. The client is given this instead.
    Waits(Option<Value>),
}

/// The installed command that is running.
pub(super) struct Route {
    pub(super) name: String,
    pub(super) client: &'static dyn Client,
    /// Whether it was installed for all of the user's projects.
    pub(super) is_global: bool,
}

impl Route {
    pub(super) fn parse(arguments: &[OsString]) -> Result<Self> {
        let name = arguments.join(" ".as_ref()).to_string_lossy().into_owned();
        let global = name.strip_suffix(" --global");
        let client: &dyn Client = match global.unwrap_or(&name) {
            "claude" => &claude::Claude,
            "codex" => &codex::Codex,
            "gemini" => &gemini::Gemini,
            "opencode" => &opencode::Opencode,
            "cursor" => &cursor::Cursor,
            "copilot" => &copilot::Copilot,
            _ => {
                return Err(Error::bad_input(
                    "The command must be `elbow hook` with claude, codex, gemini, opencode, cursor or copilot.",
                ));
            }
        };
        Ok(Self { is_global: global.is_some(), name, client })
    }

    /// The client that sent `payload`. Others run the hooks that they find in Claude Code's settings.
    pub(super) fn sender(&self, payload: &Payload) -> &'static dyn Client {
        let names_it = |name| variable(name).is_some_and(|id| Some(id) == payload.session_id);
        if !self.name.starts_with("claude") {
            self.client
        } else if payload.cursor_version.is_some() {
            &cursor::Cursor
        } else if names_it("GEMINI_SESSION_ID") {
            &gemini::Gemini
        } else if variable("COPILOT_PROJECT_DIR").is_some() && !names_it("CLAUDE_CODE_SESSION_ID") {
            &copilot::Copilot
        } else {
            self.client
        }
    }
}

/// The process that started this hook. The shell between the two has replaced itself with us.
pub(super) struct Parent {
    pid: u32,
    command_line: Vec<u8>,
}

impl Parent {
    pub(super) fn find() -> Self {
        let pid = std::os::unix::process::parent_id();
        Self { pid, command_line: std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default() }
    }

    /// Its pid, if the name of its program starts in one of these ways.
    pub(super) fn pid_if(&self, programs: &[&str]) -> Option<u32> {
        let program = self.words().next()?.rsplit(|&byte| byte == b'/').next()?;
        programs.iter().any(|name| program.starts_with(name.as_bytes())).then_some(self.pid)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.command_line.split(|&byte| byte == 0)
    }
}
