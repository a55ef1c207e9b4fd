//! Codex's `apply_patch` format.

use std::path::{Path, PathBuf};

use crate::{Act, Impact};

/// Each hunk has a copy of its file's path.
const LONGEST_PATH: usize = 4096;

/// A text of a file, and what an edit puts in its place.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Replacement {
    pub path: PathBuf,
    pub old: String,
    pub new: String,
}

/// The files that an `apply_patch` text names, in its order.
///
/// A file that is updated and moved gets an `Edit` and a `MoveTo`, and its new name an `Overwrite`.
pub fn patch_impacts(patch: &str, cwd: &Path) -> Vec<Impact> {
    let mut impacts = Vec::new();
    let mut updating: Option<PathBuf> = None;
    for line in patch.lines() {
        // Headers may be indented, except within an update, where a leading space marks context.
        let line = if updating.is_some() { line } else { line.trim_start() };
        let Some((header, path)) = header(line, cwd) else { continue };
        let act = match header {
            "Add File" => Act::Overwrite,
            "Delete File" => Act::Remove,
            "Update File" => Act::Edit,
            "Move to" => {
                let Some(from) = updating.take() else { continue };
                impacts.push(Impact { path: from, act: Act::MoveTo(path.clone()) });
                Act::Overwrite
            }
            _ => continue,
        };
        updating = matches!(header, "Update File" | "Move to").then(|| path.clone());
        impacts.push(Impact { path, act });
    }
    impacts
}

/// The hunks of its updates, each with its context.
pub fn patch_replacements(patch: &str, cwd: &Path) -> Vec<Replacement> {
    let (mut hunks, mut is_updating) = (Vec::<Replacement>::new(), false);
    for line in patch.lines() {
        if let Some((header, path)) = header(line, cwd) {
            is_updating = header == "Update File" && path.as_os_str().len() <= LONGEST_PATH;
            hunks.extend(is_updating.then(|| Replacement { path, ..Replacement::default() }));
            continue;
        }
        let Some(hunk) = hunks.last_mut().filter(|_| is_updating) else { continue };
        match line.split_at_checked(1).unwrap_or((" ", line)) {
            ("@", _) if hunk.old != hunk.new => {
                let path = hunk.path.clone();
                hunks.push(Replacement { path, ..Replacement::default() });
            }
            ("-", text) => hunk.old.extend([text, "\n"]),
            ("+", text) => hunk.new.extend([text, "\n"]),
            (" ", text) => [&mut hunk.old, &mut hunk.new].into_iter().for_each(|side| side.extend([text, "\n"])),
            _ => {}
        }
    }
    hunks.retain(|hunk| hunk.old != hunk.new);
    hunks
}

fn header<'a>(line: &'a str, cwd: &Path) -> Option<(&'a str, PathBuf)> {
    let (header, name) = line.strip_prefix("*** ")?.split_once(": ")?;
    (!name.trim().is_empty()).then(|| (header, cwd.join(name.trim()).components().collect()))
}
