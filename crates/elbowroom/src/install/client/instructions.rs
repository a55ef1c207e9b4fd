//! Which file of instructions a client reads. Making one where there was none can hide another from it.

use std::path::{Path, PathBuf};

use super::Slot;
use crate::install::{Result, file};

pub(super) const AGENTS: &str = "AGENTS.md";
const CLAUDE: &str = "CLAUDE.md";

/// For a client that reads CLAUDE.md where there is no AGENTS.md.
pub(super) fn agents_or_claude(root: &Path) -> PathBuf {
    root.join(if root.join(CLAUDE).is_file() && !root.join(AGENTS).exists() { CLAUDE } else { AGENTS })
}

/// What to do if another client needs an AGENTS.md, which opencode would then read in place of the user's CLAUDE.md.
pub(in crate::install) fn hidden_instructions(root: &Path, slots: &[Slot]) -> Option<String> {
    let hides = agents_or_claude(root).ends_with(CLAUDE) && slots.iter().any(|slot| slot.path == root.join(AGENTS));
    hides.then(|| {
        format!("Add \"instructions\": [\"{CLAUDE}\"] to opencode.json: opencode reads the new {AGENTS} in its place.")
    })
}

/// `own`, unless it brings in AGENTS.md.
pub(super) fn own_or_imported(own: PathBuf, root: &Path) -> Result<PathBuf> {
    let agents = root.join(AGENTS);
    Ok(if imports(&own, &agents)? { agents } else { own })
}

/// Whether `importer` has `@path` for `target`, outside code fences.
fn imports(importer: &Path, target: &Path) -> Result<bool> {
    let (text, target) = (file::read(importer)?.unwrap_or_default(), file::resolve(target)?);
    let prose = text.trim_start_matches(file::BYTE_ORDER_MARK).split("```").step_by(2);
    let mut imported = prose.flat_map(str::split_whitespace).filter_map(|word| word.strip_prefix('@'));
    Ok(imported.any(|name| file::resolve(&importer.with_file_name(name)).is_ok_and(|path| path == target)))
}
