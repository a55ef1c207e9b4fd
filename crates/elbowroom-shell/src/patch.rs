//! Codex's `apply_patch` format.

use std::path::{Path, PathBuf};

use crate::{Act, Impact};

/// The files that an `apply_patch` text names, in its order.
///
/// A file that is updated and moved gets an `Edit` and a `MoveTo`, and its new name an `Overwrite`.
pub fn patch_impacts(patch: &str, cwd: &Path) -> Vec<Impact> {
    let mut impacts = Vec::new();
    let mut updating: Option<PathBuf> = None;
    for line in patch.lines() {
        // Headers may be indented, except within an update, where a leading space marks context.
        let line = if updating.is_some() { line } else { line.trim_start() };
        let Some((header, name)) = line.strip_prefix("*** ").and_then(|rest| rest.split_once(": ")) else { continue };
        if name.trim().is_empty() {
            continue;
        }
        let path: PathBuf = cwd.join(name.trim()).components().collect();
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
