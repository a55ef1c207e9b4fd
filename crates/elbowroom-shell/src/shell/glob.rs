//! File name expansion.

use crate::text::Text;
use crate::{FileKind, limits, wildcard};

use super::Shell;

impl Shell<'_> {
    /// The paths that match, or the word as `typed` if none does.
    pub(super) fn glob(&mut self, pattern: &str, typed: Text) -> Vec<Text> {
        if self.scope.cwd.is_none() && !pattern.starts_with('/') {
            return vec![Text::Plain];
        }
        let Some(paths) = self.matching_paths(pattern) else { return vec![self.opaque().output] };
        let mut words: Vec<Text> = paths.into_iter().map(Text::Known).collect();
        if words.is_empty() && !self.scope.settings.nullglob {
            words.push(typed);
        }
        // The line may be run by zsh, where this goes to any depth.
        if pattern.contains("**/") && !self.scope.settings.globstar {
            words.push(Text::Plain);
        }
        words
    }

    /// `None` past a limit.
    fn matching_paths(&self, pattern: &str) -> Option<Vec<String>> {
        let locate = |prefix: &str| self.path(&if prefix.is_empty() { "." } else { prefix }.into());
        let settings = self.scope.settings;
        let mut found = vec![String::new()];
        let mut room = limits::WORDS;
        let mut segments = pattern.split('/').peekable();
        while let Some(segment) = segments.next() {
            let is_last = segments.peek().is_none();
            let is_visible = |name: &str| !name.starts_with('.') || segment.starts_with('.') || settings.dotglob;
            let mut next = Vec::new();
            for prefix in &found {
                if segment == "**" && settings.globstar {
                    let complete = self.disk.walk(&locate(prefix)?, FileKind::Dir, |visit| {
                        let name = visit.relative.file_name().unwrap_or_default().to_string_lossy();
                        if is_visible(&name) && (is_last || visit.kind == FileKind::Dir) {
                            next.push(format!("{prefix}{}", visit.relative.display()));
                        }
                        is_visible(&name)
                    });
                    complete.then_some(())?;
                } else if wildcard::has_wildcards(segment) {
                    let names = self.disk.list(&locate(prefix)?);
                    room = room.checked_sub(names.len())?;
                    let wanted =
                        |name: &&String| is_visible(name) && wildcard::matches(segment, name, &self.disk.budget);
                    next.extend(names.iter().filter(wanted).map(|name| format!("{prefix}{name}")));
                } else {
                    next.push(format!("{prefix}{}", wildcard::unescape(segment)));
                }
            }
            if is_last {
                next.retain(|path| !path.is_empty() && locate(path).is_some_and(|path| self.disk.exists(&path)));
            } else {
                for path in &mut next {
                    if segment != "**" || !(path.is_empty() || path.ends_with('/')) {
                        path.push('/');
                    }
                }
                next.retain(|path| locate(path).is_some_and(|path| self.disk.is_dir(&path)));
            }
            found = next;
        }
        found.sort();
        (pattern.len() <= limits::PATH_BYTES && !self.disk.budget.is_spent()).then_some(found)
    }
}
