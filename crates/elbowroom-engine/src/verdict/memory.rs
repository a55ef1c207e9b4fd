//! What each session has already been told or stopped for, so that nothing is said twice.

use crate::engine::Tx;
use crate::store::{params, readable_time};
use crate::text::digest;
use crate::{Result, Span, Time};

/// How long after a stop the same call is let through.
const REPEAT_WINDOW: Span = Span::minutes(5);

/// Something to tell: what it is about, and how that stands now. Only digests of the two are kept.
pub(super) struct Matter {
    topic: i64,
    picture: i64,
}

impl Matter {
    pub(super) fn new(topic: &str, picture: &str) -> Self {
        Self { topic: digest(topic).cast_signed(), picture: digest(picture).cast_signed() }
    }

    /// The call in which the session heard of this very picture, and when.
    fn heard(&self, tx: &Tx, session: &str) -> Result<Option<(Option<String>, Option<Time>)>> {
        let sql = "SELECT call, at FROM told WHERE session = ?1 AND topic = ?2 AND picture = ?3";
        tx.db.one(sql, params![session, self.topic, self.picture], |row| Ok((row.get(0)?, readable_time(row, 1)?)))
    }

    fn remember(&self, tx: &Tx, session: &str, call: Option<&str>) -> Result<()> {
        let sql = "REPLACE INTO told VALUES (?1, ?2, ?3, ?4, ?5)";
        tx.db.execute(sql, params![session, self.topic, self.picture, call, tx.now]).map(drop)
    }

    /// Whether this is new to the session, which from now on it is not.
    pub(super) fn tell_once(&self, tx: &Tx, session: &str) -> Result<bool> {
        let is_new = self.heard(tx, session)?.is_none();
        if is_new {
            self.remember(tx, session, None)?;
        }
        Ok(is_new)
    }

    /// Whether to stop this call. A later call for the same picture passes; the same call firing again does not.
    pub(super) fn stop_once(&self, tx: &Tx, session: &str, call: Option<&str>) -> Result<bool> {
        match self.heard(tx, session)? {
            Some((stopped, Some(at))) if tx.now < at + REPEAT_WINDOW => {
                Ok(call.is_some() && stopped.as_deref() == call)
            }
            _ => self.remember(tx, session, call.or(Some(""))).map(|()| true),
        }
    }
}

/// A session that starts again, or is compacted, may no longer have in its context what it was told.
pub(super) fn forget_all(tx: &Tx, session: &str) -> Result<()> {
    tx.db.execute("DELETE FROM told WHERE session = ?1", [session]).map(drop)
}

/// A stop is spent once its call has done the harm; should the work come back, it is guarded afresh.
pub(crate) fn forget_stops(tx: &Tx, session: &str) -> Result<()> {
    tx.db.execute("DELETE FROM told WHERE session = ?1 AND call IS NOT NULL", [session]).map(drop)
}
