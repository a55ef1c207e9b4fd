//! Telling a session each fact once: pinned ones as it starts, and the rest when it touches their paths.

use elbowroom_shell::Act;

use super::Event;
use super::memory::Matter;
use super::plan::{Plan, Target};
use crate::Result;
use crate::engine::Tx;
use crate::fact::{self, Fact};
use crate::notice::Notice;
use crate::session::Session;

const AT_START: usize = 10;
/// The rest are told when their paths are next touched.
const PER_CALL: usize = 5;

pub(super) fn untold(tx: &Tx, me: &Session, event: &Event, plan: &Plan) -> Result<Vec<Notice>> {
    let about = |is_read: bool| {
        let targets =
            plan.targets.iter().filter(|target| if is_read { target.act == Act::Read } else { target.is_edit() });
        let mut facts = fact::about(tx, &targets.map(Target::scope).collect::<Vec<_>>())?;
        facts.retain(|fact| fact.session != me.id);
        Result::<_>::Ok((facts, PER_CALL))
    };
    let (facts, limit) = match event {
        Event::SessionStart { .. } => (fact::pinned(tx)?, AT_START),
        Event::BeforeTool(_) => about(false)?,
        Event::AfterTool { .. } => about(true)?,
        _ => return Ok(Vec::new()),
    };
    let (mut facts, mut notices) = (facts.into_iter(), Vec::new());
    while notices.len() < limit
        && let Some(fact) = facts.next()
    {
        if is_new(tx, me, &fact)? {
            let is_last_pinned = notices.len() + 1 == AT_START;
            notices.push(Notice::Fact { fact, more: if is_last_pinned { facts.len() } else { 0 } });
        }
    }
    Ok(notices)
}

/// A fact that has been reworded is new again.
fn is_new(tx: &Tx, me: &Session, fact: &Fact) -> Result<bool> {
    Matter::new(&format!("fact\0{}", fact.id), &fact.text).tell_once(tx, &me.id)
}
