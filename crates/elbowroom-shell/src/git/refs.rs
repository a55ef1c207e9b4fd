//! Commands that list refs and settings, or change them, depending on their arguments.

use super::inspect;
use crate::commands::{known_prefix, line};
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;

/// Only the options of listing: any other is taken for a change.
pub(super) const BRANCH: &str = "l|list a|all r|remotes v|verbose q|quiet i|ignore-case show-current contains \
    no-contains merged no-merged points-at= sort= format= color? column? abbrev?";
pub(super) const TAG: &str = "l|list n? i|ignore-case contains no-contains merged no-merged points-at= sort= format= \
    color? column?";
pub(super) const CONFIG: &str = "l|list get get-all get-regexp global local system worktree f|file= show-origin \
    show-scope name-only bool int path type= default= z|null";

const FILTERS: [&str; 6] = ["list", "contains", "no-contains", "merged", "no-merged", "points-at"];

fn lists(options: &Options) -> bool {
    !options.unrecognised && (options.operands.is_empty() || options.has_any(&FILTERS))
}

pub(super) fn change(shell: &mut Shell) -> Outcome {
    shell.repos.changed_refs = true;
    shell.side_effect()
}

pub(super) fn branch(shell: &mut Shell, options: &Options) -> Outcome {
    if !lists(options) {
        // It may rename the current branch.
        shell.forecast.runs_git = true;
        return change(shell);
    }
    if options.has("show-current") { line(inspect::current_branch(shell)) } else { Outcome::prints(Text::Plain) }
}

pub(super) fn tag(shell: &mut Shell, options: &Options) -> Outcome {
    if lists(options) { Outcome::prints(Text::Plain) } else { change(shell) }
}

pub(super) fn config(shell: &mut Shell, options: &Options) -> Outcome {
    let reads = options.has_any(&["list", "get", "get-all", "get-regexp"])
        || matches!(known_prefix(&options.operands)[..], ["get" | "list", ..])
        || matches!(&options.operands[..], [Text::Known(name)] if name.contains('.'));
    // A new setting can change what later commands do, and `--file` can name any file.
    if reads && !options.unrecognised { Outcome::done() } else { shell.opaque() }
}

pub(super) fn remote(shell: &mut Shell, options: &Options) -> Outcome {
    match options.operands.first().map(Text::known) {
        None | Some(Some("show" | "get-url")) => Outcome::done(),
        _ => change(shell),
    }
}

pub(super) fn reflog(shell: &mut Shell, options: &Options) -> Outcome {
    match options.operands.first().map(Text::known) {
        Some(None | Some("expire" | "delete" | "drop" | "write")) => shell.opaque(),
        _ => Outcome::done(),
    }
}

pub(super) fn symbolic_ref(shell: &mut Shell, options: &Options) -> Outcome {
    match &options.operands[..] {
        [Text::Known(_)] => Outcome::prints(Text::Plain),
        [name, Text::Known(target)] if name.is("HEAD") => {
            let branch = target.trim_start_matches("refs/heads/").into();
            if !super::switch::is_current(shell, &branch) {
                super::switch::switch_to(shell, &branch);
            }
            shell.opaque()
        }
        _ => shell.opaque(),
    }
}

pub(super) fn submodule(shell: &mut Shell, options: &Options) -> Outcome {
    match options.operands.first().map(Text::known) {
        None | Some(Some("status" | "summary")) => Outcome::done(),
        _ => shell.opaque(),
    }
}
