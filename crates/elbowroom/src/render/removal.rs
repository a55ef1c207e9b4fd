//! What goes with the store.

use elbowroom_engine::inventory::Inventory;

use super::Page;
use super::words::{self, count, plain};
use crate::install::Report;
use crate::install::purge::Purge;

/// The end of a sentence that starts with a verb such as "Deleted".
pub(crate) fn doomed(Purge { folder, is_chosen, bytes, contents }: &Purge) -> String {
    let store = format!("the store in {} ({})", plain(&folder.to_string_lossy()), words::size(*bytes));
    let shared = if *is_chosen { " Other repositories may use that store too." } else { "" };
    let Some(contents) = contents else { return format!("{store}, whose contents cannot be read.{shared}") };
    match holdings(contents).as_slice() {
        [] => format!("{store}, which holds only history and settings.{shared}"),
        held => format!("{store}: {}.{shared}", held.join(", ")),
    }
}

pub(super) fn holdings(contents: &Inventory) -> Vec<String> {
    let kinds = [
        (contents.lost_changes, "lost change"),
        (contents.versions, "saved version"),
        (contents.items, "item"),
        (contents.messages, "message"),
        (contents.facts, "fact"),
        (contents.pads, "pad"),
        (contents.active_sessions, "active session"),
    ];
    kinds.iter().filter(|kind| kind.0 > 0).map(|(number, noun)| count(*number, noun)).collect()
}

impl Page {
    pub(crate) fn purged(&mut self, report: &Report, purge: &Purge) {
        report.list_changes(self);
        self.line(format!("Deleted {}", doomed(purge)));
        if purge.contents.as_ref().is_some_and(|contents| contents.active_sessions > 0) {
            self.line("Restart the clients that are running, or their hooks may start a new store.");
        }
    }
}
