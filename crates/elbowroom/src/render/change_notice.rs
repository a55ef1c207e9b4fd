//! What hooks say about uncommitted work: paths and line counts, never content.

use std::collections::BTreeMap;

use elbowroom_engine::change::{ChangeNotice, FileNews, MAX_FILE, Unsaved};
use elbowroom_engine::notice::Notice;
use elbowroom_engine::text::cut;
use elbowroom_engine::verdict::{Effect, Hazard, Stake};

use super::Page;
use super::words::{self, count, name, shell_word, some_of};

const FILES_SHOWN: usize = 6;
const PEERS_SHOWN: usize = 3;
/// A suggested command longer than this would crowd out the reason for it.
const LONGEST_COMMAND: usize = 400;

/// How to end a denial that lasts while the peer is active, if it is over uncommitted work alone.
pub(super) fn while_active(notices: &[Notice]) -> Option<&'static str> {
    let is_overwrite = |notice: &Notice| matches!(notice, Notice::Change(ChangeNotice::Hazard(hazard)) if hazard.effect == Effect::Overwrite);
    match notices.iter().any(|notice| matches!(notice, Notice::Overlap { .. })) {
        true => None,
        false if notices.iter().any(is_overwrite) => Some("It is denied until you have read the file."),
        false => Some("It is denied while they are active. If you need it all the same, ask the user."),
    }
}

impl Page {
    pub(super) fn change_notice(&mut self, notice: &ChangeNotice) {
        match notice {
            ChangeNotice::Hazard(hazard) => self.hazard(hazard),
            ChangeNotice::Unsaved(unsaved) => self.unsaved(unsaved),
            ChangeNotice::Lost { files } => {
                let remover = |file: &FileNews| match &file.who {
                    Some(who) if file.likely => format!("probably by {}", name(who)),
                    Some(who) => format!("by {}", name(who)),
                    None => "by a person or a program".to_owned(),
                };
                self.line(format!("Your uncommitted work was removed: {}.", grouped(files, remover)));
                let is_by_hand = files.iter().all(|file| file.who.is_none());
                let condition = if is_by_hand { "Unless the user meant that" } else { "If you still want it" };
                self.line(format!("{condition}: {}", restore(files)));
            }
            ChangeNotice::Discarded { files } => {
                let owner = |file: &FileNews| {
                    format!("written by {}", file.who.as_deref().map_or("a person or a program".to_owned(), name))
                };
                self.line(format!("You removed uncommitted work that was not yours: {}.", grouped(files, owner)));
                self.line(format!("If that was not meant: {}", restore(files)));
            }
            ChangeNotice::Changed { files } => {
                let writer = |file: &FileNews| {
                    format!(
                        "{}by {}",
                        if file.likely { "probably " } else { "" },
                        name(file.who.as_deref().unwrap_or_default())
                    )
                };
                self.line(format!(
                    "Changed since you saw it: {}. Read it again before you rely on it.",
                    grouped(files, writer)
                ));
            }
            ChangeNotice::HeadMoved { from, to, by } => {
                let branch = |branch: &Option<String>| {
                    branch.as_deref().map_or("a detached HEAD".to_owned(), |branch| format!("branch {}", name(branch)))
                };
                let mover = by.as_ref().map_or("A person or a program".to_owned(), |who| name(&who.name));
                let what = if from == to {
                    format!("reset or rewrote {}", branch(to))
                } else {
                    format!("switched this worktree from {} to {}", branch(from), branch(to))
                };
                self.line(format!("{mover} {what}. Check `git status` before you edit or commit."));
            }
            ChangeNotice::WorktreeRemoved { worktree } => {
                self.line(format!("Your {} has been removed. Ask the user where to go on.", words::worktree(worktree)));
            }
        }
    }

    pub(super) fn unsaved(&mut self, unsaved: &Unsaved) {
        if !unsaved.too_large.is_empty() {
            let files = some_of(&unsaved.too_large, FILES_SHOWN, |path| name(path));
            self.line(format!("Not saved, so not restorable (over {} MiB, or unreadable): {files}.", MAX_FILE >> 20));
        }
        if unsaved.left_over > 0 {
            let files = count(unsaved.left_over, "changed or untracked file");
            self.line(format!("Not saved, so not restorable (too many): {files}. Build output belongs in .gitignore."));
        }
    }

    fn hazard(&mut self, hazard: &Hazard) {
        for Stake { who, files, .. } in hazard.peers.iter().take(PEERS_SHOWN) {
            let peer = format!("{} {}", name(&who.name), self.about(who, None));
            let files = some_of(files, FILES_SHOWN, |(path, lines)| with_lines(path, *lines));
            self.line(match &hazard.effect {
                Effect::Overwrite => {
                    format!("This call overwrites changes that you have not read, by {peer}: {files}.")
                }
                Effect::Discard => format!("This call discards uncommitted work of {peer}: {files}."),
                Effect::Hide => format!("This call stashes away uncommitted work of {peer}: {files}."),
                Effect::Stage => format!("This call stages uncommitted work of {peer}: {files}."),
                Effect::Commit => {
                    format!("This call commits work of {peer}, since the index and the files are shared: {files}.")
                }
                Effect::SwitchBranch { .. } => {
                    format!("This call switches the branch under {peer}, who works in the same checkout.")
                }
                Effect::RemoveWorktree { worktree } => {
                    format!("This call removes {}, where {peer} is working.", words::worktree(worktree))
                }
                Effect::TakeStash { .. } => {
                    format!("This call takes a stash made by {peer}. All worktrees share one stash.")
                }
            });
        }
        if let Some(more) = hazard.peers.len().checked_sub(PEERS_SHOWN).filter(|more| *more > 0) {
            self.line(format!("The same goes for {}.", count(more, "more session")));
        }
        self.line(safer(hazard));
        if let Some(stake) = hazard.peers.iter().find(|stake| stake.may_be_predecessor) {
            self.line(format!(
                "If that session was this window before /clear: elbow adopt {}",
                shell_word(&stake.who.name)
            ));
        }
    }
}

/// The same effect, on the caller's own work only.
fn safer(hazard: &Hazard) -> String {
    let arguments = |paths: &[String], prefix: fn(&str) -> &'static str| {
        let words: Vec<String> = paths.iter().map(|path| shell_word(&format!("{}{path}", prefix(path)))).collect();
        Some(words.join(" ")).filter(|words| words.len() <= LONGEST_COMMAND)
    };
    let touched = [&hazard.own_files[..], &hazard.shared_files].concat();
    let for_git = |path: &str| if path.contains(['*', '?', '[', '\\', ':']) { ":(literal)" } else { "" };
    let whole_files =
        arguments(&hazard.own_files, for_git).filter(|paths| !paths.is_empty() && hazard.shared_files.is_empty());
    let undone = arguments(&touched, |path| if path.starts_with('-') { "./" } else { "" });
    let undo = format!("elbow undo --all {}", undone.as_deref().unwrap_or("PATH…"));
    let commit = "To commit only your own lines: elbow commit -m \"…\"";
    match (&hazard.effect, whole_files) {
        (Effect::Overwrite, _) => {
            "Read the file again, then edit it in place or write it with their lines kept.".to_owned()
        }
        (Effect::Discard | Effect::Hide, _) if touched.is_empty() => {
            "None of that work is yours, so leave it. `elbow undo --all` takes back only your own.".to_owned()
        }
        (Effect::Discard, _) => format!("To discard only your own changes: {undo}"),
        (Effect::Hide, Some(paths)) => {
            format!("To stash only your own: git stash push -u -- {paths}")
        }
        (Effect::Hide, None) => {
            format!("To set only your own changes aside, for `elbow restore` to bring back: {undo}")
        }
        (Effect::Stage, Some(paths)) => {
            format!("To stage only your own: git add -- {paths}\n{commit}")
        }
        (Effect::Stage | Effect::Commit, _) => commit.to_owned(),
        (Effect::SwitchBranch { to }, _) => {
            let branch = shell_word(&cut(to, 100));
            format!(
                "To work there in a checkout of your own: git worktree add ../FOLDER {branch} (for a new branch, -b {branch})"
            )
        }
        (Effect::RemoveWorktree { .. }, _) => {
            "Leave it until they have finished; `elbow status` shows who is where.".to_owned()
        }
        (Effect::TakeStash { own: Some(entry) }, _) => format!("To take your own: git stash pop 'stash@{{{entry}}}'"),
        (Effect::TakeStash { own: None }, _) => {
            "None of the entries is yours, so leave them. `git stash show -p` only looks.".to_owned()
        }
    }
}

fn restore(files: &[FileNews]) -> String {
    let ids = files.iter().map(|file| file.id.to_string()).collect::<Vec<_>>().join(",");
    if ids.len() <= 60 { format!("elbow restore --id {ids}") } else { "elbow restore --lost".to_owned() }
}

/// Files with their line counts, under what `about` says of them.
fn grouped(files: &[FileNews], about: impl Fn(&FileNews) -> String) -> String {
    let mut groups = BTreeMap::<String, BTreeMap<&str, u32>>::new();
    for file in files {
        *groups.entry(about(file)).or_default().entry(&file.path).or_default() += file.lines;
    }
    let group = |(about, files): (&String, &BTreeMap<&str, u32>)| {
        let files = Vec::from_iter(files);
        format!("{} {about}", some_of(&files, FILES_SHOWN, |(path, lines)| with_lines(path, **lines)))
    };
    let more = (groups.len() > PEERS_SHOWN).then(|| "and more".to_owned());
    groups.iter().take(PEERS_SHOWN).map(group).chain(more).collect::<Vec<_>>().join("; ")
}

fn with_lines(path: &str, lines: u32) -> String {
    let path = name(&cut(path, 100));
    if lines == 0 { path } else { format!("{path} ({})", count(lines as usize, "line")) }
}
