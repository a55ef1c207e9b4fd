//! What a person who watches is shown. These requests only read, and none of them scans a worktree.

mod diffs;
mod footprint;
mod lookout;
mod map;

pub use diffs::{Diffs, GetDiffs, Whose};
use footprint::Footprints;
pub use footprint::Meeting;
pub(crate) use lookout::LONGEST_WAIT;
pub use lookout::Lookout;
pub use map::{GetMap, Tile};
use serde::{Deserialize, Serialize};

use crate::activity::{self, Event};
use crate::engine::Tx;
use crate::item::{self, Columns, HUMAN};
use crate::session::Who;
use crate::status::{GetStatus, Status};
use crate::{Caller, Engine, Request, Result, Time};

const MAX_CLAIMS: usize = 500;
const MAX_MEETINGS: usize = 50;
pub(crate) const LATEST_EVENTS: usize = 30;

/// Everything at one glance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetPicture {
    /// The most items in a column, and the most losses.
    pub limit: usize,
    /// Words that the items in the columns must hold.
    pub find: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    pub now: Time,
    /// The folder of the worktree that it was asked in; on a server, the project.
    pub root: String,
    #[serde(flatten)]
    pub status: Status,
    /// How many losses the limit left out.
    pub more_lost: usize,
    pub columns: Columns,
    pub work: Vec<Work>,
    /// Those within one worktree first.
    pub overlaps: Vec<Meeting>,
    pub more_overlaps: usize,
    /// Newest first.
    pub events: Vec<Event>,
}

/// The size of one author's uncommitted work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Work {
    /// `None` for a person, or where the author is not known.
    pub author: Option<Who>,
    pub files: u32,
    /// The few that it changed last.
    pub paths: Vec<String>,
    pub added: u32,
    pub deleted: u32,
}

impl Request for GetPicture {
    type Reply = Picture;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Picture> {
        self.around(engine, Self::STATUS.apply(engine, caller)?)
    }
}

impl GetPicture {
    pub(crate) const STATUS: GetStatus = GetStatus { limit: Some(MAX_CLAIMS) };

    pub(crate) fn around(&self, engine: &Engine, mut status: Status) -> Result<Picture> {
        // Whoever watches need not be told that they are here.
        status.sessions.retain(|it| it.who.agent != HUMAN || it.claims > 0 || it.who.intent.is_some());
        let more_lost = keep_first(&mut status.lost, self.limit);
        status.board.inbox.more += keep_first(&mut status.board.inbox.items, self.limit);
        let root = engine.workspace.worktree.as_ref().map_or(&engine.workspace.cwd, |worktree| &worktree.root);
        let project = engine.seat.as_ref().and_then(|seat| Some(seat.pass()?.project.clone()));
        engine.read(|tx| {
            let mut overlaps = Footprints::load(tx)?.meetings()?;
            Ok(Picture {
                now: tx.now,
                root: project.unwrap_or_else(|| root.to_string_lossy().into_owned()),
                status,
                more_lost,
                columns: item::columns(tx, self.find.as_deref(), self.limit)?,
                work: work(tx)?,
                more_overlaps: keep_first(&mut overlaps, MAX_MEETINGS),
                overlaps,
                events: latest_events(tx)?,
            })
        })
    }
}

/// An edit's lease, and a renewal, say nothing that the events around them do not.
pub(crate) fn latest_events(tx: &Tx) -> Result<Vec<Event>> {
    activity::select(tx, &format!("kind NOT IN ('lease', 'renew') ORDER BY id DESC LIMIT {LATEST_EVENTS}"), [])
}

fn work(tx: &Tx) -> Result<Vec<Work>> {
    let sql = "SELECT session, count(DISTINCT path), CAST(sum(added) AS BIGINT), CAST(sum(deleted) AS BIGINT) \
               FROM changes WHERE state = 'present' GROUP BY session ORDER BY session IS NULL, min(id)";
    let totals: Vec<(Option<String>, u32, u32, u32)> = tx.db.all(sql, [], |row| row.try_into())?;
    let named = |(session, files, added, deleted): (Option<String>, u32, u32, u32)| {
        let sql = "SELECT path FROM changes WHERE state = 'present' AND session IS NOT DISTINCT FROM ?1 \
                   GROUP BY path ORDER BY max(at) DESC, path LIMIT 3";
        let paths = tx.db.all(sql, [&session], |row| row.get(0))?;
        Ok(Work { author: session.map(|id| Who::of(tx, &id)).transpose()?, files, paths, added, deleted })
    };
    totals.into_iter().map(named).collect()
}

/// Returns how many were dropped.
fn keep_first<T>(list: &mut Vec<T>, limit: usize) -> usize {
    list.drain(limit.min(list.len())..).count()
}
