//! From entries to changes of whole files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use elbowroom_engine::Error;

use super::client::{Client, Slot};
use super::entry::Entry;
use super::originals::Originals;
use super::report::{Action, Change, Report};
use super::{Result, Site, file, unusable};

pub(crate) struct Plan {
    pub(crate) report: Report,
    originals: Originals,
    originals_path: PathBuf,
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
    /// Wires `clients`, and clears their entries out of places where they no longer belong.
    pub(crate) fn init(site: &Site, clients: &[Client]) -> Result<Self> {
        let mut plan = Self::new(site, false);
        plan.report.todo.extend(site.advice());
        let (mut wanted, mut possible) = (Vec::new(), Vec::new());
        for client in Client::value_variants().iter().filter(|client| clients.contains(client)) {
            let setup = client.setup(site)?;
            wanted.extend(setup.slots);
            plan.report.todo.extend(setup.todo);
            possible.extend(client.possible_slots(site)?);
        }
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
        for (path, entries) in by_file(Vec::new(), possible)? {
            plan.change(path, &entries)?;
        }
        Ok(plan)
    }

    fn new(site: &Site, uninstalls: bool) -> Self {
        let originals_path = Originals::path(&site.store_dir);
        Self { report: Report::new(site), originals: Originals::load(&originals_path), originals_path, uninstalls }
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
            if !is_private {
                self.remember(&path, before, &text, &entries.wanted)?;
            }
        } else if let Some(original) = self.original(&path, &text, &removed) {
            (text, action) = (original, Action::Update);
        }
        let entries = removed.iter().chain(&added).map(Entry::kind).collect();
        self.report.changes.push(Change { path, action, entries, text, is_private });
        Ok(())
    }

    fn remember(&mut self, path: &Path, before: &str, after: &str, entries: &[Entry]) -> Result<()> {
        let untouched = edit(path, before, entries, Entry::remove)?.1.is_empty();
        if untouched && (before.is_empty() || edit(path, after, entries, Entry::remove)?.0 != before) {
            self.originals.files.insert(path.to_owned(), before.to_owned());
        }
        Ok(())
    }

    pub(super) fn remember_folder_of(&mut self, path: &Path) {
        let is_empty = |folder: &&Path| fs::read_dir(folder).is_ok_and(|mut names| names.next().is_none());
        self.originals.empty_folders.extend(path.parent().filter(is_empty).map(Path::to_owned));
    }

    /// The recorded original, if it holds nothing of ours and leaves the same `remainder` once `entries` have been
    /// added and removed. So neither an edit made since `init` is lost, nor can a sandboxed agent, which may write
    /// to the store, plant settings through it.
    fn original(&self, path: &Path, remainder: &str, entries: &[Entry]) -> Option<String> {
        let original = self.originals.files.get(path)?;
        let untouched = edit(path, original, entries, Entry::remove).ok()?.1.is_empty();
        let installed = edit(path, original, entries, Entry::add).ok()?.0;
        (untouched && edit(path, &installed, entries, Entry::remove).ok()?.0 == remainder).then(|| original.clone())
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
            if let Some(folder) = path.parent().filter(|folder| !self.originals.empty_folders.contains(*folder)) {
                // Fails, as it should, while the folder holds anything else.
                let _ = fs::remove_dir(folder);
            }
        }
        if self.uninstalls { self.save(&Originals::default()) } else { Ok(()) }
    }

    fn save(&self, originals: &Originals) -> Result<()> {
        originals.save(&self.originals_path).map_err(|error| Error::io(&self.originals_path, &error))
    }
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
