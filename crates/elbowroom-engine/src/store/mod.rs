//! The store: a clone's own SQLite file here, and a team's database in `shared/`. Only this module knows which.

mod column;
mod db;
mod open;
mod param;
pub(crate) mod salvage;
pub(crate) mod schema;
pub(crate) mod shared;

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use column::{Json, Row, Word, borrowed_text, readable_time};
pub(crate) use db::Db;
pub(crate) use param::{Param, Params, params};
pub(crate) use rusqlite::Result as RowResult;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{Code, Error, Result};

/// The SQL that follows a column to say that it is among the texts in a JSON list. Each statement is a journey to a
/// team's database, so many rows are asked for in one.
pub(crate) fn among(parameter: &str) -> String {
    format!("IN (SELECT value FROM json_each(json({parameter})))")
}

const FILE: &str = "elbow.db";

/// Every process that opens the store reads the whole log, so it is folded in to keep it within this size.
const LOG_LIMIT: u64 = 256 * 1024;
/// Folding waits for the disk, so it is put off while writers queue. They keep the store open, and so need not read the log.
const CROWDED_LOG_LIMIT: u64 = 12 * LOG_LIMIT;

pub(crate) struct Store {
    connection: Connection,
    dir: PathBuf,
    /// The device and inode of the file that was opened.
    file: (u64, u64),
    /// As it was on opening, or at the last upkeep.
    log_size: Cell<u64>,
    waiting: Arc<Waiting>,
}

/// What a store shares with the handler that SQLite calls on meeting a lock.
#[derive(Default)]
struct Waiting {
    /// While set, a lock that is taken is an error instead of a wait.
    is_impatient: AtomicBool,
    /// Whether it has waited since its last upkeep.
    has_waited: AtomicBool,
}

impl Store {
    pub(crate) fn db(&self) -> Db<'_> {
        Db::Own(&self.connection)
    }

    pub(crate) fn begin_read(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred)?)
    }

    /// Takes the write lock at once, so that checking and recording cannot be split by another writer. Dropping the
    /// transaction takes back whatever it wrote.
    pub(crate) fn begin_write(&self) -> Result<Transaction<'_>> {
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        // A repair holds the lock while it replaces the store, and a write that has waited for it would be lost.
        match self.is_in_place() {
            true => Ok(transaction),
            false => Err(Error::new(Code::StoreBusy, "it has just been replaced")),
        }
    }

    /// Waits until what has been committed is on disk. The write lock is free by now, so nobody else waits too.
    pub(crate) fn sync(&self) -> Result<()> {
        // SQLite keeps no lock on the log, which closing it here would otherwise drop.
        let log = self.dir.join(format!("{FILE}-wal"));
        std::fs::File::open(&log).and_then(|log| log.sync_data()).map_err(|error| Error::io(&log, &error))
    }

    /// Differs from the last answer whenever another connection has written since. It reads no table.
    pub(crate) fn pulse(&self) -> Result<i64> {
        Ok(self.connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }

    /// Keeps the log short. Every write stands whether or not this works, and the next caller tries again.
    pub(crate) fn upkeep(&self) {
        if self.connection.total_changes() == 0 {
            return;
        }
        let limit = if self.waiting.has_waited.swap(false, Ordering::Relaxed) { CROWDED_LOG_LIMIT } else { LOG_LIMIT };
        let (now, nearly) = (log_size(&self.dir), limit / 4 * 3);
        // Folding first syncs the log. Whoever nearly fills it does that much, so that no one call waits for it all.
        let was_nearly_full = self.log_size.replace(now) > nearly;
        if now > nearly {
            let _ = if was_nearly_full || now > limit { self.fold_log() } else { self.sync() };
        }
    }

    /// Moves the log into the main file, unless that would mean waiting for anyone.
    fn fold_log(&self) -> Result<()> {
        self.waiting.is_impatient.store(true, Ordering::Relaxed);
        // The first waits for the disk while others can write, and leaves little for the second, which holds their lock.
        let folded = self.connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE); PRAGMA wal_checkpoint(TRUNCATE)");
        self.waiting.is_impatient.store(false, Ordering::Relaxed);
        Ok(folded?)
    }

    /// Gives unused pages back to the file system.
    pub(crate) fn compact(&self) -> Result<()> {
        self.connection.execute_batch("VACUUM")?;
        // Purged content must leave the log too, so this one waits its turn.
        match self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            false => Ok(()),
            true => Err(Error::new(Code::StoreBusy, "a reader kept its log from being emptied")),
        }
    }
}

fn log_size(dir: &Path) -> u64 {
    dir.join(format!("{FILE}-wal")).metadata().map_or(0, |log| log.len())
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let code = match error.sqlite_error_code() {
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => Code::StoreReadOnly,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Code::StoreBusy,
            Some(ErrorCode::DiskFull) => Code::StoreFull,
            _ if error.sqlite_extended_error_code() == Some(rusqlite::ffi::SQLITE_IOERR_SHMSIZE) => Code::StoreFull,
            // The last two are a missing table, and a value of the wrong type.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
                Code::StoreDamaged
            }
            Some(_) if error.sqlite_extended_error_code() == Some(rusqlite::ffi::SQLITE_IOERR_SHORT_READ) => {
                return Self::new(Code::StoreDamaged, "the file is cut short");
            }
            Some(_) => return Self::new(Code::Io, format!("The store could not be used: {error}.")),
        };
        Self::new(code, error.to_string())
    }
}

/// Turns the bare cause of a store error into a sentence that says where, and what to do.
pub(crate) fn explain(error: Error, dir: &Path) -> Error {
    let dir = dir.display();
    let (state, hint) = match error.code {
        Code::StoreDamaged => {
            ("is damaged", "Run `elbow doctor --repair`, which saves what it can and keeps the original.".to_owned())
        }
        Code::StoreReadOnly => (
            "cannot be written from here",
            "In a sandbox, use the tools of the elbow MCP server, or ask the user to run `elbow init`, which grants \
             this folder. Hooks work regardless."
                .to_owned(),
        ),
        Code::StoreBusy => {
            ("is locked", "Try again; if it lasts, look for a stopped process that has it open.".to_owned())
        }
        Code::StoreFull => ("is on a disk that is full", "Free some space. Nothing stored has been lost.".to_owned()),
        Code::StoreTooNew => {
            ("was written by a newer elbow", "Upgrade elbow. The store has not been touched.".to_owned())
        }
        _ => return error,
    };
    Error::new(error.code, format!("The store in {dir} {state} ({}).", error.message)).hint(hint)
}
