//! What is particular to a claim on an item: who may take it, and what comes with it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::graph::{self, Relation};
use super::{Brief, Details, Item, ItemKind, ItemStatus, Stored, Tenure, next};
use crate::claim::{Claim, Kind, Record, Subject};
use crate::engine::Tx;
use crate::session::{Session, State, Viewer, Who};
use crate::workspace::Scope;
use crate::{Result, Time, message};

const AREA_REASON: &str = "with item ";

/// Why an item was not claimed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    pub item: Item,
    #[serde(flatten)]
    pub obstacle: Obstacle,
    /// One that the caller could claim instead, from the same list if that has any.
    pub free: Option<Brief>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum Obstacle {
    Held {
        claim: Box<Claim>,
    },
    /// The caller may be that same agent, restarted.
    HeldByEarlierSession {
        claim: Box<Claim>,
        /// Whether the holder has made a call since the caller's session began.
        active_since: bool,
    },
    ForAnother,
    Parked,
    /// Done or archived.
    Closed,
    Question {
        /// A task that waits on the answer.
        waiting: Option<Brief>,
    },
}

/// What the new holder of an item needs to know.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Assignment {
    #[serde(flatten)]
    pub details: Details,
    pub predecessor: Option<Predecessor>,
    /// What it comes after that was done in commits which the caller's checkout lacks.
    pub lacking: Vec<Lacking>,
}

/// The session that held an item last, and left it unfinished.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Predecessor {
    #[serde(flatten)]
    pub who: Who,
    pub worktree: String,
    pub since: Time,
    /// The files there with uncommitted changes that are its own, or may be.
    pub uncommitted: Vec<String>,
    /// How many unread messages have come along.
    pub messages: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lacking {
    pub key: String,
    pub commit: String,
}

/// Says why the caller may not have this item, whoever holds it.
pub(crate) fn admit(tx: &Tx, me: &Session, item: &Item, revision: Option<u32>, steal: bool) -> Result<Option<Refusal>> {
    item.guard(revision)?;
    let is_mine = || Ok::<_, crate::Error>(item.live_claims(tx)?.iter().any(|claim| claim.holder.session == me.id));
    let obstacle = if item.is_closed() {
        Obstacle::Closed
    } else if item.kind == ItemKind::Question {
        let mut dependants = graph::related(tx, item, Relation::Dependant)?.into_iter().map(|stored| stored.item);
        let waiting = dependants.find(|other| other.kind == ItemKind::Task && !other.is_closed());
        Obstacle::Question { waiting: waiting.map(|task| task.brief()) }
    } else if steal || (item.status == ItemStatus::Open && item.is_for(Some(&me.identity()))) || is_mine()? {
        return Ok(None);
    } else if item.status == ItemStatus::Parked {
        Obstacle::Parked
    } else {
        Obstacle::ForAnother
    };
    refuse(tx, me, item, obstacle).map(Some)
}

pub(crate) fn refuse_held(tx: &Tx, me: &Session, item: &Item, claim: &Claim) -> Result<Refusal> {
    let claim = Box::new(claim.clone());
    let obstacle = match Session::load(tx, &claim.holder.session)? {
        Some(holder) if me.may_be_restart_of(&holder) => {
            Obstacle::HeldByEarlierSession { claim, active_since: holder.seen_at > me.started_at }
        }
        _ => Obstacle::Held { claim },
    };
    refuse(tx, me, item, obstacle)
}

fn refuse(tx: &Tx, me: &Session, item: &Item, obstacle: Obstacle) -> Result<Refusal> {
    let viewer = me.viewer(tx)?;
    let mut free = next::best(tx, me, &viewer, item.list.as_deref())?;
    if free.is_none() && item.list.is_some() {
        free = next::best(tx, me, &viewer, None)?;
    }
    Ok(Refusal { item: item.clone(), obstacle, free: free.map(|stored| stored.item.brief()) })
}

/// The item's paths in the caller's worktree, less any that lead out of it there.
pub(super) fn scopes(tx: &Tx, item: &Item) -> Vec<Scope> {
    let Some(worktree) = tx.workspace.worktree.as_ref().filter(|_| !item.paths.is_empty()) else { return Vec::new() };
    let mut at_root = tx.workspace.clone();
    at_root.cwd.clone_from(&worktree.root);
    item.paths.iter().filter_map(|path| at_root.scope(path).ok()).collect()
}

/// The reason that ties an area to the item with which it came.
fn area_reason(key: &str) -> Option<String> {
    Some(format!("{AREA_REASON}{key}"))
}

impl Record {
    pub(crate) fn came_with_item(&self) -> bool {
        let key = self.reason.as_deref().and_then(|reason| reason.strip_prefix(AREA_REASON));
        self.subject.kind == Kind::Area && key.is_some_and(super::is_key)
    }
}

/// Completes a claim that has just been recorded.
pub(crate) fn assign(
    tx: &Tx,
    me: &Session,
    viewer: &Viewer,
    mut stored: Stored,
    displaced: &[Claim],
) -> Result<Assignment> {
    let key = stored.item.key.clone();
    let last = stored.item.last_holder.take();
    let since = last.as_ref().filter(|last| last.session == me.id).map_or(tx.now, |own| own.since);
    stored.item.last_holder = Some(Tenure { session: me.id.clone(), worktree: me.worktree.clone(), since });
    stored.save_in_place(tx)?;
    message::collect_for_item(tx, &key, last.as_ref().map(|last| &*last.session), &me.id)?;
    let mut predecessor = None;
    if let Some(Tenure { session: id, worktree, since }) = last.filter(|last| !viewer.is_within(&last.session)) {
        let mut messages = 0;
        if let Some(former) = Session::load(tx, &id)?.filter(|former| me.may_be_restart_of(former))
            && (former.state != State::Active || displaced.iter().any(|claim| claim.holder.session == id))
        {
            // One that is still at work keeps its messages too.
            let is_at_work = former.state == State::Active && former.seen_at > me.started_at;
            messages = message::forward(tx, &id, &me.id, is_at_work)?;
        }
        predecessor = Some(Predecessor { who: Who::of(tx, &id)?, worktree, since, uncommitted: Vec::new(), messages });
    }
    Ok(Assignment { details: stored.details(tx, Some(&me.identity()))?, predecessor, lacking: Vec::new() })
}

/// The areas that come with a claim on an item.
pub(crate) fn areas(tx: &Tx, item: &Item, claim: &Record) -> Result<Vec<(Record, Scope)>> {
    let mut areas = Vec::new();
    for scope in scopes(tx, item) {
        let subject = Subject::paths(Kind::Area, &scope);
        // An area that the caller has claimed by hand must not end with the item.
        let by_hand =
            Record::on(tx, &subject)?.into_iter().find(|own| own.session == claim.session && !own.came_with_item());
        if by_hand.map(|own| own.judge(tx)).transpose()?.is_none_or(|own| !own.live) {
            areas.push((Record { subject, reason: area_reason(&item.key), ..claim.clone() }, scope));
        }
    }
    Ok(areas)
}

/// In a joined clone: ends a session's areas whose items are no longer among those `held`, unless the server, where
/// [`end_areas`] has worked on its `copies`, has passed one to another item.
pub(crate) fn follow_areas(tx: &Tx, session: &str, held: &[&str], copies: &[Record]) -> Result<()> {
    let has_item = |area: &&Record| held.iter().any(|key| area.reason == area_reason(key));
    for area in Record::of_session(tx, session)?.iter().filter(|area| area.came_with_item() && !has_item(area)) {
        match copies.iter().filter(has_item).find(|copy| copy.subject.key == area.subject.key) {
            Some(copy) => Record { reason: copy.reason.clone(), lifetime: copy.lifetime, ..area.clone() }.save(tx)?,
            None => area.delete(tx)?,
        }
    }
    Ok(())
}

/// Ends the areas that came with a claim that has ended, unless another of the holder's items has them too.
pub(crate) fn end_areas(tx: &Tx, claim: &Record) -> Result<()> {
    if claim.subject.kind != Kind::Item {
        return Ok(());
    }
    let reason = area_reason(&claim.subject.shown);
    let areas = Record::select(tx, "session = ?1 AND kind = 'area' AND reason = ?2", (&claim.session, reason))?;
    let mut still_needed = HashMap::new();
    if !areas.is_empty() {
        for other in Record::select(tx, "session = ?1 AND kind = 'item'", [&claim.session])? {
            let Item { key, paths, .. } = Stored::load(tx, &other.subject.key)?.item;
            still_needed.extend(paths.into_iter().map(|path| (path, (area_reason(&key), other.lifetime))));
        }
    }
    for area in areas {
        match still_needed.remove(&area.subject.shown) {
            Some((reason, lifetime)) => Record { reason, lifetime, ..area }.save(tx)?,
            None => area.delete(tx)?,
        }
    }
    Ok(())
}

/// Puts back those of `areas` that came with an item which now has another key.
pub(crate) fn rekey_areas(tx: &Tx, areas: &[Record], old: &str, new: &str) -> Result<()> {
    let mut own = areas.iter().filter(|area| area.reason == area_reason(old));
    own.try_for_each(|area| Record { reason: area_reason(new), ..area.clone() }.save(tx))
}
