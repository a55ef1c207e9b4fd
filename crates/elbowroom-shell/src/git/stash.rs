//! `git stash`.

use super::inspect;
use super::pathspec::Needs;
use super::repo::{self, Entry, Repo};
use crate::commands::Rule;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;
use crate::{Act, Upheaval};

const PUSH: &str = "k|keep-index S|staged p|patch! q|quiet u|include-untracked a|all m|message= \
    pathspec-from-file= pathspec-file-nul h~";
const TAKE: &str = "q|quiet index h~";

pub(super) fn stash(shell: &mut Shell, args: &[Text]) -> Outcome {
    let rule = match args.first().map(Text::known) {
        None => return Rule::Writer(PUSH, push).run(shell, args),
        Some(Some(first)) if first.starts_with('-') => return Rule::Writer(PUSH, push).run(shell, args),
        Some(Some("push")) => Rule::Writer(PUSH, push),
        Some(Some("save")) => Rule::Writer(PUSH, |shell, options| repo::change(shell, |repo| hide(repo, options, &[]))),
        Some(Some("list" | "show")) => Rule::Reader(inspect::HISTORY, inspect::report),
        Some(Some("create")) => Rule::SideEffect,
        Some(Some("pop")) => Rule::Writer(TAKE, |shell, options| take(shell, options.operands.first(), true, true)),
        Some(Some("apply")) => Rule::Writer(TAKE, |shell, options| take(shell, options.operands.first(), true, false)),
        Some(Some("drop")) => Rule::Writer(TAKE, |shell, options| take(shell, options.operands.first(), false, true)),
        Some(Some("branch")) => Rule::Writer("h~", branch),
        Some(Some("clear")) => Rule::Writer("h~", |shell, _| {
            repo::upheave(shell, |dir| Upheaval::TakeStash { dir, entry: None });
            Outcome::done()
        }),
        _ => Rule::Opaque,
    };
    rule.run(shell, &args[1..])
}

fn push(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, &options.operands);
        hide(repo, options, &pathspecs)
    })
}

fn hide(repo: &mut Repo, options: &Options, pathspecs: &[Text]) -> Outcome {
    let takes_untracked = options.has_any(&["include-untracked", "all"]);
    let needs = if takes_untracked { Needs::Files } else { Needs::Tracked };
    let Some(mut selected) = repo.select(pathspecs, needs).filter(|_| !repo.is_unmerged) else {
        return Outcome::failed();
    };
    // `--all` takes ignored files too, which status does not list.
    repo.shell.opaque_if(options.has("all"));
    selected.retain(|&index| match &repo.state.entries[index] {
        entry if options.has("staged") => entry.staged,
        entry => entry.has_tracked_changes() || (entry.untracked && takes_untracked && !entry.path.ends_with('/')),
    });
    // With nothing to save there is no new entry, and a later `pop` takes an older one.
    if selected.is_empty() && !repo.may_have_unlisted() {
        return Outcome::done();
    }
    repo.state.stashes.push(selected.iter().map(|&index| repo.state.entries[index].clone()).collect());
    repo.shell.spend(selected.len() * crate::limits::cost::WORD);
    repo.affect(&selected, |entry| {
        let before = entry.clone();
        entry.make_clean();
        if options.has("keep-index") {
            (entry.staged, entry.restaged) = (before.staged, before.restaged);
            return (before.unstaged || before.untracked).then_some(Act::Hide);
        }
        entry.unstaged = before.unstaged && options.has("staged");
        Some(Act::Hide)
    });
    repo::upheave(repo.shell, |dir| Upheaval::PushStash { dir });
    Outcome::done()
}

/// The position that `stash@{N}` or `N` names.
fn position(name: Option<&Text>) -> Option<usize> {
    let Some(name) = name else { return Some(0) };
    let name = name.known()?.trim_start_matches("refs/");
    let number = name.strip_prefix("stash@{").and_then(|rest| rest.strip_suffix('}'));
    if name == "stash" { Some(0) } else { number.unwrap_or(name).parse().ok() }
}

fn take(shell: &mut Shell, name: Option<&Text>, applies: bool, drops: bool) -> Outcome {
    let Some(position) = position(name) else { return shell.opaque() };
    repo::change(shell, |repo| {
        let pushed = repo.state.stashes.len();
        if let Some(older) = position.checked_sub(pushed) {
            // Earlier drops of this line have renumbered the entries.
            let entry =
                repo.state.dropped.iter().fold(older, |entry, &gone| entry.saturating_add(usize::from(gone <= entry)));
            repo.shell.spend(repo.state.dropped.len() * 4);
            if drops {
                repo.state.dropped.insert(entry);
            }
            repo::upheave(repo.shell, |dir| Upheaval::TakeStash { dir, entry: Some(entry) });
            repo.shell.opaque_if(applies);
            return Outcome::done();
        }
        let index = pushed - 1 - position;
        let saved = if drops { repo.state.stashes.remove(index) } else { repo.state.stashes[index].clone() };
        // If nothing was known to be dirty, the line's own entry may not exist.
        repo.shell.opaque_if(saved.is_empty());
        for saved in saved {
            give_back(repo, saved, applies);
        }
        Outcome::done()
    })
}

/// Applies what the line has stashed of one file or, if the entry is only dropped, discards it for good.
fn give_back(repo: &mut Repo, saved: Entry, applies: bool) {
    let selected: Vec<usize> = repo.beneath(&saved.path).take(1).collect();
    repo.affect(&selected, |entry| {
        let is_gone = !entry.has_tracked_changes() && !entry.untracked;
        if applies {
            let was_staged = entry.staged;
            *entry = saved.clone();
            // Only new files come back staged.
            if entry.in_head && !was_staged {
                entry.unstage();
            }
        }
        (is_gone && !applies).then_some(Act::Discard { keeps_staged: false })
    });
}

fn branch(shell: &mut Shell, options: &Options) -> Outcome {
    if let Some(name) = options.operands.first() {
        super::switch::switch_to(shell, name);
        take(shell, options.operands.get(1), true, true);
    }
    shell.opaque()
}
