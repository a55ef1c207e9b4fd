//! Running a query, on whichever database holds the store.

use rusqlite::{Connection, Statement, params_from_iter};

use super::param::{Bound, Params};
use super::shared::Database;
use super::{Row, RowResult};
use crate::{Code, Error, Result};

/// A connection with a transaction open. Queries are written for SQLite; `shared/dialect.rs` has their limits.
#[derive(Clone, Copy)]
pub(crate) enum Db<'a> {
    Own(&'a Connection),
    /// A team's database, and the number of a project in it.
    Shared(&'a Database, i64),
}

fn bound(params: &impl Params) -> Result<Vec<Bound<'_>>> {
    Ok(params.listed().into_iter().map(|param| param.bound()).collect::<RowResult<_>>()?)
}

/// A query that is put together from parts need not use its last parameters.
pub(super) fn used<'a>(statement: &Statement, params: &'a [Bound<'a>]) -> impl rusqlite::Params + use<'a> {
    params_from_iter(params.iter().take(statement.parameter_count()))
}

impl Db<'_> {
    /// Returns how many rows were changed.
    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.change(sql, &bound(&params)?)
    }

    /// Runs an `INSERT` and returns the new row's `id`.
    pub(crate) fn insert(&self, sql: &str, params: impl Params) -> Result<i64> {
        match self {
            Self::Own(connection) => self.execute(sql, params).map(|_| connection.last_insert_rowid()),
            Self::Shared(..) => {
                Ok(self.one(&format!("{sql} RETURNING id"), params, |row| row.get(0))?.unwrap_or_default())
            }
        }
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> RowResult<T>,
    ) -> Result<Option<T>> {
        let (mut read, mut found) = (Some(read), None);
        self.each_while(sql, params, |row| {
            found = read.take().map(|read| read(row)).transpose()?;
            Ok(false)
        })?;
        Ok(found)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> RowResult<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, params, |row| Ok(read(row).map(|one| all.push(one))?))?;
        Ok(all)
    }

    /// Visits each row without keeping it.
    pub(crate) fn each(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        self.each_while(sql, params, |row| visit(row).map(|()| true))
    }

    /// Visits rows for as long as `visit` says to go on. A team's database fetches them all, so bound them in SQL too.
    pub(crate) fn each_while(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<bool>,
    ) -> Result<()> {
        self.query(sql, &bound(&params)?, &mut visit)
    }

    fn change(&self, sql: &str, params: &[Bound]) -> Result<usize> {
        match self {
            Self::Own(connection) => Ok(connection.prepare_cached(sql)?.execute(params_from_iter(params))?),
            Self::Shared(database, project) => database.change(*project, sql, params),
        }
    }

    fn query(&self, sql: &str, params: &[Bound], visit: &mut dyn FnMut(&Row) -> Result<bool>) -> Result<()> {
        match self {
            Self::Own(connection) => {
                let mut statement = connection.prepare_cached(sql)?;
                let params = used(&statement, params);
                let mut rows = statement.query(params)?;
                while let Some(row) = rows.next()?
                    && visit(&Row::Live(row))?
                {}
            }
            Self::Shared(database, project) => {
                for row in database.fetch(*project, sql, params)? {
                    if !visit(&Row::Fetched(&row))? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// How many bytes of a clone's own store are in use.
    pub(crate) fn size(&self) -> Result<i64> {
        let Self::Own(connection) = self else { return Ok(0) };
        let pragma = |name| connection.query_row(&format!("PRAGMA {name}"), [], |row| row.get::<_, i64>(0));
        Ok((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?)
    }

    /// Reads every page of a clone's own store, and fails if any is unsound.
    pub(crate) fn verify(&self) -> Result<()> {
        let Self::Own(_) = self else { return Ok(()) };
        match self.one("PRAGMA integrity_check(1)", [], |row| row.get::<String>(0))? {
            Some(fault) if fault != "ok" => {
                Err(Error::new(Code::StoreDamaged, fault.trim_start_matches("*** in database main ***\n")))
            }
            _ => Ok(()),
        }
    }
}
