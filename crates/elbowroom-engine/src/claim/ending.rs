//! The ways in which claims end, and who hears of it.

use super::{Claim, Lifetime, Record};
use crate::engine::Tx;
use crate::notice::{self, Notice};
use crate::session::{Session, Who};
use crate::{Caller, Result, activity, item, message, overlap};

/// Ends another session's claim.
pub(super) fn take_away(tx: &Tx, me: &Session, record: &Record, claim: &Claim) -> Result<()> {
    record.delete(tx)?;
    item::end_areas(tx, record)?;
    // An edit's lease is meant to run out, so nobody needs to hear that it did.
    if claim.live || !claim.automatic {
        let verb = if claim.live { "steal" } else { "take-over" };
        activity::record_claim(tx, &me.id, verb, &record.subject, &format!("from {}", claim.holder.name))?;
        tell_loss(tx, claim, Some(me.who()))?;
    }
    Ok(())
}

pub(super) fn release(tx: &Tx, record: &Record) -> Result<Claim> {
    let claim = record.judge(tx)?;
    record.delete(tx)?;
    activity::record_claim(tx, &record.session, "release", &record.subject, "")?;
    Ok(claim)
}

/// A command that tidies up after itself must not give up what `run` holds for it.
pub(crate) fn release_own(tx: &Tx, me: &Session, caller: &Caller) -> Result<Vec<Claim>> {
    let mut records = Record::of_session(tx, &me.id)?;
    records.retain(|record| !(caller.is_command_of(&me.id) && record.process == me.process));
    records.iter().map(|record| release(tx, record)).collect()
}

/// Ends the leases that a turn's edits took.
pub(crate) fn end_with_turn(tx: &Tx, me: &Session) -> Result<()> {
    match tx.db.execute("DELETE FROM claims WHERE session = ?1 AND automatic = 1", [&me.id])? {
        0 => Ok(()),
        count => activity::record(tx, Some(&me.id), "release", None, &format!("leases of the turn: {count}")),
    }
}

/// Ends all of a session's claims. Should it be resumed, it is told which it lost.
pub(crate) fn end_with_session(tx: &Tx, session: &Session) -> Result<()> {
    for record in Record::of_session(tx, &session.id)? {
        record.delete(tx)?;
        if !record.automatic && !record.came_with_item() && !session.is_subagent() {
            tell_loss(tx, &record.judge(tx)?, None)?;
        }
    }
    if session.parent.is_some() || !session.identity().hears_agent() {
        message::return_to_items(tx, &session.id)?;
    }
    if let Some(parent) = session.parent.as_deref().filter(|_| session.is_subagent()) {
        message::forward(tx, &session.id, parent, false)?;
    }
    overlap::pass_edits(tx, &session.id, session.parent.as_deref())
}

/// Fixes the end of the claims that lasted while a session was active, before that session wakes.
pub(crate) fn settle_quiet(tx: &Tx, session: &Session) -> Result<()> {
    for mut record in Record::of_session(tx, &session.id)? {
        if record.lifetime == Lifetime::WhileActive {
            record.lifetime = session.quiet_at.map_or(Lifetime::Unreadable, Lifetime::WentQuiet);
            record.save(tx)?;
            activity::record_claim(tx, &session.id, "lapse", &record.subject, "the session went quiet")?;
            if !record.came_with_item() {
                tell_loss(tx, &record.judge(tx)?, None)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn tell_loss(tx: &Tx, claim: &Claim, taken_by: Option<Who>) -> Result<()> {
    let notice = Notice::ClaimLost { kind: claim.kind, subject: claim.subject.clone(), lapse: claim.lapse, taken_by };
    notice::queue(tx, &claim.holder.session, &notice)
}
