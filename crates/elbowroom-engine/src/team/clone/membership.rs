//! That a clone has joined a team. The server's address and the token are not here, where a sandboxed agent can write.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::team::Origin;
use crate::{Code, Error, Result, Time};

/// A file, so that finding none costs a hook one system call.
const FILE: &str = "team";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Membership {
    #[serde(flatten)]
    pub origin: Origin,
    pub project: String,
    pub may_write: bool,
    pub joined_at: Time,
    /// False while the board is on its way to the server, or back.
    pub is_settled: bool,
}

impl Membership {
    /// One that cannot be read is none, so that hooks go on. [`refuse_if_joined`] then says what is wrong.
    pub fn of(store_dir: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(store_dir.join(FILE)).ok()?).ok()
    }

    pub(super) fn save(&self, store_dir: &Path) -> Result<()> {
        save_durably(&store_dir.join(FILE), crate::team::server::to_json(self)?.get().as_bytes())
    }

    pub(super) fn end(store_dir: &Path) -> Result<()> {
        let path = store_dir.join(FILE);
        std::fs::remove_file(&path).map_err(|error| Error::io(&path, &error))
    }
}

/// Replaces a file whole, with one that only its owner can read.
pub fn save_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    let save = || {
        let dir = path.parent().unwrap_or(path);
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(bytes).and_then(|()| file.as_file().sync_all())?;
        file.persist(path)?;
        std::fs::File::open(dir)?.sync_all()
    };
    save().map_err(|error| Error::io(path, &error))
}

/// Keeps a write that set out before `join` from landing in a board that has moved. It is asked under the lock.
pub(crate) fn refuse_if_joined(tx: &Tx) -> Result<()> {
    match tx.seat.is_none() && tx.workspace.store_dir.join(FILE).exists() {
        true => Err(Error::new(Code::Unavailable, "This clone's board has moved to a team. Nothing was written.")
            .hint("Try again; if it lasts, run `elbow join` again.")),
        false => Ok(()),
    }
}
