//! The server's side: one request from a clone, as one transaction in its project's store.

mod feed;
mod merge;
mod requests;
mod seat;
mod token;

use std::sync::Arc;

pub(crate) use feed::{Topic, post};
pub(super) use merge::Move;
pub use merge::Moved;
pub use requests::GetPulse;
pub(super) use requests::{Depart, FindItems, GetColumns, GetOverview, Pull, Sweep};
pub use seat::{Guest, Seat};
use serde_json::value::RawValue;
pub(super) use token::random;
pub use token::{Holder, Pass};

use super::card::{Report, check_names};
use super::clone::receipts::MAX_RECEIPTS;
use super::origin::{NO_CLONE, Origin};
use super::protocol::{Answer, Envelope, Receipt, skew};
use super::routes::Shared;
use super::{Database, routes};
use crate::broom::Broom;
use crate::claim::{Record, Take, Taken};
use crate::engine::Tx;
use crate::process::Process;
use crate::session::{Identity, Session};
use crate::store::shared::Access;
use crate::{Caller, Clock, Code, Engine, Error, Result, Span, Time, message, notice};

/// The most sessions that one request reports on. A clone sends the rest with its next.
pub(super) const MAX_REPORTS: usize = 50;

/// A request's answer as JSON, or why it has none.
pub enum Served {
    Answer(String),
    /// It is malformed, or from another version.
    NotUnderstood(String),
}

pub fn serve(database: Arc<Database>, pass: &Pass, clock: Option<Clock>, name: &str, body: &[u8]) -> Result<Served> {
    let Some(handler) = routes::handler(name) else {
        return Ok(Served::NotUnderstood(format!("there is no request {}", crate::text::quote(name))));
    };
    let parsed = serde_json::from_slice::<Envelope<&RawValue>>(body);
    let (apply, envelope) = match parsed.and_then(|envelope| Ok((handler(envelope.request)?, envelope))) {
        Ok(understood) => understood,
        Err(error) => return Ok(Served::NotUnderstood(crate::text::cut(&error.to_string(), 200))),
    };
    let Envelope { clone, now: sent_at, me, id, is_repeat, cards, receipts, since, settings, afar, .. } = envelope;
    let is_word = |text: &str| (1..=32).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_crowded =
        (cards.len() > MAX_REPORTS && routes::is_bulk(name) != Some(true)) || receipts.len() > MAX_RECEIPTS;
    if !is_word(&clone) || clone == NO_CLONE || !id.as_deref().is_none_or(is_word) || is_crowded {
        return Ok(Served::NotUnderstood("its clone, its id or its number of sessions is out of bounds".to_owned()));
    }
    let origin = Origin { person: pass.person.clone(), clone };
    let worktree = origin.qualify(me.as_ref().map_or(".", |me| &me.worktree));
    let caller = me.map(|me| me.abroad(&origin)).transpose()?.unwrap_or_default();
    let seat = Seat::visited(database, pass.clone(), origin.clone(), &settings, clock);
    let engine = Engine::seated(crate::Workspace::afar(worktree, afar), seat);
    let seat = engine.seat.as_ref().expect("it was just given one");

    let work = || {
        let id = id.map(|id| origin.qualify(&id));
        let has_word = !cards.is_empty() || !receipts.is_empty();
        let now = seat.open(if id.is_some() || has_word { Access::Write } else { Access::Glance })?;
        if has_word {
            engine.write(|tx| {
                // First, or what a session has read would pass on as it ends.
                receipts.into_iter().try_for_each(|receipt| take_receipt(tx, &origin, receipt))?;
                cards.into_iter().try_for_each(|report| receive(tx, &origin, sent_at, report))
            })?;
        }
        let Some(id) = id else { return Ok((now, apply(&engine, &caller)?)) };
        if let Some(reply) = is_repeat.then(|| seat.recall(&id)).transpose()?.flatten() {
            if name != Take::NAME || engine.read(|tx| still_stands(tx, &reply))? {
                return Ok((now, reply));
            }
            seat.forget(&id)?;
        }
        let writes = seat.writes();
        let reply = apply(&engine, &caller)?;
        // Should the first try come in after its repeat, this fails, and takes the write back with it.
        (seat.writes() > writes).then(|| seat.remember(&id, &reply, now)).transpose()?;
        Ok((now, reply))
    };
    let (now, reply) = seat.conclude(work())?;
    // Read once the lock is given up, so that other writers need not wait for it.
    let (feed, has_more) = since.map(|since| feed::read(seat, &origin, since)).transpose()?.unwrap_or_default();
    Ok(Served::Answer(to_json(&Answer { now, reply, feed, has_more })?.get().to_owned()))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<Box<RawValue>> {
    serde_json::value::to_raw_value(value).map_err(|error| Error::new(Code::Io, format!("No JSON form: {error}.")))
}

/// Whether all that an earlier try has claimed is still its claimant's. If not, that reply would make a second holder.
fn still_stands(tx: &Tx, reply: &RawValue) -> Result<bool> {
    for claim in serde_json::from_str::<Taken>(reply.get()).map(|taken| taken.claims).unwrap_or_default() {
        let is_it = |own: &Record| (own.subject.kind, &own.subject.shown) == (claim.kind, &claim.subject);
        let own = Record::of_session(tx, &claim.holder.session)?.into_iter().find(is_it);
        if own.map(|own| own.lapse(tx)).transpose()? != Some(None) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn take_receipt(tx: &Tx, origin: &Origin, Receipt { reader, message }: Receipt) -> Result<()> {
    let reader = abroad(reader, origin)?;
    [Some(&reader.id), reader.run()]
        .into_iter()
        .flatten()
        .try_for_each(|id| notice::withdraw(tx, id, &message.topic()))?;
    message::mark_delivery(tx, &message, &reader, true)
}

fn abroad(Identity { id, name, agent, parent }: Identity, origin: &Origin) -> Result<Identity> {
    check_names(&id, &name, &agent, parent.as_deref())?;
    Ok(Identity {
        id: origin.qualify(&id),
        name: origin.sign(&name),
        agent,
        parent: parent.map(|id| origin.qualify(&id)),
    })
}

impl crate::session::Vouched {
    /// The caller that a clone's own word stands for on the server.
    pub(super) fn abroad(mut self, origin: &Origin) -> Result<Caller> {
        self.identity = abroad(self.identity, origin)?;
        let inherited = self.inherited.as_deref().map(|id| origin.qualify(id));
        Ok(Caller { vouched: Some(self.into()), inherited, ..Caller::default() })
    }
}

/// The topic of a memo that holds the edition of the last report taken of a session.
const EDITION: &str = "edition";

fn receive(tx: &Tx, origin: &Origin, sent_at: Time, report: Report) -> Result<()> {
    let Report { mut card, edition, heir, dead } = report;
    card.check()?;
    (card.session, card.name) = (origin.qualify(&card.session), origin.sign(&card.name));
    card.parent = card.parent.as_deref().map(|parent| origin.qualify(parent));
    card.rename_worktrees(|key| origin.qualify(key));
    let sql = "INSERT INTO memos VALUES (?1, '', ?2, ?3, ?4) \
               ON CONFLICT (topic, key, session) DO UPDATE SET at = excluded.at, body = excluded.body \
               WHERE CAST(memos.body AS BIGINT) < CAST(excluded.body AS BIGINT)";
    if tx.db.execute(sql, (EDITION, &card.session, tx.now, edition.to_string()))? == 0 {
        return Ok(());
    }
    // Only how long ago something was counts, so that no clock but the database's decides what has run out.
    let skew = skew(sent_at, tx.now);
    card.shift(|at| at.shifted(skew));
    card.quiet_at = card.quiet_at.min(Some(tx.now + crate::time::Ttl::MAX));
    card.seen_at = card.seen_at.min(Some(tx.now + Span::seconds(2)));

    let heir = heir.map(|heir| Session::load(tx, &origin.qualify(&heir))).transpose()?.flatten();
    Session::take_report(tx, card.session(tx.now), heir.as_deref())?;
    if Session::load(tx, &card.session)?.is_some() {
        card.replace_traces(tx, |record| record.is_copy(tx))?;
    }
    for record in if dead.is_empty() { Vec::new() } else { Record::of_session(tx, &card.session)? } {
        if record.process.as_ref().is_some_and(|process| dead.contains(process)) {
            Record { process: Some(Process::gone()), ..record }.save(tx)?;
        }
    }
    Ok(())
}

/// Removes what only served to tell a late or repeated request from a new one, and the feed's old entries.
pub(crate) fn prune(tx: &Tx, broom: &mut Broom, cutoff: Time) -> Result<()> {
    let Some(seat) = tx.seat else { return Ok(()) };
    let long_ago = tx.now - Span::minutes(60);
    broom.memos(EDITION, long_ago)?;
    tx.db.execute("DELETE FROM elbow_replies WHERE project = ?1 AND at < ?2", (seat.project, long_ago))?;
    feed::prune(tx, seat, cutoff)
}
