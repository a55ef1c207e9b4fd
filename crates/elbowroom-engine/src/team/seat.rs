//! A project's store in a team's database. All that one request reads and writes there is one transaction.

use std::cell::Cell;
use std::sync::Arc;

use super::Database;
use crate::config::Config;
use crate::store::Db;
use crate::store::shared::Access;
use crate::{Clock, Engine, Result, Time};

pub struct Seat {
    pub(crate) database: Arc<Database>,
    project: i64,
    /// In place of the database's.
    clock: Option<Clock>,
    open: Cell<Option<(Access, Time)>>,
}

impl Seat {
    /// The project is made if it is new.
    pub fn new(database: Arc<Database>, project: &str, clock: Option<Clock>) -> Result<Self> {
        Ok(Self { project: database.project(project)?, database, clock, open: Cell::default() })
    }

    pub(crate) fn db(&self) -> Db<'_> {
        Db::Shared(&self.database, self.project)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        Config::load(&self.db())
    }

    /// Sees to it that a transaction with at least this access is open, and returns its time.
    pub(crate) fn open(&self, access: Access) -> Result<Time> {
        if let Some((_, now)) = self.open.get().filter(|(open, _)| *open >= access) {
            return Ok(now);
        }
        self.open.set(None);
        let told = self.database.begin(self.project, access)?;
        let now = self.clock.as_ref().map_or(told, |clock| clock());
        self.open.set(Some((access, now)));
        Ok(now)
    }

    /// Ends the transaction, keeping what it wrote only if all went well.
    pub(crate) fn conclude<T>(&self, _: &Engine, outcome: Result<T>) -> Result<T> {
        let outcome = match self.open.take() {
            Some((Access::Write, _)) => outcome.and_then(|reply| self.database.commit().map(|()| reply)),
            _ => outcome,
        };
        self.database.roll_back();
        outcome
    }
}
