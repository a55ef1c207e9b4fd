//! What `doctor` has found, and what a repair has saved.

use elbowroom_engine::repair::Repaired;

use super::Page;
use super::removal::holdings;
use super::words::{count, name, plain, some_of};
use crate::doctor::{Check, Diagnosis, State};

impl Page {
    pub(crate) fn diagnosis(&mut self, Diagnosis { checks, .. }: &Diagnosis) {
        let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
        for group in checks.chunk_by(|one, next| (one.client, &one.worktree) == (next.client, &next.worktree)) {
            match (group[0].client, &group[0].worktree) {
                (Some(client), Some(root)) => self.line(format!("{client} in {}", name(&root.to_string_lossy()))),
                (Some(client), None) => self.line(client),
                (None, _) => {}
            }
            for check in group {
                let state = match check.state {
                    State::Ok => "ok",
                    State::Warn => "warn",
                    State::Fail => "FAIL",
                };
                self.line(format!("  {state:4}  {:width$}  {}", check.name, plain(&check.finding)));
                check.fix.iter().for_each(|fix| self.line(format!("  {:4}  {:width$}  Fix: {}", "", "", plain(fix))));
            }
            self.line("");
        }
        let number = |state| checks.iter().filter(|check| check.state == state).count();
        self.line(format!("{}, {}.", count(number(State::Fail), "failure"), count(number(State::Warn), "warning")));
    }

    pub(crate) fn gaps(&mut self, gaps: &[Check]) {
        for Check { client, finding, fix, .. } in gaps {
            let (client, fix) = (client.unwrap_or_default(), fix.as_deref().unwrap_or_default());
            self.line(format!("\n{client} is unprotected here. {} {} See `elbow doctor`.", plain(finding), plain(fix)));
        }
    }

    pub(crate) fn repaired(&mut self, repaired: Option<&Repaired>) {
        let Some(Repaired { damage, original, pages, unreadable_pages, saved, lost }) = repaired else {
            return self.line("The store is not damaged. Nothing was changed.");
        };
        self.line(format!("The store was damaged ({}), and has been rebuilt.", plain(damage)));
        let held = Some(holdings(saved)).filter(|held| !held.is_empty());
        self.line(format!("Saved: {}.", held.map_or("no items, notes or files".to_owned(), |held| held.join(", "))));
        let kinds = [
            ("Items that are gone, and that nothing waits on any more", &lost.items),
            ("Facts that are gone", &lost.facts),
            ("Pads that are gone", &lost.pads),
            ("Pads that lack some revisions, perhaps the newest", &lost.pad_revisions),
            ("Lost work that can no longer be restored", &lost.restorable),
            ("Files that are intact, but whose authors are forgotten", &lost.authorship),
        ];
        for (kind, names) in kinds.iter().filter(|(_, names)| !names.is_empty()) {
            let names = Vec::from_iter(*names);
            self.line(format!("{kind}: {}.", some_of(&names, self.shown(&names).len(), |one| name(one))));
        }
        match (pages, unreadable_pages) {
            (0, _) => self.line("The files were empty, so all that the store held is gone."),
            (_, 0) => self.line("Every page could be read, but some may have been older than the last write."),
            _ => self.line(format!(
                "{unreadable_pages} of {pages} pages could not be read, so more may be gone, claims among it."
            )),
        }
        self.line(format!("The damaged files are kept in {}.", plain(&original.to_string_lossy())));
    }
}
