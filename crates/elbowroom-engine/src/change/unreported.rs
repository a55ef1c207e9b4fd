//! Writes that a scan saw before the call that seemed to make them had reported back.
//!
//! No hook reports a refusal, so such a call may never have run, and the write may be a person's. A command is believed
//! until it is given up; an edit, which takes no time, only once it reports.

use super::author::{Author, Call, Manner, announcement, open_calls};
use super::news::Aftermath;
use super::row::Row;
use super::track::Track;
use super::{Certainty, State};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::store::{Word, params};
use crate::{Result, Span};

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
        // Where calls have no ids, an earlier one of this name may have reported.
        let removed = Row::select(tx, "actor = ?1 AND state = 'superseded' AND at >= ?2", params![session, open.at])?;
        move_removals(tx, removed, &call, State::Lost)?;
    }
    Ok(())
}

/// Confirms what a command that has now reported was credited with.
pub(crate) fn confirm_command(tx: &Tx, session: &str, call: &str, was_given_up: bool) -> Result<()> {
    let sql = "UPDATE changes SET certainty = ?3, call = NULL \
               WHERE session = ?1 AND state IN ('present', 'lost') AND call = ?2 AND (?4 OR certainty = ?3)";
    tx.db.execute(sql, params![session, call, Word(Certainty::Certain), was_given_up])?;
    if was_given_up {
        move_removals(tx, Row::select(tx, "actor = ?1 AND state = 'lost'", [session])?, call, State::Superseded)?;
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

fn move_removals(tx: &Tx, rows: Vec<Row>, call: &str, state: State) -> Result<()> {
    let is_by_call = |row: &Row| row.remains.as_ref().is_some_and(|remains| remains.call.as_deref() == Some(call));
    rows.into_iter().filter(is_by_call).try_for_each(|row| Row { state, ..row }.save(tx))
}
