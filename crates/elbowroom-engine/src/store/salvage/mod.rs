//! Building a new store out of a damaged one, and putting it in that one's place while others have it open.

mod log;
mod pages;
mod rows;

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use log::Log;
use pages::{PAGE, Pages};
use rows::Tables;
pub(crate) use rows::Traces;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rustix::fs::{Mode, OFlags};

use super::open::{connect, disk_error, lock_folder, wait_for_lock};
use super::{FILE, Store};
use crate::{Code, Error, Result, Time};

const LOG: &str = "elbow.db-wal";
/// How the name of a folder with damaged files begins.
const COPY: &str = "damaged-";
const LOG_INDEX: &str = "elbow.db-shm";

/// Keeps a second repair waiting, and anyone who would start a new store.
pub(crate) struct Repairing {
    dir: PathBuf,
    _lock: File,
}

/// The damaged files' content. For as long as this lasts, nobody writes to them.
pub(crate) struct Wreck<'a> {
    dir: &'a Path,
    database: Vec<u8>,
    log: Vec<u8>,
    _writer: Option<Connection>,
    /// Closing it would drop the writer's lock.
    _file: File,
}

pub(crate) struct Salvaged {
    pub(crate) pages: usize,
    pub(crate) unreadable_pages: usize,
    pub(crate) traces: Traces,
}

impl Store {
    /// Fails if the log holds commits that SQLite passes over in silence.
    pub(crate) fn verify_log(&self) -> Result<()> {
        let has_stranded = || Ok::<_, Error>(!Log::read(&read_log(&self.dir)?).stranded.is_empty());
        // A writer may have started the log afresh during one reading.
        match has_stranded()? && has_stranded()? {
            true => Err(Error::new(Code::StoreDamaged, "its log has a fault, which hides the latest writes")),
            false => Ok(()),
        }
    }
}

impl Repairing {
    pub(crate) fn begin(dir: &Path) -> Result<Self> {
        Ok(Self { dir: dir.to_owned(), _lock: lock_folder(dir).map_err(disk_error)? })
    }

    /// An empty folder for the new store.
    pub(crate) fn draft_folder(&self) -> Result<PathBuf> {
        let folder = self.dir.join("draft.db.repair");
        unless_missing(fs::remove_dir_all(&folder)).map(|_| folder)
    }

    pub(crate) fn seize(&self) -> Result<Wreck<'_>> {
        let mut file = open(&self.dir.join(FILE)).map_err(disk_error)?;
        // SQLite would take an empty file for a new database, and delete its log.
        let writer = match (file.metadata().map_err(disk_error)?.len() >= 512).then(|| self.write_lock()) {
            Some(Err(error)) if error.code == Code::StoreBusy => return Err(error),
            // Where the damage keeps us from the lock, it keeps everyone from it.
            other => other.and_then(Result::ok),
        };
        let mut database = Vec::new();
        file.read_to_end(&mut database).map_err(disk_error)?;
        Ok(Wreck { dir: &self.dir, database, log: read_log(&self.dir)?, _writer: writer, _file: file })
    }

    fn write_lock(&self) -> Result<Connection> {
        let mut connection = connect(&self.dir.join(FILE))?;
        connection.busy_handler(Some(wait_for_lock))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch("BEGIN IMMEDIATE")?;
        Ok(connection)
    }
}

impl Wreck<'_> {
    /// Copies every row that can be read into a new store, in which a transaction is open.
    pub(crate) fn salvage_into(&self, new: &Store) -> Result<Salvaged> {
        new.connection.execute_batch("PRAGMA cache_size = 16000")?;
        // The schema is made first, so a store's roots are among its first pages.
        let first_pages: u32 = new.connection.query_row("PRAGMA page_count", [], |row| row.get(0))?;
        let (mut tables, log) = (Tables::of(&new.connection)?, Log::read(&self.log));
        let whole = self.database.chunks_exact(PAGE);
        let mut cut_short = whole.remainder().to_vec();
        cut_short.resize(cut_short.len().next_multiple_of(PAGE), 0);
        let current = (1..).zip(whole.chain(cut_short.chunks_exact(PAGE))).chain(log.sound.iter().copied());

        let mut pages = Pages::new(current.clone());
        pages.walk((1..=first_pages).rev().collect(), |record| tables.add(record, true))?;
        pages.walk(pages.strays(), |record| tables.add(record, false))?;
        if !log.stranded.is_empty() {
            pages = Pages::new(current.chain(log.stranded.iter().copied()));
            pages.walk(pages.strays(), |record| tables.add(record, false))?;
        }
        let (pages, unreadable_pages) = pages.tally();
        Ok(Salvaged { pages, unreadable_pages, traces: tables.traces })
    }

    /// Returns the folder that holds the copy.
    pub(crate) fn keep_copy(&self, now: Time) -> Result<PathBuf> {
        let name = format!("{COPY}{}", now.to_string().replace(':', ""));
        let mut folder = self.dir.join(&name);
        let mut number = 1;
        loop {
            number += 1;
            match DirBuilder::new().mode(0o700).create(&folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    folder.set_file_name(format!("{name}-{number}"))
                }
                made => break made.map_err(disk_error)?,
            }
        }
        let write = |(name, bytes): (&str, &Vec<u8>)| {
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(folder.join(name))?;
            file.write_all(bytes).and_then(|()| file.sync_all())
        };
        let written = [(FILE, &self.database), (LOG, &self.log)].into_iter().try_for_each(write);
        written.and_then(|()| File::open(&folder)?.sync_all()).map_err(|error| Error::io(&folder, &error))?;
        Ok(folder)
    }

    /// The database goes first, so that no new process pairs it with another's log. One that has it open already finds
    /// it gone as soon as it gets the write lock.
    pub(crate) fn replace_with(self, draft_folder: &Path) -> Result<()> {
        for name in [FILE, LOG, LOG_INDEX] {
            unless_missing(fs::remove_file(self.dir.join(name)))?;
        }
        fs::rename(draft_folder.join(FILE), self.dir.join(FILE)).map_err(disk_error)?;
        File::open(self.dir).and_then(|dir| dir.sync_all()).map_err(disk_error)
    }
}

/// What is erased from the store must not live on in the copies that repairs have kept.
pub(crate) fn delete_copies(dir: &Path) -> Result<()> {
    let folders = fs::read_dir(dir).into_iter().flatten().flatten();
    let is_copy = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().starts_with(COPY);
    let mut copies = folders.filter(is_copy).map(|entry| entry.path()).filter(|copy| copy.join(FILE).exists());
    copies.try_for_each(|copy| unless_missing(fs::remove_dir_all(copy)))
}

/// Whoever can write the folder could leave a link or a pipe there.
fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

fn read_log(dir: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    unless_missing(open(&dir.join(LOG)).and_then(|mut log| log.read_to_end(&mut bytes))).map(|()| bytes)
}

fn unless_missing<T>(done: io::Result<T>) -> Result<()> {
    match done {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(disk_error(error)),
        _ => Ok(()),
    }
}
