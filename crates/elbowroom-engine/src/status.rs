//! The whole picture: who is here, and what they hold.

use serde::{Deserialize, Serialize};

use crate::claim::{BY_HAND_FIRST, Census, Claim, Doubtful, Kind, Record, shortlist};
use crate::config::Mode;
use crate::engine::Tx;
use crate::item::{self, Overview};
use crate::session::{Session, State, Viewer, Who};
use crate::{Caller, Engine, Request, Result, Span, Time};

/// Quiet sessions and stale claims older than this are history, and are no longer brought up unasked.
const LATELY: Span = Span::days(1);
const BRIEFED_SESSIONS: usize = 5;
const BRIEFED_CLAIMS: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetStatus {
    /// The most claims to list.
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
    /// Live claims.
    pub claims: Vec<Claim>,
    /// How many live claims the limit left out.
    pub more: usize,
    pub stale_count: usize,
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
            let mut stale_count = 0;
            let (sessions, live) = present(tx, |claim| stale_count += usize::from(claim.stale))?;
            let claims = shortlist(tx, live, 0, self.limit)?;
            let (more, worktree) = (live - claims.len(), tx.workspace.worktree_key().to_owned());
            Ok(Status {
                mode: tx.config.mode,
                you: caller.viewer(tx)?.id,
                worktree,
                sessions,
                claims,
                more,
                stale_count,
                lost: crate::change::recent_losses(tx)?,
                board: item::overview(tx, self.limit)?,
                team: None,
            })
        })
    }
}

/// The sessions worth showing, and how many claims are live. `visit` gets to see those that are not.
fn present(tx: &Tx, visit: impl FnMut(Doubtful)) -> Result<(Vec<Presence>, usize)> {
    let condition = "ended_at IS NULL AND (quiet_at > ?1 OR EXISTS (SELECT 1 FROM claims WHERE session = id))";
    let sessions = Session::select(tx, condition, [tx.now - LATELY])?;
    let census = Census::take(tx, tx.now, visit)?;
    let held = |session: &Session| census.live.get(&session.id).copied().unwrap_or_default();
    let presence = |session: &Session| Presence {
        who: session.who(),
        parent: session.parent.clone(),
        worktree: session.worktree.clone(),
        started_at: session.started_at,
        claims: held(session),
    };
    let matters = |session: &Session| session.quiet_at > Some(tx.now - LATELY) || held(session) > 0;
    let shown = sessions.iter().filter(|session| session.state != State::Ended && matters(session));
    Ok((shown.map(|session| presence(session)).collect(), census.live_count()))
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
    let (sessions, _) = present(tx, |claim| {
        let is_recent = claim.ends_at.is_none_or(|end| end > tx.now - LATELY);
        stale_count += usize::from(claim.stale && is_recent && !viewer.is(claim.session));
    })?;
    for other in sessions {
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
