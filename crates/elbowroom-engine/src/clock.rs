//! What happens when the clock jumps.
//!
//! Backwards, no time has passed: whatever can run out is moved back with the clock, and keeps the age that it had.
//! Forwards, time has passed, since a jump looks just like a night's sleep. But for a day nothing is pruned on the
//! strength of it, so that a clock that is put right again has cost no work.

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::Session;
use crate::store::params;
use crate::time::Ttl;
use crate::{Result, Span, Time};

/// The mark is moved only in steps of this size, to spare most calls a write. Smaller jumps go unnoticed.
const GRAIN: Span = Span::seconds(5);
/// A longer silence may be a leap, and is doubted for as long again.
const DOUBT: Span = Span::days(1);

/// The times from which something runs out, each as table, column and condition. History keeps its dates.
const RUNNING: [(&str, &str, &str); 11] = [
    ("sessions", "started_at", "TRUE"),
    ("sessions", "seen_at", "TRUE"),
    ("sessions", "quiet_at", "TRUE"),
    ("sessions", "ended_at", "TRUE"),
    ("claims", "claimed_at", "TRUE"),
    ("claims", "renewed_at", "TRUE"),
    ("claims", "lapsed_at", "TRUE"),
    ("edits", "at", "TRUE"),
    ("told", "at", "TRUE"),
    ("tracks", "at", "TRUE"),
    ("memos", "at", "topic IN ('read', 'call', 'announced', 'pruned')"),
];

/// What the clock said at the last write, in milliseconds.
#[derive(Serialize, Deserialize)]
struct Mark {
    at: i64,
    /// The readings before and after the last long silence.
    leap: Option<(Time, Time)>,
}

impl Memo for Mark {
    const TOPIC: &'static str = "clock";
}

impl Mark {
    fn load(tx: &Tx) -> Result<Option<(Time, Self)>> {
        Ok(Self::get(tx, "", "")?.and_then(|mark| Some((Time::from_millis(mark.at)?, mark))))
    }
}

/// The time by which a reader judges. After a jump back it stands still until the next write.
pub(crate) fn for_reading(tx: &Tx) -> Result<Time> {
    Ok(Mark::load(tx)?.map(|(last, _)| last).filter(|last| tx.now + GRAIN < *last).unwrap_or(tx.now))
}

/// Notes the time of a write. Returns whether the clock has gone back, and the store with it.
pub(crate) fn follow(tx: &Tx) -> Result<bool> {
    let (leap, has_gone_back) = match Mark::load(tx)? {
        Some((last, _)) if tx.now + GRAIN < last => (move_back(tx, last + GRAIN).map(|()| None)?, true),
        Some((last, _)) if tx.now < last + GRAIN => return Ok(false),
        Some((last, _)) if tx.now > last + DOUBT => (Some((last, tx.now)), false),
        mark => (mark.and_then(|(_, mark)| mark.leap).filter(|(_, after)| tx.now < *after + DOUBT), false),
    };
    Mark { at: tx.now.millis(), leap }.put(tx, "", "").map(|()| has_gone_back)
}

/// The time by which a writer judges what is old enough to prune unasked.
pub(crate) fn for_pruning(tx: &Tx) -> Result<Time> {
    Ok(Mark::load(tx)?.and_then(|(_, mark)| mark.leap).map_or(tx.now, |(before, _)| before))
}

fn move_back(tx: &Tx, from: Time) -> Result<()> {
    // Nothing lasts longer than this, so nothing need be made older, and so ripe for pruning.
    let floor = tx.now - Ttl::MAX;
    Session::recall_past(tx)?;
    for (table, column, condition) in RUNNING {
        let sql = format!(
            "UPDATE {table} SET {column} = CASE WHEN {column} - ?1 > ?2 THEN {column} - ?1 ELSE ?2 END \
             WHERE {column} > ?2 AND {condition}"
        );
        tx.db.execute(&sql, params![from.millis() - tx.now.millis(), floor])?;
    }
    crate::team::touch_all(tx)
}
