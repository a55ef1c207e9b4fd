//! The file system as the line has left it so far: the world, and the line's own changes on top.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use crate::limits::{self, Budget, cost};
use crate::{FileKind, World};

/// What the line has put at a path.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Made {
    Nothing,
    File,
    EmptyDir,
    /// A directory or link whose content is not followed.
    Unexplored,
}

pub(crate) struct Disk<'w> {
    pub(crate) world: &'w dyn World,
    pub(crate) budget: Budget,
    made: BTreeMap<PathBuf, Made>,
    /// Some answer was incomplete.
    unsure: Cell<bool>,
}

/// A path met on a walk, relative to where the walk began.
pub(crate) struct Visit {
    pub(crate) relative: PathBuf,
    pub(crate) kind: FileKind,
    pub(crate) depth: usize,
}

impl<'w> Disk<'w> {
    pub(crate) fn new(world: &'w dyn World) -> Self {
        Self { world, budget: Budget::new(), made: BTreeMap::new(), unsure: Cell::new(false) }
    }

    pub(crate) fn is_unsure(&self) -> bool {
        self.unsure.get() || self.budget.is_spent()
    }

    pub(crate) fn make(&mut self, path: &Path, made: Made) {
        let beneath: Vec<PathBuf> = self.made_beneath(path).cloned().collect();
        for stale in beneath {
            self.made.remove(&stale);
        }
        self.made.insert(path.to_owned(), made);
    }

    pub(crate) fn is_made(&self, path: &Path) -> bool {
        self.nearest_made(path).is_some()
    }

    pub(crate) fn kind(&self, path: &Path) -> Option<FileKind> {
        if !self.budget.spend(cost::LOOKUP + path.as_os_str().len()) {
            return None;
        }
        match self.nearest_made(path) {
            None => self.world.kind(path),
            Some((Made::File, true)) => Some(FileKind::File),
            Some((Made::EmptyDir | Made::Unexplored, true)) => Some(FileKind::Dir),
            Some(_) => None,
        }
    }

    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_some()
    }

    /// Whether the path is a directory or leads to one.
    pub(crate) fn is_dir(&self, path: &Path) -> bool {
        matches!(self.kind(path), Some(FileKind::Dir | FileKind::LinkToDir))
    }

    /// The names in a directory, sorted.
    pub(crate) fn list(&self, dir: &Path) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        if self.nearest_made(dir).is_none() && self.budget.spend(cost::LOOKUP) {
            names.extend(self.world.list(dir));
        }
        self.unsure.set(self.unsure.get() || self.made.get(dir) == Some(&Made::Unexplored));
        for path in self.made_beneath(dir).filter(|path| path.parent() == Some(dir)) {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if self.made[path] == Made::Nothing {
                names.remove(&name);
            } else {
                names.insert(name);
            }
        }
        self.budget.spend(names.len() * cost::WORD);
        names
    }

    /// Visits `root` and all beneath it, shallow paths first and without following links. `visit` says whether to
    /// enter a directory. Returns whether the walk was complete.
    pub(crate) fn walk(&self, root: &Path, root_kind: FileKind, mut visit: impl FnMut(&Visit) -> bool) -> bool {
        let mut queue = VecDeque::from([Visit { relative: PathBuf::new(), kind: root_kind, depth: 0 }]);
        let mut room = limits::WORDS;
        let mut complete = true;
        while let Some(next) = queue.pop_front() {
            if !visit(&next) || next.kind != FileKind::Dir || !complete {
                continue;
            }
            let dir = root.join(&next.relative);
            let names = self.list(&dir);
            complete = names.len() <= room;
            for name in names.iter().take(room) {
                room -= 1;
                if let Some(kind) = self.kind(&dir.join(name)) {
                    queue.push_back(Visit { relative: next.relative.join(name), kind, depth: next.depth + 1 });
                }
            }
        }
        complete && !self.budget.is_spent()
    }

    /// `path` from `dir`, without `.`, and without `..` except where it follows a link.
    pub(crate) fn resolve(&self, dir: &Path, path: &Path) -> PathBuf {
        let mut resolved = PathBuf::new();
        for component in dir.join(path).components() {
            let goes_up = component == Component::ParentDir && !resolved.ends_with("..");
            if goes_up && self.kind(&resolved) != Some(FileKind::LinkToDir) {
                resolved.pop();
            } else {
                resolved.push(component);
            }
        }
        resolved
    }

    /// The nearest directory at or above `path` that is there before the line runs.
    pub(crate) fn existing_dir<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|dir| {
            self.budget.spend(cost::LOOKUP) && matches!(self.world.kind(dir), Some(FileKind::Dir | FileKind::LinkToDir))
        })
    }

    /// `path` with the links in its existing directories resolved.
    pub(crate) fn real(&self, path: &Path) -> Option<PathBuf> {
        let dir = self.existing_dir(path)?;
        Some(self.world.real_path(dir).components().chain(path.strip_prefix(dir).ok()?.components()).collect())
    }

    /// What the line has made at or above `path`, and whether it is the path itself.
    fn nearest_made(&self, path: &Path) -> Option<(Made, bool)> {
        if self.made.is_empty() {
            return None;
        }
        let (depth, made) = path.ancestors().enumerate().find_map(|(depth, above)| {
            self.budget.spend(above.as_os_str().len());
            Some((depth, *self.made.get(above)?))
        })?;
        self.unsure.set(self.unsure.get() || (made == Made::Unexplored && depth > 0));
        Some((made, depth == 0))
    }

    fn made_beneath(&self, dir: &Path) -> impl Iterator<Item = &PathBuf> {
        let from_dir = self.made.range(dir.to_owned()..).map(|(path, _)| path);
        from_dir.take_while(move |path| path.starts_with(dir) && self.budget.spend(cost::WORD))
    }
}
