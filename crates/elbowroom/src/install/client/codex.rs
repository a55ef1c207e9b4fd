//! Codex.

use std::path::{Path, PathBuf};

use super::instructions::AGENTS;
use super::{Client, HookFiles, Setup, Slot, routine_in, server};
use crate::install::entry::{CodexSandbox, Entry, Event, Form};
use crate::install::site::spell;
use crate::install::{Result, Site, file, unusable};
use crate::mcp;
use crate::render::words::shell_word;

const WRITING_TOOLS: &str = "apply_patch|Bash";

/// Codex warns about a longer timeout for the events that end a turn or a session abruptly.
const LAST_WORDS_SECONDS: u32 = 3;

const EVENTS: &[Event] = &[
    Event::new("SessionStart"),
    Event::new("UserPromptSubmit"),
    Event::new("PreToolUse").for_tools(WRITING_TOOLS),
    Event::new("PostToolUse").for_tools(WRITING_TOOLS),
    Event::new("SubagentStart"),
    Event::new("SubagentStop"),
    Event::new("Stop"),
    Event::new("Interrupt").within(LAST_WORDS_SECONDS),
    Event::new("SessionEnd").within(LAST_WORDS_SECONDS),
];

/// Read in place of AGENTS.md where it exists.
const OVERRIDING_INSTRUCTIONS: &str = "AGENTS.override.md";
const PROJECT_CONFIG: &str = ".codex/config.toml";

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = Setup { slots: hook_files(site).chosen(site)?, todo: Vec::new() };
    for worktree in &site.worktrees {
        grant_store(site, worktree, &mut setup)?;
        register_server(site, worktree, &mut setup)?;
    }
    setup.slots.push(routine_in(site.root.join(AGENTS)));
    setup.slots.extend(Some(site.root.join(OVERRIDING_INSTRUCTIONS)).filter(|path| path.is_file()).map(routine_in));
    setup.todo.push(
        "Start `codex` here once, and trust the folder and the hooks when it asks. \
         Until then `codex exec` skips the hooks silently."
            .to_owned(),
    );
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    let mut slots = hook_files(site).possible(site)?;
    for config in site.worktrees.iter().map(|root| root.join(PROJECT_CONFIG)).chain([user_file(site, "config.toml")]) {
        slots.push(grant_in(site, config)?);
    }
    for worktree in &site.worktrees {
        slots.push(server_in(site, worktree)?);
    }
    slots.extend([AGENTS, OVERRIDING_INSTRUCTIONS].map(|name| routine_in(site.root.join(name))));
    Ok(slots)
}

pub(super) fn global_slots(site: &Site) -> Result<Vec<Slot>> {
    let server = Slot { path: user_file(site, "config.toml"), entry: Entry::CodexServer(server(site)?) };
    Ok(vec![hook_files(site).user_slot(site)?, server])
}

/// A linked worktree runs the main checkout's hooks, but only if it has a `.codex` folder itself. Without a main
/// checkout it runs its own. A copy in every worktree serves both cases.
fn hook_files(site: &Site) -> HookFiles {
    let folders = site.worktrees.iter().map(PathBuf::as_path).chain(main_checkout(site));
    let mut project: Vec<_> = folders.map(|folder| folder.join(".codex/hooks.json")).collect();
    project.sort();
    project.dedup();
    HookFiles {
        client: Client::Codex,
        events: EVENTS,
        form: Form::Claude,
        project,
        user: user_file(site, "hooks.json"),
    }
}

/// As Codex sees it: the folder around the git directory, even a bare one, if its `.git` is or names that directory.
pub(in crate::install) fn main_checkout(site: &Site) -> Option<&Path> {
    let common_dir = site.common_dir.as_deref()?;
    let folder = common_dir.parent()?;
    let pointer = std::fs::read_to_string(folder.join(".git")).unwrap_or_default();
    let git_dir = folder.join(pointer.strip_prefix("gitdir:").map_or(".git", str::trim));
    (git_dir.canonicalize().ok()? == common_dir).then_some(folder)
}

/// A project's `writable_roots` replaces the user's, so the store joins whichever list is in force.
fn grant_store(site: &Site, worktree: &Path, setup: &mut Setup) -> Result<()> {
    let (project_config, user_config) = (worktree.join(PROJECT_CONFIG), user_file(site, "config.toml"));
    let (project, user) = (sandbox(site, &project_config)?, sandbox(site, &user_config)?);
    let store = site.store_dir.display();
    let mut todo = Vec::new();
    match (site.is_shared(&project_config)?, project.has_own_roots) {
        (true, true) => todo.push(format!(
            "Start Codex with `--add-dir {store}`, or its shell cannot claim: \
             {PROJECT_CONFIG} sets writable_roots and is shared through git."
        )),
        (shared, false) if shared || user.has_own_roots => setup.slots.push(grant_in(site, user_config)?),
        _ => setup.slots.push(grant_in(site, project_config)?),
    }
    if project.uses_permission_profile || user.uses_permission_profile {
        todo.push(format!("Let your Codex permission profile write to {store}, or Codex's shell cannot claim."));
    }
    todo.into_iter().for_each(|step| setup.advise(step));
    Ok(())
}

/// The user's own file would start the server in every project, so that is left for them to choose.
fn register_server(site: &Site, worktree: &Path, setup: &mut Setup) -> Result<()> {
    let slot = server_in(site, worktree)?;
    let step = format!(
        "To give Codex the MCP tools, run `codex mcp add {} -- {} mcp`: {PROJECT_CONFIG} is shared through git.",
        mcp::NAME,
        shell_word(spell(&site.binary)?)
    );
    match site.is_shared(&slot.path)? {
        true => setup.advise(step),
        false => setup.slots.push(slot),
    }
    Ok(())
}

fn server_in(site: &Site, worktree: &Path) -> Result<Slot> {
    Ok(Slot { path: worktree.join(PROJECT_CONFIG), entry: Entry::CodexServer(server(site)?) })
}

fn sandbox(site: &Site, config: &Path) -> Result<CodexSandbox> {
    let text = file::read(config)?.unwrap_or_default();
    CodexSandbox::read(&text, spell(&site.store_dir)?).map_err(|reason| unusable(config, reason))
}

fn grant_in(site: &Site, path: PathBuf) -> Result<Slot> {
    Ok(Slot { path, entry: Entry::CodexGrant(spell(&site.store_dir)?.to_owned()) })
}

fn user_file(site: &Site, name: &str) -> PathBuf {
    Client::Codex.user_folder(site).join(name)
}
