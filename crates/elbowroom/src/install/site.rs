//! The places that an installation concerns, and what git makes of the files there.

use std::path::{Path, PathBuf};

use elbowroom_engine::git::Git;
use elbowroom_engine::{Error, Workspace};

use super::{Result, file, unusable};
use crate::environment;

/// All paths are absolute.
pub(crate) struct Site {
    /// The worktree that the command runs in.
    pub(super) root: PathBuf,
    /// Every worktree that exists on disk, `root` among them.
    pub(super) worktrees: Vec<PathBuf>,
    pub(super) common_dir: Option<PathBuf>,
    pub(super) store_dir: PathBuf,
    pub(super) binary: PathBuf,
    pub(super) home: PathBuf,
    /// Whether this is the user's home, standing for all their projects. It then has no worktree and no store.
    pub(super) is_global: bool,
}

impl Site {
    pub(crate) fn of(workspace: &Workspace) -> Result<Self> {
        let (root, worktrees) = match (&workspace.common_dir, &workspace.worktree) {
            // A folder outside git that is about to be set up.
            (None, None) => (workspace.cwd.clone(), vec![workspace.cwd.clone()]),
            _ => {
                let worktrees = workspace.worktrees().into_iter().map(|worktree| worktree.root);
                (workspace.require_worktree()?.root.clone(), worktrees.collect())
            }
        };
        let global = Self::global()?;
        if global.root == root && workspace.cwd != root {
            return Err(Error::bad_input("This folder is part of the repository that is your home folder.")
                .hint("Run `git init` at the top of this project, and then `elbow init`."));
        }
        if global.root == root {
            return Err(Error::bad_input("This is your home folder, whose client settings apply to every project.")
                .hint("Run this in a project, or add --global for all of them."));
        }
        let (common_dir, store_dir) = (workspace.common_dir.clone(), workspace.store_dir.clone());
        Ok(Self { root, worktrees, common_dir, store_dir, is_global: false, ..global })
    }

    pub(crate) fn global() -> Result<Self> {
        let home =
            std::env::home_dir().ok_or_else(|| Error::bad_input("There is no home folder.").hint("Set HOME."))?;
        let binary = std::env::current_exe().map_err(|error| Error::io(Path::new("elbow"), &error))?;
        let (root, store_dir) = (file::resolve(&home)?, PathBuf::new());
        Ok(Self { root, worktrees: Vec::new(), common_dir: None, store_dir, binary, home, is_global: true })
    }

    /// What the user must still do, whichever the client.
    pub(super) fn advice(&self) -> Vec<String> {
        let mut advice = Vec::new();
        if !is_on_path("elbow") {
            advice.push(format!("Put {} on your PATH: agents run it as `elbow`.", self.binary.display()));
        }
        if ["/_npx/", "/uv/archive-v"].iter().any(|cache| self.binary.to_string_lossy().contains(cache)) {
            let step = "Install elbow for good, and run `elbow init` again: \
                        this one is in a cache, and the hooks stop without a word when that is cleared.";
            advice.push(step.to_owned());
        }
        if !self.is_global && self.root.join(".gitmodules").exists() {
            advice.push("Start clients outside submodules: inside one they do not load these hooks.".to_owned());
        }
        advice
    }

    /// A client's folder of user-wide settings, which `variable` can move.
    pub(super) fn user_folder(&self, variable: &str, default: &str) -> PathBuf {
        environment::path_variable(variable).unwrap_or_else(|| self.home.join(default))
    }

    /// The worktree that holds the content of `path`, wherever links lead, and the name that it has there.
    pub(super) fn locate(&self, path: &Path) -> Result<Option<(&Path, PathBuf)>> {
        let real = file::resolve(path)?;
        let holders = self.worktrees.iter().filter_map(|root| Some((root.as_path(), real.strip_prefix(root).ok()?)));
        Ok(holders.max_by_key(|(root, _)| root.as_os_str().len()).map(|(root, name)| (root, name.to_owned())))
    }

    /// The text that `path` has in the last commit of its worktree.
    pub(super) fn committed(&self, path: &Path) -> Result<Option<String>> {
        let (Some(_), Some((root, name))) = (&self.common_dir, self.locate(path)?) else { return Ok(None) };
        let blob = Git::new(root, &["cat-file", "blob", &format!("HEAD:{}", spell(&name)?)]).bytes();
        Ok(blob.ok().and_then(|bytes| String::from_utf8(bytes).ok()))
    }

    /// Whether what is written to `path` would be committed although `info/exclude` lists it.
    pub(super) fn is_shared(&self, path: &Path) -> Result<bool> {
        let (Some(_), Some((root, name))) = (&self.common_dir, self.locate(path)?) else { return Ok(false) };
        let name = spell(&name)?;
        let tracked = !Git::new(root, &["--literal-pathspecs", "ls-files", "--", name]).bytes()?.is_empty();
        // A negated line in a .gitignore outranks info/exclude. It is shown as `.gitignore:3:!pattern`.
        let rule = Git::new(root, &["check-ignore", "--verbose", "--", name]).answer()?;
        Ok(tracked || rule.is_some_and(|rule| rule.contains(":!")))
    }
}

pub(super) fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// A path as it is written into settings.
pub(super) fn spell(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| unusable(path, "settings can only hold paths that are valid UTF-8"))
}
