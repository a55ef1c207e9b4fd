//! Commands that move HEAD to another branch, or take a worktree away.

use super::discard::{self, discard_all, take_from};
use super::pathspec::Needs;
use super::repo;
use crate::commands::known_prefix;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;
use crate::{Act, Upheaval};

pub(super) const CHECKOUT: &str = "b= B= orphan= l guess overlay no-overlay q|quiet recurse-submodules? progress \
    m|merge conflict= d|detach t|track? f|force overwrite-ignore ignore-other-worktrees 2|ours 3|theirs p|patch! \
    ignore-skip-worktree-bits pathspec-from-file= pathspec-file-nul h~";
pub(super) const SWITCH: &str = "c|create= C|force-create= orphan= guess discard-changes q|quiet \
    recurse-submodules? progress m|merge conflict= d|detach t|track? f|force overwrite-ignore \
    ignore-other-worktrees h~";

/// Where `checkout` or `switch` is asked to go.
struct Move<'a> {
    new_branch: Option<&'a Text>,
    /// The new branch must not exist yet.
    must_be_new: bool,
    start: Option<&'a Text>,
    detaches: bool,
    discards: bool,
}

pub(super) fn checkout(shell: &mut Shell, options: &Options) -> Outcome {
    let new_branch = ["b", "B", "orphan"].iter().find_map(|name| options.value(name));
    let (start, paths) = match (discard::revision_and_paths(shell, options), &options.operands[..]) {
        ((None, _), [only]) if options.before_dashes.is_none() && names_future_branch(shell, only) => {
            (Some(only), &[][..])
        }
        (split, _) => split,
    };
    shell.opaque_if(options.has("recurse-submodules"));
    if paths.is_empty() && !options.has("pathspec-from-file") {
        // A word that is not known may as well be a list of files.
        if new_branch.is_none() && start.is_some_and(|start| start.known().is_none()) {
            return shell.opaque();
        }
        let (detaches, discards) = (options.has("detach"), options.has("force"));
        return move_head(shell, &Move { new_branch, must_be_new: options.has("b"), start, detaches, discards });
    }
    repo::change(shell, |repo| {
        let pathspecs = repo.pathspecs(options, paths);
        let from_other = start.is_some_and(|start| !start.known().is_some_and(repo::is_head));
        let selected = repo.select(&pathspecs, if from_other { Needs::Nothing } else { Needs::Tracked });
        let Some(selected) = selected.filter(|_| new_branch.is_none() && !pathspecs.is_empty()) else {
            return Outcome::failed();
        };
        let Some(source) = start else {
            repo.affect(&selected, discard::reset_to_index);
            return Outcome::done();
        };
        take_from(repo.shell, source);
        let named: Vec<String> = pathspecs.iter().filter_map(|word| repo.relative(&repo.shell.path(word)?)).collect();
        repo.shell.spend(named.len() * selected.len());
        repo.affect(&selected, |entry| {
            if entry.in_head || options.has("no-overlay") {
                return discard::reset_to_commit(entry);
            }
            // Files that the commit lacks are left alone, and it must have one that is asked for by name.
            (from_other && named.contains(&entry.path)).then_some(Act::Discard { keeps_staged: false })
        });
        Outcome::done()
    })
}

/// Whether git would make a branch of this name from a remote's, or the line may have made one by then.
fn names_future_branch(shell: &mut Shell, word: &Text) -> bool {
    let Some(path) = shell.path(word).filter(|path| !shell.disk.exists(path)) else { return false };
    let is_deleted_file =
        repo::look(shell, |repo| repo.relative(&path).is_some_and(|path| repo.beneath(&path).next().is_some()));
    is_deleted_file != Some(true)
        && (discard::may_become_revision(shell, word)
            || word.known().is_some_and(|name| repo::is_revision(shell, &format!("origin/{name}"))))
}

pub(super) fn switch(shell: &mut Shell, options: &Options) -> Outcome {
    let new_branch = ["create", "force-create", "orphan"].iter().find_map(|name| options.value(name));
    let (start, detaches) = (options.operands.first(), options.has("detach"));
    let exists = match start {
        Some(word @ Text::Known(name)) => {
            name == "-" || repo::is_revision(shell, name) || names_future_branch(shell, word)
        }
        Some(_) => true,
        None => new_branch.is_some() || detaches,
    };
    shell.opaque_if(options.has_any(&["orphan", "recurse-submodules"]));
    if !exists {
        return shell.opaque();
    }
    let discards = options.has_any(&["force", "discard-changes"]);
    move_head(shell, &Move { new_branch, must_be_new: options.has("create"), start, detaches, discards })
}

fn move_head(shell: &mut Shell, request: &Move) -> Outcome {
    let is_taken = |name: &str| repo::is_revision(shell, &format!("refs/heads/{name}"));
    let is_unchanged = !shell.forecast.opaque && !shell.repos.changed_refs;
    if request.must_be_new && is_unchanged && request.new_branch.and_then(Text::known).is_some_and(is_taken) {
        shell.forecast.runs_git = true;
        return Outcome::failed();
    }
    let target = request.new_branch.or(request.start);
    let stays = !request.detaches && target.is_none_or(|target| is_current(shell, target));
    if request.discards {
        repo::change(shell, |repo| {
            discard_all(repo);
            Outcome::done()
        });
    }
    if let Some(start) = request.start.filter(|_| !stays || request.new_branch.is_some()) {
        take_from(shell, start);
    }
    if !stays {
        switch_to(shell, target.unwrap_or(&"HEAD".into()));
    }
    shell.forecast.runs_git = true;
    Outcome { exit: if stays { Exit::Success } else { Exit::Hopeful }, ..Outcome::done() }
}

pub(super) fn is_current(shell: &Shell, branch: &Text) -> bool {
    let is_named = |name| repo::ask(shell, |world, dir| world.branch(dir)).flatten().as_deref() == Some(name);
    branch.known().is_some_and(|name| repo::is_head(name) || is_named(name))
}

pub(super) fn switch_to(shell: &mut Shell, to: &Text) {
    repo::upheave(shell, |dir| Upheaval::SwitchBranch { dir, to: to.known().unwrap_or("?").to_owned() });
}

pub(super) fn rebase(shell: &mut Shell, args: &[Text]) -> Outcome {
    match (known_prefix(args).as_slice(), args) {
        // HEAD is detached for as long as a rebase is under way.
        (["--abort" | "--skip"], _) if repo::ask(shell, |world, dir| world.branch(dir)) == Some(None) => {
            repo::change(shell, |repo| {
                discard_all(repo);
                Outcome::done()
            });
        }
        ([upstream, name], [_, branch])
            if !upstream.starts_with('-') && !name.starts_with('-') && !is_current(shell, branch) =>
        {
            switch_to(shell, branch);
        }
        _ => {}
    }
    shell.opaque()
}

pub(super) fn bisect(shell: &mut Shell, options: &Options) -> Outcome {
    match known_prefix(&options.operands)[..] {
        ["log" | "terms"] => return Outcome::done(),
        ["start", bad, _, ..] if !options.unrecognised => switch_to(shell, &bad.into()),
        _ => {}
    }
    shell.opaque()
}

pub(super) fn worktree(shell: &mut Shell, options: &Options) -> Outcome {
    match known_prefix(&options.operands)[..] {
        ["list"] => return Outcome::done(),
        ["prune" | "lock" | "unlock", ..] => return shell.side_effect(),
        ["remove" | "move", worktree, ..] if !options.has_any(&["h", "help"]) => {
            repo::upheave(shell, |dir| Upheaval::RemoveWorktree { dir, worktree: worktree.to_owned() });
        }
        _ => {}
    }
    shell.opaque()
}
