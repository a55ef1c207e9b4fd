//! How a session starts, stays awake, wakes and ends.

use std::rc::Rc;

use super::{Conversation, Identity, Session, State, lookup};
use crate::claim;
use crate::engine::Tx;
use crate::{Result, Span, activity, change, message, overlap};

/// How long a shell call that has not returned counts as activity.
pub(crate) const OPEN_SHELL: Span = Span::minutes(120);

/// A sign of life.
#[derive(Debug, Clone)]
pub(crate) enum Beat {
    /// A command, which may be running inside a shell call that is still open.
    Call,
    /// An event from the client, which closes any open shell call.
    Hook(HookBeat),
    /// A subagent's event, which keeps its waiting parent awake for as long.
    Child(HookBeat),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct HookBeat {
    /// The client's own process, where that is positively known.
    pub(crate) pid: Option<u32>,
    /// The process that started the hook of a prompt or a tool call.
    pub(crate) parent_pid: Option<u32>,
    pub(crate) shared_process: bool,
    pub(crate) in_turn: Option<bool>,
    pub(crate) starts_turn: bool,
    pub(crate) opens_shell: bool,
    pub(crate) shell_words: Option<String>,
}

impl Session {
    /// Records a sign of life, starting or reviving the session as needed.
    pub(crate) fn enter(tx: &Tx, identity: &Identity, beat: Beat) -> Result<Rc<Self>> {
        let hook = match &beat {
            Beat::Call => None,
            Beat::Hook(hook) | Beat::Child(hook) => Some(hook),
        };
        let pid = hook.and_then(|hook| hook.pid.or(hook.parent_pid));
        let mut session = match Self::unprobed(tx, &identity.id)? {
            // The process that has just run our hook needs no probing.
            Some(known) if pid.is_some() && known.pid() == pid => known.awakened(tx)?,
            Some(known) => known.probed().awakened(tx)?,
            None => Self::started(tx, identity)?,
        };

        if let Beat::Hook(hook) = &beat {
            crate::checkup::note(tx, &session, &identity.agent, hook.starts_turn)?;
        }
        let mut awake_for = tx.config.quiet_after.span();
        if let Some(hook) = hook {
            awake_for = if hook.opens_shell { awake_for.max(OPEN_SHELL) } else { awake_for };
            if session.name != identity.name {
                lookup::file(tx, &identity.id, &identity.name)?;
            }
            (session.name, session.agent) = (identity.name.clone(), identity.agent.clone());
            (session.hooked, session.shared_process) = (true, Some(hook.shared_process));
            session.parent = session.parent.or_else(|| identity.parent.clone());
        }
        let was_in_turn = session.in_turn;
        if let Beat::Hook(hook) = &beat {
            session.quiet_at = None;
            if hook.starts_turn || (hook.in_turn == Some(true) && !session.in_turn) {
                session.turn = tx.now.millis().max(session.turn + 1);
            }
            session.in_turn = hook.in_turn.unwrap_or(session.in_turn);
            session.shell_words.clone_from(&hook.shell_words);
        }
        hook.map_or(Ok(()), |hook| session.locate(tx, hook, was_in_turn))?;
        if !matches!(beat, Beat::Child(_)) {
            tx.workspace.worktree_key().clone_into(&mut session.worktree);
        }
        session.quiet_at = session.quiet_at.max(Some(tx.now + awake_for));
        session.seen_at = Some(tx.now);

        if let Some(parent) = session.parent.clone().filter(|_| session.is_subagent()) {
            let outer =
                Conversation { agent: session.agent.clone(), id: parent, subagent: None, marks_subagents: true };
            let beat = hook.map_or(Beat::Call, |hook| Beat::Child(hook.clone()));
            session.turn = Self::enter(tx, &outer.identity()?, beat)?.turn;
        }
        session.save(tx)
    }

    /// On a server: brings a session in line with what its clone says of it, by the rules that hold at home.
    pub(crate) fn take_report(tx: &Tx, reported: Self, heir: Option<&Self>) -> Result<()> {
        let known = match (Self::load(tx, &reported.id)?, reported.ended_at, heir) {
            (Some(known), Some(_), Some(heir)) => return known.hand_over(tx, heir),
            (Some(known), Some(_), None) if known.ended_at.is_none() => return known.end(tx),
            (_, Some(_), _) => return Ok(()),
            (Some(known), ..) if reported.state == State::Active => Self::clone(&known).awakened(tx)?,
            (Some(known), ..) => Self::clone(&known),
            (None, ..) => Self { pad: reported.pad.clone(), ..Self::started(tx, &reported.identity())? },
        };
        if known.name != reported.name {
            lookup::file(tx, &reported.id, &reported.name)?;
        }
        Self { pad: known.pad, ..reported }.save(tx).map(drop)
    }

    pub(super) fn pid(&self) -> Option<u32> {
        self.process.as_ref().map(|process| process.pid)
    }

    fn started(tx: &Tx, identity: &Identity) -> Result<Self> {
        activity::record(tx, Some(&identity.id), "start", None, "")?;
        lookup::file(tx, &identity.id, &identity.name)?;
        Ok(Self {
            id: identity.id.clone(),
            name: identity.name.clone(),
            agent: identity.agent.clone(),
            parent: identity.parent.clone(),
            worktree: tx.workspace.worktree_key().to_owned(),
            intent: None,
            started_at: Some(tx.now),
            seen_at: None,
            quiet_at: None,
            ended_at: None,
            hooked: false,
            in_turn: false,
            shared_process: None,
            process: None,
            shell_words: None,
            turn: tx.now.millis(),
            pad: None,
            state: State::Active,
        })
    }

    /// Settles what lapsed while the session was away, so that waking revives nothing.
    fn awakened(mut self, tx: &Tx) -> Result<Self> {
        match self.state {
            State::Active => return Ok(self),
            State::Quiet => claim::settle_quiet(tx, &self)?,
            State::Ended => {
                claim::end_with_session(tx, &self)?;
                activity::record(tx, Some(&self.id), "resume", None, "")?;
                // A process that only stood for the client may have been outlived by its turn.
                self.in_turn &= self.process.as_ref().is_some_and(|process| process.is_inferred);
                (self.ended_at, self.process, self.quiet_at) = (None, None, None);
                // Whoever worked only while it was away came before it, not beside it.
                self.started_at = Some(tx.now);
            }
        }
        self.shell_words = None;
        self.state = State::Active;
        Ok(self)
    }

    /// Ends this session, its subagents, and their claims.
    pub(crate) fn end(&self, tx: &Tx) -> Result<()> {
        let children = Self::select(tx, "parent = ?1 AND ended_at IS NULL", [&self.id])?;
        for child in children.iter().filter(|child| child.is_subagent()) {
            child.end(tx)?;
        }
        activity::record(tx, Some(&self.id), "end", None, "")?;
        let (ended_at, state) = (Some(tx.now), State::Ended);
        let ended = Self { ended_at, state, in_turn: false, shell_words: None, ..self.clone() }.save(tx)?;
        claim::end_with_session(tx, &ended)?;
        change::give_up_calls(tx, &self.id, None)?;
        self.parent.as_deref().map_or(Ok(()), |parent| change::pass_on(tx, &self.id, parent))
    }

    /// Makes `heir` the successor of this session, which ends.
    pub(crate) fn hand_over(&self, tx: &Tx, heir: &Self) -> Result<()> {
        overlap::pass_edits(tx, &self.id, Some(&heir.id))?;
        change::give_up_calls(tx, &self.id, None)?;
        change::pass_on(tx, &self.id, &heir.id)?;
        if self.ended_at.is_none() {
            // Its subagents end with it, and their work passes through it.
            self.end(tx)?;
            change::pass_on(tx, &self.id, &heir.id)?;
        }
        message::forward(tx, &self.id, &heir.id, false)?;
        crate::team::note_heir(tx, &self.id, &heir.id)?;
        activity::record(tx, Some(&heir.id), "adopt", None, &format!("from {}", self.name))?;
        let (started_at, turn) = (heir.started_at.min(self.started_at), heir.turn.max(self.turn + 1));
        Self { started_at, turn, pad: heir.pad.clone().or(self.pad.clone()), ..heir.clone() }.save(tx).map(drop)
    }

    /// Whether this session is known to be open in a window that is not `other`'s.
    pub(crate) fn is_open_apart_from(&self, other: &Self) -> bool {
        self.state != State::Ended
            && !self.shares_its_process()
            && self.process.as_ref().is_some_and(|process| !process.is_inferred)
            && self.process != other.process
    }

    pub(crate) fn is_mid_turn(&self) -> bool {
        self.in_turn && self.state == State::Active
    }

    /// Whether the session `id` works beside this one, rather than having come before it.
    pub(crate) fn has_beside_it(&self, tx: &Tx, id: &str) -> Result<bool> {
        let Some(other) = Self::load(tx, id)? else { return Ok(false) };
        let conversation = self.parent.as_deref().filter(|_| self.is_subagent()).map(|parent| Self::load(tx, parent));
        let began = conversation.transpose()?.flatten().map_or(self.started_at, |parent| parent.started_at);
        let overlaps = other.seen_at > began || other.is_mid_turn() || other.is_open_apart_from(self);
        Ok(overlaps && self.viewer(tx)?.is_peer(tx, id)?)
    }
}
