//! The whole picture: who is here, and what they hold.

use std::collections::HashSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::claim::{BY_HAND_FIRST, Census, Claim, Doubtful, Kind, Record, first_few, shortlist};
use crate::config::Mode;
use crate::engine::Tx;
use crate::item::{self, Overview};
use crate::session::{Session, State, Viewer, Who, short, short_in_crowd};
use crate::store::{borrowed_text, params};
use crate::{Caller, Engine, Request, Result, Span, Time};

/// Quiet sessions and stale claims older than this are history, and are no longer brought up unasked.
const LATELY: Span = Span::days(1);
const BRIEFED_SESSIONS: usize = 5;
const BRIEFED_CLAIMS: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetStatus {
    /// The most claims to list. A short limit holds for sessions too.
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Status {
    pub mode: Mode,
    /// The caller's session id, if it has an identity.
    pub you: Option<String>,
    pub worktree: String,
    /// Sessions that are active, lately quiet, or hold a live claim; the most recently seen first.
    pub sessions: Vec<Presence>,
    /// How many a short list has left out.
    #[serde(default)]
    pub more_sessions: usize,
    /// Live claims.
    pub claims: Vec<Claim>,
    /// How many live claims the limit left out.
    pub more: usize,
    pub stale_count: usize,
    /// In a [crowd](crate::session::CROWD), stale claims go uncounted, and the other counts say only whether there are more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub uncounted: bool,
    /// Work lost in the last day and not restored.
    pub lost: Vec<crate::change::Change>,
    pub board: Overview,
    /// Where the clone has joined one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<crate::team::Standing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    #[serde(flatten)]
    pub who: Who,
    pub parent: Option<String>,
    pub worktree: String,
    pub started_at: Option<Time>,
    /// How many live claims it holds.
    pub claims: usize,
}

impl Request for GetStatus {
    type Reply = Status;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Status> {
        engine.read(|tx| {
            let (in_crowd, mut stale_count) = (short_in_crowd(tx, self.limit)?, 0);
            let ((sessions, more_sessions), (claims, more)) = match in_crowd {
                Some(limit) => {
                    let (claims, next) = first_few(tx, false, limit)?;
                    (latest(tx, limit)?, (claims, next.iter().count()))
                }
                None => {
                    let (sessions, census) = present(tx, |claim| stale_count += usize::from(claim.stale))?;
                    let (shown, live) = (short(self.limit).unwrap_or(usize::MAX), census.live_count(tx)?);
                    let claims = shortlist(tx, live, 0, self.limit)?;
                    let more = live - claims.len();
                    (presences(tx, &sessions, shown, Some(census))?, (claims, more))
                }
            };
            Ok(Status {
                mode: tx.config.mode,
                you: caller.viewer(tx)?.id,
                worktree: tx.workspace.worktree_key().to_owned(),
                sessions,
                more_sessions,
                claims,
                more,
                stale_count,
                uncounted: in_crowd.is_some(),
                lost: crate::change::recent_losses(tx)?,
                board: item::overview(tx, self.limit, in_crowd.is_some())?,
                team: None,
            })
        })
    }
}

/// The sessions worth showing. `visit` gets to see the claims that are not live.
fn present(tx: &Tx, mut visit: impl FnMut(Doubtful)) -> Result<(Vec<Rc<Session>>, Census)> {
    let condition = "ended_at IS NULL AND (quiet_at > ?1 OR EXISTS (SELECT 1 FROM claims WHERE session = id))";
    let (mut sessions, mut holders) = (Session::select(tx, condition, [tx.now - LATELY])?, HashSet::new());
    let census = Census::take(tx, tx.now, |claim| {
        holders.extend(claim.live.then(|| claim.session.to_owned()));
        visit(claim);
    })?;
    let matters = |session: &Session| session.quiet_at > Some(tx.now - LATELY) || holders.contains(&session.id);
    sessions.retain(|session| session.state != State::Ended && matters(session));
    Ok((sessions, census))
}

/// The start of that list in a crowd, and whether it goes on.
fn latest(tx: &Tx, limit: usize) -> Result<(Vec<Presence>, usize)> {
    // An index would cost every hook a write. The limit spares a sort of them all, and grows if too many prove dead.
    let sql = "SELECT id FROM sessions WHERE ended_at IS NULL AND quiet_at > ?1 ORDER BY seen_at DESC, id LIMIT ?2";
    let mut depth = 2 * (limit + 1);
    loop {
        let (mut sessions, mut passed) = (Vec::new(), 0);
        tx.db.each_while(sql, params![tx.now - LATELY, depth as i64], |row| {
            passed += 1;
            sessions.extend(Session::load(tx, borrowed_text(row, 0)?)?.filter(|it| it.state != State::Ended));
            Ok(sessions.len() <= limit)
        })?;
        if sessions.len() > limit || passed < depth {
            return presences(tx, &sessions, limit, None);
        }
        depth *= 8;
    }
}

/// Describes the first `limit`, and says how many are left.
fn presences(tx: &Tx, all: &[Rc<Session>], limit: usize, census: Option<Census>) -> Result<(Vec<Presence>, usize)> {
    let shown = &all[..limit.min(all.len())];
    let ids: Vec<&str> = shown.iter().map(|session| &*session.id).collect();
    let held = census.map_or_else(|| Census::of(tx, &ids), Ok)?.live_counts(tx, &ids)?;
    let presence = |session: &Rc<Session>| Presence {
        who: session.who(),
        parent: session.parent.clone(),
        worktree: session.worktree.clone(),
        started_at: session.started_at,
        claims: held.get(&session.id).copied().unwrap_or_default(),
    };
    Ok((shown.iter().map(presence).collect(), all.len() - shown.len()))
}

/// What a session hears as it starts. Its size does not grow with the store.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    /// The starting session's own name.
    pub you: String,
    pub worktree: String,
    /// The most recently seen peers, each with its first few claims.
    pub peers: Vec<(Presence, Vec<(Kind, String)>)>,
    pub peer_count: usize,
    pub claim_count: usize,
    pub stale_count: usize,
}

/// `None` when the session is alone, and so should notice nothing.
pub(crate) fn briefing(tx: &Tx, me: &Session, viewer: &Viewer) -> Result<Option<Briefing>> {
    let (mut peers, mut stale_count) = (Vec::new(), 0);
    let (sessions, census) = present(tx, |claim| {
        let is_recent = claim.ends_at.is_none_or(|end| end > tx.now - LATELY);
        stale_count += usize::from(claim.stale && is_recent && !viewer.is(claim.session));
    })?;
    for other in presences(tx, &sessions, usize::MAX, Some(census))?.0 {
        if (other.who.session_state == State::Active || other.claims > 0) && viewer.is_peer(tx, &other.who.session)? {
            peers.push(other);
        }
    }
    let with_claims = |peer: &Presence| {
        let first =
            Record::select(tx, &format!("session = ?1 ORDER BY {BY_HAND_FIRST} LIMIT 16"), [&peer.who.session])?;
        let claims = first.iter().map(|record| record.judge(tx)).collect::<Result<Vec<_>>>()?;
        let live = claims.into_iter().filter(|claim| claim.live).map(|claim| (claim.kind, claim.subject));
        Ok((peer.clone(), live.take(BRIEFED_CLAIMS).collect()))
    };
    let briefing = Briefing {
        you: me.name.clone(),
        worktree: me.worktree.clone(),
        peers: peers.iter().take(BRIEFED_SESSIONS).map(with_claims).collect::<Result<_>>()?,
        peer_count: peers.len(),
        claim_count: peers.iter().map(|peer| peer.claims).sum(),
        stale_count,
    };
    Ok((briefing.peer_count + stale_count > 0).then_some(briefing))
}
