//! What a plan changes and what it leaves to the user, as JSON and in words.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::Site;
use crate::render::{Page, words};

#[derive(Serialize)]
pub(crate) struct Report {
    /// The clients that are being set up.
    pub(super) clients: Vec<&'static str>,
    pub(super) changes: Vec<Change>,
    pub(crate) todo: Vec<String>,
    pub(crate) dry_run: bool,
    /// A user-wide installation has none.
    store: Option<PathBuf>,
    #[serde(skip)]
    root: PathBuf,
}

#[derive(Serialize)]
pub(super) struct Change {
    pub(super) path: PathBuf,
    pub(super) action: Action,
    /// The kinds of entry that the change concerns.
    pub(super) entries: BTreeSet<&'static str>,
    #[serde(skip)]
    pub(super) text: String,
    #[serde(skip)]
    pub(super) is_private: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Create,
    Update,
    Delete,
}

impl Report {
    pub(super) fn new(site: &Site) -> Self {
        let (store, root) = match site.is_global {
            true => (None, PathBuf::new()),
            false => (Some(site.store_dir.clone()), site.root.clone()),
        };
        Self { clients: Vec::new(), changes: Vec::new(), todo: Vec::new(), dry_run: false, store, root }
    }

    pub(crate) fn list_changes(&self, page: &mut Page) {
        for Change { path, action, entries, .. } in &self.changes {
            let verb = match (action, self.dry_run) {
                (Action::Create, false) => "Created",
                (Action::Update, false) => "Updated",
                (Action::Delete, false) => "Deleted",
                (Action::Create, true) => "Would create",
                (Action::Update, true) => "Would update",
                (Action::Delete, true) => "Would delete",
            };
            let path = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy();
            let entries = Vec::from_iter(entries.iter().copied()).join(", ");
            page.line(format!("{verb} {} ({entries})", words::plain(&path)));
        }
    }
}

impl Page {
    pub(crate) fn installed(&mut self, report: &Report) {
        report.list_changes(self);
        if report.changes.is_empty() {
            let is_done = report.todo.is_empty();
            self.line(if is_done { "Already set up; nothing to change." } else { "There is nothing to change." });
        }
        if !report.todo.is_empty() {
            self.line("\nLeft for you:");
        }
        for step in &report.todo {
            self.line(format!("- {}", words::plain(step)));
        }
    }

    pub(crate) fn uninstalled(&mut self, report: &Report) {
        report.list_changes(self);
        if report.changes.is_empty() {
            self.line("Nothing to remove.");
        }
        if let Some(store) = report.store.as_ref().filter(|store| store.exists()) {
            self.line(format!("The store stays in {}.", words::plain(&store.to_string_lossy())));
        }
    }
}
