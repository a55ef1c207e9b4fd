//! Gemini CLI.

use std::path::PathBuf;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::folder::{Layout, Names};
use super::instructions::{AGENTS, own_or_imported};
use super::{Client, Setup, Slot, routine_in};
use crate::install::entry::{Event, Form};
use crate::install::{Result, Site, file};

const SETTINGS: Names = Names { project: ".gemini/settings.json", user: "settings.json" };
const INSTRUCTIONS: &str = "GEMINI.md";

pub(in crate::install) const LAYOUT: Layout = Layout {
    client: Client::Gemini,
    events: &[
        Event::new("SessionStart"),
        Event::new("BeforeAgent"),
        Event::new("BeforeTool").for_tools("^(replace|write_file|run_shell_command|mcp_elbow_.*)$"),
        Event::new("AfterTool").for_tools("^(replace|write_file|run_shell_command|read_file)$"),
        Event::new("AfterAgent"),
        Event::new("SessionEnd"),
    ],
    form: Form::Gemini,
    hooks: SETTINGS,
    servers: SETTINGS,
    server_flags: &[],
};

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = LAYOUT.setup(site)?;
    if setup.slots.iter().all(|slot| !slot.path.starts_with(Client::Gemini.user_folder(site))) {
        let step = "Start Gemini CLI at the top of a worktree, and trust the folder. \
                    Below the top it loads only the hooks of `elbow init --global`.";
        setup.advise(step.to_owned());
    }
    setup.slots.push(routine_in(instruction_file(site)?));
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    Ok(LAYOUT.possible_slots(site)?.into_iter().chain([routine_in(site.root.join(INSTRUCTIONS))]).collect())
}

/// Whether Gemini CLI can read these settings. It takes comments, but no trailing comma or byte order mark.
pub(super) fn can_read(text: &str) -> bool {
    let options = ParseOptions { allow_trailing_commas: false, ..ParseOptions::default() };
    !text.starts_with(file::BYTE_ORDER_MARK) && CstRootNode::parse(text, &options).is_ok()
}

/// `context.fileName` is how people have it read AGENTS.md.
fn instruction_file(site: &Site) -> Result<PathBuf> {
    let file_names = |path: PathBuf| {
        let text = file::read(&path).ok()??;
        let root = CstRootNode::parse(text.trim_start_matches(file::BYTE_ORDER_MARK), &ParseOptions::default());
        root.ok()?.to_serde_value()?.pointer("/context/fileName").cloned()
    };
    let user = Client::Gemini.user_folder(site).join(SETTINGS.user);
    match [site.root.join(SETTINGS.project), user].into_iter().find_map(file_names) {
        Some(Value::Array(names)) if names.contains(&AGENTS.into()) => Ok(site.root.join(AGENTS)),
        Some(name) if name == AGENTS => Ok(site.root.join(AGENTS)),
        _ => own_or_imported(site.root.join(INSTRUCTIONS), &site.root),
    }
}
