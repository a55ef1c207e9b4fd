//! A team's database: PostgreSQL or one SQLite file, holding a store for each project.

mod dialect;
mod postgres;
mod schema;
mod sqlite;

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use dialect::Dialect;
use postgres::Postgres;
pub use postgres::cryptography;
use rusqlite::types::Value;
pub(crate) use schema::too_new;
use sqlite::Sqlite;

use super::Db;
use super::param::Bound;
use crate::{Code, Error, Result, Time};

/// Stands for a project where a query uses only the database's own tables.
const NO_PROJECT: i64 = 0;

/// One connection. It is made when it is first needed, and made again once it has been lost.
pub struct Database {
    url: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    connection: Option<Connection>,
    in_transaction: bool,
    /// A statement has failed, so a commit would not keep what its caller believes was written.
    is_spoilt: bool,
    /// The first part of a write begins with it, which saves a journey.
    is_part_open: bool,
}

enum Connection {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    /// Single statements, which need no transaction.
    Glance,
    Read,
    /// Writers of one project take turns, so checking and recording cannot be split by another.
    Write,
}

impl Database {
    /// `url` is `postgres://…`, or the path of a SQLite file with or without `sqlite:` before it.
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), state: Mutex::default() }
    }

    /// Runs some work on the database's own tables, as one transaction.
    pub(crate) fn transact<T>(&self, access: Access, work: impl FnOnce(Db, Time) -> Result<T>) -> Result<T> {
        let now = self.begin(NO_PROJECT, access)?;
        let done = work(self.db(), now).and_then(|done| self.commit().map(|()| done));
        done.inspect_err(|_| self.roll_back())
    }

    /// For a statement on the database's own tables that needs no transaction.
    pub(crate) fn db(&self) -> Db<'_> {
        Db::Shared(self, NO_PROJECT)
    }

    /// Returns the database's time.
    pub(crate) fn begin(&self, project: i64, access: Access) -> Result<Time> {
        self.roll_back();
        let begun = self.with(|connection| match connection {
            Connection::Sqlite(sqlite) => sqlite.begin(access),
            Connection::Postgres(postgres) => postgres.begin(project, access),
        });
        let mut state = self.state();
        (state.in_transaction, state.is_part_open) = (begun.is_ok(), access == Access::Write);
        begun
    }

    pub(crate) fn commit(&self) -> Result<()> {
        if self.state().is_spoilt {
            return Err(Error::new(Code::Unavailable, "The team's database failed, and nothing was written."));
        }
        self.run("COMMIT").map(|()| self.state().in_transaction = false)
    }

    pub(crate) fn roll_back(&self) {
        let is_lost = self.state().in_transaction && self.run("ROLLBACK").is_err();
        let mut state = self.state();
        *state = State { connection: state.connection.take().filter(|_| !is_lost), ..State::default() };
    }

    /// Starts a part of the transaction that can be taken back alone.
    pub(crate) fn begin_part(&self) -> Result<()> {
        let is_open = std::mem::take(&mut self.state().is_part_open);
        if is_open { Ok(()) } else { self.run("SAVEPOINT part") }
    }

    pub(crate) fn take_back_part(&self) -> Result<()> {
        self.run("ROLLBACK TO SAVEPOINT part").map(|()| self.state().is_spoilt = false)
    }

    pub(super) fn change(&self, project: i64, sql: &str, params: &[Bound]) -> Result<usize> {
        self.with(|connection| match connection {
            Connection::Sqlite(sqlite) => sqlite.change(project, sql, params),
            Connection::Postgres(postgres) => postgres.change(project, sql, params),
        })
    }

    pub(super) fn fetch(&self, project: i64, sql: &str, params: &[Bound]) -> Result<Vec<Vec<Value>>> {
        self.with(|connection| match connection {
            Connection::Sqlite(sqlite) => sqlite.fetch(project, sql, params),
            Connection::Postgres(postgres) => postgres.fetch(project, sql, params),
        })
    }

    fn run(&self, sql: &str) -> Result<()> {
        self.run_script(None, sql)
    }

    /// Runs statements that take no parameters. With a project they are translated, and wait for its writers.
    fn run_script(&self, project: Option<i64>, sql: &str) -> Result<()> {
        self.with(|connection| match (connection, project) {
            (Connection::Sqlite(sqlite), None) => sqlite.run(sql),
            (Connection::Sqlite(sqlite), Some(project)) => sqlite.run(&Dialect::Sqlite.translate(project, sql)),
            (Connection::Postgres(postgres), None) => postgres.run(sql),
            (Connection::Postgres(postgres), Some(project)) => {
                postgres.lock(project).and_then(|()| postgres.run(&Dialect::Postgres.translate(project, sql)))
            }
        })
    }

    fn with<T>(&self, work: impl Fn(&mut Connection) -> Result<T>) -> Result<T> {
        let mut state = self.state();
        let in_transaction = state.in_transaction;
        match state.connection.as_mut().map(&work) {
            Some(Ok(done)) => return Ok(done),
            Some(Err(error)) if in_transaction => {
                state.is_spoilt = true;
                return Err(error);
            }
            // Outside a transaction nothing is written, and the database may only have been restarted.
            _ => state.connection = None,
        }
        let mut connection = self.connect()?;
        let done = work(&mut connection)?;
        state.connection = Some(connection);
        Ok(done)
    }

    fn connect(&self) -> Result<Connection> {
        match self.url.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Connection::Postgres(Postgres::connect(&self.url)?.into())),
            Some(("sqlite", path)) => Sqlite::open(path).map(Connection::Sqlite),
            None if !self.url.contains('=') => {
                Sqlite::open(self.url.strip_prefix("sqlite:").unwrap_or(&self.url)).map(Connection::Sqlite)
            }
            _ => Err(Error::bad_input("The database must be postgres://USER@HOST/NAME, or the path of a SQLite file.")),
        }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Queries as they have been made ready for each project.
struct Statements<T>(HashMap<(i64, String), T>);

impl<T> Default for Statements<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone> Statements<T> {
    const LIMIT: usize = 2000;

    fn get_or_make(&mut self, project: i64, sql: &str, make: impl FnOnce() -> Result<T>) -> Result<T> {
        let key = (project, sql.to_owned());
        if let Some(ready) = self.0.get(&key) {
            return Ok(ready.clone());
        }
        if self.0.len() >= Self::LIMIT {
            self.0.clear();
        }
        make().inspect(|ready| drop(self.0.insert(key, ready.clone())))
    }
}
