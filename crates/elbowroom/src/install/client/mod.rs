//! Which entries each client needs, and in which files it looks for them.

mod claude;
mod claude_wake;
mod codex;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::entry::{Block, Entry, Event, Hooks};
use super::site::spell;
use super::{Result, Site, file};

#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
pub(crate) enum Client {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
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

impl Client {
    /// What this client needs, given the files as they are now.
    pub(super) fn setup(self, site: &Site) -> Result<Setup> {
        let mut setup = match self {
            Self::Claude => claude::setup(site),
            Self::Codex => codex::setup(site),
        }?;
        let exclusions = self.exclusions(site, &setup.slots)?;
        setup.slots.extend(exclusions);
        Ok(setup)
    }

    /// Every slot that an earlier `setup` may have chosen.
    pub(super) fn possible_slots(self, site: &Site) -> Result<Vec<Slot>> {
        let mut slots = match self {
            Self::Claude => claude::possible_slots(site),
            Self::Codex => codex::possible_slots(site),
        }?;
        slots.extend(self.exclusions(site, &[])?);
        Ok(slots)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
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
        };
        Ok(Slot { path: path.to_owned(), entry: Entry::Hooks(hooks) })
    }
}

fn routine_in(path: PathBuf) -> Slot {
    Slot { path, entry: Entry::Block(Block::routine()) }
}

/// We edit JSON that the clients refuse: neither takes comments or trailing commas.
fn is_plain_json(text: &str) -> bool {
    text.trim_start_matches(file::BYTE_ORDER_MARK).trim().is_empty()
        || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
