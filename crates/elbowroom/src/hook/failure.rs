//! The last failure of each client's hooks in each worktree. It is kept beside the database, since the database may be what failed.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use elbowroom_engine::text::cut;
use elbowroom_engine::{Code, Error, Span, Time};
use serde::{Deserialize, Serialize};

use crate::environment;

const FILE: &str = "hook-failure.json";
const REMEMBERED: Span = Span::days(1);
const MAX_OTHERS: usize = 32;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) at: Time,
    pub(crate) code: Code,
    pub(crate) message: String,
    pub(crate) client: Option<String>,
    pub(crate) worktree: Option<PathBuf>,
    /// Those of other clients and worktrees, the newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<Self>,
    /// The kinds of failure that the user has been shown since hooks last ran a day without one.
    shown: Vec<Code>,
}

impl Failure {
    pub(super) fn new(error: &Error, at: Time) -> Self {
        let message = format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default());
        // The payload may be what failed, so these come from how the hook was started.
        let client = std::env::args_os().nth(2).map(|name| cut(&name.to_string_lossy(), 40));
        let workspace = environment::current_dir().and_then(|dir| environment::workspace(&dir)).ok();
        let worktree = workspace.and_then(|found| Some(found.worktree?.root)).filter(|root| root.to_str().is_some());
        let message = cut(message.trim_end(), 600);
        Self { at, code: error.code, message, client, worktree, others: Vec::new(), shown: Vec::new() }
    }

    /// The newest first.
    pub(crate) fn each_recent(store_dir: &Path, now: Time) -> Vec<Self> {
        let Some(mut newest) = Self::recent(store_dir, now) else { return Vec::new() };
        let others = std::mem::take(&mut newest.others);
        [newest].into_iter().chain(others).filter(|failure| now < failure.at + REMEMBERED).collect()
    }

    pub(crate) fn recent(store_dir: &Path, now: Time) -> Option<Self> {
        let path = store_dir.join(FILE);
        // Whoever can write the folder could leave a pipe or a link there.
        path.symlink_metadata().ok().filter(|entry| entry.is_file())?;
        // The clock may have gone back since.
        let is_recent = |failure: &Self| now < failure.at + REMEMBERED && failure.at < now + REMEMBERED;
        serde_json::from_slice(&fs::read(path).ok()?).ok().filter(is_recent)
    }

    /// Returns whether the user should be shown it. One that cannot be recorded is shown each time.
    pub(super) fn record(mut self, store_dir: &Path) -> bool {
        let mut earlier = Self::each_recent(store_dir, self.at);
        self.shown = earlier.first_mut().map(|newest| std::mem::take(&mut newest.shown)).unwrap_or_default();
        earlier.retain(|other| (&other.client, &other.worktree) != (&self.client, &self.worktree));
        self.others = earlier.into_iter().take(MAX_OTHERS).collect();
        let is_new = !self.shown.contains(&self.code);
        self.shown.extend(is_new.then_some(self.code));
        let _ = self.write(store_dir);
        is_new
    }

    fn write(&self, store_dir: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(store_dir)?;
        let draft = tempfile::NamedTempFile::new_in(store_dir)?;
        fs::write(&draft, serde_json::to_vec(self)?)?;
        draft.persist(store_dir.join(FILE)).map(drop).map_err(|error| error.error)
    }
}
