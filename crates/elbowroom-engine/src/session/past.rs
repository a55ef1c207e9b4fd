//! Sessions that are long over. A month brings thousands, so they leave the table that many requests read through, and
//! are from then on found only by id or name. One that comes back is saved in the table again, which has the last word.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Session, State, lookup};
use crate::broom::Broom;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::time::Ttl;
use crate::{Result, Span, Time};

/// So long after its end, a session is past. One whose process has died is so once none of its claims can be live.
const AFTER_END: Span = Span::minutes(60);

/// Kept under the session's id, with the time at which it went quiet.
#[derive(Serialize, Deserialize)]
pub(crate) struct Past(Session);

impl Memo for Past {
    const TOPIC: &'static str = "past";
}

impl Past {
    /// Returns whether that was the last record of the session.
    pub(crate) fn erase(tx: &Tx, id: &str) -> Result<bool> {
        let Some(Self(session)) = Self::get(tx, "", id)? else { return Ok(false) };
        let is_last = Session::current(tx, id)?.is_none();
        if is_last {
            lookup::unfile(tx, id, &session.name)?;
        }
        Self::remove(tx, "", id).map(|()| is_last)
    }
}

impl Session {
    pub(super) fn from_past(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(Past::get(tx, "", id)?.map(|past| past.0))
    }

    /// The past sessions whose records hold a text. It reads them all.
    pub(crate) fn past_with(tx: &Tx, text: &str) -> Result<Vec<Rc<Self>>> {
        let mut found = Vec::new();
        for id in Past::holding(tx, text)?.into_iter().map(|kept| kept.session) {
            if Self::current(tx, &id)?.is_none() {
                found.extend(Self::load(tx, &id)?);
            }
        }
        Ok(found)
    }

    /// Moves some sessions into the past. One that is on a pad stays, to follow that pad, until `silent_since`.
    pub(crate) fn retire(tx: &Tx, broom: &mut Broom, now: Time, silent_since: Time, limit: usize) -> Result<()> {
        let is_past = "quiet_at < ?3 OR (pad IS NULL AND (ended_at < ?4 OR (quiet_at < ?5 AND process IS NOT NULL)))";
        let times = [silent_since, now - AFTER_END, now - Ttl::MAX];
        for id in broom.ripe("id", "sessions", "TRUE", is_past, &times, limit)? {
            let is_over = |session: &Self| session.state == State::Ended || session.quiet_at < Some(silent_since);
            let Some(session) = Self::current(tx, &id)?.map(Self::probed).filter(is_over) else { continue };
            let quiet_at = session.quiet_at;
            Past(session).put_at(tx, "", &id, quiet_at)?;
            tx.db.execute("DELETE FROM sessions WHERE id = ?1", [&id])?;
        }
        Ok(())
    }

    /// Puts them all back in the table, where their times can be set right.
    pub(crate) fn recall_past(tx: &Tx) -> Result<()> {
        Self::past_with(tx, "")?.into_iter().try_for_each(|session| Self::clone(&session).save(tx).map(drop))?;
        Past::clear(tx)
    }

    /// Forgets some past sessions that were quiet before `silent_since` and have no uncommitted work, and returns their ids.
    pub(crate) fn forget(tx: &Tx, broom: &mut Broom, silent_since: Time, limit: usize) -> Result<Vec<String>> {
        let (past, mut gone) = (format!("topic = '{}' AND key = ''", Past::TOPIC), Vec::new());
        let is_old = "at < ?3 AND NOT EXISTS (SELECT 1 FROM changes WHERE changes.session = memos.session AND state = 'present')";
        for id in broom.ripe("session", "memos", &past, is_old, &[silent_since], limit)? {
            gone.extend(Past::erase(tx, &id)?.then_some(id));
        }
        Ok(gone)
    }
}
