//! Cursor, from its documentation.

use super::folder::{Layout, Names};
use super::instructions::AGENTS;
use super::{Client, Setup, Slot, routine_in};
use crate::install::entry::{Event, Form};
use crate::install::{Result, Site};

pub(in crate::install) const LAYOUT: Layout = Layout {
    client: Client::Cursor,
    events: &[
        Event::new("sessionStart"),
        Event::new("beforeSubmitPrompt"),
        Event::new("preToolUse").for_tools("Write|Delete|Shell|MCP:.*"),
        Event::new("postToolUse").for_tools("Write|Delete|Shell|Read"),
        Event::new("postToolUseFailure").for_tools("Write|Delete|Shell"),
        Event::new("stop"),
        Event::new("sessionEnd"),
    ],
    form: Form::Cursor,
    hooks: Names { project: ".cursor/hooks.json", user: "hooks.json" },
    servers: Names { project: ".cursor/mcp.json", user: "mcp.json" },
    // It does not promise to start a server in the project.
    server_flags: &["--project", "${workspaceFolder}"],
};

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = LAYOUT.setup(site)?;
    setup.slots.push(routine_in(site.root.join(AGENTS)));
    setup.advise("Open the top of a worktree in Cursor, trust it, and turn on the `elbow` MCP server.".to_owned());
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    Ok(LAYOUT.possible_slots(site)?.into_iter().chain([routine_in(site.root.join(AGENTS))]).collect())
}
