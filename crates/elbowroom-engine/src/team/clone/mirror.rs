//! Keeping copies of what the feed brings. They lie in the clone's own tables, so every rule sees them unasked.

use std::time::Duration;

use super::hooks::WORTH_WAITING;
use super::line::Link;
use super::publish::{self, Published};
use super::receipts;
use super::review::Review;
use crate::claim::Kind;
use crate::engine::Tx;
use crate::fact::FactRecord;
use crate::memo::Memo;
use crate::session::{Past, Session};
use crate::team::card::Card;
use crate::team::origin::{AFAR, OWN_COPY, is_afar};
use crate::team::protocol::{CLOCKS_AGREE_MILLIS, Entry, Envelope};
use crate::{Engine, Result, Time, item};

/// Takes in the answer to what was `sent`. Returns whether the copies must be fetched anew. With nothing new it writes
/// nothing, so that watching costs nothing.
pub(super) fn take_in<R>(
    engine: &Engine,
    sent: &Envelope<R>,
    feed: Vec<(i64, Entry)>,
    told: Time,
    took: Duration,
) -> Result<bool> {
    let updated = |tx: &Tx| {
        let known = Link::load(tx)?;
        let (skew, doubt) = (engine.now().millis() - told.millis(), CLOCKS_AGREE_MILLIS + took.as_millis() as i64);
        let mut link = Link { away: None, is_slow: took > WORTH_WAITING, ..known.clone() };
        if (skew - known.skew).abs() > doubt {
            (link.skew, link.position) = (if skew.abs() > doubt { skew } else { 0 }, 0);
        }
        Ok((known, link))
    };
    if sent.cards.is_empty()
        && sent.receipts.is_empty()
        && feed.is_empty()
        && engine.read(updated).is_ok_and(|(known, link)| known == link)
    {
        return Ok(false);
    }
    engine.write(|tx| {
        let (_, mut link) = updated(tx)?;
        publish::arrived(tx, &sent.cards)?;
        receipts::arrived(tx, &sent.receipts)?;
        // Another process may have got further meanwhile, or have started again.
        let (starts_again, had) = (sent.since > Some(link.position), link.position);
        for (position, entry) in feed.into_iter().filter(|(position, _)| !starts_again && *position > had) {
            match entry {
                Entry::Card(mut card) => {
                    card.shift(|at| at.shifted(link.skew));
                    if is_afar(&card.session) { copy_foreign(tx, &card) } else { copy_own(tx, *card) }?;
                }
                Entry::Fact(wording) => FactRecord::keep_copy(tx, *wording)?,
                Entry::Parcel { session, notices } if position > link.received => {
                    notices.iter().try_for_each(|notice| receipts::queue(tx, &session, notice))?;
                    link.received = position;
                    tx.make_durable();
                }
                Entry::Parcel { .. } => {}
            }
            link.position = position;
        }
        link.put(tx, "", "").map(|()| starts_again)
    })
}

fn copy_foreign(tx: &Tx, card: &Card) -> Result<()> {
    card.replace_traces(tx, |_| true)?;
    match card.ended_at {
        Some(_) => {
            tx.db.execute("DELETE FROM sessions WHERE id = ?1", [&card.session])?;
            Past::erase(tx, &card.session).map(drop)
        }
        None => card.session(tx.now).save(tx).map(drop),
    }
}

/// Of the clone's own sessions, the server knows better only what they hold there and which pad they are on.
fn copy_own(tx: &Tx, mut card: Card) -> Result<()> {
    let Some(session) = Session::load(tx, &card.session)? else { return Ok(()) };
    if session.pad != card.pad {
        Session { pad: card.pad.clone(), ..Session::clone(&session) }.save(tx)?;
    }
    card.rename_worktrees(|key| format!("{OWN_COPY}{key}"));
    tx.db.execute("DELETE FROM claims WHERE session = ?1 AND instr(worktree, ?2) = 1", [&session.id, OWN_COPY])?;
    let records = card.claims.iter().map(|claim| claim.record(tx, &session.id)).collect::<Result<Vec<_>>>()?;
    let (areas, held): (Vec<_>, Vec<_>) = records.into_iter().partition(|record| record.subject.kind.is_paths());
    held.iter().try_for_each(|record| record.save(tx))?;
    let mut items = Vec::new();
    for record in held.iter().filter(|record| record.subject.kind == Kind::Item) {
        items.extend(record.lapse(tx)?.is_none().then_some(&*record.subject.shown));
    }
    item::follow_areas(tx, &session.id, &items, &areas)
}

/// Removes every copy, and all that was noted about the server.
pub(super) fn forget(tx: &Tx) -> Result<()> {
    for (table, column) in [("claims", "worktree"), ("edits", "session"), ("sessions", "id"), ("memos", "session")] {
        tx.db.execute(&format!("DELETE FROM {table} WHERE {column} {AFAR}"), [])?;
    }
    [Link::clear, Published::clear, Review::clear].iter().try_for_each(|clear| clear(tx))
}
