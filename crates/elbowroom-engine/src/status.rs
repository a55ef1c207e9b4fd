//! The whole picture: who is here, and what they hold.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Kind};
use crate::config::Mode;
use crate::engine::Tx;
use crate::session::{Session, State, Viewer, Who};
use crate::{Caller, Engine, Request, Result, Span, Time};

/// Quiet sessions and stale claims older than this are history, and are no longer brought up unasked.
const LATELY: Span = Span::days(1);
const BRIEFED_SESSIONS: usize = 5;
const BRIEFED_CLAIMS: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetStatus;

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
    pub stale: Vec<Claim>,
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
        engine.read(|tx| status(tx, &caller.viewer(tx)?))
    }
}

fn status(tx: &Tx, viewer: &Viewer) -> Result<Status> {
    let (claims, mut stale): (Vec<_>, Vec<_>) = Claim::all(tx)?.into_iter().partition(|claim| claim.live);
    stale.retain(Claim::is_stale);
    let mut held = HashMap::new();
    for claim in &claims {
        *held.entry(&claim.holder.session).or_insert(0) += 1;
    }
    let condition = "ended_at IS NULL AND (quiet_at > ?1 OR EXISTS (SELECT 1 FROM claims WHERE session = id))";
    let sessions = Session::select(tx, condition, [tx.now - LATELY])?
        .iter()
        .filter(|session| session.state != State::Ended)
        .filter(|session| session.quiet_at > Some(tx.now - LATELY) || held.contains_key(&session.id))
        .map(|session| Presence {
            who: session.who(),
            parent: session.parent.clone(),
            worktree: session.worktree.clone(),
            started_at: session.started_at,
            claims: held.get(&session.id).copied().unwrap_or(0),
        })
        .collect();
    let (you, worktree) = (viewer.id.clone(), tx.workspace.worktree_key().to_owned());
    Ok(Status { mode: tx.config.mode, you, worktree, sessions, claims, stale })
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
    let status = status(tx, viewer)?;
    let mut peers = Vec::new();
    for other in status.sessions {
        if (other.who.session_state == State::Active || other.claims > 0) && viewer.is_peer(tx, &other.who.session)? {
            peers.push(other);
        }
    }
    let lapsed_lately = |claim: &&Claim| claim.expires_at.is_none_or(|end| end > tx.now - LATELY);
    let stale_count =
        status.stale.iter().filter(lapsed_lately).filter(|claim| !viewer.is(&claim.holder.session)).count();
    let with_claims = |peer: &Presence| {
        let held = status.claims.iter().filter(|claim| claim.holder.session == peer.who.session);
        (peer.clone(), held.take(BRIEFED_CLAIMS).map(|claim| (claim.kind, claim.subject.clone())).collect())
    };
    Ok((!peers.is_empty() || stale_count > 0).then(|| Briefing {
        you: me.name.clone(),
        worktree: status.worktree.clone(),
        peers: peers.iter().take(BRIEFED_SESSIONS).map(with_claims).collect(),
        peer_count: peers.len(),
        claim_count: peers.iter().map(|peer| peer.claims).sum(),
        stale_count,
    }))
}
