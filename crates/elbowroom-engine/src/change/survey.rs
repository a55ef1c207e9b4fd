//! A worktree and its submodules as git sees them at one moment.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use super::disk::MAX_FILE;
use super::text::Content;
use crate::git::{self, Blob, Reflog, Status, Statuses, checkout_of};
use crate::{Result, Worktree};

pub(super) struct Survey<'a> {
    worktree: &'a Worktree,
    pub(super) began: SystemTime,
    /// `None` outside git.
    pub(super) top: Option<Rc<Status>>,
    pub(super) reflog_length: u64,
    pub(super) dirty: BTreeMap<String, Listed>,
    pub(super) unnamed: usize,
}

pub(super) struct Listed {
    /// As in [`Track::blob`](super::track::Track::blob).
    pub(super) blob: Option<String>,
    pub(super) untracked: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn take(worktree: &'a Worktree, statuses: &Statuses) -> Result<Self> {
        let reflog_length = worktree.git_dir.as_deref().map_or(0, |dir| Reflog::of(dir).length());
        let top = worktree.git_dir.is_some().then(|| statuses.of(&worktree.root)).transpose()?;
        let began = top.as_ref().map_or_else(SystemTime::now, |status| status.began);
        let mut survey = Self { worktree, began, top: top.clone(), reflog_length, dirty: BTreeMap::new(), unnamed: 0 };
        top.map_or(Ok(()), |status| survey.include(&status, "", statuses))?;
        Ok(survey)
    }

    fn include(&mut self, status: &Status, prefix: &str, statuses: &Statuses) -> Result<()> {
        self.unnamed += status.unnamed;
        // A name that ends in a slash is a repository of its own.
        for entry in status.entries.iter().filter(|entry| !entry.dirty.path.ends_with('/')) {
            let path = format!("{prefix}{}", entry.dirty.path);
            if !entry.is_submodule {
                // After `git rm --cached` a file is listed twice, and the first entry is the one that knows HEAD.
                self.dirty.entry(path).or_insert(Listed { blob: entry.blob.clone(), untracked: entry.dirty.untracked });
            } else if self.worktree.root.join(&path).join(".git").exists() {
                self.include(&*statuses.of(&self.worktree.root.join(&path))?, &format!("{path}/"), statuses)?;
            }
        }
        Ok(())
    }

    /// Whether HEAD has moved since the survey, which makes it worthless.
    pub(super) fn is_outdated(&self) -> bool {
        self.worktree.git_dir.as_deref().is_some_and(|dir| Reflog::of(dir).length() != self.reflog_length)
    }

    /// HEAD's entries for these paths, each with the repository or submodule that has it.
    pub(super) fn blobs(&self, paths: &[&str]) -> Result<HashMap<String, (PathBuf, Blob)>> {
        let mut found = HashMap::new();
        for (checkout, names) in by_checkout(self.worktree, paths) {
            let top = self.top.as_ref().filter(|_| checkout == self.worktree.root);
            let head = top.map_or_else(|| git::commit_id(&checkout, "HEAD"), |status| Ok(status.head.clone()))?;
            let inner: Vec<&str> = names.iter().map(|(_, inner)| *inner).collect();
            let mut blobs = head.map(|head| git::tree_blobs(&checkout, &head, &inner)).transpose()?.unwrap_or_default();
            found.extend(
                names
                    .iter()
                    .filter_map(|(path, inner)| Some(((*path).to_owned(), (checkout.clone(), blobs.remove(*inner)?)))),
            );
        }
        Ok(found)
    }

    /// One file in each of the commits that HEAD has been at since the reflog was `length` long.
    pub(super) fn passed(&self, length: Option<u64>, path: &str) -> Result<Vec<Content>> {
        let (Some(length), Some(git_dir)) = (length, &self.worktree.git_dir) else { return Ok(Vec::new()) };
        let root = &self.worktree.root;
        let mut commits = Reflog::of(git_dir).commits_since(length);
        commits.retain(|commit| self.top.as_ref().is_none_or(|status| status.head.as_ref() != Some(commit)));
        if checkout_of(&root.join(path)) != Some(root) {
            commits.clear();
        }
        let mut blobs = Vec::new();
        for commit in &commits {
            blobs.push(git::tree_blobs(root, commit, &[path])?.remove(path).filter(|blob| blob.size <= MAX_FILE));
        }
        blobs.dedup();
        let absent = blobs.contains(&None).then(Content::default);
        Ok(git::contents(root, &blobs.iter().flatten().collect::<Vec<_>>())?.into_iter().chain(absent).collect())
    }
}

/// Groups repo-relative paths by the repository or submodule that holds them, each with its name in there.
pub(crate) fn by_checkout<'a>(worktree: &Worktree, paths: &[&'a str]) -> BTreeMap<PathBuf, Vec<(&'a str, &'a str)>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &path in paths {
        let place = worktree.root.join(path);
        let Some(checkout) = place.parent().and_then(checkout_of) else { continue };
        let inner = place
            .strip_prefix(checkout)
            .ok()
            .and_then(|inner| path.get(path.len().checked_sub(inner.as_os_str().len())?..));
        groups.entry(checkout.to_owned()).or_default().extend(inner.map(|inner| (path, inner)));
    }
    groups
}
