//! Calls made through a process that stays: `elbow run`, and the MCP server.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::identity::is_subagent_of;
use super::{AGENTS, Beat, Identity, Session, State};
use crate::engine::Tx;
use crate::item::HUMAN;
use crate::memo::Memo;
use crate::process::Process;
use crate::text::digest;
use crate::{Caller, Engine, Request, Result, Span, Time};

const RUN: &str = "run";
/// A call that only reads is recorded as a sign of life no more often than this.
const BEAT_EVERY: Span = Span::minutes(1);

/// The process, and the session of its own that it can have.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Host {
    pub role: Role,
    id: String,
    agent: String,
    pid: u32,
    since: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Role {
    /// Always a session of its own, a child of whoever started it.
    Run,
    /// A session of its own only for calls that nothing else identifies. `call` is the client's id for the call.
    Mcp { call: Option<String> },
}

/// The session whose hook saw an MCP call about to be made, kept under the client's id for that call.
#[derive(Serialize, Deserialize)]
pub(crate) struct McpCall(pub(crate) String);

impl Memo for McpCall {
    const TOPIC: &'static str = "mcp";
}

impl Host {
    /// `program` is the command to be run, or the name that an MCP client gives itself. `nonce` tells apart hosts
    /// that have the same pid, as those in sandboxes do.
    pub fn new(role: Role, program: &str, pid: u32, since: Time, nonce: u64) -> Self {
        let program = program.to_lowercase();
        let known = AGENTS.iter().find(|agent| program.split(['-', '_', ' ']).next() == Some(agent));
        let word: String = program.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(24).collect();
        let agent = match (known, &role) {
            (Some(agent), _) => agent,
            (None, Role::Run) => RUN,
            (None, _) if ["", HUMAN, "user", "all", RUN].contains(&&*word) => "mcp",
            (None, _) => &word,
        };
        let prefix = if role == Role::Run { RUN } else { "mcp" };
        let id = format!("{prefix}:{:016x}", digest(&format!("{pid} {since} {nonce}")));
        Self { role, id, agent: agent.to_owned(), pid, since }
    }

    /// The session of an MCP client that calls a server with no checkout of its own.
    pub(crate) fn guest(client: &str, session: &str, is_named: bool) -> Result<Identity> {
        let mut host = Self::new(Role::Mcp { call: None }, client, 0, Time::now(), 0);
        host.id = format!("mcp:{:016x}", digest(session));
        let name = is_named.then(|| crate::text::name("session name", session)).transpose()?;
        if name.is_some_and(|name| name.eq_ignore_ascii_case(HUMAN)) {
            return Err(crate::Error::bad_input("An agent cannot act as the session `human`."));
        }
        let identity = host.identity(None);
        Ok(Identity { name: name.map_or(identity.name.clone(), str::to_owned), ..identity })
    }

    /// The id of its own session.
    pub fn session(&self) -> &str {
        &self.id
    }

    pub(super) fn agent(&self) -> &String {
        &self.agent
    }

    pub(super) fn identity(&self, parent: Option<String>) -> Identity {
        let name = format!("{}#{}", self.agent, &self.id[self.id.len() - 8..]);
        Identity { id: self.id.clone(), name, agent: self.agent.clone(), parent }
    }

    /// The session whose hook saw this call about to be made.
    pub(super) fn recorded(&self, tx: &Tx) -> Result<Option<Rc<Session>>> {
        let Role::Mcp { call: Some(call) } = &self.role else { return Ok(None) };
        McpCall::get(tx, call, "")?.map_or(Ok(None), |McpCall(id)| Session::load(tx, &id))
    }

    /// Records what a session's calling through this host says about it.
    pub(crate) fn adopt(&self, tx: &Tx, me: Rc<Session>) -> Result<Rc<Session>> {
        let (is_own, hooked) = (me.id == self.id, me.hooked || self.role != Role::Run);
        if hooked == me.hooked && (!is_own || me.process.is_some()) {
            return Ok(me);
        }
        let mut session = Session { hooked, ..Session::clone(&me) };
        if is_own {
            (session.process, session.started_at) = (Process::find(self.pid), Some(self.since));
        }
        session.save(tx)
    }
}

impl Identity {
    /// The `elbow run` that started this session's client. The client hears what is said to it.
    pub(crate) fn run(&self) -> Option<&String> {
        self.parent.as_ref().filter(|parent| is_run(parent) && !is_run(&self.id))
    }

    /// Whether it takes what waits for the next session of its agent. A subagent or a `run` is only passing through.
    pub(crate) fn hears_agent(&self) -> bool {
        !is_run(&self.id) && self.parent.as_ref().is_none_or(|parent| !is_subagent_of(&self.id, parent))
    }
}

impl Caller {
    /// Whether this is the command of a `run` acting as that run's session, rather than the run itself.
    pub(crate) fn is_command_of(&self, me: &str) -> bool {
        let is_not_host = || self.host.as_ref().is_none_or(|host| host.id != me);
        self.vouched.as_ref().map_or_else(|| is_run(me) && is_not_host(), |vouched| vouched.is_command)
    }
}

impl Session {
    pub(crate) fn is_due_a_beat(&self, now: Time) -> bool {
        self.state != State::Active || self.seen_at < Some(now - BEAT_EVERY)
    }
}

pub(crate) fn is_run(id: &str) -> bool {
    crate::team::local_part(id).strip_prefix(RUN).is_some_and(|rest| rest.starts_with(':'))
}

/// Opens an MCP call: keeps its session awake, and says where that session works. It starts no session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arrive;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arrived {
    /// The key of the worktree that the session was last seen in, if it is on record.
    pub worktree: Option<String>,
}

impl Request for Arrive {
    type Reply = Arrived;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Arrived> {
        let Some(me) = engine.read(|tx| caller.session(tx))? else { return Ok(Arrived { worktree: None }) };
        if me.is_due_a_beat(engine.now()) {
            engine.write(|tx| {
                let awake = Session::enter(tx, &me.identity(), Beat::Call)?;
                // The server's own folder says nothing of where this session works.
                Session { worktree: me.worktree.clone(), ..Session::clone(&awake) }.save(tx)
            })?;
        }
        Ok(Arrived { worktree: Some(me.worktree.clone()) })
    }
}
