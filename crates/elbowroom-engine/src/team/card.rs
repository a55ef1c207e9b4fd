//! A card: one session as the rest of its team sees it. It holds names and times, and never a file's content.

use elbowroom_pattern::Pattern;
use serde::{Deserialize, Serialize};

use crate::claim::{Kind, Lifetime, Record, Subject};
use crate::engine::Tx;
use crate::pad::PadName;
use crate::process::Process;
use crate::session::{Session, State};
use crate::store::params;
use crate::workspace::Scope;
use crate::{Error, Result, Time, text};

/// The most claims on paths, and the most edits, on one card. Areas go first, and then the newest.
pub(super) const MAX_PATHS: usize = 200;
/// In bytes. A longer path or pattern stays at home, as PostgreSQL could not index it.
const MAX_PATH: usize = 500;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Card {
    pub(super) session: String,
    pub(super) name: String,
    agent: String,
    pub(super) parent: Option<String>,
    pub(super) worktree: String,
    intent: Option<String>,
    started_at: Option<Time>,
    pub(super) seen_at: Option<Time>,
    pub(super) quiet_at: Option<Time>,
    pub(super) ended_at: Option<Time>,
    hooked: bool,
    pub(super) process: Option<Process>,
    /// The server's to say, once it knows the session.
    pub(super) pad: Option<PadName>,
    pub(super) claims: Vec<Holding>,
    pub(super) edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Holding {
    pub(super) kind: Kind,
    key: String,
    pub(super) subject: String,
    pub(super) worktree: String,
    reason: Option<String>,
    automatic: bool,
    claimed_at: Option<Time>,
    lifetime: Lifetime,
    pub(super) process: Option<Process>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edit {
    path: String,
    worktree: String,
    at: Time,
}

/// A card on its way up.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) card: Card,
    /// Grows with each, so that one which has been overtaken on the way is ignored.
    pub(super) edition: i64,
    /// The session that has taken its place.
    pub(super) heir: Option<String>,
    /// The dead among the processes to which its claims on the server are tied.
    pub(super) dead: Vec<Process>,
}

impl Card {
    pub(super) fn of(tx: &Tx, session: &Session, claims: &[Record]) -> Result<Self> {
        let is_dead = session.state == State::Ended && session.ended_at.is_none();
        let sql = "SELECT path, worktree, at FROM edits WHERE session = ?1 AND at > ?2 ORDER BY at DESC, path LIMIT ?3";
        let recent = params![session.id, tx.now - tx.config.soft_window.span(), MAX_PATHS as i64];
        let edits = tx.db.all(sql, recent, |row| Edit::read(row, tx.now))?;
        Ok(Self {
            session: session.id.clone(),
            name: session.name.clone(),
            agent: session.agent.clone(),
            parent: session.parent.clone(),
            worktree: session.worktree.clone(),
            intent: session.intent.as_ref().map(|intent| intent.replace('\0', " ")),
            started_at: session.started_at,
            seen_at: session.seen_at,
            quiet_at: session.quiet_at,
            ended_at: session.ended_at,
            hooked: session.hooked,
            process: if is_dead { Some(Process::gone()) } else { session.process.as_ref().map(Process::afar) },
            pad: session.pad.clone(),
            claims: claims.iter().map(Holding::of).filter(|claim| claim.check().is_ok()).collect(),
            edits: edits.into_iter().filter(|edit| edit.check().is_ok()).collect(),
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.ended_at.is_some() || self.process == Some(Process::gone())
    }

    pub(super) fn session(&self, now: Time) -> Session {
        let card = self.clone();
        Session {
            id: card.session,
            name: card.name,
            agent: card.agent,
            parent: card.parent,
            worktree: card.worktree,
            intent: card.intent,
            started_at: card.started_at,
            seen_at: card.seen_at,
            quiet_at: card.quiet_at,
            ended_at: card.ended_at,
            hooked: card.hooked,
            in_turn: false,
            shared_process: None,
            process: card.process.as_ref().map(Process::afar),
            shell_words: None,
            turn: 0,
            pad: card.pad,
            state: if self.is_over() { State::Ended } else { State::by_times(card.quiet_at, None, now) },
        }
    }

    /// Turns its times from one clock's into another's.
    pub(super) fn shift(&mut self, to: impl Fn(Time) -> Time) {
        let own = [&mut self.started_at, &mut self.seen_at, &mut self.quiet_at, &mut self.ended_at];
        own.into_iter().flatten().chain(self.edits.iter_mut().map(|edit| &mut edit.at)).for_each(|at| *at = to(*at));
        self.claims.iter_mut().for_each(|claim| claim.shift(&to));
    }

    pub(super) fn rename_worktrees(&mut self, to: impl Fn(&str) -> String) {
        let claims = self.claims.iter_mut().map(|claim| &mut claim.worktree);
        let all = claims.chain(self.edits.iter_mut().map(|edit| &mut edit.worktree)).chain([&mut self.worktree]);
        all.for_each(|key| *key = to(key));
    }

    /// Refuses what no clone would send.
    pub(super) fn check(&self) -> Result<()> {
        if self.claims.len().max(self.edits.len()) > MAX_PATHS || self.claims.iter().any(|it| !it.kind.is_paths()) {
            return Err(Error::bad_input(format!("A session reports paths only, and at most {MAX_PATHS}.")));
        }
        check_names(&self.session, &self.name, &self.agent, self.parent.as_deref())?;
        self.intent.iter().try_for_each(|intent| text::line("intent", intent).map(drop))?;
        check_path(&self.worktree)?;
        self.claims.iter().try_for_each(Holding::check).and(self.edits.iter().try_for_each(Edit::check))
    }

    /// Makes the session's edits these, and so its claims, as far as `is_replaced` picks them. It writes only what
    /// differs, since each statement is a journey to the database.
    pub(super) fn replace_traces(&self, tx: &Tx, is_replaced: impl Fn(&Record) -> bool) -> Result<()> {
        let mut claims: Vec<&Holding> = self.claims.iter().collect();
        for old in Record::select(tx, "session = ?1", [&self.session])?.iter().filter(|old| is_replaced(old)) {
            let held = Holding::of(old);
            match claims.iter().position(|new| **new == held) {
                Some(same) => drop(claims.swap_remove(same)),
                None => old.delete(tx)?,
            }
        }
        claims.into_iter().try_for_each(|claim| claim.record(tx, &self.session)?.save(tx))?;

        let sql = "SELECT path, worktree, at FROM edits WHERE session = ?1";
        let before = tx.db.all(sql, [&self.session], |row| Edit::read(row, tx.now))?;
        for Edit { path, worktree, .. } in before.iter().filter(|old| !self.edits.contains(old)) {
            let sql = "DELETE FROM edits WHERE path = ?1 AND worktree = ?2 AND session = ?3";
            tx.db.execute(sql, [path, worktree, &self.session])?;
        }
        for Edit { path, worktree, at } in self.edits.iter().filter(|new| !before.contains(new)) {
            tx.db.execute("REPLACE INTO edits VALUES (?1, ?2, ?3, ?4)", params![path, worktree, self.session, at])?;
        }
        Ok(())
    }
}

pub(super) fn check_names(id: &str, name: &str, agent: &str, parent: Option<&str>) -> Result<()> {
    // A subagent's id is two of the client's.
    let mut parts =
        [id].into_iter().chain(parent).flat_map(|id| id.splitn(2, '/')).filter(|part| !part.trim().is_empty());
    parts.try_for_each(|part| text::name("session id", part).map(drop))?;
    text::name("session name", name).and(text::name("agent's name", agent)).map(drop)
}

fn check_path(path: &str) -> Result<()> {
    match path.len() > MAX_PATH || path.contains('\0') {
        true => Err(Error::bad_input(format!("{} is too long to share with a team.", text::quote(path)))),
        false => Ok(()),
    }
}

impl Holding {
    pub(super) fn of(record: &Record) -> Self {
        Self {
            kind: record.subject.kind,
            key: record.subject.key.clone(),
            subject: record.subject.shown.clone(),
            worktree: record.subject.worktree.clone(),
            reason: record.reason.as_ref().map(|reason| reason.replace('\0', " ")),
            automatic: record.automatic,
            claimed_at: record.claimed_at,
            lifetime: record.lifetime,
            process: record.process.as_ref().map(Process::afar),
        }
    }

    pub(super) fn record(&self, tx: &Tx, session: &str) -> Result<Record> {
        let worktree = self.worktree.clone();
        let subject = match self.kind {
            Kind::Item => Subject { worktree, ..Subject::item(&self.subject, tx.workspace) },
            Kind::Repo | Kind::Resource => Subject { worktree, ..Subject::named(self.kind, &self.key, tx.workspace) },
            Kind::Area | Kind::File => {
                let unreadable = |_| Error::bad_input(format!("{} is not a pattern.", text::quote(&self.key)));
                let pattern = Pattern::decode(&self.key).map_err(unreadable)?;
                Subject::paths(self.kind, &Scope { worktree, subject: self.subject.clone(), pattern })
            }
        };
        let Self { reason, automatic, claimed_at, lifetime, process, .. } = self.clone();
        let process = process.map(|process| process.seen_from(tx.seat.is_some()));
        Ok(Record { subject, session: session.to_owned(), reason, automatic, claimed_at, lifetime, process })
    }

    pub(super) fn shift(&mut self, to: impl Fn(Time) -> Time) {
        self.claimed_at = self.claimed_at.map(&to);
        if let Lifetime::Fixed { from: at, .. } | Lifetime::WentQuiet(at) = &mut self.lifetime {
            *at = to(*at);
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.reason.iter().try_for_each(|reason| text::line("reason", reason).map(drop))?;
        match self.kind.is_paths() {
            true => [&self.key, &self.subject, &self.worktree].into_iter().try_for_each(|path| check_path(path)),
            false => text::name("name", &self.subject).map(drop),
        }
    }
}

impl Edit {
    fn read(row: &crate::store::Row, now: Time) -> crate::store::RowResult<Self> {
        Ok(Self { path: row.get(0)?, worktree: row.get(1)?, at: crate::store::readable_time(row, 2)?.unwrap_or(now) })
    }

    fn check(&self) -> Result<()> {
        check_path(&self.path).and(check_path(&self.worktree))
    }
}
