//! The scratch repository of `fixture.sh`, and a [`World`] that asks the real disk and git about it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use elbowroom_shell::{Dirty, FileKind, Status, World};
use tempfile::TempDir;

pub(crate) struct Scratch {
    _owner: TempDir,
    /// Holds `repo`, `home`, `bin` and the rest.
    pub(crate) top: PathBuf,
    pub(crate) repo: PathBuf,
    /// Questions that a line which only reads must not cause.
    pub(crate) git_questions: Cell<usize>,
    /// Every forecast starts from the same state, so git is asked each thing once.
    answers: RefCell<HashMap<String, Option<String>>>,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let owner = TempDir::new().unwrap();
        let top = owner.path().canonicalize().unwrap().join("top");
        fs::create_dir(&top).unwrap();
        let scratch = Self {
            _owner: owner,
            repo: top.join("repo"),
            top,
            git_questions: Cell::new(0),
            answers: RefCell::default(),
        };
        for step in ["base", "peer", "own"] {
            let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixture.sh");
            let output = scratch.command("sh", &scratch.top).args([script, step]).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        scratch
    }

    /// A program that sees nothing of the user's environment or configuration.
    pub(crate) fn command(&self, program: &str, dir: &Path) -> Command {
        let path = format!("{}:{}", self.top.join("bin").display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(dir).stdin(Stdio::null()).env_clear().env("PATH", path);
        command.env("HOME", self.top.join("home")).env("TMPDIR", self.top.join("home"));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CEILING_DIRECTORIES", self.top.parent().unwrap());
        command.env("GIT_EDITOR", "true");
        command
    }

    /// Git's output, if it succeeds.
    pub(crate) fn git(&self, dir: &Path, args: &[&str]) -> Option<String> {
        let output = self.command("git", dir).args(args).output().ok()?;
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim_end_matches('\n').to_owned())
    }

    fn ask(&self, dir: &Path, args: &[&str]) -> Option<String> {
        self.git_questions.set(self.git_questions.get() + 1);
        self.answers.borrow_mut().entry(format!("{dir:?} {args:?}")).or_insert_with(|| self.git(dir, args)).clone()
    }
}

impl World for Scratch {
    fn home(&self) -> Option<PathBuf> {
        Some(self.top.join("home"))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match (path.symlink_metadata().ok()?.is_symlink(), path.is_dir()) {
            (false, false) => FileKind::File,
            (false, true) => FileKind::Dir,
            (true, false) => FileKind::Link,
            (true, true) => FileKind::LinkToDir,
        })
    }

    fn list(&self, dir: &Path) -> Vec<String> {
        let entries = fs::read_dir(dir).into_iter().flatten();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }

    fn real_path(&self, dir: &Path) -> PathBuf {
        dir.canonicalize().unwrap()
    }

    fn status(&self, dir: &Path) -> Option<Rc<Status>> {
        let root = self.ask(dir, &["rev-parse", "--show-toplevel"])?.into();
        let listing = self.ask(dir, &["status", "--porcelain", "-z", "-uall", "--no-renames"])?;
        let entries = listing.split_terminator('\0').map(|line| {
            let (index, worktree) = (line.as_bytes()[0], line.as_bytes()[1]);
            Dirty {
                path: line[3..].to_owned(),
                staged: !b" ?".contains(&index),
                unstaged: !b" ?".contains(&worktree),
                untracked: index == b'?',
                in_head: !b"A?".contains(&index) && worktree != b'A',
            }
        });
        let has_conflict = !self.ask(dir, &["ls-files", "--unmerged", ":/"])?.is_empty();
        Some(Rc::new(Status { root, entries: entries.collect(), has_conflict }))
    }

    fn branch(&self, dir: &Path) -> Option<String> {
        self.ask(dir, &["symbolic-ref", "--short", "HEAD"])
    }

    fn is_revision(&self, dir: &Path, word: &str) -> bool {
        self.ask(dir, &["rev-parse", "--verify", &format!("{word}^{{commit}}")]).is_some()
    }

    fn is_tracked(&self, path: &Path) -> bool {
        let args = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", path.to_str().unwrap()];
        self.ask(path.ancestors().skip(1).find(|dir| dir.is_dir()).unwrap(), &args).is_some()
    }

    fn git_alias(&self, dir: &Path, name: &str) -> Option<String> {
        self.git(dir, &["config", &format!("alias.{name}")])
    }
}
