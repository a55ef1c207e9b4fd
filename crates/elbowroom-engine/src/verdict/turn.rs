//! The events that begin and end sessions and turns.

use super::{Event, Hook, Scans, Step, Verdict, memory};
use crate::change::author::open_calls;
use crate::change::ground::{GlobalExcludes, HEAD_TOPIC};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::notice::{self, Notice};
use crate::session::Session;
use crate::{Result, change, claim, status};

pub(super) fn step(tx: &Tx, me: &Session, hook: &Hook, scanned: bool) -> Result<Step> {
    let event = &hook.event;
    let mut verdict = Verdict::default();
    match event {
        // Whatever changed between turns is a person's doing, and is saved before the agent can touch it.
        Event::SessionStart { .. } | Event::Prompt if !scanned => {
            change::give_up_calls(tx, &me.id, None)?;
            if let Event::SessionStart { cleared } = *event {
                start(tx, me, cleared)?;
            }
            return Ok(Step::Scan(Scans { worktrees: [me.worktree.clone()].into(), finishing: None }));
        }
        Event::SessionStart { .. } => {
            if me.started_at == me.seen_at {
                notice::withdraw(tx, &me.id, HEAD_TOPIC)?;
            }
            verdict.notices.extend(status::briefing(tx, me, &me.viewer(tx)?)?.map(Notice::Briefing));
        }
        Event::TurnStop => {
            if let Some(scans) = give_up_calls(tx, me, scanned)? {
                return Ok(Step::Scan(scans));
            }
            claim::end_with_turn(tx, me)?;
        }
        Event::End => me.leave(tx, hook.pid, hook.parent_pid)?,
        _ => {}
    }
    Ok(Step::Done(verdict))
}

/// A command that never came to its end may have had effects all the same, so they are looked for first.
pub(super) fn give_up_calls(tx: &Tx, me: &Session, scanned: bool) -> Result<Option<Scans>> {
    let open = open_calls(tx, &me.id, None)?;
    if scanned || open.is_empty() {
        return change::give_up_calls(tx, &me.id, None).map(|()| None);
    }
    Ok(Some(Scans { worktrees: open.iter().flat_map(|call| call.memo.worktrees()).collect(), finishing: None }))
}

fn start(tx: &Tx, me: &Session, cleared: bool) -> Result<()> {
    memory::forget_all(tx, &me.id)?;
    GlobalExcludes::remove(tx, &me.worktree, "")?;
    // A process that serves one window holds one conversation at a time.
    if cleared && me.process.is_some() && !me.shares_its_process() {
        let others = Session::select(tx, "id <> ?1 AND agent = ?2 AND process IS NOT NULL", [&me.id, &me.agent])?;
        if let Some(before) = others.iter().find(|other| other.process == me.process && !other.is_subagent()) {
            before.hand_over(tx, me)?;
        }
    }
    Ok(())
}
