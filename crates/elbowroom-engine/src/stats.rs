//! What Elbowroom has done and what it has cost, counted from the record of events.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::activity::{self, Since};
use crate::broom::Broom;
use crate::claim::Kind;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::store::{borrowed_text, readable_time};
use crate::{Caller, Engine, Request, Result, Span, Time};

const HOUR: Span = Span::minutes(60);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct GetStats {
    /// `None` covers all the history that is kept.
    pub since: Option<Since>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// The time of the first event in the period, if there is one.
    pub since: Option<Time>,
    pub sessions: u64,
    /// Calls that went ahead with word of a peer.
    pub overlaps_told: u64,
    /// Calls that were denied.
    pub stops: u64,
    /// Stopped calls that were made again, and ran.
    pub stops_repeated: u64,
    pub lost: Work,
    pub restored: Work,
    pub pickup: Pickup,
    pub context: Context,
    pub store_bytes: i64,
    /// The part of the store that is saved versions of files.
    pub version_bytes: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub times: u64,
    pub lines: u64,
}

/// How long items waited, from when they were added, unblocked or given up until they were claimed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pickup {
    pub count: usize,
    pub median_seconds: Option<u64>,
    pub longest_seconds: Option<u64>,
}

/// What was put into models' context.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub hooks: Speech,
    pub mcp: Speech,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Speech {
    pub replies: u64,
    pub characters: u64,
}

/// One for each hour, since an event for each reply would bury the rest.
impl Memo for Context {
    const TOPIC: &'static str = "context";
}

impl Speech {
    #[must_use]
    pub fn and(self, reply: &str) -> Self {
        self.plus(Self { replies: 1, characters: reply.chars().count() as u64 })
    }

    fn plus(self, other: Self) -> Self {
        Self { replies: self.replies + other.replies, characters: self.characters + other.characters }
    }
}

impl Context {
    fn plus(&self, other: &Self) -> Self {
        Self { hooks: self.hooks.plus(other.hooks), mcp: self.mcp.plus(other.mcp) }
    }

    pub(crate) fn count(&self, tx: &Tx) -> Result<()> {
        if *self == Self::default() {
            return Ok(());
        }
        let hour = (tx.now.millis() / HOUR.millis()).to_string();
        Self::get(tx, &hour, "")?.unwrap_or_default().plus(self).put(tx, &hour, "")
    }
}

/// Counts replies that have been given. It makes no store and no session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spoke(pub Context);

impl Request for Spoke {
    type Reply = ();

    fn apply(self, engine: &Engine, _: &Caller) -> Result<()> {
        if self.0 == Context::default() || !engine.has_store()? {
            return Ok(());
        }
        engine.write(|tx| self.0.count(tx))
    }
}

pub(crate) fn prune(broom: &mut Broom, cutoff: Time) -> Result<()> {
    broom.memos(Context::TOPIC, cutoff)
}

impl Request for GetStats {
    type Reply = Stats;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Stats> {
        let has_store = engine.existing_store()?.is_some();
        engine.read(|tx| {
            let since = self.since.as_ref().map(|since| since.time(tx.now));
            let mut stats = count_events(tx, since)?;
            for hour in Context::all(tx)?.iter().filter(|hour| hour.at >= since) {
                stats.context = stats.context.plus(&hour.memo);
            }
            let sql = "SELECT coalesce(sum(length(data)), 0) FROM versions";
            stats.version_bytes = tx.db.one(sql, [], |row| row.get(0))?.unwrap_or_default();
            stats.store_bytes = if has_store { tx.db.size()? } else { 0 };
            Ok(stats)
        })
    }
}

fn count_events(tx: &Tx, since: Option<Time>) -> Result<Stats> {
    let (mut stats, mut waiting, mut waits) = (Stats::default(), HashMap::new(), Vec::new());
    // An item may have begun to wait before the period did.
    tx.db.each("SELECT at, kind, summary FROM events ORDER BY id", [], |row| {
        let Some(at) = readable_time(row, 0)? else { return Ok(()) };
        let (kind, summary) = (borrowed_text(row, 1)?, borrowed_text(row, 2)?);
        let waited = match (kind, activity::claimed_subject(None, summary)) {
            ("add" | "ready" | "reopen" | "release" | "fail" | "lapse", Some((Kind::Item, key))) => {
                waiting.insert(key, at);
                None
            }
            ("claim", Some((Kind::Item, key))) => waiting.remove(&key).map(|from| at.seconds_since(from)),
            _ => None,
        };
        if Some(at) < since {
            return Ok(());
        }
        stats.since = Some(stats.since.map_or(at, |first| first.min(at)));
        waits.extend(waited);
        match kind {
            "start" => stats.sessions += 1,
            "tell" => stats.overlaps_told += 1,
            "deny" => stats.stops += 1,
            "repeat" => stats.stops_repeated += 1,
            "lost" => stats.lost.count(summary),
            "restore" => stats.restored.count(summary),
            _ => {}
        }
        Ok(())
    })?;
    waits.sort_unstable();
    let (median_seconds, longest_seconds) = (waits.get(waits.len() / 2).copied(), waits.last().copied());
    Ok(Stats { pickup: Pickup { count: waits.len(), median_seconds, longest_seconds }, ..stats })
}

impl Work {
    /// The summary of such an event opens with its number of lines.
    fn count(&mut self, summary: &str) {
        self.times += 1;
        self.lines += summary.split(' ').next().and_then(|lines| lines.parse().ok()).unwrap_or(0);
    }
}
