//! `add`, `commit`, `rm` and `mv`.

use super::pathspec::Needs;
use super::repo::{self, Entry, Repo};
use crate::disk::Made;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;
use crate::{Act, commands, wildcard};

pub(super) const ADD: &str = "n|dry-run~ h~ v|verbose i|interactive! p|patch! e|edit! f|force u|update renormalize \
    N|intent-to-add A|all ignore-removal refresh ignore-errors ignore-missing sparse chmod= warn-embedded-repo \
    pathspec-from-file= pathspec-file-nul";
pub(super) const COMMIT: &str = "q|quiet v|verbose F|file= author= date= m|message= c|reedit-message= \
    C|reuse-message= fixup= squash= reset-author trailer= s|signoff t|template= e|edit cleanup= status S|gpg-sign? \
    a|all i|include interactive! p|patch! o|only dry-run short porcelain long z|null h~ branch ahead-behind \
    amend u|untracked-files? pathspec-from-file= pathspec-file-nul allow-empty allow-empty-message n|no-verify \
    verify post-rewrite";
pub(super) const RM: &str = "n|dry-run~ h~ q|quiet cached f|force r ignore-unmatch sparse pathspec-from-file= \
    pathspec-file-nul";

fn stage(entry: &mut Entry) -> Option<Act> {
    (entry.unstaged || entry.untracked).then(|| {
        entry.make_clean();
        (entry.staged, entry.restaged) = (true, true);
        Act::Stage
    })
}

pub(super) fn add(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, &options.operands);
        let tracked_only = options.has_any(&["update", "renormalize"]);
        if options.has("refresh") || (pathspecs.is_empty() && !tracked_only && !options.has("all")) {
            return Outcome::done();
        }
        let Some(mut selected) = repo.select(&pathspecs, Needs::Files) else { return Outcome::failed() };
        if options.has("ignore-removal") {
            selected.retain(|&index| repo.shell.disk.exists(&repo.absolute(index)));
        }
        repo.affect(&selected, |entry| match (entry.untracked, options.has("intent-to-add")) {
            (true, _) if tracked_only => None,
            (true, true) => {
                (entry.untracked, entry.unstaged) = (false, true);
                None
            }
            (false, true) => None,
            (_, false) => stage(entry),
        });
        Outcome::done()
    })
}

pub(super) fn commit(shell: &mut Shell, options: &Options) -> Outcome {
    // Even a dry run may store objects.
    if options.has_any(&["dry-run", "short", "porcelain", "long", "null"]) {
        return shell.side_effect();
    }
    let outcome = repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, &options.operands);
        let named = match &pathspecs[..] {
            [] if options.has("all") => Some(repo.all()),
            [] if repo.is_unmerged => None,
            [] => Some(Vec::new()),
            _ if options.has("all") => None,
            _ => repo.select(&pathspecs, Needs::Tracked),
        };
        let Some(named) = named else { return Outcome::failed() };
        repo.affect(&named, |entry| {
            (entry.has_tracked_changes() && !entry.untracked).then(|| {
                entry.make_clean();
                entry.in_head = true;
                Act::Commit { from_worktree: true }
            })
        });
        let rewords = options.value("fixup").and_then(Text::known).is_some_and(|commit| commit.starts_with("reword:"));
        if options.has("include") || (pathspecs.is_empty() && !options.has("only") && !rewords) {
            repo.affect(&repo.all(), |entry| {
                std::mem::take(&mut entry.staged).then(|| {
                    entry.in_head = !entry.untracked;
                    Act::Commit { from_worktree: std::mem::take(&mut entry.restaged) }
                })
            });
        }
        Outcome::done()
    });
    // Its hooks may do anything.
    shell.opaque();
    outcome
}

pub(super) fn rm(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, &options.operands);
        let needs = if options.has("ignore-unmatch") { Needs::Nothing } else { Needs::Tracked };
        let is_dir = |word| repo.shell.path(word).is_some_and(|path| repo.shell.disk.is_dir(&path));
        if pathspecs.is_empty() || (!options.has("r") && pathspecs.iter().any(is_dir)) {
            return Outcome::failed();
        }
        let Some(selected) = repo.select(&pathspecs, needs) else { return Outcome::failed() };
        let (untracked, tracked): (Vec<usize>, _) =
            selected.iter().partition(|&&index| repo.state.entries[index].untracked);
        let would_lose = |&index: &usize| {
            let entry = &repo.state.entries[index];
            let differs =
                if options.has("cached") { entry.staged && entry.unstaged } else { entry.has_tracked_changes() };
            differs && repo.shell.disk.exists(&repo.absolute(index))
        };
        if !options.has("force") && tracked.iter().any(would_lose) {
            return Outcome::failed();
        }
        repo.shell.repos.dirtied_files = true;
        if !options.has("cached") {
            remove_files(repo, &pathspecs, &tracked, untracked.is_empty());
        }
        repo.affect(&tracked, |entry| {
            entry.make_clean();
            (entry.staged, entry.untracked) = (entry.in_head, options.has("cached"));
            None
        });
        Outcome::done()
    })
}

/// Lists what `git rm` deletes: the paths as typed where all beneath them goes, or else the dirty files.
fn remove_files(repo: &mut Repo, pathspecs: &[Text], tracked: &[usize], all_tracked: bool) {
    let is_plain =
        |word: &Text| word.known().is_some_and(|text| !text.starts_with(':') && !wildcard::has_wildcards(text));
    let paths: Vec<_> = if all_tracked && pathspecs.iter().all(is_plain) {
        let paths = pathspecs.iter().filter_map(|word| repo.shell.path(word));
        paths.filter(|path| repo.shell.disk.exists(path)).collect()
    } else {
        repo.shell.opaque();
        tracked.iter().map(|&index| repo.absolute(index)).collect()
    };
    for path in paths {
        repo.shell.change(path, Act::Remove, Made::Nothing);
    }
    repo.skip_writes();
}

pub(super) fn mv(shell: &mut Shell, options: &Options) -> Outcome {
    repo::change(shell, |repo| {
        let Some(mut pairs) = commands::transfers(repo.shell, &options.operands, None, false) else {
            return Outcome::failed();
        };
        let count = pairs.len();
        pairs.retain(|(from, to)| {
            let is_untracked = |path: String| {
                repo.beneath(&path).any(|index| repo.state.entries[index].untracked) && !repo.is_tracked(&path)
            };
            (options.has("force") || !repo.shell.disk.exists(to)) && !repo.relative(from).is_none_or(is_untracked)
        });
        if pairs.len() < count && !options.has("k") {
            return Outcome::failed();
        }
        for (from, to) in pairs {
            // What was staged stays staged, and the rest stays unstaged, so the old names still stand for both.
            commands::move_path(repo.shell, from, to);
        }
        repo.skip_writes();
        Outcome::done()
    })
}
