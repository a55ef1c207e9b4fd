//! Claude Code.

use std::path::{Path, PathBuf};

use super::instructions::{AGENTS, own_or_imported};
use super::{Client, HookFiles, Setup, Slot, routine_in};
use crate::install::entry::{ClaudeServer, Entry, Event, Form, Server};
use crate::install::site::spell;
use crate::install::{Result, Site};

const WRITING_TOOLS: &str = "Edit|Write|MultiEdit|NotebookEdit|Bash";

const EVENTS: &[Event] = &[
    Event::new("SessionStart"),
    Event::new("UserPromptSubmit"),
    // The MCP server learns from this hook which conversation is calling.
    Event::new("PreToolUse").for_tools("^(Edit|Write|MultiEdit|NotebookEdit|Bash|mcp__elbow__.*)$"),
    Event::new("PostToolUse").for_tools("Edit|Write|MultiEdit|NotebookEdit|Bash|Read"),
    Event::new("PostToolUseFailure").for_tools(WRITING_TOOLS),
    Event::new("SubagentStart"),
    Event::new("SubagentStop"),
    Event::new("Stop"),
    Event::new("SessionEnd"),
];

const INSTRUCTION_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = Setup::default();
    let files = hook_files(site);
    for hooks in files.chosen(site)? {
        setup.slots.extend(with_grant(site, hooks)?);
    }
    if main_checkout(site).is_none() && setup.slots.iter().all(|slot| slot.path != files.user) {
        setup.todo.push(match site.common_dir {
            Some(_) => {
                "Start Claude Code at the top of a worktree, and run `elbow init` again after adding one.".into()
            }
            None => "Start Claude Code in this folder, not below it.".into(),
        });
    }
    setup.slots.push(server(site)?);
    setup.slots.push(routine_in(instruction_file(&site.root)?));
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    let mut slots = Vec::from(INSTRUCTION_FILES.map(|name| routine_in(site.root.join(name))));
    for hooks in hook_files(site).possible(site)? {
        slots.extend(with_grant(site, hooks)?);
    }
    slots.push(server(site)?);
    Ok(slots)
}

pub(super) fn global_slots(site: &Site) -> Result<Vec<Slot>> {
    let hooks = hook_files(site).user_slot(site)?;
    let approvals = Slot { path: hooks.path.clone(), entry: Entry::ClaudeApprovals };
    let server = Entry::Server(Server { is_private: true, ..super::server(site)? });
    let waking = super::claude_wake::beside(&hooks);
    Ok([hooks, approvals, Slot { path: state_file(site), entry: server }].into_iter().chain(waking).collect())
}

fn with_grant(site: &Site, hooks: Slot) -> Result<Vec<Slot>> {
    let grant = Slot { path: hooks.path.clone(), entry: Entry::ClaudeGrant(spell(&site.store_dir)?.to_owned()) };
    // In the user's own file they would hold for every project.
    let is_project = hooks.path != hook_files(site).user;
    let approvals = is_project.then(|| Slot { path: hooks.path.clone(), entry: Entry::ClaudeApprovals });
    let waking = super::claude_wake::beside(&hooks);
    Ok([hooks, grant].into_iter().chain(approvals).chain(waking).collect())
}

/// A bare repository with no folder of its own around it is itself the project.
fn server(site: &Site) -> Result<Slot> {
    let project = main_checkout(site).or(site.common_dir.as_deref()).unwrap_or(&site.root);
    let server = ClaudeServer { project: spell(project)?.to_owned(), server: super::server(site)? };
    Ok(Slot { path: state_file(site), entry: Entry::ClaudeServer(server) })
}

fn state_file(site: &Site) -> PathBuf {
    site.user_folder("CLAUDE_CONFIG_DIR", "").join(".claude.json")
}

/// The main checkout's local settings are the only project file that loads in subdirectories and linked worktrees.
fn hook_files(site: &Site) -> HookFiles {
    let folders = main_checkout(site).map_or_else(|| site.worktrees.clone(), |main| vec![main.to_owned()]);
    HookFiles {
        client: Client::Claude,
        events: EVENTS,
        form: Form::Claude,
        project: folders.iter().map(|folder| folder.join(".claude/settings.local.json")).collect(),
        user: Client::Claude.user_folder(site).join("settings.json"),
    }
}

/// As Claude Code sees it: the folder around a git directory named `.git`, even a bare one.
pub(in crate::install) fn main_checkout(site: &Site) -> Option<&Path> {
    site.common_dir.as_deref().filter(|dir| dir.ends_with(".git"))?.parent()
}

/// Claude Code reads AGENTS.md only if it finds no file of its own, so making one could hide the user's instructions.
fn instruction_file(root: &Path) -> Result<PathBuf> {
    let agents = root.join(AGENTS);
    let own = INSTRUCTION_FILES.iter().map(|name| root.join(name)).find(|path| path.symlink_metadata().is_ok());
    Ok(match own {
        Some(own) => own_or_imported(own, root)?,
        None if agents.exists() => agents,
        None => root.join(INSTRUCTION_FILES[0]),
    })
}
