//! From entries to changes of whole files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use elbowroom_engine::Error;

use super::client::{Client, Slot, hidden_instructions, worktree_advice};
use super::entry::{Entry, Hooks};
use super::layout::Layout;
use super::originals::Originals;
use super::report::{Action, Change, Report};
use super::{Result, Site, file, unusable};

/// How many folders deep a file of ours can be made: `.config/opencode/plugins`.
const MOST_FOLDERS: usize = 3;

pub(crate) struct Plan {
    pub(crate) report: Report,
    originals: Originals,
    originals_path: PathBuf,
    /// The folders that stay, however empty.
    tops: Vec<PathBuf>,
    /// Whether the record of originals has served its purpose once the plan is applied.
    uninstalls: bool,
}

/// Our entries in one file, however many names it has.
#[derive(Default)]
struct Entries {
    wanted: Vec<Entry>,
    unwanted: Vec<Entry>,
}

impl Plan {
    /// Wires the clients `named`, or else those that are found, and clears their entries out of places where they
    /// no longer belong.
    pub(crate) fn init(site: &Site, named: &[Client]) -> Result<Self> {
        let mut plan = Self::new(site, false);
        let mut clients = if named.is_empty() { Client::found(site)? } else { named.to_vec() };
        if clients.is_empty() {
            clients = vec![Client::Claude, Client::Codex];
            let step = "No client was found, so this is for Claude Code and Codex. Name any other with --client.";
            plan.report.todo.push(step.to_owned());
        }
        plan.report.todo.extend(site.advice());
        plan.report.todo.extend(worktree_advice(site, &clients));
        let (mut wanted, mut possible) = (Vec::new(), Vec::new());
        for client in Client::value_variants().iter().filter(|client| clients.contains(client)) {
            plan.report.clients.push(client.name());
            let setup = client.setup(site)?;
            wanted.extend(setup.slots);
            plan.report.todo.extend(setup.todo);
            for slot in client.possible_slots(site)? {
                possible.extend((!is_committed(site, &slot)?).then_some(slot));
            }
        }
        if clients.contains(&Client::Opencode) {
            plan.report.todo.extend(hidden_instructions(&site.root, &wanted));
        }
        possible.extend(plan.left_behind(&possible));
        plan.originals.git_dirs.extend(wanted.iter().filter_map(|slot| match &slot.entry {
            Entry::Hooks(hooks) => hooks.only_in.clone(),
            _ => None,
        }));
        for (path, entries) in by_file(wanted, possible)? {
            plan.change(path, &entries)?;
        }
        Ok(plan)
    }

    pub(crate) fn deinit(site: &Site) -> Result<Self> {
        let mut plan = Self::new(site, true);
        let mut possible = Vec::new();
        for client in Client::value_variants() {
            possible.extend(client.possible_slots(site)?);
        }
        possible.extend(plan.left_behind(&possible));
        for (path, entries) in by_file(Vec::new(), possible)? {
            plan.change(path, &entries)?;
        }
        Ok(plan)
    }

    fn new(site: &Site, uninstalls: bool) -> Self {
        let originals_path = Originals::path(site);
        let tops = site.worktrees.iter().cloned().chain(file::resolve(&site.home)).collect();
        Self {
            report: Report::new(site),
            originals: Originals::load(&originals_path),
            originals_path,
            tops,
            uninstalls,
        }
    }

    /// The user-wide hooks among `slots`, as they were written before the repository was moved.
    fn left_behind(&self, slots: &[Slot]) -> Vec<Slot> {
        let mut found = Vec::new();
        for git_dir in self.originals.git_dirs.iter().filter(|git_dir| !Path::new(git_dir).exists()) {
            for Slot { path, entry } in slots {
                if let Entry::Hooks(hooks @ Hooks { only_in: Some(_), .. }) = entry {
                    let entry = Entry::Hooks(Hooks { only_in: Some(git_dir.clone()), ..hooks.clone() });
                    found.push(Slot { path: path.clone(), entry });
                }
            }
        }
        found
    }

    fn change(&mut self, path: PathBuf, entries: &Entries) -> Result<()> {
        let existing = file::read(&path)?;
        let before = existing.as_deref().unwrap_or_default();
        let (cleared, removed) = edit(&path, before, &entries.unwanted, Entry::remove)?;
        let (mut text, added) = edit(&path, &cleared, &entries.wanted, Entry::add)?;
        if text == before {
            return Ok(());
        }
        let is_private = entries.wanted.iter().any(Entry::is_in_private_file);
        let mut action = if text.is_empty() { Action::Delete } else { Action::Update };
        if existing.is_none() {
            action = Action::Create;
            self.remember_folder_of(&path);
        } else if !entries.wanted.is_empty() {
            self.remember(&path, before, &text, &entries.wanted)?;
        } else if let Some(original) = self.original(&path, &text, &removed) {
            (text, action) = (original, Action::Update);
        }
        let entries = removed.iter().chain(&added).map(Entry::kind).collect();
        self.report.changes.push(Change { path, action, entries, text, is_private });
        Ok(())
    }

    fn remember(&mut self, path: &Path, before: &str, after: &str, entries: &[Entry]) -> Result<()> {
        let remainder = edit(path, after, entries, Entry::remove)?.0;
        if is_untouched(path, before, entries)? && (before.is_empty() || remainder != before) {
            self.originals.files.insert(path.to_owned(), Layout::of(before, &remainder));
        }
        Ok(())
    }

    pub(super) fn remember_folder_of(&mut self, path: &Path) {
        let is_empty = |folder: &&Path| fs::read_dir(folder).is_ok_and(|mut names| names.next().is_none());
        let nearest =
            path.ancestors().find(|folder| folder.exists()).filter(|folder| !self.tops.iter().any(|top| top == folder));
        self.originals.empty_folders.extend(nearest.filter(is_empty).map(Path::to_owned));
    }

    /// The recorded original, if it holds nothing of ours and leaves the same `remainder` once `entries` have been
    /// added and removed. So neither an edit made since `init` is lost, nor can a sandboxed agent, which may write
    /// to the store, plant settings through it.
    fn original(&self, path: &Path, remainder: &str, entries: &[Entry]) -> Option<String> {
        let original = self.originals.files.get(path)?.restore(remainder)?;
        let untouched = is_untouched(path, &original, entries).ok()?;
        let installed = edit(path, &original, entries, Entry::add).ok()?.0;
        (untouched && edit(path, &installed, entries, Entry::remove).ok()?.0 == remainder).then_some(original)
    }

    /// Writes every new text before it replaces any file, so a full disk or a read-only folder changes none.
    pub(crate) fn apply(&self) -> Result<()> {
        let (deletions, writes): (Vec<_>, Vec<_>) =
            self.report.changes.iter().partition(|change| change.action == Action::Delete);
        let mut staged = Vec::new();
        for Change { path, text, is_private, .. } in writes {
            let mode = if *is_private {
                0o600
            } else if text.starts_with("#!") {
                0o777
            } else {
                0o666
            };
            staged.push((path, file::stage(path, text, mode).map_err(|e| Error::io(path, &e))?));
        }
        self.save(&self.originals)?;
        for (path, replacement) in staged {
            replacement.persist(path).map_err(|failure| Error::io(path, &failure.error))?;
        }
        for Change { path, .. } in deletions {
            fs::remove_file(path).map_err(|error| Error::io(path, &error))?;
            let stays = |folder: &Path| {
                self.originals.empty_folders.contains(folder) || self.tops.iter().any(|top| top == folder)
            };
            // Stops, as it should, at a folder that holds anything else.
            let _ = path
                .ancestors()
                .skip(1)
                .take(MOST_FOLDERS)
                .take_while(|folder| !stays(folder))
                .try_for_each(fs::remove_dir);
        }
        if self.uninstalls { self.save(&Originals::default()) } else { Ok(()) }
    }

    fn save(&self, originals: &Originals) -> Result<()> {
        originals.save(&self.originals_path).map_err(|error| Error::io(&self.originals_path, &error))
    }
}

/// Settings that have been committed with an entry in them may be serving a colleague.
fn is_committed(site: &Site, Slot { path, entry }: &Slot) -> Result<bool> {
    if matches!(entry, Entry::Block(_)) || !path.is_file() {
        return Ok(false);
    }
    let holds = |text: String| file::edit_plainly(&text, |plain| entry.remove(plain)).is_ok_and(|rest| rest != text);
    Ok(site.committed(path)?.is_some_and(holds))
}

fn by_file(wanted: Vec<Slot>, possible: Vec<Slot>) -> Result<BTreeMap<PathBuf, Entries>> {
    let mut files = BTreeMap::<_, Entries>::new();
    for Slot { path, entry } in wanted {
        files.entry(file::resolve(&path)?).or_default().wanted.push(entry);
    }
    for Slot { path, entry } in possible {
        // What is not a file holds nothing of ours, and is no reason to fail.
        if path.is_file() {
            let entries = files.entry(file::resolve(&path)?).or_default();
            if !entries.wanted.iter().any(|wanted| wanted.replaces(&entry)) {
                entries.unwanted.push(entry);
            }
        }
    }
    Ok(files)
}

/// Whether none of `entries` is in the text, but for approvals, which users give too.
fn is_untouched(path: &Path, text: &str, entries: &[Entry]) -> Result<bool> {
    Ok(edit(path, text, entries, Entry::remove)?.1.iter().all(|found| *found == Entry::ClaudeApprovals))
}

/// Adds or removes each entry. Returns the new text and the entries that made a difference.
fn edit(
    path: &Path,
    text: &str,
    entries: &[Entry],
    operation: fn(&Entry, &str) -> Result<String, String>,
) -> Result<(String, Vec<Entry>)> {
    let (mut text, mut effective) = (text.to_owned(), Vec::new());
    for entry in entries {
        let edited =
            file::edit_plainly(&text, |plain| operation(entry, plain)).map_err(|reason| unusable(path, reason))?;
        if edited != text {
            text = edited;
            effective.push(entry.clone());
        }
    }
    Ok((text, effective))
}
