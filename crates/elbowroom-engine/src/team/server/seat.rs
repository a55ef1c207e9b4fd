//! A project's store in a team's database. All that one request reads and writes there is one transaction.

use std::cell::Cell;
use std::sync::Arc;

use serde_json::value::RawValue;

use super::Pass;
use crate::config::Config;
use crate::session::{Host, Identity, Vouched};
use crate::store::shared::Access;
use crate::store::{Db, Json};
use crate::team::origin::NO_CLONE;
use crate::team::{Afar, Database, Origin};
use crate::{Caller, Clock, Code, Engine, Error, Result, Time, Workspace};

pub struct Seat {
    pub(crate) database: Arc<Database>,
    pub(super) project: i64,
    /// In place of the database's.
    pub(crate) clock: Option<Clock>,
    visitor: Option<Visitor>,
    open: Cell<Option<(Access, Time)>>,
    writes: Cell<u32>,
}

struct Visitor {
    pass: Pass,
    origin: Origin,
    settings: Vec<(String, String)>,
}

impl Seat {
    /// For whoever has the database itself. The project is made if it is new.
    pub fn new(database: Arc<Database>, project: &str, clock: Option<Clock>) -> Result<Self> {
        let (open, writes) = Default::default();
        Ok(Self { project: database.project(project)?, database, clock, visitor: None, open, writes })
    }

    pub(super) fn visited(
        database: Arc<Database>,
        pass: Pass,
        origin: Origin,
        settings: &[(String, String)],
        clock: Option<Clock>,
    ) -> Self {
        let (project, (open, writes)) = (pass.project_id, Default::default());
        let visitor = Some(Visitor { pass, origin, settings: settings.to_vec() });
        Self { database, project, clock, visitor, open, writes }
    }

    pub(crate) fn db(&self) -> Db<'_> {
        Db::Shared(&self.database, self.project)
    }

    pub(crate) fn pass(&self) -> Option<&Pass> {
        self.visitor.as_ref().map(|visitor| &visitor.pass)
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.visitor.as_ref().map(|visitor| &visitor.origin)
    }

    pub(crate) fn config(&self) -> Result<Config> {
        self.visitor.as_ref().map_or_else(|| Config::load(&self.db()), |it| Ok(Config::with_lifetimes(&it.settings)))
    }

    /// Sees to it that a transaction with at least this access is open, and returns its time.
    pub(crate) fn open(&self, access: Access) -> Result<Time> {
        if let Some((_, now)) = self.open.get().filter(|(open, _)| *open >= access) {
            return Ok(now);
        }
        if access == Access::Write && self.pass().is_some_and(|pass| !pass.may_write) {
            return Err(Pass::read_only());
        }
        self.open.set(None);
        let admitted_at = self.pass().filter(|_| access == Access::Glance).map(|pass| pass.admitted_at);
        let told = admitted_at.map_or_else(|| self.database.begin(self.project, access), Ok)?;
        let now = self.clock.as_ref().map_or(told, |clock| clock());
        self.open.set(Some((access, now)));
        Ok(now)
    }

    /// How many parts of the transaction have been kept.
    pub(super) fn writes(&self) -> u32 {
        self.writes.get()
    }

    pub(crate) fn keep_part(&self) {
        self.writes.set(self.writes() + 1);
    }

    /// Ends the transaction, keeping what it wrote only if all went well.
    pub(crate) fn conclude<T>(&self, outcome: Result<T>) -> Result<T> {
        let outcome = match self.open.take() {
            Some((Access::Write, _)) => outcome.and_then(|reply| self.database.commit().map(|()| reply)),
            _ => outcome,
        };
        self.database.roll_back();
        outcome.map_err(|error| match error.code {
            Code::StoreDamaged => Error::new(Code::Unavailable, format!("The team's database is damaged: {error}.")),
            _ => error,
        })
    }

    pub(super) fn recall(&self, id: &str) -> Result<Option<Box<RawValue>>> {
        let sql = "SELECT body FROM elbow_replies WHERE project = ?1 AND id = ?2";
        self.db().one(sql, (self.project, id), |row| Ok(row.get::<Json<_>>(0)?.0))
    }

    pub(super) fn forget(&self, id: &str) -> Result<()> {
        self.db().execute("DELETE FROM elbow_replies WHERE project = ?1 AND id = ?2", (self.project, id)).map(drop)
    }

    pub(super) fn remember(&self, id: &str, reply: &RawValue, now: Time) -> Result<()> {
        let sql = "INSERT INTO elbow_replies VALUES (?1, ?2, ?3, ?4)";
        self.db().execute(sql, (self.project, id, now, reply.get())).map(drop)
    }
}

impl Pass {
    /// The engine and the caller for a session that has no checkout. It counts as a worktree of its own.
    pub fn guest(&self, database: Arc<Database>, clock: Option<Clock>, guest: &Guest) -> Result<(Engine, Caller)> {
        let origin = Origin { person: self.person.clone(), clone: NO_CLONE.to_owned() };
        let (identity, is_hooked) = match guest {
            Guest::Nobody => (None, false),
            Guest::Person => (Some(Identity::human()), false),
            Guest::Agent { client, session, is_named } => (Some(Host::guest(client, session, *is_named)?), true),
        };
        let workspace = Workspace::afar(origin.qualify(identity.as_ref().map_or("", |me| &me.id)), Afar::default());
        let me = identity.map(|identity| Vouched {
            identity,
            worktree: String::new(),
            inherited: None,
            is_command: false,
            is_hooked,
        });
        let caller = me.map(|me| me.abroad(&origin)).transpose()?.unwrap_or_default();
        Ok((Engine::seated(workspace, Seat::visited(database, self.clone(), origin, &[], clock)), caller))
    }
}

#[derive(Debug, Clone)]
pub enum Guest {
    /// It can only read.
    Nobody,
    /// At the web board.
    Person,
    /// `client` is what it calls itself, and `session` whatever stays the same for one conversation.
    Agent { client: String, session: String, is_named: bool },
}
