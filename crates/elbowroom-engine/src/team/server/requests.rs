//! The parts of a clone's requests that only the server can answer.

use serde::{Deserialize, Serialize};

use super::feed;
use crate::activity::Event;
use crate::claim::Record;
use crate::item::{self, Columns, Overview, Stored};
use crate::message::Message;
use crate::news::{self, Routine};
use crate::session::{Session, short_in_crowd};
use crate::{Caller, Engine, Request, Result, gc, notice, view};

/// Replies with the caller's unread messages, and sends the rest of its news down the feed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Pull {
    /// Whether to add what others have done, and if so whether eagerly.
    pub(crate) routine: Option<bool>,
}

impl Request for Pull {
    type Reply = Vec<Message>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Vec<Message>> {
        let Some(me) = caller.vouched.as_ref().map(|me| &me.identity) else { return Ok(Vec::new()) };
        let routine =
            self.routine.map(|eager| engine.read(|tx| Routine::of(tx, me, eager, &[]))).transpose()?.flatten();
        if let Some(unread) = engine.glance(|tx| notice::own_messages(tx, me))?.filter(|_| routine.is_none()) {
            return Ok(unread);
        }
        engine.write(|tx| {
            let mut news = notice::take_all_but_messages(tx, me)?;
            news::add_routine(tx, me, routine, &mut news)?;
            feed::parcel(tx, &me.id, news)?;
            Ok(notice::own_messages(tx, me)?.unwrap_or_default())
        })
    }
}

/// Ends the sessions of a clone that is leaving, and sends down what waits for them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Depart;

impl Request for Depart {
    type Reply = ();

    fn apply(self, engine: &Engine, _: &Caller) -> Result<()> {
        engine.write(|tx| {
            let Some(origin) = tx.origin() else { return Ok(()) };
            let mut sessions = Session::past_with(tx, &origin.qualify(""))?;
            sessions.retain(|session| origin.own(&session.id).is_some());
            for session in [sessions, Session::select(tx, "instr(id, ?1) = 1", [origin.qualify("")])?].concat() {
                feed::parcel(tx, &session.id, notice::waiting_in(tx, &session.id)?)?;
                // Its claims go on at home, so it has lost nothing to be told of.
                Record::select(tx, "session = ?1", [&session.id])?.iter().try_for_each(|record| record.delete(tx))?;
                session.ended_at.map_or_else(|| session.end(tx), |_| Ok(()))?;
            }
            Ok(())
        })
    }
}

/// Which of some words are items' keys.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FindItems(pub(crate) Vec<String>);

impl Request for FindItems {
    type Reply = Vec<String>;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Vec<String>> {
        let is_item =
            |tx: &crate::engine::Tx, word: String| Stored::find(tx, &word).map(|found| found.map(|_| word)).transpose();
        engine.read(|tx| self.0.into_iter().filter_map(|word| is_item(tx, word)).collect())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GetOverview {
    pub(crate) limit: Option<usize>,
}

impl Request for GetOverview {
    type Reply = Overview;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Overview> {
        engine.read(|tx| item::overview(tx, self.limit, short_in_crowd(tx, self.limit)?.is_some()))
    }
}

/// The board's columns, and the latest events.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GetColumns {
    pub(crate) limit: usize,
    pub(crate) find: Option<String>,
}

impl Request for GetColumns {
    type Reply = (Columns, Vec<Event>);

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Self::Reply> {
        engine.read(|tx| Ok((item::columns(tx, self.find.as_deref(), self.limit)?, view::latest_events(tx)?)))
    }
}

/// A number that grows whenever the project's picture may have changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetPulse;

impl Request for GetPulse {
    type Reply = u64;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<u64> {
        let sql = "SELECT (SELECT coalesce(max(id), 0) FROM events) \
                   + (SELECT coalesce(max(position), 0) FROM elbow_feed WHERE project = ?1)";
        let Some(seat) = &engine.seat else { return Ok(0) };
        engine.read(|tx| {
            let written = tx.db.one(sql, [seat.project], |row| row.get::<i64>(0))?.unwrap_or_default();
            // What runs out writes nothing.
            Ok((written + tx.now.millis() / view::LONGEST_WAIT.millis()).unsigned_abs())
        })
    }
}

/// Removes the team's lapsed claims, and counts them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Sweep;

impl Request for Sweep {
    type Reply = usize;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<usize> {
        engine.write(gc::remove_lapsed)
    }
}
