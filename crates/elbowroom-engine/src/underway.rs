//! News that a process has taken and has yet to print. Should that process be killed, the news waits again.

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::item::HUMAN;
use crate::memo::Memo;
use crate::notice::{self, Notice};
use crate::process::Process;
use crate::session::Identity;
use crate::{Result, Span, Time};

/// A process whose death cannot be seen, as in a sandbox, is given up after this long.
const PATIENCE: Span = Span::minutes(1);

/// Tells apart the replies that one process has under way. A process that gives only one takes the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Ticket(pub u64);

/// Kept under the session that the news is for.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Underway(Vec<Parcel>);

#[derive(Serialize, Deserialize)]
struct Parcel {
    carrier: Option<Process>,
    #[serde(default)]
    ticket: Ticket,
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
pub(crate) fn carry(tx: &Tx, me: &Identity, ticket: Ticket, notices: &[Notice]) -> Result<()> {
    // A team's server never learns whether an answer has arrived.
    if notices.is_empty() || tx.seat.is_some() {
        return Ok(());
    }
    let mut all = parcels(tx, me)?;
    all.push(Parcel { carrier: Process::find(std::process::id()), ticket, at: tx.now, notices: notices.to_vec() });
    Underway(all).put(tx, "", &me.id)
}

/// Notes that this process has passed on what it took.
pub(crate) fn arrive(tx: &Tx, me: &Identity, ticket: Ticket) -> Result<()> {
    remove(tx, me, |parcel| parcel.ticket == ticket && parcel.carrier == Process::find(std::process::id())).map(drop)
}

/// Whose stranded news a session is given. The web board shares its inbox with every terminal of a person.
fn readers(me: &Identity) -> impl Iterator<Item = Identity> {
    [me.clone()].into_iter().chain((me.agent == HUMAN && me.id != HUMAN).then(Identity::human))
}

pub(crate) fn stranded(tx: &Tx, me: &Identity) -> Result<Vec<Notice>> {
    let all = readers(me).map(|reader| parcels(tx, &reader)).collect::<Result<Vec<_>>>()?;
    Ok(all.into_iter().flatten().filter(|parcel| parcel.is_stranded(tx.now)).flat_map(|it| it.notices).collect())
}

pub(crate) fn recover(tx: &Tx, me: &Identity) -> Result<()> {
    readers(me).try_for_each(|reader| {
        let stranded = remove(tx, &reader, |parcel| parcel.is_stranded(tx.now))?;
        stranded.iter().flat_map(|parcel| &parcel.notices).try_for_each(|it| notice::hand_back(tx, &reader, it))
    })
}
