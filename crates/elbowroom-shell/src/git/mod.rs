//! Git: its global options, aliases, and the table of subcommands.

mod discard;
mod inspect;
mod pathspec;
mod refs;
mod repo;
mod stage;
mod stash;
mod switch;

pub(crate) use repo::Repos;

use crate::commands::Rule;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;

const GLOBAL: &str = "C= c= git-dir= work-tree= P|no-pager p|paginate no-optional-locks no-replace-objects no-advice \
    literal-pathspecs v~ h~";

/// `None` for a name that git does not have.
fn rule(name: &str) -> Option<Rule> {
    use Rule::{Custom, Inert, Opaque, Reader, SideEffect, Writer};
    Some(match name {
        "status" => Reader(inspect::STATUS, inspect::status),
        "diff" => Reader(inspect::DIFF, inspect::diff),
        "ls-files" => Reader(inspect::LS_FILES, inspect::ls_files),
        "rev-parse" => Custom(inspect::rev_parse),
        "log" | "show" | "whatchanged" | "shortlog" | "diff-tree" | "diff-index" | "diff-files" | "range-diff"
        | "rev-list" | "blame" | "annotate" => Reader(inspect::HISTORY, inspect::report),
        "grep" => Reader("O|open-files-in-pager?! e= f= l", inspect::report),
        "ls-remote" => Reader("upload-pack=! exec=!", inspect::report),
        "fsck" => Reader("lost-found!", inspect::report),
        "merge-base" | "describe" => Custom(|_, _| Outcome::prints(Text::Plain)),
        "ls-tree" | "cat-file" | "show-ref" | "show-branch" | "for-each-ref" | "name-rev" | "check-ignore"
        | "check-attr" | "check-ref-format" | "count-objects" | "cherry" | "var" | "verify-commit" | "verify-tag"
        | "patch-id" | "help" | "version" => Inert,
        "branch" => Reader(refs::BRANCH, refs::branch),
        "tag" => Reader(refs::TAG, refs::tag),
        "config" => Reader(refs::CONFIG, refs::config),
        "remote" => Reader("", refs::remote),
        "reflog" => Reader(inspect::HISTORY, refs::reflog),
        "symbolic-ref" => Reader("d|delete! m=", refs::symbolic_ref),
        "submodule" => Reader("", refs::submodule),
        "fetch" => Reader("upload-pack=! u|update-head-ok!", |shell, _| refs::change(shell)),
        "hash-object" | "write-tree" | "commit-tree" | "merge-tree" | "notes" | "gc" | "prune" | "repack" => SideEffect,

        "add" | "stage" => Writer(stage::ADD, stage::add),
        "commit" => Writer(stage::COMMIT, stage::commit),
        "rm" => Writer(stage::RM, stage::rm),
        "mv" => Writer("f|force k v|verbose sparse n|dry-run~ h~", stage::mv),
        "restore" => Writer(discard::RESTORE, discard::restore),
        "reset" => Writer(discard::RESET, discard::reset),
        "clean" => Writer(discard::CLEAN, discard::clean),
        "checkout-index" => Writer("a|all f|force q|quiet u|index", discard::checkout_index),
        "read-tree" => Writer("u reset", discard::read_tree),
        "merge" => Custom(|shell, args| discard::abort(shell, args, "MERGE_HEAD")),
        "cherry-pick" => Custom(|shell, args| discard::abort(shell, args, "CHERRY_PICK_HEAD")),
        "revert" => Custom(|shell, args| discard::abort(shell, args, "REVERT_HEAD")),
        "rebase" => Custom(switch::rebase),
        "checkout" => Writer(switch::CHECKOUT, switch::checkout),
        "switch" => Writer(switch::SWITCH, switch::switch),
        "bisect" => Reader("", switch::bisect),
        "worktree" => Reader("b= B= reason= h", switch::worktree),
        "stash" => Custom(stash::stash),
        "init" => Reader("b|initial-branch= template= object-format=", repo::init),
        "apply" => Reader("check stat numstat summary apply build-fake-ancestor=!", inspect::apply),

        "push" | "pull" | "clone" | "am" | "update-index" | "update-ref" | "format-patch" | "archive" | "bundle"
        | "sparse-checkout" | "filter-branch" | "mergetool" | "difftool" | "merge-file" | "rerere" | "replace"
        | "maintenance" | "hook" => Opaque,
        _ => return None,
    })
}

pub(crate) fn git(shell: &mut Shell, args: &[Text]) -> Outcome {
    let unknowns = shell.unknowns;
    let outcome = shell.subshell(|shell| Rule::Wrapper(GLOBAL, dispatch).run(shell, args));
    shell.forecast.runs_git |= shell.unknowns > unknowns;
    outcome
}

fn dispatch(shell: &mut Shell, options: &Options) -> Outcome {
    for dir in options.values("C") {
        shell.enter(dir);
    }
    enter_work_tree(shell, options);
    if options.has("literal-pathspecs") {
        shell.scope.set("GIT_LITERAL_PATHSPECS", vec!["1".into()]);
    }
    shell.opaque_if(!options.values("c").all(|setting| setting.known().is_some_and(is_harmless_setting)));

    let [name, args @ ..] = &options.operands[..] else { return Outcome::done() };
    let Some(name) = name.known() else { return shell.opaque() };
    let forced =
        options.values("c").filter_map(Text::known).any(|set| set.eq_ignore_ascii_case("clean.requireForce=false"));
    match rule(name) {
        Some(_) if matches!(args, [only] if only.is("--help") || only.is("-h")) => Outcome::done(),
        Some(rule) if forced && name == "clean" => rule.run(shell, &[&["-f".into()], args].concat()),
        Some(rule) => rule.run(shell, args),
        None => alias(shell, options, name, args),
    }
}

/// Whether a `-c name=value` can neither run a program nor change which files are affected.
fn is_harmless_setting(setting: &str) -> bool {
    let setting = setting.to_ascii_lowercase();
    let harmless =
        ["color.", "advice.", "user.", "log.", "safe.", "alias.", "core.quotepath", "core.abbrev", "diff.renames"];
    harmless.iter().any(|prefix| setting.starts_with(prefix)) || matches!(&*setting, "core.pager=" | "core.pager=cat")
}

/// Follows `--git-dir`, `--work-tree` and their variables where they name an ordinary worktree. With any other
/// layout, or another index, where git works counts as not known.
fn enter_work_tree(shell: &mut Shell, options: &Options) {
    let variable = |name| shell.scope.values(name).and_then(<[Text]>::first);
    let git_dir = options.value("git-dir").or(variable("GIT_DIR")).map(|dir| shell.path(dir));
    let work_tree = options.value("work-tree").or(variable("GIT_WORK_TREE")).map(|dir| shell.path(dir));
    if variable("GIT_INDEX_FILE").is_some() {
        shell.scope.cwd = None;
    } else if let Some(cwd) = shell.scope.cwd.clone().filter(|_| git_dir.is_some() || work_tree.is_some()) {
        let git_dir = git_dir.unwrap_or_else(|| Some(inspect::top_level(shell)?.join(".git")));
        let root = work_tree.unwrap_or(Some(cwd.to_path_buf())).filter(|root| git_dir == Some(root.join(".git")));
        shell.scope.cwd = root.map(|root| if cwd.starts_with(&root) { cwd } else { root.into() });
    }
}

fn alias(shell: &mut Shell, options: &Options, name: &str, args: &[Text]) -> Outcome {
    let prefix = format!("alias.{name}=");
    let given = options.values("c").filter_map(|setting| setting.known()?.strip_prefix(&prefix)).last();
    let value = given.map(str::to_owned).or_else(|| repo::ask(shell, |world, dir| world.git_alias(dir, name))?);
    let Some(value) = value else { return shell.opaque() };
    if let Some(script) = value.strip_prefix('!') {
        shell.scope = shell.scope.inherited();
        shell.scope.cwd = inspect::top_level(shell).map(Into::into);
        shell.scope.set("@", args.to_vec());
        return shell.run_text(&if args.is_empty() { script.to_owned() } else { format!("{script} \"$@\"") });
    }
    match split_alias(&value) {
        Some(words) => Rule::Wrapper(GLOBAL, dispatch).run(shell, &[&words, args].concat()),
        None => shell.opaque(),
    }
}

/// Git splits an alias at blanks outside quotes, and expands nothing.
fn split_alias(value: &str) -> Option<Vec<Text>> {
    let mut words = Vec::new();
    let (mut word, mut quote): (Option<String>, _) = (None, None);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match (c, quote) {
            (' ' | '\t' | '\n', None) => words.extend(word.take()),
            ('\'' | '"', None) => (word, quote) = (Some(word.unwrap_or_default()), Some(c)),
            _ if quote == Some(c) => quote = None,
            ('\\', None | Some('"')) => word.get_or_insert_default().push(chars.next()?),
            _ => word.get_or_insert_default().push(c),
        }
    }
    quote.is_none().then(|| words.into_iter().chain(word).map(Text::Known).collect())
}
