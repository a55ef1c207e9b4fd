//! A repository as the line has left it so far.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::limits::cost;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;
use crate::{Act, Dirty, Upheaval, World};

/// The repositories that the line has touched.
#[derive(Default)]
pub(crate) struct Repos {
    states: HashMap<PathBuf, State>,
    /// Directories in which the line has started a repository.
    started: Vec<PathBuf>,
    /// Git has put files back or taken them away, which the disk does not follow.
    pub(crate) rewrote_files: bool,
    /// Git may have made clean files dirty, by moving HEAD or taking them out of the index.
    pub(super) dirtied_files: bool,
    /// Branches or tags may have come or gone.
    pub(super) changed_refs: bool,
}

#[derive(Default)]
pub(super) struct State {
    /// Sorted by path.
    pub(super) entries: Vec<Entry>,
    /// The stash entries that the line has pushed, oldest first.
    pub(super) stashes: Vec<Vec<Entry>>,
    /// The older stash entries that it has dropped.
    pub(super) dropped: BTreeSet<usize>,
    /// How many of the line's writes `entries` reflects.
    writes_seen: usize,
}

/// A file that was dirty before the line ran.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub(super) path: String,
    pub(super) staged: bool,
    pub(super) unstaged: bool,
    pub(super) untracked: bool,
    pub(super) in_head: bool,
    /// The line has staged the worktree's content.
    pub(super) restaged: bool,
}

impl Entry {
    pub(super) fn has_tracked_changes(&self) -> bool {
        self.staged || self.unstaged
    }

    pub(super) fn unstage(&mut self) {
        if self.staged || (self.unstaged && !self.in_head) {
            (self.staged, self.restaged) = (false, false);
            (self.unstaged, self.untracked) = (self.in_head, !self.in_head);
        }
    }

    pub(super) fn make_clean(&mut self) {
        (self.staged, self.unstaged, self.untracked, self.restaged) = (false, false, false, false);
    }
}

/// A repository while one git command works on it.
pub(super) struct Repo<'s, 'w> {
    pub(super) shell: &'s mut Shell<'w>,
    pub(super) root: PathBuf,
    /// Where git runs, from the root and without a final slash.
    pub(super) prefix: String,
    pub(super) state: State,
    /// Whether the index holds a conflict that nothing on the line can have resolved. Git then will not stash or commit it.
    pub(super) is_unmerged: bool,
}

/// Where git runs, if the world knows the repository there.
fn known_dir(shell: &Shell) -> Option<PathBuf> {
    let cwd = shell.scope.cwd.as_deref()?;
    shell.spend(shell.repos.started.len() * cost::WORD);
    // Something opaque, such as a clone, may have put a repository in a directory that the line made.
    let is_new = shell.repos.started.iter().any(|started| cwd.starts_with(started))
        || (shell.forecast.opaque && shell.disk.is_made(cwd));
    shell.disk.existing_dir(cwd).filter(|_| !is_new).map(Path::to_owned)
}

/// Puts a question that starts git.
pub(super) fn ask<T>(shell: &Shell, question: impl FnOnce(&dyn World, &Path) -> T) -> Option<T> {
    known_dir(shell).filter(|_| shell.spend(cost::GIT)).map(|dir| question(shell.disk.world, &dir))
}

pub(super) fn is_revision(shell: &Shell, word: &str) -> bool {
    // What no ref may be called needs no process to rule out.
    let is_possible = !word.starts_with(['-', '.', '/', ':']) && !word.ends_with('/') && !word.contains(['*', '[']);
    is_head(word) || (is_possible && ask(shell, |world, dir| world.is_revision(dir, word)) == Some(true))
}

pub(super) fn is_head(word: &str) -> bool {
    matches!(word, "HEAD" | "@")
}

/// Runs a command that changes the repository. It is opaque if the repository is not known.
pub(super) fn change(shell: &mut Shell, run: impl FnOnce(&mut Repo) -> Outcome) -> Outcome {
    let outcome = look(shell, run).unwrap_or_else(|| shell.opaque());
    shell.forecast.runs_git = true;
    outcome
}

pub(super) fn look<T>(shell: &mut Shell, run: impl FnOnce(&mut Repo) -> T) -> Option<T> {
    let dir = shell.scope.cwd.as_deref()?.to_owned();
    let status = shell.disk.world.status(&known_dir(shell)?)?;
    let prefix = shell.disk.real(&dir)?.strip_prefix(&status.root).ok()?.to_str()?.to_owned();
    let state = shell.repos.states.remove(&status.root).unwrap_or_else(|| {
        shell.spend(cost::GIT);
        State { entries: entries(&status.entries), ..State::default() }
    });
    let is_unmerged = status.has_conflict && !shell.forecast.runs_git && !shell.forecast.opaque;
    let mut repo = Repo { shell, root: status.root.clone(), prefix, state, is_unmerged };
    repo.catch_up();
    let result = repo.shell.spend(repo.state.entries.len() * 20).then(|| run(&mut repo));
    repo.shell.repos.states.insert(repo.root, repo.state);
    result
}

fn entries(dirty: &[Dirty]) -> Vec<Entry> {
    let entry = |&Dirty { ref path, staged, unstaged, untracked, in_head }| Entry {
        path: path.clone(),
        staged,
        unstaged,
        untracked,
        in_head,
        restaged: false,
    };
    let mut entries: Vec<Entry> = dirty.iter().map(entry).collect();
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    // After `git rm --cached`, status lists the file twice.
    entries.dedup_by(|second, first| {
        let same = first.path == second.path;
        first.staged |= same && second.staged;
        first.untracked |= same && second.untracked;
        first.in_head |= same && second.in_head;
        same
    });
    entries
}

impl Repo<'_, '_> {
    pub(super) fn absolute(&self, index: usize) -> PathBuf {
        self.root.join(self.state.entries[index].path.trim_end_matches('/'))
    }

    /// A path from the root, or `None` if it is outside.
    pub(super) fn relative(&self, path: &Path) -> Option<String> {
        let real = match path.starts_with(&self.root) {
            true => path.to_owned(),
            false => self.shell.disk.real(path)?,
        };
        Some(real.strip_prefix(&self.root).ok()?.to_str()?.to_owned())
    }

    /// The entries at or beneath a path.
    pub(super) fn beneath(&self, path: &str) -> impl Iterator<Item = usize> + use<> {
        let entries = &self.state.entries;
        let from = |bound: &str| entries.partition_point(|entry| entry.path.as_str() < bound);
        // `0` is the character after `/`.
        let within =
            if path.is_empty() { 0..entries.len() } else { from(&format!("{path}/"))..from(&format!("{path}0")) };
        self.shell.spend(cost::WORD + within.len() * 4);
        Some(from(path))
            .filter(|&index| entries.get(index).is_some_and(|entry| entry.path == path))
            .into_iter()
            .chain(within)
    }

    /// Whether the line may have made files dirty that have no entry.
    pub(super) fn may_have_unlisted(&self) -> bool {
        self.shell.forecast.opaque || self.shell.repos.dirtied_files || !self.shell.written.is_empty()
    }

    pub(super) fn all(&self) -> Vec<usize> {
        (0..self.state.entries.len()).collect()
    }

    /// Lets `effect` update each of some entries, and lists the act that it returns.
    pub(super) fn affect(&mut self, selected: &[usize], effect: impl Fn(&mut Entry) -> Option<Act>) {
        for &index in selected {
            if let Some(act) = effect(&mut self.state.entries[index]) {
                self.shell.repos.rewrote_files |= matches!(act, Act::Discard { .. } | Act::Hide);
                self.shell.impact(self.absolute(index), act);
            }
        }
    }

    /// Whether git tracks a file, or anything in a directory. Dirty entries answer without a process where they can.
    pub(super) fn is_tracked(&self, path: &str) -> bool {
        let entries = &self.state.entries;
        if path.is_empty() || self.beneath(path).any(|index| !entries[index].untracked) {
            return true;
        }
        let is_untracked_file = self.beneath(path).next().is_some_and(|index| entries[index].path == path);
        !is_untracked_file && self.shell.spend(cost::GIT) && self.shell.disk.world.is_tracked(&self.root.join(path))
    }

    /// Files that the line has written now differ from the index.
    fn catch_up(&mut self) {
        while let Some(path) = self.shell.written.get(self.state.writes_seen) {
            self.state.writes_seen += 1;
            for index in self.relative(path).into_iter().flat_map(|path| self.beneath(&path)).collect::<Vec<_>>() {
                let exists = self.shell.disk.exists(&self.absolute(index));
                let entry = &mut self.state.entries[index];
                if entry.untracked || !(entry.in_head || entry.has_tracked_changes()) {
                    entry.untracked = exists;
                } else {
                    entry.unstaged = true;
                }
            }
        }
    }

    /// Takes the writes so far as reflected in the entries.
    pub(super) fn skip_writes(&mut self) {
        self.state.writes_seen = self.shell.written.len();
    }
}

pub(super) fn init(shell: &mut Shell, options: &Options) -> Outcome {
    let dir = shell.path(options.operands.first().unwrap_or(&Text::from(".")));
    shell.repos.started.extend(dir.filter(|dir| !shell.disk.exists(&dir.join(".git"))));
    shell.opaque()
}

/// Lists an upheaval in the directory where git runs. It is opaque if the repository is not known.
pub(super) fn upheave(shell: &mut Shell, upheaval: impl FnOnce(PathBuf) -> Upheaval) {
    match known_dir(shell) {
        Some(dir) => shell.forecast.upheavals.push(upheaval(dir)),
        None => drop(shell.opaque()),
    }
    shell.forecast.runs_git = true;
}
