//! Finding the repository, its store, and the worktree that a path lies in. No git process is started.

mod naming;
mod scope;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use naming::real_path;
pub(crate) use scope::Scope;

use crate::team::Afar;
use crate::{Code, Error, Result};

/// Linux's own limit.
pub(crate) const MAX_PATH: usize = 4096;

/// Marks the root of a folder outside git, and holds its store.
const PLAIN_MARKER: &str = ".elbow";

/// A repository as seen from one directory.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub cwd: PathBuf,
    pub store_dir: PathBuf,
    /// Git's directory that all worktrees share; `None` outside git.
    pub common_dir: Option<PathBuf>,
    /// `None` in a bare repository.
    pub worktree: Option<Worktree>,
    store_override: Option<PathBuf>,
    /// On a server, which has no checkout: what the caller's has said.
    pub(crate) afar: Option<Arc<Afar>>,
}

/// One checkout. A submodule is part of its superproject's, so that a file has one name from either side.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Worktree {
    /// `.` for the main one, else git's name for it. Neither changes when the repository is moved.
    pub key: String,
    pub root: PathBuf,
    pub git_dir: Option<PathBuf>,
    /// Whether the file system takes `A` and `a` for one name.
    ignores_case: bool,
}

struct Found {
    root: Option<PathBuf>,
    git_dir: Option<PathBuf>,
    common_dir: Option<PathBuf>,
}

impl Workspace {
    /// Finds the repository around the absolute path `dir`, which need not exist.
    pub fn discover(dir: &Path, store_override: Option<&Path>) -> Result<Self> {
        if dir.as_os_str().len() > MAX_PATH {
            return Err(Error::bad_input(format!("The folder's path is longer than {MAX_PATH} bytes.")));
        }
        let cwd = real_path(dir, true);
        let store_override = store_override.map(|store| real_path(store, true));
        let nothing = || store_override.as_ref().map(|_| Found { root: None, git_dir: None, common_dir: None });
        let found = find(&cwd).or_else(nothing).ok_or_else(|| {
            Error::new(Code::NoRepository, format!("{} is not in a git repository.", cwd.display()))
                .hint("Go to your project, or run `elbow init` to use this folder without git.")
        })?;
        Ok(Self::assemble(cwd, found, store_override))
    }

    /// Takes `dir` as the root of a folder outside git, and marks it so.
    pub fn create_plain(dir: &Path, store_override: Option<&Path>) -> Result<Self> {
        let marker = dir.join(PLAIN_MARKER);
        let mut private = fs::DirBuilder::new();
        std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700).recursive(true);
        // The ignore file keeps the store out of any repository that is started here later.
        let made = private.create(&marker).and_then(|()| fs::write(marker.join(".gitignore"), "*\n"));
        made.map_err(|error| Error::io(&marker, &error))?;
        Self::discover(dir, store_override)
    }

    fn assemble(cwd: PathBuf, found: Found, store_override: Option<PathBuf>) -> Self {
        let Found { root, git_dir, common_dir } = found;
        let own_store = match &common_dir {
            Some(common) => common.join("elbow"),
            None => root.as_deref().unwrap_or(&cwd).join(PLAIN_MARKER),
        };
        let store_dir = store_override.clone().unwrap_or_else(|| own_store.clone());
        let worktree = root.map(|root| {
            let key = match &git_dir {
                // Several repositories may share a store that is kept elsewhere.
                _ if store_dir != own_store => root.to_string_lossy().into_owned(),
                Some(own) if git_dir != common_dir => {
                    own.file_name().unwrap_or_default().to_string_lossy().into_owned()
                }
                _ => ".".to_owned(),
            };
            let ignores_case = root.join(if git_dir.is_some() { ".GIT" } else { ".ELBOW" }).exists();
            Worktree { key, root, git_dir, ignores_case }
        });
        Self { cwd, store_dir, common_dir, worktree, store_override, afar: None }
    }

    /// A worktree on another machine. Its root is a place where no file can be, so paths are read by spelling alone.
    pub(crate) fn afar(key: String, afar: Afar) -> Self {
        let root = PathBuf::from("/dev/null/checkout");
        let worktree = Some(Worktree { key, root: root.clone(), git_dir: None, ignores_case: false });
        let (store_dir, afar) = (root.join(PLAIN_MARKER), Some(afar.into()));
        Self { cwd: root, store_dir, common_dir: None, worktree, store_override: None, afar }
    }

    /// The workspace that holds the real path `path`: this one, another worktree of it, or another repository.
    pub(crate) fn around(&self, path: &Path) -> Option<Self> {
        // Only the folders between the path and our own root need a look.
        if let Some(own) = self.worktree.as_ref().filter(|own| path.starts_with(&own.root))
            && path.ancestors().take_while(|dir| *dir != own.root).all(|dir| !dir.join(".git").exists())
        {
            return Some(self.clone());
        }
        find(path).map(|found| Self::assemble(self.cwd.clone(), found, self.store_override.clone()))
    }

    pub fn require_worktree(&self) -> Result<&Worktree> {
        self.worktree.as_ref().ok_or_else(|| {
            Error::new(Code::NoRepository, format!("{} is not in a worktree.", self.cwd.display()))
                .hint("Run this in a checkout; outside git, run `elbow init` first.")
        })
    }

    pub(crate) fn worktree_key(&self) -> &str {
        self.worktree.as_ref().map_or(".", |worktree| &worktree.key)
    }

    /// Whether the worktree with this key has been removed.
    pub(crate) fn has_lost(&self, key: &str) -> bool {
        match &self.common_dir {
            _ if key.starts_with('/') => !Path::new(key).exists(),
            Some(common) if key != "." => {
                follow(&common.join("worktrees").join(key).join("gitdir"), "").is_none_or(|link| !link.exists())
            }
            _ => false,
        }
    }

    /// Whether this repository's worktree with this key is at `root`.
    pub(crate) fn finds(&self, key: &str, root: &Path) -> bool {
        self.around(root).is_some_and(|there| there.common_dir == self.common_dir && there.worktree_key() == key)
    }

    pub fn worktree_by_key(&self, key: &str) -> Option<Worktree> {
        let own = self.worktree.clone().filter(|own| own.key == key && own.root.exists());
        own.or_else(|| self.worktrees().into_iter().find(|worktree| worktree.key == key))
    }

    /// How to type a worktree's file from the current directory.
    pub(crate) fn typed(&self, worktree: &Worktree, name: &str) -> String {
        let path = worktree.root.join(name);
        path.strip_prefix(&self.cwd).unwrap_or(&path).to_string_lossy().into_owned()
    }

    /// Every checkout of the repository that exists on disk, the main one first.
    pub fn worktrees(&self) -> Vec<Worktree> {
        let Some(common) = &self.common_dir else { return self.worktree.iter().cloned().collect() };
        let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
        let mut roots: Vec<PathBuf> =
            linked.filter_map(|entry| Some(follow(&entry.path().join("gitdir"), "")?.parent()?.to_owned())).collect();
        roots.sort();
        let own_main = self.worktree.as_ref().filter(|own| own.git_dir == self.common_dir).map(|own| own.root.clone());
        let main = own_main.or_else(|| common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned));
        let checkout = |root: PathBuf| {
            let workspace = self.around(&root).filter(|other| other.common_dir == self.common_dir)?;
            workspace.worktree.filter(|worktree| worktree.root == root)
        };
        main.into_iter().chain(roots).filter_map(checkout).collect()
    }
}

fn find(path: &Path) -> Option<Found> {
    let plain = |dir: &Path| {
        dir.join(PLAIN_MARKER).is_dir().then(|| Found { root: Some(dir.to_owned()), git_dir: None, common_dir: None })
    };
    path.ancestors().find_map(repository_at).or_else(|| path.ancestors().find_map(plain))
}

fn repository_at(dir: &Path) -> Option<Found> {
    let dot_git = dir.join(".git");
    let Ok(entry) = dot_git.metadata() else {
        let is_bare = dir.join("HEAD").is_file() && dir.join("objects").is_dir() && dir.join("refs").is_dir();
        // A bare repository inside a checkout is that checkout's content, such as a test fixture.
        let enclosed = || dir.ancestors().skip(1).any(|outer| outer.join(".git/HEAD").exists() && !has_worktrees(dir));
        let git_dir = Some(dir.to_owned());
        return (is_bare && !enclosed()).then(|| Found { root: None, common_dir: git_dir.clone(), git_dir });
    };
    let git_dir = if entry.is_dir() { real_path(&dot_git, true) } else { follow(&dot_git, "gitdir:")? };
    if !git_dir.join("HEAD").exists() {
        return None;
    }
    let shared = entry.is_file().then(|| follow(&git_dir.join("commondir"), "")).flatten();
    if entry.is_file() && shared.is_none() {
        let owns = |outer: &Found| outer.git_dir.as_ref().is_some_and(|own| git_dir.starts_with(own.join("modules")));
        if let Some(superproject) = dir.parent().and_then(find).filter(owns) {
            return Some(superproject);
        }
    }
    let common_dir = shared.unwrap_or_else(|| git_dir.clone());
    Some(Found { root: Some(dir.to_owned()), git_dir: Some(git_dir), common_dir: Some(common_dir) })
}

fn has_worktrees(git_dir: &Path) -> bool {
    git_dir.join("worktrees").is_dir()
}

/// Reads one of git's files that point at a path.
fn follow(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    Some(real_path(&file.parent()?.join(text.strip_prefix(prefix)?.trim()), true))
}
