//! Commands that report on the repository. Their output is worked out where it may name files for another command.

use std::path::PathBuf;

use super::pathspec::Needs;
use super::repo::{self, Entry, Repo};
use crate::commands::line;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;

pub(super) const HISTORY: &str = "output=! ext-diff! S= G= n= L=";
pub(super) const STATUS: &str = "s|short porcelain? u|untracked-files?";
pub(super) const DIFF: &str = "output=! ext-diff! S= G= name-only staged|cached z relative no-renames diff-filter=";
pub(super) const LS_FILES: &str = "m|modified o|others d|deleted exclude-standard z full-name";

pub(super) fn report(_: &mut Shell, _: &Options) -> Outcome {
    Outcome::done()
}

/// Only its checks are understood, since which files a patch changes depends on its content.
pub(super) fn apply(shell: &mut Shell, options: &Options) -> Outcome {
    let checks = options.has_any(&["check", "stat", "numstat", "summary"]) && !options.has("apply");
    if checks { Outcome::done() } else { shell.opaque() }
}

/// The root of the worktree, found without starting git.
pub(super) fn top_level(shell: &Shell) -> Option<PathBuf> {
    let cwd = shell.disk.real(shell.scope.cwd.as_deref()?)?;
    cwd.ancestors().find(|dir| shell.disk.exists(&dir.join(".git"))).map(Into::into)
}

pub(super) fn rev_parse(shell: &mut Shell, args: &[Text]) -> Outcome {
    let output = match args {
        [only] if only.is("--show-toplevel") => top_level(shell).as_deref().map_or(Text::Plain, Text::from),
        [flag, head] if flag.is("--abbrev-ref") && head.is("HEAD") => current_branch(shell),
        _ => Text::Plain,
    };
    Outcome { exit: Exit::Hopeful, ..line(output) }
}

pub(super) fn current_branch(shell: &mut Shell) -> Text {
    let is_knowable = !shell.forecast.runs_git && shell.may_print_list();
    let branch = is_knowable.then(|| repo::ask(shell, |world, dir| world.branch(dir))).flatten().flatten();
    branch.map_or(Text::Plain, Text::Known)
}

/// Prints a line for some of the dirty files, if that is worth working out and can be.
fn listing(
    shell: &mut Shell,
    options: &Options,
    list: impl FnOnce(&mut Repo) -> Option<Vec<String>>,
    end: char,
) -> Outcome {
    let is_knowable = !options.unrecognised && options.operands.iter().all(|operand| operand.known().is_some());
    let names = (is_knowable && shell.may_print_list()).then(|| repo::look(shell, list)).flatten().flatten();
    // Git quotes unusual names unless each ends in a zero byte.
    let is_quoted = |name: &String| name.contains(|c: char| !(' '..='~').contains(&c) || c == '"' || c == '\\');
    match names.filter(|names| end == '\0' || !names.iter().any(is_quoted)) {
        Some(names) => {
            shell.spend(names.iter().map(|name| 50 + name.len()).sum());
            Outcome::prints(Text::list(names, end))
        }
        None => Outcome::prints(Text::Plain),
    }
}

fn terminator(options: &Options) -> char {
    if options.has("z") { '\0' } else { '\n' }
}

/// The name of a file from where git runs, if it is beneath there.
fn from_here(repo: &Repo, path: &str) -> Option<String> {
    Some(std::path::Path::new(path).strip_prefix(&repo.prefix).ok()?.to_str()?.to_owned())
}

/// Worked out only as far as whether it prints anything, for `[ -z "$(git status --porcelain)" ]`.
pub(super) fn status(shell: &mut Shell, options: &Options) -> Outcome {
    let is_short = options.has_any(&["short", "porcelain"]) && !options.has("untracked-files");
    let nothing = |repo: &mut Repo| {
        let is_dirty = |entry: &Entry| entry.has_tracked_changes() || entry.untracked;
        (!repo.state.entries.iter().any(is_dirty) && !repo.may_have_unlisted()).then(Vec::new)
    };
    if is_short { listing(shell, options, nothing, '\n') } else { Outcome::done() }
}

pub(super) fn diff(shell: &mut Shell, options: &Options) -> Outcome {
    if !options.has("name-only") {
        return Outcome::done();
    }
    let list = |repo: &mut Repo| {
        let (revision, paths) = super::discard::revision_and_paths(repo.shell, options);
        let is_path = |word: &Text| repo.shell.path(word).is_some_and(|path| repo.shell.disk.exists(&path));
        let is_plain = options.before_dashes.map_or_else(|| paths.iter().all(is_path), |count| count <= 1);
        if !is_plain || revision.is_some_and(|revision| !revision.known().is_some_and(repo::is_head)) {
            return None;
        }
        let filter =
            options.value("diff-filter").map_or(Some(""), Text::known).filter(|filter| !filter.contains('U'))?;
        let mut names = Vec::new();
        for index in repo.select(paths, Needs::Nothing)? {
            let entry = &repo.state.entries[index];
            let (differs, is_new) = match (options.has("cached"), revision) {
                (true, _) => (entry.staged, !entry.in_head),
                (false, Some(_)) => (entry.has_tracked_changes(), !entry.in_head),
                (false, None) => (entry.unstaged, false),
            };
            if differs && (filter.is_empty() || passes(filter, is_new, repo.shell.disk.exists(&repo.absolute(index)))) {
                names.extend(if options.has("relative") {
                    from_here(repo, &entry.path)
                } else {
                    Some(entry.path.clone())
                });
            }
        }
        Some(names)
    };
    listing(shell, options, list, terminator(options))
}

/// Whether a change passes `--diff-filter`, whose small letters exclude.
fn passes(filter: &str, is_new: bool, exists: bool) -> bool {
    let letter = match (is_new, exists) {
        (true, _) => 'A',
        (false, true) => 'M',
        (false, false) => 'D',
    };
    filter.contains(letter) || !(filter.contains(char::is_uppercase) || filter.contains(letter.to_ascii_lowercase()))
}

pub(super) fn ls_files(shell: &mut Shell, options: &Options) -> Outcome {
    // Status knows neither clean files nor ignored ones.
    if !options.has_any(&["modified", "others", "deleted"])
        || (options.has("others") && !options.has("exclude-standard"))
    {
        return Outcome::prints(Text::Plain);
    }
    let list = |repo: &mut Repo| {
        let here = [".".into()];
        let selected =
            repo.select(if options.operands.is_empty() { &here } else { &options.operands }, Needs::Nothing)?;
        let listed = selected.into_iter().filter(|&index| match &repo.state.entries[index] {
            entry if entry.untracked => options.has("others"),
            entry if !entry.unstaged => false,
            _ => options.has("modified") || (options.has("deleted") && !repo.shell.disk.exists(&repo.absolute(index))),
        });
        let paths = listed.map(|index| &repo.state.entries[index].path);
        paths.map(|path| if options.has("full-name") { Some(path.clone()) } else { from_here(repo, path) }).collect()
    };
    listing(shell, options, list, terminator(options))
}
