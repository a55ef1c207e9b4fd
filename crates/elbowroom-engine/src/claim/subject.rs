//! What is claimed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::text::{self, quote};
use crate::workspace::Scope;
use crate::{Error, Result, Workspace};

const MAX_SUBJECTS: usize = 10_000;

/// Subjects as they were typed. Paths are relative to the workspace's directory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subjects {
    pub areas: Vec<String>,
    pub files: Vec<String>,
    pub resources: Vec<String>,
    pub repo: bool,
}

/// One subject, in the form in which it is stored and compared.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    pub(crate) kind: Kind,
    /// The encoded pattern, or the name.
    pub(crate) key: String,
    pub(crate) anchor: String,
    pub(crate) needle: String,
    pub(crate) worktree: String,
    pub(crate) shown: String,
}

impl Subject {
    pub(crate) fn paths(kind: Kind, scope: &Scope) -> Self {
        let Scope { pattern, worktree, subject } = scope;
        let (worktree, shown) = (worktree.clone(), subject.clone());
        Self { kind, key: pattern.encode(), anchor: pattern.anchor(), needle: pattern.needle(), worktree, shown }
    }

    pub(crate) fn named(kind: Kind, name: &str, workspace: &Workspace) -> Self {
        Self {
            kind,
            key: name.to_owned(),
            // No repo-relative path starts with a slash.
            anchor: format!("/{name}"),
            needle: String::new(),
            worktree: workspace.worktree_key().to_owned(),
            shown: name.to_owned(),
        }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        // A plain path's key changes once the path exists, but it is still the same subject.
        self.kind == other.kind
            && (self.key == other.key || (self.shown == other.shown && self.anchor == other.anchor))
            && (!self.kind.is_paths() || self.worktree == other.worktree)
    }
}

impl Subjects {
    /// Each distinct subject, with its scope if it is made of paths.
    pub(super) fn resolve(&self, workspace: &Workspace) -> Result<Vec<(Subject, Option<Scope>)>> {
        match self.areas.len() + self.files.len() + self.resources.len() + usize::from(self.repo) {
            0 => {
                return Err(Error::bad_input("No subject was given.")
                    .hint("Name a pattern such as 'src/auth/**', or use --file PATH, --resource NAME or --repo."));
            }
            1..=MAX_SUBJECTS => {}
            _ => return Err(Error::bad_input(format!("More than {MAX_SUBJECTS} subjects were given."))),
        }
        let with_scope = |kind, scope: Scope| (Subject::paths(kind, &scope), Some(scope));
        let mut all = Vec::new();
        all.extend(self.repo.then(|| (Subject::named(Kind::Repo, "repo", workspace), None)));
        for name in &self.resources {
            all.push((Subject::named(Kind::Resource, text::name("resource name", name)?, workspace), None));
        }
        for typed in &self.files {
            all.push(with_scope(Kind::File, workspace.file_scope(typed)?));
        }
        for typed in &self.areas {
            all.push(with_scope(Kind::Area, workspace.scope(typed)?));
        }
        let mut seen = HashSet::new();
        all.retain(|(subject, _)| seen.insert((subject.kind, subject.key.clone(), subject.worktree.clone())));
        Ok(all)
    }

    /// A mistyped word must not quietly claim an area that nobody will ever touch.
    pub(super) fn refuse_bare_words(&self, workspace: &Workspace) -> Result<()> {
        match self.areas.iter().find(|typed| workspace.is_bare_word(typed)) {
            Some(word) => Err(Error::bad_input(format!("There is no path {} here.", quote(word)))
                .hint("Write ./NAME for a path that does not exist yet, or --resource NAME for a resource.")),
            None => Ok(()),
        }
    }
}
