//! Commands that remove, move, copy and create files.

use std::path::{Path, PathBuf};

use super::Rule;
use crate::disk::Made;
use crate::options::Options;
use crate::shell::{Exit, Outcome, Shell};
use crate::text::Text;
use crate::{Act, FileKind};

pub(super) const RM: &str = "f|force r|R|recursive d|dir v|verbose i! I! interactive?! one-file-system preserve-root?";
pub(super) const MV: &str = "f|force n|no-clobber v|verbose t|target-directory= T|no-target-directory";
pub(super) const CP: &str = "f|force n|no-clobber v|verbose t|target-directory= T|no-target-directory \
    r|R|recursive a|archive p preserve? d P|no-dereference L|dereference reflink?";
pub(super) const LN: &str = "f|force s|symbolic v|verbose r|relative n|no-dereference T|no-target-directory";

pub(super) fn rm(shell: &mut Shell, options: &Options) -> Outcome {
    let mut outcome = Outcome::silent(Exit::Hopeful);
    for operand in &options.operands {
        let Some(path) = shell.target(operand) else { continue };
        let name = operand.known().unwrap_or_default();
        let is_refused = matches!(name.trim_end_matches('/').rsplit('/').next(), Some("" | "." | ".."));
        match shell.disk.kind(&path) {
            None if options.has("force") => {}
            None => outcome = shell.missing_file(),
            Some(_) if is_refused => outcome = Outcome::failed(),
            Some(FileKind::Dir) if options.has("dir") && !options.has("recursive") => drop(shell.side_effect()),
            Some(FileKind::Dir) if !options.has("recursive") => outcome = Outcome::failed(),
            // With a slash, it is what the link leads to that is emptied.
            Some(FileKind::LinkToDir) if name.ends_with('/') => drop(shell.opaque()),
            Some(_) => shell.change(path, Act::Remove, Made::Nothing),
        }
    }
    outcome
}

/// The source and the destination of each thing that `cp`, `mv` or `git mv` is given. `None` if it would fail.
pub(crate) fn transfers(
    shell: &mut Shell,
    operands: &[Text],
    into: Option<&Text>,
    exact: bool,
) -> Option<Vec<(PathBuf, PathBuf)>> {
    let (target, sources) = into.map(|dir| (dir, operands)).or(operands.split_last())?;
    let Some(destination) = shell.target(target) else { return Some(Vec::new()) };
    let is_dir = !exact && shell.disk.is_dir(&destination);
    if !is_dir && (sources.len() != 1 || into.is_some()) {
        shell.opaque_if(operands.iter().any(|operand| operand.known().is_none()));
        return None;
    }
    let mut pairs = Vec::new();
    for source in sources {
        let Some(from) = shell.target(source).filter(|from| shell.disk.exists(from)) else { continue };
        let is_contents = source.known().is_some_and(|text| text == "." || text.ends_with("/."));
        let name = from.file_name().filter(|_| is_dir && !is_contents);
        let to = name.map_or(destination.clone(), |name| destination.join(name));
        if !to.starts_with(&from) {
            pairs.push((from, to));
        }
    }
    Some(pairs)
}

fn wanted_transfers(shell: &mut Shell, options: &Options) -> Option<Vec<(PathBuf, PathBuf)>> {
    transfers(shell, &options.operands, options.value("target-directory"), options.has("no-target-directory"))
}

/// Puts the content of `from` at `to`.
fn replace(shell: &mut Shell, from: &Path, to: PathBuf, made: Made) {
    // `jq … a > tmp && mv tmp a` carries everyone's lines over, so it is an edit.
    let is_round_trip = made == Made::File && shell.disk.is_made(from) && shell.sources.contains(&to);
    shell.change(to, if is_round_trip { Act::Edit } else { Act::Overwrite }, made);
}

pub(crate) fn move_path(shell: &mut Shell, from: PathBuf, to: PathBuf) {
    let is_dir = shell.disk.is_dir(&from);
    // A directory replaces only an empty one.
    if shell.disk.kind(&to) == Some(FileKind::Dir) && !(is_dir && shell.disk.list(&to).is_empty()) {
        return;
    }
    shell.impact(from.clone(), Act::MoveTo(to.clone()));
    replace(shell, &from, to, if is_dir { Made::Unexplored } else { Made::File });
    shell.disk.make(&from, Made::Nothing);
    shell.written.push(from);
}

pub(super) fn mv(shell: &mut Shell, options: &Options) -> Outcome {
    let Some(pairs) = wanted_transfers(shell, options) else { return shell.missing_file() };
    for (from, to) in pairs {
        if !(options.has("no-clobber") && shell.disk.exists(&to)) {
            move_path(shell, from, to);
        }
    }
    Outcome::silent(Exit::Hopeful)
}

pub(super) fn cp(shell: &mut Shell, options: &Options) -> Outcome {
    let Some(pairs) = wanted_transfers(shell, options) else { return shell.missing_file() };
    for (from, to) in pairs {
        if shell.disk.is_dir(&from) && !options.has_any(&["recursive", "archive"]) {
            continue;
        }
        for (relative, kind) in tree(shell, &from) {
            let within = |root: &Path| root.components().chain(relative.components()).collect::<PathBuf>();
            let (from, to) = (within(&from), within(&to));
            if kind == FileKind::Dir {
                make_dir(shell, &to);
            } else if !(shell.disk.is_dir(&to) || (options.has("no-clobber") && shell.disk.exists(&to))) {
                replace(shell, &from, to, if kind == FileKind::LinkToDir { Made::Unexplored } else { Made::File });
                shell.read(from, false);
            }
        }
    }
    Outcome::silent(Exit::Hopeful)
}

/// `root` and everything beneath it, relative to it.
fn tree(shell: &mut Shell, root: &Path) -> Vec<(PathBuf, FileKind)> {
    let mut found = Vec::new();
    let Some(kind) = shell.disk.kind(root) else { return found };
    let complete = shell.disk.walk(root, kind, |visit| {
        found.push((visit.relative.clone(), visit.kind));
        true
    });
    shell.opaque_if(!complete || kind == FileKind::LinkToDir);
    found
}

pub(super) fn ln(shell: &mut Shell, options: &Options) -> Outcome {
    let [source, name] = &options.operands[..] else { return shell.opaque() };
    let (Some(source), Some(mut link)) = (source.known(), shell.target(name)) else { return shell.opaque() };
    let enters = match shell.disk.kind(&link) {
        Some(FileKind::LinkToDir) => !options.has("no-dereference"),
        kind => kind == Some(FileKind::Dir),
    };
    if enters && !options.has("no-target-directory") {
        link.extend(Path::new(source).file_name());
    }
    match shell.disk.kind(&link) {
        Some(kind) if kind == FileKind::Dir || !options.has("force") => return Outcome::failed(),
        _ => shell.change(link, Act::Overwrite, Made::File),
    }
    // Later commands may reach anything through it.
    shell.opaque()
}

fn make_dir(shell: &mut Shell, dir: &Path) {
    let missing: Vec<&Path> = dir.ancestors().take_while(|dir| !shell.disk.exists(dir)).collect();
    for dir in missing.into_iter().rev() {
        shell.disk.make(dir, Made::EmptyDir);
    }
    shell.side_effect();
}

pub(super) fn mkdir(shell: &mut Shell, options: &Options) -> Outcome {
    for operand in &options.operands {
        if let Some(dir) = shell.path(operand) {
            make_dir(shell, &dir);
        }
    }
    shell.side_effect()
}

fn write_each(shell: &mut Shell, options: &Options, act: &Act) -> Outcome {
    for file in &options.operands {
        if !options.has("no-create") || shell.path(file).is_none_or(|path| shell.disk.exists(&path)) {
            shell.write(file, act.clone());
        }
    }
    shell.side_effect()
}

pub(super) fn touch(shell: &mut Shell, options: &Options) -> Outcome {
    write_each(shell, options, &Act::Edit)
}

pub(super) fn truncate(shell: &mut Shell, options: &Options) -> Outcome {
    let is_relative = options.value("size").and_then(Text::known).is_some_and(|size| size.starts_with(['+', '-']));
    write_each(shell, options, &if is_relative { Act::Edit } else { Act::Overwrite })
}

pub(super) fn chmod(shell: &mut Shell, args: &[Text]) -> Outcome {
    // A mode such as `-x` looks like an option.
    let is_mode = |word: &str| word.starts_with("-r") || word.starts_with("-w") || word.starts_with("-x");
    let args: Vec<Text> =
        args.iter().map(|arg| if arg.known().is_some_and(is_mode) { "a-x".into() } else { arg.clone() }).collect();
    Rule::Writer("R|recursive v|verbose c|changes f|silent|quiet", change_modes).run(shell, &args)
}

fn change_modes(shell: &mut Shell, options: &Options) -> Outcome {
    for operand in options.operands.iter().skip(1) {
        let Some(root) = shell.target(operand) else { continue };
        if !options.has("recursive") && shell.disk.is_dir(&root) {
            continue;
        }
        for (relative, _) in tree(shell, &root).into_iter().filter(|(_, kind)| *kind != FileKind::Dir) {
            shell.change(root.components().chain(relative.components()).collect(), Act::Edit, Made::File);
        }
    }
    shell.side_effect()
}
