//! Who else is on some paths, and how much that matters.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use crate::activity::{self, Event};
use crate::claim::{Kind, Lapse, Record};
use crate::engine::Tx;
use crate::fact::{self, Fact};
use crate::filing::range_beneath;
use crate::session::{State, Viewer, Who};
use crate::store::{params, readable_time};
use crate::team::Topic;
use crate::workspace::Scope;
use crate::{Result, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    /// Nothing, or only one's own.
    #[default]
    Clear,
    /// Only lapsed claims.
    Stale,
    /// Another active session edited there lately.
    Soft,
    /// Another session's live area claim or file lease.
    Hard,
}

impl Tier {
    pub fn is_contended(self) -> bool {
        self >= Self::Soft
    }
}

/// One claim or edit of another session that meets one of the paths asked about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// The path or pattern that was asked about.
    pub target: String,
    /// What the other session claimed or edited.
    pub pattern: String,
    /// A path that both match.
    pub example: String,
    #[serde(flatten)]
    pub holder: Who,
    /// The tier that it has in its own worktree.
    pub tier: Tier,
    pub same_worktree: bool,
    pub worktree: String,
    /// `None` for an edit.
    pub kind: Option<Kind>,
    pub automatic: bool,
    pub reason: Option<String>,
    pub lapse: Option<Lapse>,
    /// When it was claimed or edited.
    pub since: Option<Time>,
    pub expires_at: Option<Time>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Assessment {
    /// The worst tier in the paths' own worktree.
    pub tier: Tier,
    /// The most serious first.
    pub overlaps: Vec<Overlap>,
    /// What the sessions in the way did last, newest first.
    pub recent_activity: Vec<Event>,
    /// What is known about these paths.
    pub facts: Vec<Fact>,
}

pub(crate) fn assess(tx: &Tx, viewer: &Viewer, scopes: &[Scope]) -> Result<Assessment> {
    let mut overlaps = Vec::new();
    for scope in scopes {
        overlaps.extend(find(tx, viewer, scope)?);
    }
    overlaps.sort_by_key(|overlap| Reverse((overlap.same_worktree, overlap.tier)));
    let tier = overlaps.first().filter(|worst| worst.same_worktree).map_or(Tier::Clear, |worst| worst.tier);
    Ok(Assessment { tier, overlaps, recent_activity: Vec::new(), facts: fact::about(tx, scopes)? })
}

impl Assessment {
    pub(crate) fn with_recent_activity(mut self, tx: &Tx) -> Result<Self> {
        let in_the_way = self.overlaps.iter().filter(|overlap| overlap.tier.is_contended());
        let sessions: BTreeSet<&str> = in_the_way.map(|overlap| &*overlap.holder.session).collect();
        for session in sessions.into_iter().take(5) {
            self.recent_activity.extend(activity::recent_work(tx, session)?);
        }
        Ok(self)
    }
}

/// Everything of peers that meets one scope.
pub(crate) fn find(tx: &Tx, viewer: &Viewer, scope: &Scope) -> Result<Vec<Overlap>> {
    let mut found = Vec::new();
    // An edit under a live lease adds nothing to it.
    let mut leased = HashSet::new();
    for (record, example) in Record::overlapping(tx, &scope.pattern)? {
        if !viewer.is_peer(tx, &record.session)? {
            continue;
        }
        let claim = record.judge(tx)?;
        let same_worktree = claim.worktree == scope.worktree;
        if claim.live && claim.kind == Kind::File {
            leased.insert((example.clone(), record.subject.worktree, record.session));
        }
        found.extend((claim.live || same_worktree).then(|| Overlap {
            target: scope.subject.clone(),
            pattern: claim.subject,
            example,
            holder: claim.holder,
            tier: if claim.live { Tier::Hard } else { Tier::Stale },
            same_worktree,
            worktree: claim.worktree,
            kind: Some(claim.kind),
            automatic: claim.automatic,
            reason: claim.reason,
            lapse: claim.lapse,
            since: claim.claimed_at,
            expires_at: claim.expires_at,
        }));
    }
    for (edit, at) in recent_edits(tx, scope)? {
        let (path, worktree, session) = &edit;
        if leased.contains(&edit) || !scope.pattern.matches(path) || !viewer.is_peer(tx, session)? {
            continue;
        }
        let holder = Who::of(tx, session)?;
        found.extend((holder.session_state == State::Active).then(|| Overlap {
            target: scope.subject.clone(),
            pattern: path.clone(),
            example: path.clone(),
            holder,
            tier: Tier::Soft,
            same_worktree: *worktree == scope.worktree,
            worktree: worktree.clone(),
            kind: None,
            automatic: true,
            reason: None,
            lapse: None,
            since: at,
            expires_at: at.map(|at| at + tx.config.soft_window.span()),
        }));
    }
    Ok(found)
}

/// Path, worktree and session.
type Edit = (String, String, String);

fn recent_edits(tx: &Tx, scope: &Scope) -> Result<Vec<(Edit, Option<Time>)>> {
    let head = scope.pattern.head();
    let past = if scope.pattern.as_path().is_some() { format!("{head}\u{1}") } else { range_beneath(&head).1 };
    tx.db.all(
        "SELECT * FROM edits WHERE path >= ?1 AND path < ?2 AND at > ?3",
        params![head, past, tx.now - tx.config.soft_window.span()],
        |row| Ok((Edit::try_from(row)?, readable_time(row, 3)?)),
    )
}

/// Records that a session has changed a file, which makes a soft overlap for a while.
pub(crate) fn record_edit(tx: &Tx, session: &str, file: &Scope) -> Result<()> {
    tx.touch(Topic::Session, session);
    let sql = "REPLACE INTO edits VALUES (?1, ?2, ?3, ?4)";
    tx.db.execute(sql, params![file.pattern.head(), file.worktree, session, tx.now]).map(drop)
}

/// Hands an ending session's edits to its heir, or forgets them.
pub(crate) fn pass_edits(tx: &Tx, from: &str, to: Option<&str>) -> Result<()> {
    if let Some(to) = to {
        tx.touch(Topic::Session, to);
        tx.db.execute("REPLACE INTO edits SELECT path, worktree, ?2, at FROM edits WHERE session = ?1", [from, to])?;
    }
    tx.db.execute("DELETE FROM edits WHERE session = ?1", [from]).map(drop)
}
