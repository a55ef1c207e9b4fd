//! Pruning old records. Writers do it in small steps, so there is no janitor; nothing depends on it being done.

use serde::{Deserialize, Serialize};

use crate::broom::Broom;
use crate::change::{pruning, retention};
use crate::claim::{self, Record};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::{Prompters, Session};
use crate::store::{Store, params};
use crate::time::Ttl;
use crate::{Caller, Engine, Request, Result, Time, activity, clock};

/// A step is taken once in this many events, and removes several times as many.
const EVENTS_PER_STEP: i64 = 64;

/// Removes every lapsed claim and all that is past its time, and shrinks the file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Collect {
    /// Paths or patterns whose saved versions are to be erased for good.
    pub purge: Vec<String>,
}

/// How much was removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Collected {
    pub claims: usize,
    pub sessions: usize,
    pub events: usize,
    pub versions: usize,
    /// Versions erased by name.
    pub purged: usize,
}

impl Request for Collect {
    type Reply = Collected;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Collected> {
        let scopes = self.purge.iter().map(|typed| engine.workspace.scope(typed)).collect::<Result<Vec<_>>>()?;
        if !engine.has_store()? {
            return Ok(Collected::default());
        }
        let collected = engine.write(|tx| {
            tx.db.verify()?;
            let mut collected = prune(tx, Broom::for_all(tx), tx.now, i64::from(i32::MAX))?;
            collected.versions = pruning::at_once(tx)?;
            crate::item::recount(tx)?;
            for scope in &scopes {
                collected.purged += retention::purge(tx, scope)?;
                activity::record(tx, caller.viewer(tx)?.id.as_deref(), "purge", Some(&scope.subject), "")?;
            }
            collected.claims += remove_lapsed(tx)?;
            if collected != Collected::default() {
                let Collected { claims, sessions, events, versions, .. } = collected;
                let summary = format!("claims: {claims}, sessions: {sessions}, events: {events}, versions: {versions}");
                activity::record(tx, caller.viewer(tx)?.id.as_deref(), "gc", None, &summary)?;
            }
            Ok(collected)
        })?;
        engine.existing_store()?.map(Store::compact).transpose()?;
        if !scopes.is_empty() && engine.seat.is_none() {
            crate::store::salvage::delete_copies(&engine.workspace.store_dir)?;
        }
        Ok(collected)
    }
}

/// Returns how many claims there were.
pub(crate) fn remove_lapsed(tx: &Tx) -> Result<usize> {
    let mut count = 0;
    for record in Record::all(tx)? {
        let claim = record.judge(tx)?;
        if !claim.live {
            record.delete(tx)?;
            count += 1;
        }
        if claim.is_stale() && claim.holder.active_at.is_some() {
            claim::tell_loss(tx, &claim, None)?;
        }
    }
    Ok(count)
}

pub(crate) fn after_event(tx: &Tx, id: i64) -> Result<()> {
    if id % EVENTS_PER_STEP != 0 {
        return Ok(());
    }
    prune(tx, Broom::for_a_step(tx)?, clock::for_pruning(tx)?, 4 * EVENTS_PER_STEP).map(drop)
}

/// Removes about `budget` old events, and old sessions in proportion.
fn prune(tx: &Tx, mut broom: Broom, now: Time, budget: i64) -> Result<Collected> {
    let cutoff = now - tx.config.keep_history;
    let sql = "DELETE FROM events WHERE id < (SELECT min(id) FROM events) + ?1 AND at < ?2";
    let mut collected = Collected { events: tx.db.execute(sql, params![budget, cutoff])?, ..Collected::default() };
    tx.db.execute("DELETE FROM edits WHERE at < ?1", [tx.now - tx.config.soft_window.span()])?;
    crate::message::prune(tx, cutoff, budget)?;
    crate::checkup::prune(&mut broom, cutoff)?;
    crate::news::prune(&mut broom, tx.now, cutoff)?;
    crate::stats::prune(&mut broom, cutoff)?;
    crate::team::prune(tx, &mut broom, cutoff)?;

    // However short the history is kept, a session stays for as long as one of its claims could be live.
    let silent_since = cutoff.min(now - Ttl::MAX);
    Session::retire(tx, &mut broom, now, silent_since, budget as usize / 8)?;
    for id in Session::forget(tx, &mut broom, silent_since, budget as usize / 8)? {
        collected.claims += tx.db.execute("DELETE FROM claims WHERE session = ?1", [&id])?;
        tx.db.execute("DELETE FROM told WHERE session = ?1", [&id])?;
        tx.db.execute("DELETE FROM notices WHERE session = ?1", [&id])?;
        Prompters::remove(tx, "", &id)?;
        collected.sessions += 1;
    }
    broom.put_away().map(|()| collected)
}
