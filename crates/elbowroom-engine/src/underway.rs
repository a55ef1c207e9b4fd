//! News that a process has taken and has yet to print. Should that process be killed, the news waits again.

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::memo::Memo;
use crate::notice::{self, Notice};
use crate::process::Process;
use crate::session::Identity;
use crate::{Result, Span, Time};

/// A process whose death cannot be seen, as in a sandbox, is given up after this long.
const PATIENCE: Span = Span::minutes(1);

/// Kept under the session that the news is for.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Underway(Vec<Parcel>);

#[derive(Serialize, Deserialize)]
struct Parcel {
    carrier: Option<Process>,
    at: Time,
    notices: Vec<Notice>,
}

impl Memo for Underway {
    const TOPIC: &'static str = "underway";
}

impl Parcel {
    fn is_stranded(&self, now: Time) -> bool {
        now >= self.at + PATIENCE || self.carrier.as_ref().is_some_and(Process::is_dead)
    }
}

fn parcels(tx: &Tx, me: &Identity) -> Result<Vec<Parcel>> {
    // A server prints nothing itself.
    Ok(if tx.seat.is_some() { Vec::new() } else { Underway::get(tx, "", &me.id)?.unwrap_or_default().0 })
}

fn remove(tx: &Tx, me: &Identity, chosen: impl FnMut(&Parcel) -> bool) -> Result<Vec<Parcel>> {
    let (removed, rest): (Vec<_>, Vec<_>) = parcels(tx, me)?.into_iter().partition(chosen);
    if !removed.is_empty() {
        if rest.is_empty() { Underway::remove(tx, "", &me.id) } else { Underway(rest).put(tx, "", &me.id) }?;
    }
    Ok(removed)
}

/// Notes that this process has taken `notices`.
pub(crate) fn carry(tx: &Tx, me: &Identity, notices: &[Notice]) -> Result<()> {
    if notices.is_empty() {
        return Ok(());
    }
    let mut all = parcels(tx, me)?;
    all.push(Parcel { carrier: Process::find(std::process::id()), at: tx.now, notices: notices.to_vec() });
    Underway(all).put(tx, "", &me.id)
}

/// Notes that this process has passed on what it took.
pub(crate) fn arrive(tx: &Tx, me: &Identity) -> Result<()> {
    remove(tx, me, |parcel| parcel.carrier == Process::find(std::process::id())).map(drop)
}

pub(crate) fn stranded(tx: &Tx, me: &Identity) -> Result<Vec<Notice>> {
    Ok(parcels(tx, me)?.into_iter().filter(|parcel| parcel.is_stranded(tx.now)).flat_map(|it| it.notices).collect())
}

pub(crate) fn recover(tx: &Tx, me: &Identity) -> Result<()> {
    let stranded = remove(tx, me, |parcel| parcel.is_stranded(tx.now))?;
    stranded.iter().flat_map(|parcel| &parcel.notices).try_for_each(|notice| notice::hand_back(tx, me, notice))
}
