//! Copilot CLI.

use super::folder::{Layout, Names};
use super::instructions::{AGENTS, agents_or_claude};
use super::{Client, Setup, Slot, routine_in};
use crate::install::entry::{Event, Form};
use crate::install::{Result, Site};

pub(in crate::install) const LAYOUT: Layout = Layout {
    client: Client::Copilot,
    // Only under these spellings does a payload name its event.
    events: &[
        Event::new("SessionStart"),
        Event::new("UserPromptSubmit"),
        Event::new("PreToolUse").for_tools("Edit|Write|Bash|elbow-.*"),
        Event::new("PostToolUse").for_tools("Edit|Write|Bash|Read"),
        Event::new("PostToolUseFailure").for_tools("Edit|Write|Bash"),
        Event::new("SubagentStop"),
        Event::new("Stop"),
        Event::new("SessionEnd"),
    ],
    form: Form::Copilot,
    hooks: Names { project: ".github/hooks/elbowroom.json", user: "hooks/elbowroom.json" },
    servers: Names { project: ".github/mcp.json", user: "mcp-config.json" },
    server_flags: &[],
};

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = LAYOUT.setup(site)?;
    setup.slots.push(routine_in(agents_or_claude(&site.root)));
    let step =
        "Start `copilot` here once, and trust the folder for good. Until then `copilot -p` skips the hooks silently.";
    setup.advise(step.to_owned());
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    Ok(LAYOUT.possible_slots(site)?.into_iter().chain([routine_in(site.root.join(AGENTS))]).collect())
}
