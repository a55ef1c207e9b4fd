//! What a typed path or pattern covers.

use std::path::{Path, PathBuf};

use elbowroom_pattern::{self as pattern, Glob, Pattern};
use serde::{Deserialize, Serialize};

use super::{MAX_PATH, Workspace, Worktree, real_path};
use crate::text::quote;
use crate::{Error, Result};

/// Some paths of one worktree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub(crate) worktree: String,
    /// The repo-relative form to show.
    pub(crate) subject: String,
    #[serde(serialize_with = "encoded", deserialize_with = "decoded")]
    pub(crate) pattern: Pattern,
}

fn encoded<S: serde::Serializer>(pattern: &Pattern, serializer: S) -> Result<S::Ok, S::Error> {
    pattern.encode().serialize(serializer)
}

fn decoded<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Pattern, D::Error> {
    Pattern::decode(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Worktree {
    /// The scope of exactly one repo-relative path.
    pub(crate) fn file(&self, name: &str) -> Scope {
        Scope { worktree: self.key.clone(), subject: name.to_owned(), pattern: Pattern::literal(&self.fold(name)) }
    }

    /// The scope of everything beneath a repo-relative folder.
    pub(crate) fn folder(&self, name: &str) -> Scope {
        Scope { pattern: [Glob::subtree(&self.fold(name))].into_iter().collect(), ..self.file(name) }
    }
}

impl Workspace {
    /// Reads a path that was typed as the name of one file, existing or not.
    pub(crate) fn file_scope(&self, typed: &str) -> Result<Scope> {
        if typed.is_empty() || typed.len() > MAX_PATH || typed.contains('\0') {
            return Err(Error::bad_input(format!("{} is not a path of 1 to {MAX_PATH} bytes.", quote(typed))));
        }
        self.refuse_way_out(typed)?;
        let real = real_path(&self.cwd.join(typed), true);
        let (worktree, name) = self.locate(&real, typed)?;
        if real.is_dir() || typed.ends_with('/') || (typed.contains('*') && !real.exists()) {
            return Err(Error::bad_input(format!("{} is not one file.", quote(typed)))
                .hint("Folders and patterns are areas: name them without --file."));
        }
        Ok(worktree.file(&name))
    }

    /// Reads a typed path or pattern. Whatever names something that exists is taken literally.
    pub(crate) fn scope(&self, typed: &str) -> Result<Scope> {
        let bad =
            |error: pattern::Error| Error::bad_input(format!("{} is not a valid pattern: {error}.", quote(typed)));
        pattern::check_text(typed).map_err(bad)?;
        if let Some(resolved) = self.afar.as_ref().and_then(|afar| afar.scopes.get(typed)) {
            return resolved.clone().map(|scope| Scope { worktree: self.worktree_key().to_owned(), ..scope });
        }
        self.refuse_way_out(typed)?;
        let start = if typed.starts_with('/') { Path::new("/") } else { &self.cwd };
        let (head, rest) = literal_head(start, typed, true).map_err(bad)?;
        let (worktree, folder) = self.locate(&head, typed)?;
        let subject = [folder.as_str(), rest.trim_end_matches('/')].join("/").trim_matches('/').to_owned();

        let mut globs = Vec::new();
        for alternative in if rest.is_empty() { vec![String::new()] } else { pattern::expand(rest).map_err(bad)? } {
            let (real, wild) = literal_head(&head, &alternative, false).map_err(bad)?;
            let name = worktree.relative(&real).ok_or_else(|| outside(typed))?;
            let name = worktree.fold(&name);
            if !wild.is_empty() {
                let below = if wild.ends_with('/') && !wild.ends_with("**/") { "**" } else { "" };
                globs.push(Glob::parse(&name, &format!("{}{below}", worktree.fold(wild))).map_err(bad)?);
                continue;
            }
            let is_folder = real.metadata().map(|entry| entry.is_dir()).ok().or(typed.ends_with('/').then_some(true));
            let has_dot = name.rsplit('/').next().is_some_and(|last| last.contains('.'));
            globs.extend((is_folder != Some(true)).then(|| Glob::literal(&name)));
            globs.extend(is_folder.unwrap_or(!has_dot).then(|| Glob::subtree(&name)));
        }
        let subject = if subject.is_empty() { ".".to_owned() } else { subject };
        Ok(Scope { worktree: worktree.key, subject, pattern: globs.into_iter().collect() })
    }

    /// Like [`Workspace::scope`], but a link names itself, as it does to git.
    pub(crate) fn scope_keeping_link(&self, typed: &str) -> Result<Scope> {
        let link = (typed.len() <= MAX_PATH && !typed.ends_with('/')).then(|| real_path(&self.cwd.join(typed), false));
        match link.filter(|path| path.is_symlink()) {
            Some(link) => self.locate(&link, typed).map(|(worktree, name)| worktree.file(&name)),
            None => self.scope(typed),
        }
    }

    /// Whether `typed` is a word that names nothing on disk and does not look like a path either.
    pub(crate) fn is_bare_word(&self, typed: &str) -> bool {
        match self.afar.as_ref().filter(|afar| afar.scopes.contains_key(typed)) {
            Some(afar) => afar.bare_words.iter().any(|word| word == typed),
            None => !typed.contains(['/', '.', '*', '?', '[', '{']) && self.cwd.join(typed).symlink_metadata().is_err(),
        }
    }

    /// A server's own files are none of a caller's business.
    fn refuse_way_out(&self, typed: &str) -> Result<()> {
        let leaves = || typed.starts_with('/') || typed.split(['/', '{', ',', '}']).any(|part| part == "..");
        match self.afar.is_some() && leaves() {
            true => Err(outside(typed).hint("Write it from the repository's root, without `..`.")),
            false => Ok(()),
        }
    }

    /// The worktree of this repository that holds a real path, and the path's name in it.
    pub(crate) fn locate(&self, real: &Path, typed: &str) -> Result<(Worktree, String)> {
        let workspace = self.around(real).filter(|found| found.store_dir == self.store_dir);
        let located = workspace.and_then(|found| found.worktree).and_then(|own| Some((own.relative(real)?, own)));
        match located {
            Some((name, worktree)) => Ok((worktree, name)),
            None => self.require_worktree().and(Err(outside(typed))),
        }
    }
}

fn outside(typed: &str) -> Error {
    Error::bad_input(format!("{} is outside this repository's worktrees.", quote(typed)))
}

/// Follows `text` from `start` for as long as its segments are plain or exist. Returns that real path and the rest.
fn literal_head<'a>(start: &Path, text: &'a str, braces: bool) -> Result<(PathBuf, &'a str), pattern::Error> {
    let mut head = start.to_owned();
    let mut rest = text;
    while !rest.is_empty() {
        let (segment, after) = rest.split_once('/').unwrap_or((rest, ""));
        // A stray file named `*` must not shrink a claim to itself.
        let exists = !matches!(segment, "*" | "**") && head.join(segment).symlink_metadata().is_ok();
        let name = match segment {
            _ if exists => Some(segment.to_owned()),
            _ if braces && segment.contains('{') => None,
            _ => pattern::plain_name(segment)?,
        };
        let Some(name) = name else { break };
        head.push(name);
        rest = after;
    }
    Ok((real_path(&head, true), rest))
}
