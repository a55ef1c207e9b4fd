//! Commands that throw uncommitted changes away: `restore`, `reset`, `clean` and their kin.

use std::collections::HashMap;

use super::pathspec::Needs;
use super::repo::{self, Entry, Repo};
use crate::limits::Budget;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;
use crate::{Act, wildcard};

pub(super) const RESTORE: &str = "s|source= S|staged W|worktree ignore-unmerged overlay q|quiet recurse-submodules?! \
    progress m|merge conflict= 2|ours 3|theirs p|patch! ignore-skip-worktree-bits pathspec-from-file= \
    pathspec-file-nul h~";
pub(super) const RESET: &str = "q|quiet mixed soft hard merge keep recurse-submodules? p|patch! N|intent-to-add \
    refresh pathspec-from-file= pathspec-file-nul h~";
pub(super) const CLEAN: &str = "q|quiet n|dry-run~ h~ f|force i|interactive! d e|exclude= x X";

pub(super) fn reset_to_index(entry: &mut Entry) -> Option<Act> {
    std::mem::take(&mut entry.unstaged).then_some(Act::Discard { keeps_staged: entry.staged })
}

pub(super) fn reset_to_commit(entry: &mut Entry) -> Option<Act> {
    entry.has_tracked_changes().then(|| {
        entry.make_clean();
        Act::Discard { keeps_staged: false }
    })
}

pub(super) fn discard_all(repo: &mut Repo) {
    repo.affect(&repo.all(), reset_to_commit);
}

/// Notes that files come from `source`. Unless that is HEAD, clean files change too, and which is not known.
pub(super) fn take_from(shell: &mut Shell, source: &Text) {
    if !source.known().is_some_and(repo::is_head) {
        shell.opaque();
    }
}

pub(super) fn restore(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, &options.operands);
        let source = options.value("source");
        let needs = if source.is_some() { Needs::Nothing } else { Needs::Tracked };
        let Some(selected) = repo.select(&pathspecs, needs).filter(|_| !pathspecs.is_empty()) else {
            return Outcome::failed();
        };
        let (index, worktree) = (options.has("staged"), options.has("worktree") || !options.has("staged"));
        repo.shell.repos.dirtied_files |= source.is_some();
        if let Some(source) = source.filter(|_| worktree) {
            take_from(repo.shell, source);
        }
        repo.affect(&selected, |entry| match (index, worktree, source) {
            _ if options.has("overlay") && !entry.in_head && (index || source.is_some()) => None,
            (true, true, _) => reset_to_commit(entry),
            (true, false, _) => {
                entry.unstage();
                None
            }
            (false, _, None) => reset_to_index(entry),
            (false, _, Some(_)) => entry.has_tracked_changes().then(|| {
                entry.unstaged = entry.staged;
                Act::Discard { keeps_staged: false }
            }),
        });
        Outcome::done()
    })
}

/// The revision and the paths among the operands of `reset` or `checkout`.
pub(super) fn revision_and_paths<'o>(shell: &Shell, options: &'o Options) -> (Option<&'o Text>, &'o [Text]) {
    let is_revision = |first: &Text| match options.before_dashes {
        Some(count) => count > 0,
        None => first.known().is_none_or(|word| word == "-" || repo::is_revision(shell, word)),
    };
    match options.operands.split_first() {
        Some((first, paths)) if is_revision(first) => (Some(first), paths),
        _ => (None, &options.operands),
    }
}

/// Whether a word that is no revision now may be one after the line's earlier commands, such as a fetch.
pub(super) fn may_become_revision(shell: &Shell, word: &Text) -> bool {
    (shell.forecast.opaque || shell.repos.changed_refs)
        && shell.path(word).is_some_and(|path| !shell.disk.exists(&path))
        && word.known().is_some_and(|word| !wildcard::has_wildcards(word) && !word.starts_with(':'))
}

pub(super) fn reset(shell: &mut Shell, options: &Options) -> Outcome {
    shell.repos.dirtied_files |=
        options.operands.first().is_some_and(|first| !first.known().is_some_and(repo::is_head));
    if options.has("soft") {
        shell.forecast.runs_git = true;
        return Outcome::done();
    }
    let touches_worktree = options.has_any(&["hard", "merge", "keep"]);
    let (revision, paths) = match (revision_and_paths(shell, options), &options.operands[..]) {
        ((None, _), [only]) if touches_worktree && may_become_revision(shell, only) => (Some(only), &[][..]),
        (split, _) => split,
    };
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, paths);
        if touches_worktree && !pathspecs.is_empty() {
            return Outcome::failed();
        }
        let selected = repo.select(&pathspecs, Needs::Nothing).unwrap_or_default();
        if let Some(revision) = revision.filter(|_| touches_worktree) {
            take_from(repo.shell, revision);
        }
        repo.shell.opaque_if(options.has("recurse-submodules"));
        if options.has("hard") {
            discard_all(repo);
        } else if options.has("merge") {
            discard_staged(repo);
        } else {
            repo.affect(&selected, |entry| {
                entry.unstage();
                None
            });
        }
        Outcome::done()
    })
}

/// What `reset --merge` does. It refuses if a file has both staged and unstaged changes, unless that is a conflict,
/// which status shows in the same way.
fn discard_staged(repo: &mut Repo) {
    let is_mixed = repo.state.entries.iter().any(|entry| entry.staged && entry.unstaged);
    let under_way = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
    if is_mixed && !under_way.iter().any(|marker| repo::is_revision(repo.shell, marker)) {
        repo.shell.opaque();
        return;
    }
    repo.affect(&repo.all(), |entry| if entry.staged { reset_to_commit(entry) } else { None });
}

/// `merge`, `cherry-pick` and `revert`. Giving one up, while `marker` shows it under way, is a `reset --merge`.
pub(super) fn abort(shell: &mut Shell, args: &[Text], marker: &str) -> Outcome {
    if matches!(args, [only] if only.is("--abort") || only.is("--skip")) && repo::is_revision(shell, marker) {
        repo::change(shell, |repo| {
            discard_staged(repo);
            Outcome::done()
        });
    }
    shell.opaque()
}

pub(super) fn checkout_index(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        if options.has("force") && options.has("all") == options.operands.is_empty() {
            let here = [".".into()];
            let selected = repo.select(if options.has("all") { &here } else { &options.operands }, Needs::Nothing);
            repo.affect(&selected.unwrap_or_default(), reset_to_index);
        }
        repo.shell.opaque()
    })
}

pub(super) fn read_tree(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        if options.has("u") && options.has("reset") {
            discard_all(repo);
        }
        repo.shell.opaque()
    })
}

pub(super) fn clean(shell: &mut Shell, options: &Options) -> Outcome {
    // Status does not list ignored files. And without `-f`, git refuses unless it is configured not to.
    let excludes: Option<Vec<&str>> = options.values("exclude").map(Text::known).collect();
    let Some(excludes) = excludes.filter(|_| options.has("force") && !options.has("X")) else { return shell.opaque() };
    if excludes.iter().any(|pattern| pattern.starts_with('!')) {
        return shell.opaque();
    }
    shell.opaque_if(options.has("x"));
    repo::change(shell, |repo| {
        let is_positive = |word: &Text| {
            !word.known().is_some_and(|text| [":!", ":^", ":(exclude"].iter().any(|magic| text.starts_with(magic)))
        };
        let here = (!options.operands.iter().any(is_positive)).then(|| ".".into());
        let pathspecs: Vec<Text> = options.operands.iter().cloned().chain(here).collect();
        let mut selected = repo.select(&pathspecs, Needs::Nothing).unwrap_or_default();
        let enters_new_dirs = options.has("d") || !options.operands.is_empty();
        let mut tracked_dirs = HashMap::new();
        selected.retain(|&index| {
            let Entry { path, untracked, .. } = &repo.state.entries[index];
            let is_nested_repo = path.ends_with('/');
            let mut dirs = path.match_indices('/').map(|(end, _)| &path[..end]);
            *untracked
                && (!is_nested_repo || options.count("force") > 1)
                && !excludes.iter().any(|pattern| ignores(pattern, path, &repo.shell.disk.budget))
                && (enters_new_dirs || dirs.all(|dir| *tracked_dirs.entry(dir).or_insert_with(|| repo.is_tracked(dir))))
        });
        repo.affect(&selected, |entry| {
            entry.untracked = false;
            Some(Act::Discard { keeps_staged: false })
        });
        Outcome::done()
    })
}

/// Whether a line of a `.gitignore` at the root covers a file.
fn ignores(pattern: &str, path: &str, budget: &Budget) -> bool {
    let name = pattern.trim_end_matches('/');
    let anywhere = if name.contains('/') { "" } else { "**/" };
    let beneath = if pattern.ends_with('/') { "*/**" } else { "**" };
    budget.spend(pattern.len())
        && wildcard::matches_path(&format!("{anywhere}{}/{beneath}", name.trim_start_matches('/')), path, budget)
}
