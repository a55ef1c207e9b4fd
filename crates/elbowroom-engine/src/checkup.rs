//! What `doctor` asks: where each client's hooks have been seen to fire or to be skipped, who is calling, and
//! whether the store takes a write.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::broom::Broom;
use crate::config::Mode;
use crate::engine::Tx;
use crate::memo::{Kept, Memo};
use crate::session::{AGENTS, Session, State, is_run};
use crate::team::AFAR;
use crate::{Caller, Engine, Request, Result, Span, Time};

/// A session that ran without hooks before this says little about the present.
const LATELY: Span = Span::days(1);

/// That a hook has fired, under the worktree and the agent.
#[derive(Serialize, Deserialize)]
struct Fired;

impl Memo for Fired {
    const TOPIC: &'static str = "fired-in";
}

/// Called before `session` takes in a hook. It writes once a turn, so the hooks around tool calls pay nothing.
pub(crate) fn note(tx: &Tx, session: &Session, agent: &str, starts_turn: bool) -> Result<()> {
    let worktree = tx.workspace.worktree_key();
    if starts_turn || !session.has_fired_a_hook() || session.worktree != worktree {
        Fired.put(tx, worktree, agent)?;
    }
    Ok(())
}

pub(crate) fn prune(broom: &mut Broom, cutoff: Time) -> Result<()> {
    broom.memos(Fired::TOPIC, cutoff)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetSightings;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sightings {
    /// With `off`, hooks leave no trace.
    pub mode: Mode,
    pub sightings: Vec<Sighting>,
    /// The caller's agent, if this call comes from a conversation in which no hook has fired.
    pub caller_unhooked: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sighting {
    pub agent: String,
    pub worktree: String,
    /// The start of the latest turn in which they fired.
    pub fired_at: Option<Time>,
    /// The latest session that began after that, has made calls, and has fired none: its shown name, and its start.
    pub skipped_by: Option<(String, Option<Time>)>,
}

impl Request for GetSightings {
    type Reply = Sightings;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Sightings> {
        engine.read(|tx| {
            let fired = |kept: Kept<Fired>| ((kept.session, kept.key), (kept.at, None::<(String, Option<Time>)>));
            let mut places: BTreeMap<_, _> = Fired::all(tx)?.into_iter().map(fired).collect();
            let unhooked = format!(
                "shared_process IS NULL AND ended_at IS NULL AND seen_at > ?1 AND name <> id AND id NOT {AFAR}"
            );
            for session in Session::select(tx, &unhooked, [tx.now - LATELY])? {
                if is_conversation(&session) && session.state != State::Ended {
                    let (fired_at, skipped_by) =
                        places.entry((session.agent.clone(), session.worktree.clone())).or_default();
                    if session.started_at > skipped_by.as_ref().map_or(*fired_at, |(_, since)| *since) {
                        *skipped_by = Some((session.name.clone(), session.started_at));
                    }
                }
            }
            let sighting =
                |((agent, worktree), (fired_at, skipped_by))| Sighting { agent, worktree, fired_at, skipped_by };
            // All but one of several were inherited, and may be at work in other repositories.
            let caller_unhooked = match caller.conversations.as_slice() {
                [only] if !Session::load(tx, &only.id)?.is_some_and(|it| it.has_fired_a_hook()) => {
                    Some(only.agent.clone())
                }
                _ => None,
            };
            Ok(Sightings {
                mode: tx.config.mode,
                sightings: places.into_iter().map(sighting).collect(),
                caller_unhooked,
            })
        })
    }
}

/// A run, and a session that an agent has named, bear their client's name and have no hooks of their own.
fn is_conversation(session: &Session) -> bool {
    AGENTS.contains(&&*session.agent) && session.name != session.id && !is_run(&session.id)
}

/// Says who the caller is, or why that cannot be told. It starts no session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WhoAmI;

impl Request for WhoAmI {
    /// The shown name.
    type Reply = String;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<String> {
        engine.read(|tx| Ok(caller.identify(tx)?.name))
    }
}

/// Fails as a write would, and leaves the store as it is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TryWriting;

impl Request for TryWriting {
    /// Whether there is a store yet.
    type Reply = bool;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<bool> {
        if engine.existing_store()?.is_none() {
            return Ok(false);
        }
        engine.write(|tx| {
            tx.abandon();
            Fired.put(tx, "", "").map(|()| true)
        })
    }
}
