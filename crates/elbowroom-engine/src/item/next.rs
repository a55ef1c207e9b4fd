//! Choosing the next item, and saying why there is none.

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use super::query::Query;
use super::record::UNFINISHED;
use super::{Entry, Filter, Item, ItemStatus, ListItems, Step, Stored, taking, update};
use crate::claim::{Lapse, Record};
use crate::engine::Tx;
use crate::session::{Session, Viewer};
use crate::text::quote;
use crate::{Error, Result};

/// How many items are tried for one that is clear of others' areas, so that the cost is flat.
const CANDIDATES: usize = 64;
const NAMED: usize = 3;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Next {
    /// Takes only from this list.
    pub list: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outlook {
    /// All is done.
    Drained,
    /// Work is in hand, and may free more or come back.
    Waiting,
    /// What is left needs the human or another agent.
    Stuck,
}

/// Why nothing is ready.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Idle {
    pub outlook: Outlook,
    /// How many items are unfinished.
    pub left: usize,
    /// Whether the board has never had an item.
    pub is_bare: bool,
    /// The first few that are in hand, or that it is stuck on.
    pub on: Vec<Entry>,
    /// False when all the work in hand is the caller's own.
    pub worth_waiting: bool,
}

/// By priority, then clear of others' live areas, then the oldest.
pub(super) fn best(tx: &Tx, me: &Session, viewer: &Viewer, list: Option<&str>) -> Result<Option<Stored>> {
    let (mut best, mut tried) = (None::<Stored>, 0);
    Query::new(Filter::Ready, list, Some(&me.identity())).each_unheld(tx, |key| {
        let candidate = Stored::load(tx, key)?;
        if best.as_ref().is_some_and(|oldest| oldest.item.priority < candidate.item.priority) {
            return Ok(false);
        }
        let is_clear = is_clear(tx, viewer, &candidate.item)?;
        if is_clear || best.is_none() {
            best = Some(candidate);
        }
        tried += 1;
        Ok(!is_clear && tried < CANDIDATES)
    })?;
    Ok(best)
}

fn is_clear(tx: &Tx, viewer: &Viewer, item: &Item) -> Result<bool> {
    for scope in taking::scopes(tx, item) {
        for (record, _) in Record::overlapping(tx, &scope.pattern)? {
            if viewer.is_peer(tx, &record.session)? && record.judge(tx)?.live {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The item to claim, and whether anything was written on the way to it.
pub(crate) fn pick(tx: &Tx, me: &Session, viewer: &Viewer, next: &Next) -> Result<(Option<Stored>, bool)> {
    let mut has_written = false;
    while let Some(stored) = best(tx, me, viewer, next.list.as_deref())? {
        // A worker that dies cannot report its failure, and the item would go on to kill the next.
        let claims = Record::on(tx, &stored.item.subject(tx))?.into_iter().map(|record| record.judge(tx));
        let mut claims = claims.collect::<Result<Vec<_>>>()?.into_iter();
        let Some(dead) = claims.find(|claim| matches!(claim.lapse, Some(Lapse::ProcessGone | Lapse::SessionEnded)))
        else {
            return Ok((Some(stored), has_written));
        };
        let note = format!("The process of {} died while it held this.", dead.holder.name);
        let failed = update::perform(tx, me, stored, &Step::Fail, Some(&note))?.entry.item;
        has_written = true;
        if failed.status == ItemStatus::Open {
            return Ok((Some(Stored::load(tx, &failed.key)?), true));
        }
    }
    Ok((None, has_written))
}

pub(crate) fn idle(tx: &Tx, me: &Session, viewer: &Viewer, next: &Next) -> Result<Idle> {
    let (list, me) = (next.list.as_deref(), me.identity());
    let mut unfinished = Query::new(Filter::All, list, None);
    if let Some(list) = list
        && unfinished.count(tx)? == 0
    {
        // A slip in the name must not pass for a plan that is done.
        return Err(Error::bad_input(format!("No item is in a list {}.", quote(list))));
    }
    unfinished.condition += &format!(" AND {UNFINISHED}");
    let left = unfinished.count(tx)?;
    let is_bare = left == 0 && tx.db.one("SELECT id FROM items LIMIT 1", [], |_| Ok(()))?.is_none();
    let of = |status, limit| ListItems { status: Some(status), limit, ..ListItems::default() }.answer(tx, Some(&me));

    let mut on = if left == 0 { Vec::new() } else { of(Filter::Claimed, None)?.items };
    let is_own = |entry: &Entry| entry.holder.as_ref().is_some_and(|claim| viewer.is_within(&claim.holder.session));
    let worth_waiting = !on.iter().all(is_own);
    let outlook = match (left, on.is_empty()) {
        (0, _) => Outlook::Drained,
        (_, false) => Outlook::Waiting,
        (_, true) => Outlook::Stuck,
    };
    if outlook == Outlook::Stuck {
        // What holds a list up may lie outside it, and is then named by the item that waits on it.
        let lanes = if list.is_some() { "TRUE" } else { "lane <> 'blocked'" };
        let roots =
            format!("{} AND {lanes} ORDER BY lane = 'blocked', priority, id LIMIT {NAMED}", unfinished.condition);
        let roots = Stored::select(tx, &roots, unfinished.params())?.into_iter();
        on = roots.map(|stored| stored.entry(tx, Some(&me))).collect::<Result<_>>()?;
    }
    on.truncate(NAMED);
    Ok(Idle { outlook, left, is_bare, on, worth_waiting })
}
