//! One file has one name, however it is reached.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::Worktree;

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Resolves links and `..` in an absolute path, any part of which may not exist.
pub(crate) fn real_path(path: &Path, follow_last: bool) -> PathBuf {
    let mut real = PathBuf::new();
    descend(&mut real, path, follow_last, &mut 0);
    real
}

fn descend(real: &mut PathBuf, path: &Path, follow_last: bool, links: &mut usize) {
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::RootDir | Component::Prefix(_) => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                if (follow_last || components.peek().is_some())
                    && *links < MAX_LINKS
                    && let Ok(target) = fs::read_link(&real)
                {
                    *links += 1;
                    real.pop();
                    descend(real, &target, true, links);
                }
            }
        }
    }
}

impl Worktree {
    /// The repo-relative name of a real path; `None` outside the worktree or inside git's or our own folder.
    pub(crate) fn relative(&self, real: &Path) -> Option<String> {
        // Git reports a file as the disk spells it, so a name typed in another case must become that.
        let spelled = (self.ignores_case && !real.is_symlink()).then(|| real.canonicalize().ok()).flatten();
        let real = spelled.as_deref().filter(|spelled| spelled.starts_with(&self.root)).unwrap_or(real);
        let name = real.strip_prefix(&self.root).ok()?.to_string_lossy().into_owned();
        let is_internal =
            self.fold(&name).split('/').any(|segment| segment == ".git" || segment == super::PLAIN_MARKER);
        (!is_internal).then_some(name)
    }

    /// The place of a name that came from the store, which a sandboxed agent can write. `None` unless it is a
    /// plain name in this worktree that no link leads elsewhere.
    pub(crate) fn place(&self, name: &str) -> Option<PathBuf> {
        let path = self.root.join(name);
        let is_plain = !name.is_empty()
            && !name.contains('\0')
            && self.relative(&real_path(&path, false)).is_some_and(|real| self.fold(&real) == self.fold(name));
        is_plain.then_some(path)
    }

    /// The form in which names are compared: one for all the spellings that the file system takes as the same.
    pub(crate) fn fold<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignores_case {
            name.chars().flat_map(char::to_lowercase).nfc().collect()
        } else if cfg!(target_os = "macos") {
            name.nfc().collect()
        } else {
            name.into()
        }
    }
}
