//! Which processes a session lives in.
//!
//! Most clients say. For one that does not, it is inferred: a shell that is started for one hook, or a helper for one
//! tool call, cannot have started both a prompt's hook and a later one. The nearest process that did lives at least as
//! long as the turn, and so stands for the client until the turn stops.

use serde::{Deserialize, Serialize};

use super::{HookBeat, Session};
use crate::Result;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::process::{Process, lineage};

/// Clients put a shell or two between themselves and a hook.
const DEPTH: usize = 4;

/// The processes above the hook of a session's last prompt.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Prompters(Vec<Process>);

impl Memo for Prompters {
    const TOPIC: &'static str = "prompters";
}

impl Session {
    /// Learns from a hook where this session runs. `was_in_turn` is as it stood before that hook.
    pub(super) fn locate(&mut self, tx: &Tx, hook: &HookBeat, was_in_turn: bool) -> Result<()> {
        let is_named = self.process.as_ref().is_some_and(|process| !process.is_inferred);
        match (hook.pid, hook.parent_pid) {
            (Some(pid), _) if !self.process.as_ref().is_some_and(|process| is_named && process.includes(pid)) => {
                let earlier = self.process.take().filter(|_| was_in_turn && is_named && !hook.shared_process);
                self.process = Process::find(pid).map(|process| process.beside(earlier, &[pid]));
            }
            _ if is_named => {}
            (_, parent) if !self.in_turn => {
                // The turn of another window on this conversation goes on.
                let several = self.process.take().filter(|process| process.has_company() && parent.is_some());
                self.process = several.and_then(|several| several.without(&ancestors(parent)));
                self.in_turn = self.process.is_some();
            }
            (_, Some(parent)) if hook.starts_turn || self.pid() != Some(parent) => self.infer(tx, hook, parent)?,
            _ => {}
        }
        Ok(())
    }

    fn infer(&mut self, tx: &Tx, hook: &HookBeat, parent: u32) -> Result<()> {
        let conversation = self.parent.as_ref().filter(|_| self.is_subagent()).unwrap_or(&self.id);
        let above = || lineage(parent).take(DEPTH);
        let Prompters(prompters) = Prompters::get(tx, "", conversation)?.unwrap_or_default();
        if hook.starts_turn {
            Prompters(above().filter_map(Process::find).collect()).put(tx, "", conversation)?;
        }
        let is_own = |pid| self.process.as_ref().is_some_and(|process| process.includes(pid));
        let prompter = |pid| prompters.iter().find(|process| process.pid == pid && !process.is_dead());
        let nearest =
            above().take_while(|_| !prompters.is_empty()).find(|pid| is_own(*pid) || prompter(*pid).is_some());
        if let Some(runner) = nearest.filter(|pid| !is_own(*pid)).and_then(prompter) {
            self.process = Some(runner.inferred().beside(self.process.take(), &Vec::from_iter(above())));
        }
        Ok(())
    }

    /// Ends this session, unless its conversation is open in a process besides that of the hook.
    pub(crate) fn leave(&self, tx: &Tx, pid: Option<u32>, parent_pid: Option<u32>) -> Result<()> {
        let own = || pid.map_or_else(|| ancestors(parent_pid), |pid| vec![pid]);
        let may_be_others = |process: &Process| process.has_company() || process.is_inferred;
        let process = self.process.clone().filter(|process| may_be_others(process) && !self.is_subagent());
        match process.and_then(|process| process.without(&own())) {
            Some(rest) => Self { process: Some(rest), ..self.clone() }.save(tx).map(drop),
            None => self.end(tx),
        }
    }
}

fn ancestors(parent: Option<u32>) -> Vec<u32> {
    parent.into_iter().flat_map(lineage).take(DEPTH).collect()
}
