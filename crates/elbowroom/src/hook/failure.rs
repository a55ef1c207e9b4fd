//! The last failure of a hook. It is kept beside the database, since the database may be what failed.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use elbowroom_engine::{Code, Error, Span, Time};
use serde::{Deserialize, Serialize};

use crate::render::words::shortened;

const FILE: &str = "hook-failure.json";
const REMEMBERED: Span = Span::days(1);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub(crate) at: Time,
    pub(crate) code: Code,
    pub(crate) message: String,
    /// The kinds of failure that the user has been shown since hooks last ran a day without one.
    shown: Vec<Code>,
}

impl Failure {
    pub(super) fn new(error: &Error, at: Time) -> Self {
        let message = format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default());
        Self { at, code: error.code, message: shortened(message.trim_end(), 600), shown: Vec::new() }
    }

    pub(crate) fn recent(store_dir: &Path, now: Time) -> Option<Self> {
        let path = store_dir.join(FILE);
        // Whoever can write the folder could leave a pipe or a link there.
        path.symlink_metadata().ok().filter(|entry| entry.is_file())?;
        serde_json::from_slice(&fs::read(path).ok()?).ok().filter(|failure: &Self| now < failure.at + REMEMBERED)
    }

    /// Returns whether the user should be shown it. One that cannot be recorded is shown each time.
    pub(super) fn record(mut self, store_dir: &Path) -> bool {
        self.shown = Self::recent(store_dir, self.at).map(|earlier| earlier.shown).unwrap_or_default();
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
