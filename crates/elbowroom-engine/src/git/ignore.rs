//! Whether git ignores a file, answered without starting git unless some pattern comes near it.

use std::path::{Path, PathBuf};

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use super::{Git, checkout_of};
use crate::Result;

/// The user's own ignore file.
pub(crate) fn global_excludes(checkout: &Path) -> Result<PathBuf> {
    let configured = Git::new(checkout, &["config", "--type=path", "core.excludesFile"]).answer()?;
    let config_home = std::env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let default = || {
        config_home
            .or_else(|| Some(Path::new(&std::env::var_os("HOME")?).join(".config")))
            .unwrap_or_default()
            .join("git/ignore")
    };
    Ok(configured.map_or_else(default, |file| checkout.join(file)))
}

/// `path` is real, and lies in the worktree at `root`.
pub(crate) fn is_ignored(root: &Path, common_dir: &Path, global_excludes: &Path, path: &Path) -> Result<bool> {
    let Some(checkout) = path.parent().and_then(checkout_of) else { return Ok(false) };
    let name = path.strip_prefix(checkout).unwrap_or(path);
    // A submodule has rules of its own, which only git knows where to find.
    if checkout == root && !might_be_ignored(root, common_dir, global_excludes, name) {
        return Ok(false);
    }
    // Git has the last word, since a tracked file is never ignored.
    let asked = Git::new(checkout, &["check-ignore", "--quiet"]).args([Path::new(".").join(name)]);
    Ok(asked.output()?.status.success())
}

fn might_be_ignored(root: &Path, common_dir: &Path, global_excludes: &Path, name: &Path) -> bool {
    let mut rules = Search::default();
    let own = name.ancestors().skip(1).map(|dir| root.join(dir).join(".gitignore"));
    for (file, is_own) in own
        .map(|file| (file, true))
        .chain([(common_dir.join("info/exclude"), false), (global_excludes.to_owned(), false)])
    {
        if file.is_file()
            && let Ok(text) = std::fs::read(&file)
            && rules.add_patterns_buffer(&text, file, is_own.then_some(root), Default::default()).is_err()
        {
            return true;
        }
    }
    let mut parts = name.ancestors().filter(|part| !part.as_os_str().is_empty());
    parts.any(|part| {
        let text = part.as_os_str().as_encoded_bytes().into();
        [Case::Sensitive, Case::Fold]
            .into_iter()
            .any(|case| rules.pattern_matching_relative_path(text, Some(part != name), case).is_some())
    })
}
