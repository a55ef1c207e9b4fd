//! Making a team's database and its projects, and bringing them up to date.

use super::{Access, Database, NO_PROJECT};
use crate::store::schema::MIGRATIONS;
use crate::store::{Db, params};
use crate::{Code, Error, Result};

/// A released migration never changes: add another.
const OWN_MIGRATIONS: &[&str] = &[include_str!("001.sql")];

impl Database {
    /// One transaction under one lock, so servers that start together take turns, and one that is killed harms nothing.
    pub fn upgrade(&self) -> Result<()> {
        self.transact(Access::Write, |db, _| {
            self.run("CREATE TABLE IF NOT EXISTS elbow_format (format BIGINT)")?;
            let format = db.one("SELECT format FROM elbow_format", [], |row| row.get(0))?.unwrap_or(0);
            if self.migrate(NO_PROJECT, format, OWN_MIGRATIONS)? {
                db.execute("DELETE FROM elbow_format", [])?;
                db.execute("INSERT INTO elbow_format VALUES (?1)", [OWN_MIGRATIONS.len() as i64])?;
            }
            for (project, format) in db.all("SELECT id, format FROM elbow_projects", [], |row| row.try_into())? {
                self.upgrade_project(db, project, format)?;
            }
            Ok(())
        })
    }

    /// Fails unless the database answers, and no newer server has upgraded it.
    pub fn check_format(&self) -> Result<()> {
        let sql = "SELECT 1 FROM elbow_format WHERE format > ?1 UNION SELECT 1 FROM elbow_projects WHERE format > ?2";
        let known = [OWN_MIGRATIONS.len() as i64, MIGRATIONS.len() as i64];
        self.db().one(sql, known, |_| Ok(()))?.map_or(Ok(()), |()| Err(too_new()))
    }

    /// The number of the project of this name, which is made if it is new.
    pub(crate) fn project(&self, name: &str) -> Result<i64> {
        self.transact(Access::Write, |db, _| {
            if let Some(known) = db.one("SELECT id FROM elbow_projects WHERE name = ?1", [name], |row| row.get(0))? {
                return Ok(known);
            }
            let project = db.insert("INSERT INTO elbow_projects (name, format) VALUES (?1, 0)", [name])?;
            self.upgrade_project(db, project, 0).map(|()| project)
        })
    }

    fn upgrade_project(&self, db: Db, project: i64, format: u32) -> Result<()> {
        if self.migrate(project, format, MIGRATIONS)? {
            // A clone has few edits, and would pay for this in every hook.
            let index = format!("CREATE INDEX IF NOT EXISTS p{project}_edits_by_session ON edits (session)");
            self.run_script(Some(project), &index)?;
            let sql = "UPDATE elbow_projects SET format = ?2 WHERE id = ?1";
            db.execute(sql, params![project, MIGRATIONS.len() as i64])?;
        }
        Ok(())
    }

    /// Returns whether there was anything to do.
    fn migrate(&self, project: i64, format: u32, migrations: &[&str]) -> Result<bool> {
        let missing = migrations.get(format as usize..).ok_or_else(too_new)?;
        missing.iter().try_for_each(|migration| self.run_script(Some(project), migration))?;
        Ok(!missing.is_empty())
    }
}

pub(crate) fn too_new() -> Error {
    Error::new(Code::Version, "The team's database was written by a newer elbow, and has not been touched.")
        .hint("Upgrade elbow on the server.")
}
