//! Sessions that are long over. A month brings thousands, so they leave the table that many requests read through, and
//! are from then on found only by id or name. One that comes back is saved in the table again, which has the last word.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::broom::Broom;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::time::Ttl;
use crate::{Result, Span, Time};

/// So long after its end, a session is past. One that has not ended is so once none of its claims can be live.
const AFTER_END: Span = Span::minutes(60);

/// Kept under the session's id, with the time at which it went quiet.
#[derive(Serialize, Deserialize)]
pub(crate) struct Past(Session);

impl Memo for Past {
    const TOPIC: &'static str = "past";
}

impl Session {
    pub(super) fn from_past(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(Past::get(tx, "", id)?.map(|past| past.0))
    }

    /// The past sessions whose records hold a text. It reads them all.
    pub(crate) fn past_with(tx: &Tx, text: &str) -> Result<Vec<Rc<Self>>> {
        let mut found = Vec::new();
        for kept in Past::holding(tx, text)? {
            if Self::current(tx, &kept.session)?.is_none() {
                found.extend(Self::load(tx, &kept.session)?);
            }
        }
        Ok(found)
    }

    /// Moves some sessions into the past. One that is on a pad stays, to follow that pad, until `silent_since`.
    pub(crate) fn retire(tx: &Tx, broom: &mut Broom, now: Time, silent_since: Time, limit: usize) -> Result<()> {
        let is_past = "quiet_at < ?3 OR (pad IS NULL AND (ended_at < ?4 OR quiet_at < ?5))";
        let times = [silent_since, now - AFTER_END, now - Ttl::MAX];
        for id in broom.ripe("id", "sessions", "TRUE", is_past, &times, limit)? {
            let Some(session) = Self::current(tx, &id)? else { continue };
            crate::checkup::retire(tx, &session)?;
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

    /// Forgets some past sessions that were quiet before `silent_since`, and returns their ids.
    pub(crate) fn forget(tx: &Tx, broom: &mut Broom, silent_since: Time, limit: usize) -> Result<Vec<String>> {
        let (past, mut gone) = (format!("topic = '{}' AND key = ''", Past::TOPIC), Vec::new());
        for id in broom.ripe("session", "memos", &past, "at < ?3", &[silent_since], limit)? {
            Past::remove(tx, "", &id)?;
            gone.extend(Self::current(tx, &id)?.is_none().then_some(id));
        }
        Ok(gone)
    }
}
