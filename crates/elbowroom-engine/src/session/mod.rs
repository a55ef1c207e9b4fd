//! Sessions: one conversation of one agent, or one person's terminal.

mod announced;
mod crowd;
mod host;
mod identity;
mod lifecycle;
mod lookup;
mod past;
mod requests;
mod runner;
pub(crate) mod shell_record;
mod viewer;
mod vouched;

use std::rc::Rc;

pub(crate) use announced::Announced;
pub use announced::TakeAnnounced;
pub use crowd::CROWD;
pub(crate) use crowd::{short, short_in_crowd};
pub use host::{Arrive, Arrived, Host, Role};
pub(crate) use host::{McpCall, is_run};
pub(crate) use identity::{AGENTS, Identity};
pub use identity::{Caller, Conversation};
pub(crate) use lifecycle::{Beat, HookBeat, OPEN_SHELL};
pub(crate) use past::Past;
pub use requests::{Done, Finished, SetIntent};
pub(crate) use runner::Prompters;
use serde::{Deserialize, Serialize};
use strum::AsRefStr;
pub(crate) use viewer::Viewer;
pub use vouched::Vouched;

use crate::engine::Tx;
use crate::pad::PadName;
use crate::process::Process;
use crate::store::{Json, Params, Row, RowResult, params, readable_time};
use crate::team::Topic;
use crate::{Result, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Active,
    Quiet,
    Ended,
}

impl State {
    fn probed(self, process: Option<&Process>) -> Self {
        if self != Self::Ended && process.is_some_and(Process::is_dead) { Self::Ended } else { self }
    }

    pub(crate) fn by_times(quiet_at: Option<Time>, ended_at: Option<Time>, now: Time) -> Self {
        match quiet_at {
            _ if ended_at.is_some() => Self::Ended,
            Some(quiet_at) if now < quiet_at => Self::Active,
            _ => Self::Quiet,
        }
    }
}

/// A session as others see it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Who {
    /// The full id.
    pub session: String,
    /// The form to show, such as `claude#3f9a2c71`. `--session` accepts it too.
    pub name: String,
    pub agent: String,
    pub intent: Option<String>,
    pub session_state: State,
    pub active_at: Option<Time>,
    /// The pad that it is attached to.
    pub pad: Option<PadName>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Session {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) agent: String,
    pub(crate) parent: Option<String>,
    pub(crate) worktree: String,
    pub(crate) intent: Option<String>,
    pub(crate) started_at: Option<Time>,
    pub(crate) seen_at: Option<Time>,
    /// Stored rather than derived, so that a change of settings cannot wake a session or revive its claims.
    pub(crate) quiet_at: Option<Time>,
    pub(crate) ended_at: Option<Time>,
    /// Whether something reports this session's activity, so that its silence means something.
    pub(crate) hooked: bool,
    pub(crate) in_turn: bool,
    /// Whether its process serves several windows, and so has the environment of another terminal. Only hooks tell.
    pub(crate) shared_process: Option<bool>,
    pub(crate) process: Option<Process>,
    pub(crate) shell_words: Option<String>,
    /// Grows with each turn, and can be compared between sessions.
    pub(crate) turn: i64,
    pub(crate) pad: Option<PadName>,
    pub(crate) state: State,
}

/// What the life of a session's claims depends on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vitals {
    pub(crate) state: State,
    pub(crate) quiet_at: Option<Time>,
}

/// Deeper chains of parents than this are not followed, which also ends a cycle.
const MAX_DEPTH: usize = 16;

impl Session {
    /// Reads a row, judging it by its times alone.
    fn read(row: &Row, now: Time) -> RowResult<Self> {
        let (quiet_at, ended_at) = (readable_time(row, 8)?, readable_time(row, 9)?);
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            agent: row.get(2)?,
            parent: row.get(3)?,
            worktree: row.get(4)?,
            intent: row.get(5)?,
            started_at: readable_time(row, 6)?,
            seen_at: readable_time(row, 7)?,
            quiet_at,
            ended_at,
            hooked: row.get(10)?,
            in_turn: row.get(11)?,
            shared_process: row.get(12)?,
            process: row.get::<Option<Json<Process>>>(13)?.map(|json| json.0),
            shell_words: row.get(14)?,
            turn: row.get(15)?,
            pad: row.get::<Option<Json<PadName>>>(16)?.map(|json| json.0),
            state: State::by_times(quiet_at, ended_at, now),
        })
    }

    fn probed(self) -> Self {
        Self { state: self.state.probed(self.process.as_ref()), ..self }
    }

    pub(crate) fn vitals(&self) -> Vitals {
        Vitals { state: self.state, quiet_at: self.quiet_at }
    }

    /// Reads `quiet_at`, `ended_at` and `process`, from the column `first` on, unless the session has been probed already.
    pub(crate) fn read_vitals(tx: &Tx, id: &str, row: &Row, first: usize) -> RowResult<Vitals> {
        if let Some(Some(loaded)) = tx.sessions.borrow().get(id) {
            return Ok(loaded.vitals());
        }
        let (quiet_at, process) = (readable_time(row, first)?, row.get::<Option<Json<Process>>>(first + 2)?);
        let state = State::by_times(quiet_at, readable_time(row, first + 1)?, tx.now);
        Ok(Vitals { state: state.probed(process.as_ref().map(|json| &json.0)), quiet_at })
    }

    fn unprobed(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Self::current(tx, id)?.map_or_else(|| Self::from_past(tx, id), |session| Ok(Some(session)))
    }

    fn current(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.db.one("SELECT * FROM sessions WHERE id = ?1", [id], |row| Self::read(row, tx.now))
    }

    pub(crate) fn load(tx: &Tx, id: &str) -> Result<Option<Rc<Self>>> {
        if let Some(known) = tx.sessions.borrow().get(id) {
            return Ok(known.clone());
        }
        let session = Self::unprobed(tx, id)?.map(|session| Rc::new(session.probed()));
        tx.sessions.borrow_mut().insert(id.to_owned(), session.clone());
        Ok(session)
    }

    /// The sessions whose rows meet an SQL condition, most recently seen first. Past ones have no rows.
    pub(crate) fn select(tx: &Tx, condition: &str, params: impl Params) -> Result<Vec<Rc<Self>>> {
        let sql = format!("SELECT * FROM sessions WHERE {condition}");
        let mut known = tx.sessions.borrow_mut();
        let remembered =
            |session: Self| known.entry(session.id.clone()).or_insert_with(|| Some(Rc::new(session.probed()))).clone();
        let rows = tx.db.all(&sql, params, |row| Self::read(row, tx.now))?;
        let mut found: Vec<_> = rows.into_iter().filter_map(remembered).collect();
        // SQLite would copy each row to sort it.
        found.sort_by(|one, other| other.seen_at.cmp(&one.seen_at).then_with(|| one.id.cmp(&other.id)));
        Ok(found)
    }

    /// On a server, loads in one statement the sessions whose claims meet an SQL condition.
    pub(crate) fn foresee_holders(tx: &Tx, condition: &str, params: impl Params) -> Result<()> {
        let holders = format!("id IN (SELECT session FROM claims WHERE {condition})");
        tx.seat.map(|_| Self::select(tx, &holders, params)).transpose().map(drop)
    }

    pub(crate) fn save(self, tx: &Tx) -> Result<Rc<Self>> {
        tx.db.execute(
            "REPLACE INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)",
            params![
                self.id,
                self.name,
                self.agent,
                self.parent,
                self.worktree,
                self.intent,
                self.started_at,
                self.seen_at,
                self.quiet_at,
                self.ended_at,
                self.hooked,
                self.in_turn,
                self.shared_process,
                self.process.as_ref().map(Json),
                self.shell_words,
                self.turn,
                self.pad.as_ref().map(Json),
            ],
        )?;
        tx.touch(Topic::Session, &self.id);
        let saved = Rc::new(self);
        tx.sessions.borrow_mut().insert(saved.id.clone(), Some(saved.clone()));
        Ok(saved)
    }

    /// The ids from `parent` upwards.
    pub(crate) fn ancestors(tx: &Tx, parent: Option<&str>) -> Result<Vec<String>> {
        let mut line = Vec::new();
        let mut next = parent.map(str::to_owned);
        while let Some(id) = next.filter(|_| line.len() < MAX_DEPTH) {
            next = Self::load(tx, &id)?.and_then(|session| session.parent.clone());
            line.push(id);
        }
        Ok(line)
    }

    /// Whether the client runs this session inside its parent's conversation.
    pub(crate) fn is_subagent(&self) -> bool {
        self.parent.as_deref().is_some_and(|parent| identity::is_subagent_of(&self.id, parent))
    }

    /// Unlike `hooked`, this does not count MCP calls.
    pub(crate) fn has_fired_a_hook(&self) -> bool {
        self.shared_process.is_some()
    }

    pub(crate) fn shares_its_process(&self) -> bool {
        self.shared_process == Some(true)
    }

    pub(crate) fn viewer(&self, tx: &Tx) -> Result<Viewer> {
        Viewer::new(tx, &self.id, self.parent.as_deref())
    }

    pub(crate) fn who(&self) -> Who {
        Who {
            session: self.id.clone(),
            name: self.name.clone(),
            agent: self.agent.clone(),
            intent: self.intent.clone(),
            session_state: self.state,
            active_at: self.seen_at,
            pad: self.pad.clone(),
        }
    }
}

impl Who {
    /// The shown name of a session, if there is one.
    pub(crate) fn name_of(tx: &Tx, id: Option<&str>) -> Result<Option<String>> {
        id.map(|id| Self::of(tx, id).map(|who| who.name)).transpose()
    }

    /// Describes any session id, also one whose record has been pruned.
    pub(crate) fn of(tx: &Tx, id: &str) -> Result<Self> {
        Ok(Session::load(tx, id)?.map(|session| session.who()).unwrap_or_else(|| Self {
            session: id.to_owned(),
            name: id.to_owned(),
            agent: String::new(),
            intent: None,
            session_state: State::Ended,
            active_at: None,
            pad: None,
        }))
    }
}
