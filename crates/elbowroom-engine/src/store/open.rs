//! Opening the store, and making it for the first time.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Once};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, ffi};

use super::schema::{self, MIGRATIONS};
use super::{FILE, Store, Waiting, log_size};
use crate::{Code, Error, Result};

impl Store {
    /// Opens the store in `dir`, if there is one.
    pub(crate) fn open(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(FILE);
        let file = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(disk_error(error)),
            // SQLite would take an empty file for a new database, and delete its log.
            Ok(file) if file.len() < 512 => return Err(Error::new(Code::StoreDamaged, "the file is cut short")),
            Ok(file) => (file.dev(), file.ino()),
        };
        let mut connection = connect(&path)?;
        let waiting = Arc::<Waiting>::default();
        let shared = Arc::clone(&waiting);
        connection.busy_handler(Some(move |attempts| {
            shared.has_waited.store(true, Ordering::Relaxed);
            !shared.is_impatient.load(Ordering::Relaxed) && wait_for_lock(attempts)
        }))?;
        // This also leaves the -wal and -shm files, without which a sandbox could not even read.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        schema::upgrade(&connection, MIGRATIONS)?;
        // A small cache reuses its pages, which costs less than touching fresh memory. Only writing makes it grow.
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = 16; PRAGMA cache_spill = 2000")?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Some(Self { connection, dir: dir.to_owned(), file, log_size: log_size(dir).into(), waiting }))
    }

    /// Whether this is still the store in `dir`: not moved aside, replaced, or upgraded by a newer program.
    pub(crate) fn is_current(&self, dir: &Path) -> bool {
        self.dir == dir && self.is_in_place() && schema::upgrade(&self.connection, MIGRATIONS).is_ok()
    }

    pub(super) fn is_in_place(&self) -> bool {
        self.dir.join(FILE).metadata().is_ok_and(|file| (file.dev(), file.ino()) == self.file)
    }

    /// Opens the store in `dir`, making it first if need be. It appears whole or not at all.
    pub(crate) fn create(dir: &Path) -> Result<Self> {
        let _lock = lock_folder(dir).map_err(disk_error)?;
        if !dir.join(FILE).exists() {
            let draft = dir.join("draft.db");
            start_draft(dir, &draft).map_err(disk_error)?;
            let connection = connect(&draft)?;
            connection.execute_batch("PRAGMA journal_mode = OFF")?;
            schema::start(&connection, MIGRATIONS)?;
            connection.execute_batch("PRAGMA journal_mode = WAL")?;
            connection.close().map_err(|(_, error)| error)?;
            fs::rename(draft, dir.join(FILE)).map_err(disk_error)?;
        }
        Self::open(dir)?.ok_or_else(|| disk_error(ErrorKind::NotFound.into()))
    }

    /// A store with nothing in it, so that reading needs no store on disk and no special case.
    pub(crate) fn empty() -> Result<Self> {
        tune_for_short_lives();
        let connection = Connection::open_in_memory()?;
        schema::start(&connection, MIGRATIONS)?;
        Ok(Self { connection, dir: "".into(), file: (0, 0), log_size: 0.into(), waiting: Arc::default() })
    }
}

/// SQLite sets up pools of memory that repay a long-lived process, and that a hook only pays to touch.
#[expect(unsafe_code, reason = "rusqlite has no wrapper for sqlite3_config")]
pub(super) fn tune_for_short_lives() {
    static ONCE: Once = Once::new();
    // SAFETY: the arguments have the types that SQLite documents, and this runs once, before any connection is
    // made here. If SQLite is in use already, the calls are refused and change nothing.
    ONCE.call_once(|| unsafe {
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_LOOKASIDE, 0, 0);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_PAGECACHE, std::ptr::null_mut::<u8>(), 0, 0);
    });
}

pub(super) fn connect(path: &Path) -> Result<Connection> {
    tune_for_short_lives();
    // A sandboxed agent can write the folder, and a link planted there must not lead a hook elsewhere.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    Ok(Connection::open_with_flags(path, flags)?)
}

/// Waits about ten seconds in all. SQLite's own steps are far longer than any of our transactions.
pub(super) fn wait_for_lock(attempts: i32) -> bool {
    let micros = match attempts {
        ..25 => 200 * (attempts + 1),
        25..45 => 5000,
        // The lock goes to whoever tries next, so those who have waited longest try most often.
        _ => 1000,
    };
    std::thread::sleep(Duration::from_micros(micros.unsigned_abs().into()));
    attempts < 9000
}

pub(super) fn lock_folder(dir: &Path) -> io::Result<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let folder = File::open(dir)?;
    folder.lock()?;
    Ok(folder)
}

fn start_draft(dir: &Path, draft: &Path) -> io::Result<()> {
    // A log whose database has gone would be replayed into the new one.
    for leftover in ["draft.db", "draft.db-wal", &format!("{FILE}-wal"), &format!("{FILE}-shm")] {
        match fs::remove_file(dir.join(leftover)) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    File::options().write(true).create_new(true).mode(0o600).open(draft).map(drop)
}

pub(super) fn disk_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            Error::new(Code::StoreReadOnly, error.to_string())
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::new(Code::StoreFull, error.to_string()),
        ErrorKind::NotADirectory => Error::new(Code::StoreDamaged, error.to_string()),
        _ => Error::new(Code::Io, format!("The store could not be opened: {error}.")),
    }
}
