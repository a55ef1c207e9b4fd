//! What git says is dirty, and where HEAD has been.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use elbowroom_shell::Dirty;

use super::Git;
use crate::Result;

/// One repository's or submodule's state.
#[derive(Debug)]
pub(crate) struct Status {
    pub(crate) began: SystemTime,
    /// `None` before the first commit.
    pub(crate) head: Option<String>,
    /// `None` while HEAD is detached.
    pub(crate) branch: Option<String>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) has_conflict: bool,
    /// How many names were left out for not being UTF-8.
    pub(crate) unnamed: usize,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) dirty: Dirty,
    /// Mode and id in HEAD, as [`Blob::key`](super::Blob::key) gives them; `None` where git does not say.
    pub(crate) blob: Option<String>,
    pub(crate) is_submodule: bool,
}

/// Statuses taken for one call, so that judging a command and scanning before it share one `git status`.
#[derive(Default)]
pub(crate) struct Statuses(RefCell<HashMap<PathBuf, Rc<Status>>>);

impl Statuses {
    pub(crate) fn of(&self, checkout: &Path) -> Result<Rc<Status>> {
        if let Some(known) = self.0.borrow().get(checkout) {
            return Ok(known.clone());
        }
        let status = Rc::new(Status::take(checkout)?);
        self.0.borrow_mut().insert(checkout.to_owned(), status.clone());
        Ok(status)
    }
}

/// The root of the innermost repository or submodule around a real path.
pub(crate) fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|dir| dir.join(".git").exists())
}

impl Status {
    fn take(checkout: &Path) -> Result<Self> {
        let began = SystemTime::now();
        let options = [
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "-uall",
            "--ignore-submodules=none",
        ];
        let output = Git::new(checkout, &["status"]).args(options).bytes()?;
        let mut status = Self { began, head: None, branch: None, entries: Vec::new(), has_conflict: false, unnamed: 0 };
        for record in output.split(|&byte| byte == 0) {
            status.has_conflict |= record.starts_with(b"u ");
            let Ok(record) = str::from_utf8(record) else {
                status.unnamed += 1;
                continue;
            };
            if let Some(head) = record.strip_prefix("# branch.oid ") {
                status.head = (head != "(initial)").then(|| head.to_owned());
            } else if let Some(branch) = record.strip_prefix("# branch.head ") {
                status.branch = (branch != "(detached)").then(|| branch.to_owned());
            } else {
                status.entries.extend(Entry::parse(record));
            }
        }
        Ok(status)
    }
}

impl Entry {
    fn parse(record: &str) -> Option<Self> {
        let (kind, rest) = record.split_once(' ')?;
        let fields: Vec<&str> = match kind {
            "?" => {
                let dirty =
                    Dirty { path: rest.to_owned(), staged: false, unstaged: false, untracked: true, in_head: false };
                return Some(Self { dirty, blob: Some(String::new()), is_submodule: false });
            }
            "1" => rest.splitn(8, ' ').collect(),
            "u" => rest.splitn(10, ' ').collect(),
            _ => return None,
        };
        let [states, submodule, mode, _, _, id, .., path] = fields[..] else { return None };
        let in_head = kind == "u" || mode != "000000";
        let (staged, unstaged) = (!states.starts_with('.'), !states.ends_with('.'));
        Some(Self {
            dirty: Dirty { path: path.to_owned(), staged, unstaged, untracked: false, in_head },
            blob: (kind == "1").then(|| if in_head { format!("{mode} {id}") } else { String::new() }),
            is_submodule: submodule.starts_with('S'),
        })
    }
}

/// HEAD's log, read as a file so that "since the last look" is a byte offset and needs no clock.
pub(crate) struct Reflog(PathBuf);

impl Reflog {
    const MOST_COMMITS: usize = 50;

    pub(crate) fn of(git_dir: &Path) -> Self {
        Self(git_dir.join("logs/HEAD"))
    }

    pub(crate) fn length(&self) -> u64 {
        self.0.metadata().map_or(0, |log| log.len())
    }

    /// The commits that HEAD has moved to since the log was `length` bytes long, newest first.
    pub(crate) fn commits_since(&self, length: u64) -> Vec<String> {
        let mut tail = Vec::new();
        let read = std::fs::File::open(&self.0)
            .and_then(|mut log| log.seek(SeekFrom::Start(length)).and_then(|_| log.read_to_end(&mut tail)));
        let tail = String::from_utf8_lossy(&tail[..read.unwrap_or(0)]).into_owned();
        let ids = tail.lines().rev().filter_map(|line| line.split(' ').nth(1));
        let mut ids: Vec<String> = ids
            .filter(|id| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(str::to_owned)
            .collect();
        ids.dedup();
        ids.truncate(Self::MOST_COMMITS);
        ids
    }
}
