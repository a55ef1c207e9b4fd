//! A connection to a small team's SQLite file.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Mutex;

use rusqlite::types::Value;
use rusqlite::{CachedStatement, Connection, params_from_iter};

use super::{Access, Dialect, Statements};
use crate::store::db::used;
use crate::store::open::{tune_for_short_lives, wait_for_lock};
use crate::store::param::Bound;
use crate::{Code, Error, Result, Time};

pub(super) struct Sqlite {
    connection: Connection,
    statements: Statements<String>,
}

impl Sqlite {
    pub(super) fn open(path: &str) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|_| Error::bad_input("The database's path is empty."))?;
        create(&path).map_err(|error| Error::io(&path, &error))?;
        tune_for_short_lives();
        let mut connection = Connection::open(&path).map_err(trouble)?;
        connection.busy_handler(Some(wait_for_lock)).map_err(trouble)?;
        connection.set_prepared_statement_cache_capacity(256);
        let sqlite = Self { connection, statements: Statements::default() };
        // Changing the mode does not wait for a lock, so two servers that start at once must try again.
        let mut attempts = 0..;
        while let Err(error) = sqlite.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL") {
            if !(error.message.contains("locked") && attempts.next().is_some_and(wait_for_lock)) {
                return Err(error);
            }
        }
        Ok(sqlite)
    }

    pub(super) fn begin(&self, access: Access) -> Result<Time> {
        self.run(if access == Access::Write { "BEGIN IMMEDIATE; SAVEPOINT part" } else { "BEGIN" })
            .map(|()| Time::now())
    }

    pub(super) fn run(&self, sql: &str) -> Result<()> {
        self.connection.execute_batch(sql).map_err(trouble)
    }

    pub(super) fn change(&mut self, project: i64, sql: &str, params: &[Bound]) -> Result<usize> {
        self.prepare(project, sql)?.execute(params_from_iter(params)).map_err(trouble)
    }

    pub(super) fn fetch(&mut self, project: i64, sql: &str, params: &[Bound]) -> Result<Vec<Vec<Value>>> {
        let mut statement = self.prepare(project, sql)?;
        let (columns, params) = (statement.column_count(), used(&statement, params));
        let rows = statement.query_map(params, |row| (0..columns).map(|at| row.get(at)).collect());
        rows.and_then(Iterator::collect).map_err(trouble)
    }

    fn prepare(&mut self, project: i64, sql: &str) -> Result<CachedStatement<'_>> {
        let sql = self.statements.get_or_make(project, sql, || Ok(Dialect::Sqlite.translate(project, sql)))?;
        self.connection.prepare_cached(&sql).map_err(trouble)
    }
}

/// Makes the file private. It is opened only if it is new, since closing it would drop this process's locks on it.
fn create(path: &Path) -> std::io::Result<()> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    match File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn trouble(error: rusqlite::Error) -> Error {
    Error::new(Code::Unavailable, format!("The team's database cannot be used: {error}."))
}
