//! The real disk and the real git, for the shell reader to ask.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use elbowroom_shell::{FileKind, Status, World};

use crate::Engine;
use crate::git::{self, Git, Statuses, checkout_of};
use crate::workspace::real_path;

pub(super) struct Machine<'a> {
    engine: &'a Engine,
    /// `None` once the command has run, when git could only describe its aftermath.
    statuses: Option<&'a Statuses>,
    converted: RefCell<HashMap<PathBuf, Rc<Status>>>,
}

impl<'a> Machine<'a> {
    pub(super) fn new(engine: &'a Engine, statuses: Option<&'a Statuses>) -> Self {
        Self { engine, statuses, converted: RefCell::default() }
    }

    /// The repository around `dir`, if it is ours. Running git in any other would obey a configuration that a
    /// sandboxed agent could have written.
    fn checkout(&self, dir: &Path) -> Option<PathBuf> {
        self.statuses?;
        let real = real_path(dir, true);
        self.engine.workspace.locate(&real, "").ok()?;
        checkout_of(&real).map(Path::to_owned)
    }

    fn git_status(&self, dir: &Path) -> Option<(PathBuf, Rc<git::Status>)> {
        let checkout = self.checkout(dir)?;
        self.engine.scanning.store(true, Ordering::Relaxed);
        self.statuses?.of(&checkout).ok().map(|status| (checkout, status))
    }
}

impl World for Machine<'_> {
    fn home(&self) -> Option<PathBuf> {
        std::env::var_os("HOME").map(PathBuf::from)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let entry = path.symlink_metadata().ok()?;
        Some(match (entry.is_symlink(), entry.is_dir()) {
            (true, _) if path.is_dir() => FileKind::LinkToDir,
            (true, _) => FileKind::Link,
            (_, true) => FileKind::Dir,
            _ => FileKind::File,
        })
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        std::fs::read_dir(dir)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect()
    }

    fn real_path(&self, dir: &Path) -> PathBuf {
        real_path(dir, true)
    }

    fn status(&self, dir: &Path) -> Option<Rc<Status>> {
        let (root, status) = self.git_status(dir)?;
        // To the repository around it a submodule is one entry, and its files are out of reach.
        let files = status.entries.iter().filter(|entry| !entry.is_submodule);
        let convert = || {
            let entries = files.map(|entry| entry.dirty.clone()).collect();
            Rc::new(Status { root: root.clone(), entries, has_conflict: status.has_conflict })
        };
        Some(self.converted.borrow_mut().entry(root.clone()).or_insert_with(convert).clone())
    }

    fn branch(&self, dir: &Path) -> Option<String> {
        self.git_status(dir)?.1.branch.clone()
    }

    fn is_revision(&self, dir: &Path, word: &str) -> bool {
        self.checkout(dir).is_some_and(|checkout| matches!(git::commit_id(&checkout, word), Ok(Some(_))))
    }

    fn is_tracked(&self, path: &Path) -> bool {
        let path = real_path(path, false);
        let ask = |checkout: PathBuf| {
            Git::new(&checkout, &["--literal-pathspecs", "ls-files", "--error-unmatch", "--"]).args([&path]).answer()
        };
        matches!(self.checkout(path.parent().filter(|_| !path.is_dir()).unwrap_or(&path)).map(ask), Some(Ok(Some(_))))
    }

    fn git_alias(&self, dir: &Path, name: &str) -> Option<String> {
        Git::new(&self.checkout(dir)?, &["config", "--get", &format!("alias.{name}")]).answer().ok()?
    }
}
