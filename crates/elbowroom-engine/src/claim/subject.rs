//! What is claimed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::filing::anchor_of;
use crate::item::{self, Stored};
use crate::text::{self, quote};
use crate::workspace::Scope;
use crate::{Engine, Error, Result, Workspace};

const MAX_SUBJECTS: usize = 10_000;

/// Subjects as they were typed. Paths are relative to the workspace's directory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subjects {
    /// Each is an item's key if there is such an item, and otherwise an area.
    pub words: Vec<String>,
    pub items: Vec<String>,
    pub areas: Vec<String>,
    pub files: Vec<String>,
    pub resources: Vec<String>,
    pub repo: bool,
    /// Whether the resources are the whole team's, and not this machine's.
    #[serde(default)]
    pub team: bool,
}

/// One subject, in the form in which it is stored and compared.
#[derive(Debug, Clone)]
pub(crate) struct Subject {
    pub(crate) kind: Kind,
    /// The encoded pattern, or the name.
    pub(crate) key: String,
    pub(crate) anchor: String,
    /// Stored so that the map need not work it out for every claim.
    pub(crate) needle: String,
    pub(crate) worktree: String,
    pub(crate) shown: String,
}

impl Subject {
    pub(crate) fn paths(kind: Kind, scope: &Scope) -> Self {
        let Scope { pattern, worktree, subject } = scope;
        let (worktree, shown, needle) = (worktree.clone(), subject.clone(), pattern.needle());
        Self { kind, key: pattern.encode(), anchor: anchor_of(pattern), needle, worktree, shown }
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

    /// Items' anchors sort together, so that the held ones are found at once.
    pub(crate) fn item(key: &str, workspace: &Workspace) -> Self {
        let folded = key.to_lowercase();
        Self { anchor: format!("//{folded}"), key: folded, ..Self::named(Kind::Item, key, workspace) }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        // A plain path's key changes once the path exists, but it is still the same subject.
        self.kind == other.kind
            && (self.key == other.key || (self.shown == other.shown && self.anchor == other.anchor))
            && (!self.kind.is_paths() || self.worktree == other.worktree)
    }
}

impl Subjects {
    /// Those of some claims, paths aside.
    pub(crate) fn of<'a>(claims: impl Iterator<Item = &'a super::Claim>) -> Self {
        let mut subjects = Self::default();
        for claim in claims {
            match claim.kind {
                Kind::Repo => subjects.repo = true,
                Kind::Item => subjects.items.push(claim.subject.clone()),
                Kind::Resource => subjects.resources.push(claim.subject.clone()),
                Kind::Area | Kind::File => {}
            }
        }
        subjects
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    fn count(&self) -> usize {
        let lists = [&self.words, &self.items, &self.areas, &self.files, &self.resources];
        lists.into_iter().map(Vec::len).sum::<usize>() + usize::from(self.repo)
    }

    /// The same subjects, with each of the words among the items or the areas.
    pub(super) fn sorted(&self, engine: &Engine) -> Result<Self> {
        let (maybe, paths): (Vec<_>, Vec<_>) = self.words.iter().cloned().partition(|word| item::is_key(word));
        let mut sorted = Self { words: Vec::new(), areas: [&self.areas[..], &paths].concat(), ..self.clone() };
        if !maybe.is_empty() {
            engine.read(|tx| {
                for word in maybe {
                    if Stored::find(tx, &word)?.is_some() { &mut sorted.items } else { &mut sorted.areas }.push(word);
                }
                Ok(())
            })?;
        }
        Ok(sorted)
    }

    /// Each distinct subject, with its scope if it is made of paths.
    pub(super) fn resolve(&self, workspace: &Workspace) -> Result<Vec<(Subject, Option<Scope>)>> {
        match self.count() {
            0 => {
                return Err(Error::bad_input("No subject was given.").hint(
                    "Name an item or a pattern such as 'src/auth/**', or use --next, --file, --resource or --repo.",
                ));
            }
            1..=MAX_SUBJECTS => {}
            _ => return Err(Error::bad_input(format!("More than {MAX_SUBJECTS} subjects were given."))),
        }
        let with_scope = |kind, scope: Scope| (Subject::paths(kind, &scope), Some(scope));
        let mut all = Vec::new();
        all.extend(self.repo.then(|| (Subject::named(Kind::Repo, "repo", workspace), None)));
        all.extend(self.items.iter().map(|key| (Subject::item(key.trim(), workspace), None)));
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
    pub(super) fn refuse_bare_words(&self, engine: &Engine) -> Result<()> {
        let Some(word) = self.areas.iter().find(|typed| engine.workspace.is_bare_word(typed)) else { return Ok(()) };
        let cause =
            format!("There is no item and no path {} here; write ./NAME for a path that is yet to exist.", quote(word));
        Err(engine.read(|tx| item::unknown(tx, &cause))?)
    }
}
