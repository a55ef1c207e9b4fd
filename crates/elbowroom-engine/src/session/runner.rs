//! The process that runs a turn, for a client that does not say which process it is.
//!
//! A shell that is started for one hook, or a helper for one tool call, cannot have started both a prompt's hook and a
//! later call's. The nearest process that did is the client, or lives as long as its turn. Its death ends only the turn:
//! the session and its claims last, since that much may be a guess.

use serde::{Deserialize, Serialize};

use super::{HookBeat, Session, State};
use crate::Result;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::process::{Process, lineage};

/// Clients put a shell or two between themselves and a hook.
const DEPTH: usize = 4;

/// Kept under the session.
#[derive(Serialize, Deserialize)]
pub(crate) enum Runner {
    /// The processes above the prompt's hook.
    OneOf(Vec<Process>),
    Known(Process),
}

impl Memo for Runner {
    const TOPIC: &'static str = "runner";
}

impl Runner {
    /// Learns from a hook that opens a turn or comes within one.
    pub(super) fn follow(tx: &Tx, session: &Session, hook: &HookBeat) -> Result<()> {
        let Some(parent) = hook.parent_pid.filter(|_| session.process.is_none() && !session.is_subagent()) else {
            return Ok(());
        };
        let pids = || lineage(parent).take(DEPTH);
        let above = || pids().filter_map(Process::find);
        let learned = match Self::get(tx, "", &session.id)? {
            // Within a turn the number is enough, and costs the hooks around calls least.
            Some(Self::Known(known)) if !hook.starts_turn && pids().any(|pid| pid == known.pid) => return Ok(()),
            Some(Self::Known(known)) if hook.starts_turn && above().any(|process| process == known) => return Ok(()),
            _ if hook.starts_turn => Some(Self::OneOf(above().collect())),
            Some(Self::OneOf(some)) => above().find(|process| some.contains(process)).map(Self::Known),
            Some(Self::Known(_)) => None,
            None => return Ok(()),
        };
        learned.map_or_else(|| Self::remove(tx, "", &session.id), |runner| runner.put(tx, "", &session.id))
    }
}

impl Session {
    pub(crate) fn is_mid_turn(&self, tx: &Tx) -> Result<bool> {
        if !self.in_turn || self.state != State::Active {
            return Ok(false);
        }
        let conversation = self.parent.as_ref().filter(|_| self.is_subagent()).unwrap_or(&self.id);
        let runner = if self.process.is_none() { Runner::get(tx, "", conversation)? } else { None };
        Ok(!matches!(runner, Some(Runner::Known(runner)) if runner.is_dead()))
    }
}
