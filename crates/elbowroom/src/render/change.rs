//! Replies about uncommitted work: listing, restoring, undoing, committing and adopting it.

use elbowroom_engine::change::{Adopted, Certainty, Change, Changes, Committed, Refusal, Restored, State, Undone};

use super::Page;
use super::words::{self, count, name, shell_word};

/// The end of a hook's output is where its verdict is.
const HOOK_LINES: usize = 40;

impl Page {
    pub(crate) fn changes(&mut self, changes: &Changes) {
        if changes.changes.is_empty() {
            self.line("No changes.");
        }
        for group in changes.changes.chunk_by(|a, b| (a.state, &a.session) == (b.state, &b.session)) {
            let state = if group[0].state == State::Present { "uncommitted" } else { group[0].state.as_ref() };
            self.line(format!("{}, {state}:", author(&group[0])));
            if group[0].diff.is_none() {
                self.table(group, Self::change);
                continue;
            }
            for change in self.shown(group) {
                self.rows(&[self.change(change)]);
                self.text += &words::lines(change.diff.as_deref().unwrap_or_default());
            }
            self.rest(group.len() - self.shown(group).len());
        }
        self.unsaved(&changes.unsaved);
        if changes.changes.iter().any(|change| change.state == State::Lost) {
            self.line(format!("To bring lost work back: {}", self.either("elbow restore --id ID", "restore {id: ID}")));
        }
    }

    fn change(&self, change: &Change) -> [String; 5] {
        let likely = (change.certainty == Certainty::Likely).then(|| "likely".to_owned());
        let remover = change.removed_by.as_deref().map(|remover| format!("removed by {}", name(remover)));
        let remarks: Vec<String> = likely.into_iter().chain(remover).collect();
        [change.id.to_string(), name(&change.path), size(change), self.ago(change.at), remarks.join("; ")]
    }

    pub(super) fn losses(&mut self, lost: &[Change]) {
        if !lost.is_empty() {
            self.line("\nLost work (elbow restore --id ID)");
        }
        self.table(lost, |page, change| {
            let [id, path, size, when, remarks] = page.change(change);
            [id, path, author(change), size, when, remarks]
        });
    }

    pub(crate) fn restored(&mut self, restored: &Restored) {
        self.list(&restored.restored, |_, change| format!("Restored {}.", described(change)));
        self.list(&restored.taken_back, |_, change| {
            format!("That took back {}. To have it again: elbow restore --id {}", described(change), change.id)
        });
        self.list(&restored.still_lost, |_, change| {
            format!("Still lost: {}. To bring it back too: elbow restore --id {}", described(change), change.id)
        });
        self.conflicts(&restored.conflicts);
        if !restored.conflicts.is_empty() {
            self.line("Nothing was written. Merge those lines by hand, or restore other changes with --id.");
        } else if restored.restored.is_empty() {
            self.line("There is nothing to restore. `elbow changes --all` lists everything that is kept.");
        }
    }

    fn conflicts(&mut self, conflicts: &[Change]) {
        self.list(conflicts, |_, change| {
            format!(
                "{} conflicts with what is there now. To see the file as it was: elbow restore --id {} --print",
                described(change),
                change.id
            )
        });
    }

    pub(crate) fn undone(&mut self, undone: &Undone) {
        self.list(&undone.undone, |_, change| format!("Took back {}.", described(change)));
        self.list(&undone.returned, |_, change| format!("Put back {}.", described(change)));
        self.conflicts(&undone.conflicts);
        if undone.undone.is_empty() && undone.returned.is_empty() && undone.conflicts.is_empty() {
            self.line(format!("{} has nothing uncommitted to take back there.", name(&undone.of.name)));
        }
        if undone.has_earlier {
            self.line("Changes of earlier turns remain; --all takes those too.");
        }
        if !undone.undone.is_empty() {
            let ids: Vec<String> = undone.undone.iter().map(|change| change.id.to_string()).collect();
            self.line(format!("To have it again: elbow restore --id {}", ids.join(",")));
        }
    }

    pub(crate) fn committed(&mut self, committed: &Committed) {
        let output = words::lines(&committed.hook_output);
        let output: Vec<&str> = output.lines().collect();
        for line in &output[if self.full { 0 } else { output.len().saturating_sub(HOOK_LINES) }..] {
            self.line(format!("| {line}"));
        }
        if let Some(commit) = &committed.commit {
            self.line(format!("Committed {commit:.10}:"));
            self.table(&committed.changes, |_, change| [name(&change.path), size(change)]);
            self.list(&committed.shared, |_, path| format!("Others' lines in {} stay uncommitted.", name(path)));
        }
        if let Some(refusal) = &committed.refusal {
            self.line(format!("Nothing was committed: {}", refused(refusal)));
        }
        self.list(&committed.left_out, |_, change| match change.certainty {
            Certainty::Likely => {
                format!("Left out {}, which is only likely yours. Name it to include it.", name(&change.path))
            }
            _ => format!(
                "Left out {}, which is in another repository or submodule. Commit from there.",
                name(&change.path)
            ),
        });
    }

    pub(crate) fn adopted(&mut self, adopted: &Adopted) {
        let (from, changes) = (name(&adopted.from.name), count(adopted.changes.len(), "change"));
        self.line(match adopted.adopted {
            true => format!("Adopted {changes} from {from}, which has ended."),
            false => format!(
                "{from} is still at work {}. Nothing was adopted; use --steal only if the user agrees.",
                self.about(&adopted.from, None)
            ),
        });
    }
}

fn refused(refusal: &Refusal) -> String {
    match refusal {
        Refusal::NothingToCommit => {
            "no uncommitted line there is certainly yours. `elbow changes` shows whose they are.".to_owned()
        }
        Refusal::InProgress { operation } => format!("a {operation} is in progress. Finish it with git first."),
        Refusal::BuildsOnPeer { path, peer } => format!(
            "your lines in {} replace or lie within uncommitted lines of {}, who must commit first. Name your other files, \
             or agree to commit this one whole: git commit -- {}",
            name(path),
            name(peer),
            shell_word(path)
        ),
        Refusal::HookFailed { hook } => format!("the {hook} hook failed. Fix what it reports, then commit again."),
        Refusal::HookAddedOthers { path, owner } => format!(
            "a commit hook staged the lines of {} in {}. Name your other files, or ask the user about --no-verify.",
            owner.as_deref().map_or("a person".to_owned(), name),
            name(path)
        ),
        Refusal::HeadKeepsMoving => "others kept committing first. Try again.".to_owned(),
    }
}

pub(super) fn author(change: &Change) -> String {
    change.name.as_deref().map_or("a person or unknown".to_owned(), name)
}

fn size(change: &Change) -> String {
    format!("+{} -{}", change.added, change.deleted)
}

fn described(change: &Change) -> String {
    let likely = if change.certainty == Certainty::Likely { "likely " } else { "" };
    format!("{} ({}, {likely}by {})", name(&change.path), size(change), author(change))
}
