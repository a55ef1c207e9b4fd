//! Writes that a scan saw before the call that seemed to make them had reported back.
//!
//! No hook reports a refusal, so such a call may never have run, and the write may be a person's. A command that its own
//! words do not bear out is believed at most until it is given up; an edit, which takes no time, only once it reports.

use super::author::{Author, Call, Manner, announcement, open_calls};
use super::credit::{UNCONFIRMED, is_quick};
use super::news::Aftermath;
use super::row::Row;
use super::track::Track;
use super::{Certainty, State};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::store::{Word, params};
use crate::{Result, Span, Time};

/// Gives up a session's open commands. What they seemed to write becomes a guess, and what they removed is listed.
pub(crate) fn give_up_calls(tx: &Tx, session: &str, older_than: Option<Span>) -> Result<()> {
    for open in open_calls(tx, session, older_than)? {
        Call::remove(tx, &open.key, session)?;
        if open.memo.named.is_empty() {
            continue;
        }
        let call = announcement(session, &open.key);
        let sql = "UPDATE changes SET certainty = ?3 WHERE session = ?1 AND call = ?2";
        tx.db.execute(sql, params![session, call, Word(Certainty::Likely)])?;
        for row in removals(tx, session, &call, open.at.map_or(0, Time::millis))? {
            Row { state: State::Lost, ..row }.save(tx)?;
        }
    }
    Ok(())
}

/// Confirms what a command that has now reported was credited with for certain.
pub(crate) fn confirm_command(tx: &Tx, session: &str, call: &str) -> Result<()> {
    let sql = "UPDATE changes SET call = NULL \
               WHERE session = ?1 AND state IN ('present', 'lost') AND call = ?2 AND certainty = 'certain'";
    tx.db.execute(sql, [session, call]).map(drop)
}

/// Decides the rest, once its write is on record. `began` is `None` for a command that had been given up.
pub(crate) fn settle_command(tx: &Tx, session: &str, call: &str, began: Option<Time>) -> Result<()> {
    // What happened to a file before the command's own change was not that.
    let is_strangers = |row: &Row| {
        let condition =
            "state = 'present' AND worktree = ?1 AND path = ?2 AND session = ?3 AND certainty = 'certain' AND at > ?4";
        Row::select(tx, condition, params![row.worktree, row.path, session, began.and(row.at)])
            .map(|own| !own.is_empty())
    };
    let since = began.map_or(0, Time::millis);
    let written = "session = ?1 AND state IN ('present', 'lost') AND call = ?2 AND at >= ?3";
    for row in Row::select(tx, written, params![session, call, since])? {
        if !is_strangers(&row)? {
            let call = began.is_none_or(|began| !is_quick(began, tx.now)).then(|| UNCONFIRMED.to_owned());
            Row { certainty: Certainty::Certain, call, ..row }.save(tx)?;
        }
    }
    for row in removals(tx, session, call, since)? {
        let is_picked_out = row.remains.as_ref().is_some_and(|remains| remains.manner == Manner::Targeted);
        let state = if is_picked_out && is_strangers(&row)? { State::Lost } else { State::Superseded };
        Row { state, ..row }.save(tx)?;
    }
    Ok(())
}

/// Gives an edit that has now reported what a scan found in its file.
pub(super) fn confirm_edit(
    tx: &Tx,
    track: &Track,
    author: &Author,
    call: &str,
    aftermath: &mut Aftermath,
) -> Result<()> {
    let sql = "UPDATE changes SET session = ?4, certainty = ?5, turn = ?6, call = NULL \
               WHERE state IN ('present', 'lost', 'superseded', 'committed') AND worktree = ?1 AND path = ?2 \
               AND call = ?3 AND session IS NULL";
    let certain = Word(Certainty::Certain);
    tx.db.execute(sql, params![track.worktree, track.path, call, author.id(), certain, author.turn()])?;
    for mut row in Row::of_file(tx, &track.worktree, &track.path, State::Lost, u32::MAX)? {
        let Some(remains) = row.remains.as_mut().filter(|remains| remains.call.as_deref() == Some(call)) else {
            continue;
        };
        (remains.call, remains.manner) = (None, author.manner);
        (row.actor, row.actor_turn) = (author.id().map(str::to_owned), author.turn());
        if author.manner == Manner::Targeted || author.is_one_with(tx, &row)? {
            row.state = State::Superseded;
        } else {
            aftermath.lost(&row, author);
        }
        row.save(tx)?;
    }
    Ok(())
}

/// What is lost unless the command removed it. Where calls have no ids, an earlier one may have had the same name.
fn removals(tx: &Tx, session: &str, call: &str, since: i64) -> Result<Vec<Row>> {
    let condition = "actor = ?1 AND state IN ('superseded', 'lost') AND at >= ?2";
    let mut rows = Row::select(tx, condition, params![session, since])?;
    rows.retain(|row| row.remains.as_ref().is_some_and(|remains| remains.call.as_deref() == Some(call)));
    Ok(rows)
}
