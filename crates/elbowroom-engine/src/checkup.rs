//! What `doctor` asks: where each client's hooks have been seen to fire or to be skipped, who is calling, and
//! whether the store takes a write.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::broom::Broom;
use crate::config::Mode;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::{AGENTS, Session, State, is_run};
use crate::store::{Json, borrowed_text, readable_time};
use crate::team::is_afar;
use crate::text::digest;
use crate::{Caller, Engine, Request, Result, Span, Time};

/// A session that ran without hooks before this says little about the present.
const LATELY: Span = Span::days(1);

/// The agent whose hook fired, under the worktree and the session. A session's own record cannot tell, since
/// commands and MCP calls keep that fresh too.
#[derive(Serialize, Deserialize)]
struct Fired(String);

impl Memo for Fired {
    const TOPIC: &'static str = "fired";
}

/// Called before `session` takes in a hook. It writes once a turn, so the hooks around tool calls pay nothing.
pub(crate) fn note(tx: &Tx, session: &Session, agent: &str, starts_turn: bool) -> Result<()> {
    let worktree = tx.workspace.worktree_key();
    if starts_turn || !session.hooked || session.worktree != worktree {
        Fired(agent.to_owned()).put(tx, worktree, &session.id)?;
    }
    Ok(())
}

/// Keeps of a past session only when its agent's hooks last fired there.
pub(crate) fn retire(tx: &Tx, session: &Session) -> Result<()> {
    let sql = "INSERT INTO memos SELECT topic, key, body, at, body FROM memos WHERE topic = ?1 AND key = ?2 AND session = ?3 \
               ON CONFLICT (topic, key, session) DO UPDATE SET at = excluded.at WHERE memos.at < excluded.at";
    tx.db.execute(sql, [Fired::TOPIC, &session.worktree, &session.id])?;
    Fired::remove(tx, &session.worktree, &session.id)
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
            let Firings { mut places, hooked } = Firings::load(tx)?;
            // Only the few without hooks are read whole, and have their processes probed.
            let sql = "SELECT id FROM sessions WHERE ended_at IS NULL AND seen_at > ?1 AND name <> id";
            tx.db.each(sql, [tx.now - LATELY], |row| {
                let id = borrowed_text(row, 0)?;
                if is_afar(id) || hooked.contains(&digest(id)) {
                    return Ok(());
                }
                if let Some(session) =
                    Session::load(tx, id)?.filter(|it| is_conversation(it) && it.state != State::Ended)
                {
                    let (fired_at, skipped_by) =
                        places.entry((session.agent.clone(), session.worktree.clone())).or_default();
                    if session.started_at > skipped_by.as_ref().map_or(*fired_at, |(_, since)| *since) {
                        *skipped_by = Some((session.name.clone(), session.started_at));
                    }
                }
                Ok(())
            })?;
            let sighting =
                |((agent, worktree), (fired_at, skipped_by))| Sighting { agent, worktree, fired_at, skipped_by };
            // All but one of several were inherited, and may be at work in other repositories.
            let is_hooked = caller.conversations.iter().any(|conversation| hooked.contains(&digest(&conversation.id)));
            let caller_unhooked = match caller.conversations.as_slice() {
                [only] if !is_hooked => Some(only.agent.clone()),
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

/// What the memos say. There is one for each session that is not past, so they are read without copying.
struct Firings {
    /// By agent and worktree.
    places: BTreeMap<(String, String), Seen>,
    /// Digests of the sessions' ids.
    hooked: HashSet<u64>,
}

/// A sighting's `fired_at` and `skipped_by`.
type Seen = (Option<Time>, Option<(String, Option<Time>)>);

impl Firings {
    fn load(tx: &Tx) -> Result<Self> {
        let (mut latest, mut hooked) = (HashMap::new(), HashSet::new());
        tx.db.each("SELECT body, key, session, at FROM memos WHERE topic = ?1", [Fired::TOPIC], |row| {
            let (worktree, id) = (borrowed_text(row, 1)?, borrowed_text(row, 2)?);
            let (_, at) = match latest.entry((digest(borrowed_text(row, 0)?), digest(worktree))) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(((row.get::<Json<Fired>>(0)?.0.0, worktree.to_owned()), None)),
            };
            *at = readable_time(row, 3)?.max(*at);
            // A subagent's hooks are its parent's.
            hooked.extend(id.split_once('/').map(|(parent, _)| parent).into_iter().chain([id]).map(digest));
            Ok(())
        })?;
        Ok(Self { places: latest.into_values().map(|(place, at)| (place, (at, None))).collect(), hooked })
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
            Fired(String::new()).put(tx, "", "").map(|()| true)
        })
    }
}
