//! Which entries each client needs, and in which files it looks for them.

pub(super) mod claude;
mod claude_wake;
pub(super) mod codex;
pub(super) mod copilot;
pub(super) mod cursor;
pub(super) mod folder;
pub(super) mod gemini;
mod instructions;
pub(super) mod opencode;
mod presence;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use instructions::hidden_instructions;

use super::entry::{Block, Entry, Event, Form, Hooks, Server};
use super::site::spell;
use super::{Result, Site, file};

#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
pub(crate) enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// opencode
    Opencode,
    /// Cursor
    Cursor,
    /// Copilot CLI
    Copilot,
}

/// An entry and the file that it goes in.
pub(super) struct Slot {
    pub(super) path: PathBuf,
    pub(super) entry: Entry,
}

#[derive(Default)]
pub(super) struct Setup {
    pub(super) slots: Vec<Slot>,
    /// What the user must still do.
    pub(super) todo: Vec<String>,
}

impl Setup {
    /// Adds a step for the user, once however many worktrees call for it.
    fn advise(&mut self, step: String) {
        if !self.todo.contains(&step) {
            self.todo.push(step);
        }
    }
}

impl Client {
    /// What this client needs, given the files as they are now.
    pub(super) fn setup(self, site: &Site) -> Result<Setup> {
        let mut setup = match self {
            _ if site.is_global => Ok(Setup { slots: self.global_slots(site)?, todo: self.global_advice() }),
            Self::Claude => claude::setup(site),
            Self::Codex => codex::setup(site),
            Self::Gemini => gemini::setup(site),
            Self::Opencode => opencode::setup(site),
            Self::Cursor => cursor::setup(site),
            Self::Copilot => copilot::setup(site),
        }?;
        let hook_files = setup.slots.iter().filter(|slot| matches!(slot.entry, Entry::Hooks(_)));
        for path in hook_files.map(|slot| slot.path.clone()).collect::<Vec<_>>() {
            if let Some(flaws) = self.flaws(&file::read(&path)?.unwrap_or_default()) {
                setup.advise(format!("Remove {flaws} from {}: {} ignores it as it is.", path.display(), self.title()));
            }
        }
        let exclusions = self.exclusions(site, &setup.slots)?;
        setup.slots.extend(exclusions);
        Ok(setup)
    }

    /// Every slot that an earlier `setup` may have chosen.
    pub(super) fn possible_slots(self, site: &Site) -> Result<Vec<Slot>> {
        let mut slots = match self {
            _ if site.is_global => self.global_slots(site),
            Self::Claude => claude::possible_slots(site),
            Self::Codex => codex::possible_slots(site),
            Self::Gemini => gemini::possible_slots(site),
            Self::Opencode => opencode::possible_slots(site),
            Self::Cursor => cursor::possible_slots(site),
            Self::Copilot => copilot::possible_slots(site),
        }?;
        slots.extend(self.exclusions(site, &[])?);
        Ok(slots)
    }

    /// Hooks and the MCP server only: instructions would be read where the mode is off, too.
    fn global_slots(self, site: &Site) -> Result<Vec<Slot>> {
        match self {
            Self::Claude => claude::global_slots(site),
            Self::Codex => codex::global_slots(site),
            Self::Gemini => gemini::LAYOUT.global_slots(site),
            Self::Opencode => opencode::global_slots(site),
            Self::Cursor => cursor::LAYOUT.global_slots(site),
            Self::Copilot => copilot::LAYOUT.global_slots(site),
        }
    }

    fn global_advice(self) -> Vec<String> {
        let steps: &[&str] = match self {
            Self::Codex => &[
                "Start `codex` once, and trust the hooks when it asks. Until then `codex exec` skips them silently.",
                "Codex's sandbox keeps its shell from claiming until you run `elbow init` in a project. Its MCP tools work.",
            ],
            _ => &[],
        };
        steps.iter().map(|&step| step.to_owned()).collect()
    }

    /// What may be in this JSON that we can edit and the client refuses.
    pub(super) fn flaws(self, text: &str) -> Option<&'static str> {
        match self {
            Self::Claude => (!is_plain_json(text.trim_start_matches(file::BYTE_ORDER_MARK)))
                .then_some("comments and trailing commas"),
            Self::Gemini => (!gemini::can_read(text)).then_some("trailing commas and any byte order mark"),
            Self::Codex | Self::Copilot => {
                (!is_plain_json(text)).then_some("comments, trailing commas and any byte order mark")
            }
            Self::Opencode | Self::Cursor => None,
        }
    }

    /// As in `--client` and `elbow hook`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Cursor => "cursor",
            Self::Copilot => "copilot",
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Opencode => "opencode",
            Self::Cursor => "Cursor",
            Self::Copilot => "Copilot CLI",
        }
    }

    /// Keeps the files that hold this machine's paths out of commits.
    fn exclusions(self, site: &Site, slots: &[Slot]) -> Result<Option<Slot>> {
        let Some(common_dir) = &site.common_dir else { return Ok(None) };
        let mut names = BTreeSet::new();
        for slot in slots.iter().filter(|slot| !matches!(slot.entry, Entry::Block(_))) {
            if let Some((_, name)) = site.locate(&slot.path)? {
                names.insert(spell(&name)?.to_owned());
            }
        }
        let entry = Entry::Block(Block::exclusions(self.name(), names.iter().map(String::as_str)));
        Ok(Some(Slot { path: common_dir.join("info/exclude"), entry }))
    }
}

/// The files in which a client looks for hooks.
struct HookFiles {
    client: Client,
    events: &'static [Event],
    form: Form,
    /// Together these cover the repository.
    project: Vec<PathBuf>,
    /// Serves when a project file is shared through git.
    user: PathBuf,
}

impl HookFiles {
    fn chosen(&self, site: &Site) -> Result<Vec<Slot>> {
        for path in &self.project {
            if site.is_shared(path)? {
                return Ok(vec![self.user_slot(site)?]);
            }
        }
        self.project_slots(site)
    }

    fn possible(&self, site: &Site) -> Result<Vec<Slot>> {
        let mut slots = self.project_slots(site)?;
        if site.common_dir.is_some() {
            slots.push(self.user_slot(site)?);
        }
        Ok(slots)
    }

    fn project_slots(&self, site: &Site) -> Result<Vec<Slot>> {
        self.project.iter().map(|path| self.slot(site, path, None)).collect()
    }

    fn user_slot(&self, site: &Site) -> Result<Slot> {
        self.slot(site, &self.user, site.common_dir.as_deref())
    }

    fn slot(&self, site: &Site, path: &Path, only_in: Option<&Path>) -> Result<Slot> {
        let hooks = Hooks {
            client: self.client.name(),
            events: self.events,
            binary: spell(&site.binary)?.to_owned(),
            only_in: only_in.map(spell).transpose()?.map(str::to_owned),
            is_global: site.is_global,
            form: self.form,
        };
        Ok(Slot { path: path.to_owned(), entry: Entry::Hooks(hooks) })
    }
}

fn server(site: &Site) -> Result<Server> {
    let arguments = ["mcp"].into_iter().chain(site.is_global.then_some("--global")).collect();
    Ok(Server { binary: spell(&site.binary)?.to_owned(), arguments, is_private: false })
}

/// Only Claude Code finds the main checkout's files from another worktree.
pub(super) fn worktree_advice(site: &Site, clients: &[Client]) -> Option<String> {
    let all = <Client as clap::ValueEnum>::value_variants().iter();
    let concerned = all.filter(|client| **client != Client::Claude && clients.contains(client));
    let titles: Vec<_> = concerned.map(|client| client.title()).collect();
    let (last, others) = titles.split_last().filter(|_| site.common_dir.is_some())?;
    let titles = if others.is_empty() { last.to_string() } else { format!("{} or {last}", others.join(", ")) };
    Some(format!("Before using {titles} in a worktree that you add later, run `elbow init` again."))
}

/// For an entry whose only place in a project is a file that we leave alone.
fn shared_advice(client: Client, what: &str, file: &str) -> String {
    let (title, name) = (client.title(), client.name());
    format!("To give {title} {what}, run `elbow init --global --client {name}`: {file} is shared through git.")
}

fn routine_in(path: PathBuf) -> Slot {
    Slot { path, entry: Entry::Block(Block::routine()) }
}

fn is_plain_json(text: &str) -> bool {
    text.trim_start_matches(file::BYTE_ORDER_MARK).trim().is_empty()
        || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
