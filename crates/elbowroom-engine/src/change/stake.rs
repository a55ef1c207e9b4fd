//! Whose work in a file is where: in the worktree only, or in the index too.

use std::collections::HashMap;
use std::path::Path;

use super::row::Row;
use super::scan::in_worktree_form;
use super::survey::by_checkout;
use super::text::{Content, Label, Patch, Script, has_letters, matched};
use super::track::Track;
use super::version::Version;
use crate::engine::Tx;
use crate::git::{self, Blob};
use crate::{Result, Worktree};

/// A file with all that is on record about it at hand.
pub(crate) struct Owned {
    pub(crate) track: Track,
    pub(crate) base: Content,
    pub(crate) content: Content,
    pub(crate) script: Script,
    pub(crate) rows: Vec<Row>,
}

/// How much of a change another version of the file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Held {
    Nothing,
    Part,
    All,
}

impl Owned {
    pub(crate) fn load(tx: &Tx, worktree: &str, path: &str) -> Result<Option<Self>> {
        let Some(track) = Track::load(tx, worktree, path)? else { return Ok(None) };
        let (base, content) =
            (Version::load(tx, path, track.base)?.content, Version::load(tx, path, track.content)?.content);
        let script = track.script(Some(base.lines().len()), content.lines().len())?;
        Ok(Some(Self { rows: Row::present(tx, worktree, path)?, track, base, content, script }))
    }

    /// HEAD's version with only the chosen changes made to it.
    pub(crate) fn with_only(&self, chosen: impl Fn(Label) -> bool) -> Content {
        Content::from_lines(&self.script.project(&self.base.lines(), &self.content.lines(), chosen))
    }

    pub(crate) fn held(&self, change: Label, other: &Content) -> Held {
        let patch: Patch = self.script.steps().filter(|step| step.op.label() == Some(change)).collect();
        let other = in_worktree_form(other.clone(), Some(&self.base), &self.content);
        let found = patch.found_in(&self.base.lines(), &self.content.lines(), &other.lines());
        match (found.all, found.any) {
            _ if other == self.base => Held::Nothing,
            (true, _) => Held::All,
            (_, true) => Held::Part,
            _ => Held::Nothing,
        }
    }

    /// Whether another version has lines that neither HEAD nor the worktree has: somebody's earlier draft.
    pub(crate) fn has_draft(&self, other: &Content) -> bool {
        let other = in_worktree_form(other.clone(), Some(&self.base), &self.content);
        let lines = other.lines();
        let (in_base, in_content) = (matched(&lines, &self.base.lines()), matched(&lines, &self.content.lines()));
        (0..lines.len()).any(|at| has_letters(lines[at]) && in_base[at].is_none() && in_content[at].is_none())
    }
}

/// What the index holds at each of these repo-relative paths; an empty content where it has nothing.
pub(crate) fn staged(worktree: &Worktree, index: Option<&Path>, paths: &[&str]) -> Result<HashMap<String, Content>> {
    contents(worktree, paths, |checkout, names| Blob::staged(checkout, index, names))
}

/// Likewise for HEAD.
pub(crate) fn committed(worktree: &Worktree, paths: &[&str]) -> Result<HashMap<String, Content>> {
    let blobs = |checkout: &Path, names: &[&str]| {
        git::commit_id(checkout, "HEAD")?.map_or(Ok(HashMap::new()), |head| git::tree_blobs(checkout, &head, names))
    };
    contents(worktree, paths, blobs)
}

fn contents(
    worktree: &Worktree,
    paths: &[&str],
    list: impl Fn(&Path, &[&str]) -> Result<HashMap<String, Blob>>,
) -> Result<HashMap<String, Content>> {
    let mut contents: HashMap<String, Content> =
        paths.iter().map(|path| ((*path).to_owned(), Content::default())).collect();
    for (checkout, names) in by_checkout(worktree, paths) {
        let blobs = list(&checkout, &names.iter().map(|name| name.1).collect::<Vec<_>>())?;
        let (paths, blobs): (Vec<&str>, Vec<&Blob>) =
            names.iter().filter_map(|(path, inner)| Some((*path, blobs.get(*inner)?))).unzip();
        contents.extend(paths.into_iter().map(str::to_owned).zip(git::contents(&checkout, &blobs)?));
    }
    Ok(contents)
}

/// Those of a file's `changes` that committing the index as it is would take along.
pub(crate) fn in_index(tx: &Tx, mut changes: Vec<Row>, staged: &Content) -> Result<Vec<Row>> {
    let Some(file) = changes.first().map(|row| Owned::load(tx, &row.worktree, &row.path)).transpose()?.flatten() else {
        return Ok(Vec::new());
    };
    let is_draft_theirs = file.has_draft(staged) && changes.len() == file.rows.len();
    changes.retain(|row| is_draft_theirs || file.held(row.id, staged) != Held::Nothing);
    Ok(changes)
}
