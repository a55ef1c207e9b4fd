//! Working out which session is calling.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Beat, Host, Role, Session, State, Viewer, Vouched, host, shell_record};
use crate::engine::Tx;
use crate::item::HUMAN;
use crate::process::Process;
use crate::team::{is_afar, place_of};
use crate::text::{self, digest, quote};
use crate::{Code, Engine, Error, Result};

/// The agents that can be named before any of their sessions has been seen.
pub(crate) const AGENTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"];
/// The agent of a named session that no client runs.
const NO_AGENT: &str = "cli";

/// Everything that a surface knows about who is calling, strongest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Caller {
    /// From `--session`.
    pub named: Option<String>,
    /// From `ELBOW_SESSION`.
    pub inherited: Option<String>,
    /// The command's own arguments, to be found in a pre-tool record.
    pub arguments: Vec<String>,
    /// From the clients' variables. There are several when one client was started from another's shell.
    pub conversations: Vec<Conversation>,
    /// Whether this is a hook, whose one conversation is beyond doubt.
    pub is_hook: bool,
    /// The processes above the command, nearest first, for a client whose variables do not name its conversation.
    pub ancestry: Vec<u32>,
    /// Something that stays the same for as long as one terminal is open.
    pub terminal: Option<String>,
    /// The long-lived process that the call comes through.
    pub host: Option<Host>,
    /// On a server, which can see none of the above.
    #[serde(skip)]
    pub vouched: Option<Box<Vouched>>,
}

/// A conversation as its client names it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversation {
    pub agent: String,
    pub id: String,
    pub subagent: Option<String>,
    /// False where a subagent's call looks just like its parent's.
    pub marks_subagents: bool,
}

/// A session that may not have a record yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) agent: String,
    pub(crate) parent: Option<String>,
}

impl Caller {
    pub fn named(name: &str) -> Self {
        Self { named: Some(name.to_owned()), ..Self::default() }
    }

    pub(crate) fn of_hook(conversation: Conversation) -> Self {
        Self { conversations: vec![conversation], is_hook: true, ..Self::default() }
    }

    pub(crate) fn identify(&self, tx: &Tx) -> Result<Identity> {
        if let Some(vouched) = &self.vouched {
            return Ok(vouched.identity.clone());
        }
        if tx.origin().is_some_and(|origin| !origin.has_clone()) {
            return Err(Error::new(Code::NoIdentity, "This call belongs to no session.")
                .hint("Send back the Mcp-Session-Id that `initialize` gave, or set the header Elbow-Session: NAME."));
        }
        if let (true, [only]) = (self.is_hook, self.conversations.as_slice()) {
            return only.identity();
        }
        let Some(host) = &self.host else { return self.in_shell(tx) };
        if host.role == Role::Run {
            return Ok(match Session::load(tx, host.session())? {
                Some(known) => known.identity(),
                None => host.identity(unless_nobody(self.in_shell(tx))?.map(|parent| parent.id)),
            });
        }
        match (&self.named, self.conversations.as_slice(), host.recorded(tx)?, &self.inherited) {
            (None, [only], _, _) => only.identity(),
            (None, _, Some(session), _) => Ok(session.identity()),
            (Some(name), ..) | (.., Some(name)) => self.by_name(tx, name),
            _ => Ok(host.identity(None)),
        }
    }

    /// For a read, which works with no identity too.
    pub(crate) fn identity(&self, tx: &Tx) -> Result<Option<Identity>> {
        let Some(identity) = unless_nobody(self.identify(tx))? else { return Ok(None) };
        Ok(Some(Session::load(tx, &identity.id)?.map_or(identity, |known| known.identity())))
    }

    /// Starts the caller's session, or keeps it awake.
    pub(crate) fn enter(&self, tx: &Tx) -> Result<Rc<Session>> {
        if let Some(vouched) = &self.vouched {
            return vouched.enter(tx);
        }
        let me = Session::enter(tx, &self.identify(tx)?, Beat::Call)?;
        match &self.host {
            Some(host) => host.adopt(tx, me),
            None => Ok(me),
        }
    }

    fn in_shell(&self, tx: &Tx) -> Result<Identity> {
        if let Some(name) = &self.named {
            return self.by_name(tx, name);
        }
        if let Some(name) = &self.inherited
            && !self.has_foreign_environment(tx)?
        {
            return self.by_name(tx, name);
        }
        let nearest = self.by_ancestry(tx)?;
        let conversations = nearest.as_ref().map_or(&*self.conversations, std::slice::from_ref);
        if let Some(session) = self.by_shell_record(tx, conversations)? {
            return Ok(session.identity());
        }
        match (conversations, &self.terminal) {
            ([only], _) => only.identity(),
            ([], Some(terminal)) => {
                let handle = format!("{:08x}", digest(terminal) >> 32);
                let (id, name) = (format!("terminal-{handle}"), format!("human#{handle}"));
                Ok(Identity { id, name, agent: HUMAN.to_owned(), parent: None })
            }
            ([], None) => Err(Error::new(Code::NoIdentity, "This call belongs to no session.")
                .hint("Pass --session NAME or set ELBOW_SESSION=NAME, and keep the same name for all your calls.")),
            (several, _) => {
                let identities = several.iter().map(Conversation::identity).collect::<Result<Vec<_>>>()?;
                Err(ambiguous(identities.iter().map(|identity| &*identity.name)))
            }
        }
    }

    /// The standpoint for a read, which works with no identity too.
    pub(crate) fn viewer(&self, tx: &Tx) -> Result<Viewer> {
        self.identity(tx)?.map_or_else(|| Ok(Viewer::default()), |me| Viewer::new(tx, &me.id, me.parent.as_deref()))
    }

    /// The caller as the author of changes. A client started under `ELBOW_SESSION` claims in that session's name,
    /// but its hooks put its edits down to its own conversation.
    pub(crate) fn as_author(&self, engine: &Engine) -> Result<Self> {
        if self.named.is_some() || self.inherited.is_none() {
            return Ok(self.clone());
        }
        let inner = Self { inherited: None, ..self.clone() };
        engine.read(|tx| {
            let (outer, conversation) = (self.viewer(tx)?, inner.viewer(tx)?);
            Ok(if conversation.ancestors.iter().any(|ancestor| outer.is(ancestor)) { inner } else { self.clone() })
        })
    }

    /// The caller's session, if it has one on record.
    pub(crate) fn session(&self, tx: &Tx) -> Result<Option<Rc<Session>>> {
        self.viewer(tx)?.id.map_or(Ok(None), |id| Session::load(tx, &id))
    }

    fn by_name(&self, tx: &Tx, name: &str) -> Result<Identity> {
        let name = text::name("session name", name)?;
        let is_agent = !self.conversations.is_empty()
            || !self.ancestry.is_empty()
            || self.host.as_ref().is_some_and(|host| host.role != Role::Run);
        if is_agent && name.eq_ignore_ascii_case(HUMAN) {
            return Err(Error::bad_input("An agent cannot act as the session `human`."));
        }
        if is_afar(name) {
            return Err(Error::bad_input(format!("{} is a session of another clone.", quote(name))));
        }
        if let Some(session) = Session::find(tx, name)? {
            return Ok(session.identity());
        }
        let agent = match self.conversations.as_slice() {
            [only] => &only.agent,
            _ if name == HUMAN => HUMAN,
            _ => NO_AGENT,
        };
        Ok(Identity { id: name.to_owned(), name: name.to_owned(), agent: agent.to_owned(), parent: None })
    }

    fn has_foreign_environment(&self, tx: &Tx) -> Result<bool> {
        for conversation in &self.conversations {
            if Session::load(tx, &conversation.id)?.is_some_and(|session| session.shares_its_process()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The conversation in the nearest client above this command.
    fn by_ancestry(&self, tx: &Tx) -> Result<Option<Conversation>> {
        if self.ancestry.is_empty() {
            return Ok(None);
        }
        let open = Session::select(tx, "process IS NOT NULL AND ended_at IS NULL AND quiet_at > ?1", [tx.now])?;
        for process in self.ancestry.iter().map(|pid| Process::find(*pid)).filter(Option::is_some) {
            let within = || open.iter().filter(|session| session.process == process && !session.is_subagent());
            let Some(latest) = within().next() else { continue };
            let named = self.conversations.iter().find(|named| within().any(|session| session.id == named.id));
            let (agent, id) = (latest.agent.clone(), latest.id.clone());
            return Ok(named.cloned().or(Some(Conversation { agent, id, subagent: None, marks_subagents: false })));
        }
        Ok(None)
    }

    /// The session whose hook saw this very command about to run.
    fn by_shell_record(&self, tx: &Tx, conversations: &[Conversation]) -> Result<Option<Rc<Session>>> {
        let mut running = Session::select(tx, "shell_words IS NOT NULL AND quiet_at > ?1", [tx.now])?;
        let is_known = !conversations.is_empty();
        running.retain(|session| {
            session.state == State::Active && (!is_known || conversations.iter().any(|own| own.covers(&session.id)))
        });
        let saw_this = |session: &Rc<Session>| {
            session.shell_words.as_deref().is_some_and(|record| shell_record::holds(record, &self.arguments))
        };
        // Variables and globs make arguments differ from the command line, so a mere mention of elbow is enough
        // within the caller's own conversation.
        if !is_known || running.iter().any(saw_this) {
            running.retain(saw_this);
        }
        match running.len() {
            0 | 1 => Ok(running.pop()),
            _ => Err(ambiguous(running.iter().map(|session| &*session.name))),
        }
    }
}

fn unless_nobody(identity: Result<Identity>) -> Result<Option<Identity>> {
    match identity {
        Err(error) if error.code == Code::NoIdentity => Ok(None),
        other => other.map(Some),
    }
}

pub(super) fn ambiguous<'a>(names: impl Iterator<Item = &'a str>) -> Error {
    let names: Vec<String> = names.take(5).map(quote).collect();
    Error::new(Code::NoIdentity, format!("This call could belong to {}.", names.join(" or ")))
        .hint("Repeat it with --session and your own session's name.")
}

impl Conversation {
    pub(crate) fn identity(&self) -> Result<Identity> {
        let id = text::name("session id", &self.id)?;
        let subagent = self.subagent.as_deref().map(|subagent| text::name("subagent id", subagent)).transpose()?;
        Ok(Identity {
            id: subagent.map_or_else(|| id.to_owned(), |subagent| format!("{id}/{subagent}")),
            name: format!("{}#{}", self.agent, handle(subagent.unwrap_or(id))),
            agent: self.agent.clone(),
            parent: subagent.map(|_| id.to_owned()),
        })
    }

    /// Whether a call that carries this conversation's variables could come from the session `id`.
    fn covers(&self, id: &str) -> bool {
        self.identity().is_ok_and(|own| own.id == id) || (!self.marks_subagents && is_subagent_of(id, &self.id))
    }
}

pub(super) fn is_subagent_of(id: &str, parent: &str) -> bool {
    id.strip_prefix(parent).is_some_and(|rest| rest.starts_with('/'))
}

/// A short form of a client's id, taken from the id itself where that tells sessions apart.
pub(super) fn handle(id: &str) -> String {
    let is_hex = id.len() >= 16 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    match id.len() {
        // A version 7 UUID starts with its time, which sessions started together share.
        36 if is_hex && id.as_bytes()[14] == b'7' => id[28..].to_owned(),
        _ if is_hex => id[..8].to_owned(),
        ..=12 => id.to_owned(),
        _ => format!("{:08x}", digest(id) >> 32),
    }
}

impl Session {
    /// Whether this could be the agent of `other`, started again.
    pub(crate) fn may_be_restart_of(&self, other: &Self) -> bool {
        let stands_alone = |session: &Self| !session.is_subagent() && !host::is_run(&session.id);
        let is_same_agent =
            self.agent == other.agent && self.agent != NO_AGENT && place_of(&self.id) == place_of(&other.id);
        is_same_agent && stands_alone(self) && stands_alone(other) && other.started_at <= self.started_at
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity {
            id: self.id.clone(),
            name: self.name.clone(),
            agent: self.agent.clone(),
            parent: self.parent.clone(),
        }
    }
}

impl Identity {
    pub(crate) fn human() -> Self {
        Self { id: HUMAN.to_owned(), name: HUMAN.to_owned(), agent: HUMAN.to_owned(), parent: None }
    }

    /// The names by which an item can be for this session.
    pub(crate) fn audiences(&self) -> [String; 4] {
        // On a team's board, a name ends in that of its person.
        let (own, person) = self.name.split_at(self.name.rfind('@').unwrap_or(0));
        [&self.agent, &self.name, own, person].map(str::to_lowercase)
    }
}
