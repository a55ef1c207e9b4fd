//! The feed: each thing that clones keep a copy of, as it last stood, in the order in which they changed.

use serde_json::value::RawValue;

use super::Seat;
use crate::claim::Record;
use crate::engine::Tx;
use crate::fact::FactRecord;
use crate::memo::Named;
use crate::notice::Notice;
use crate::session::Session;
use crate::store::{Json, params};
use crate::team::Origin;
use crate::team::card::Card;
use crate::team::protocol::Entry;
use crate::{Result, Time};

const PAGE: usize = 500;

/// Something whose entry must be written anew.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Session(String),
    Fact(String),
}

/// Brings the feed up to date with what a transaction has written.
pub(crate) fn post(tx: &Tx, seat: &Seat) -> Result<()> {
    for topic in tx.touched.take() {
        match topic {
            Topic::Session(id) => {
                let Some(session) = Session::load(tx, &id)? else { continue };
                let card = Card::of(tx, &session, &Record::select(tx, "session = ?1", [&id])?)?;
                write(tx, seat, &format!("card {id}"), "", &Entry::Card(card.into()))?;
            }
            Topic::Fact(id) => {
                let Some(fact) = FactRecord::find(tx, &id)? else { continue };
                write(tx, seat, &format!("fact {}", id.to_lowercase()), "", &Entry::Fact(fact.now.into()))?;
            }
        }
    }
    Ok(())
}

/// Hands notices to a session's clone. They stay in the feed, so an answer that is lost on its way loses none.
pub(super) fn parcel(tx: &Tx, session: &str, notices: Vec<Notice>) -> Result<()> {
    let Some((seat, origin)) = tx.seat.and_then(|seat| Some((seat, seat.origin()?))) else { return Ok(()) };
    if notices.is_empty() {
        return Ok(());
    }
    let sql = "SELECT coalesce(max(position), 0) FROM elbow_feed WHERE project = ?1";
    let key = format!("parcel {}", tx.db.one(sql, [seat.project], |row| row.get::<i64>(0))?.unwrap_or_default());
    write(tx, seat, &key, &origin.qualify(""), &Entry::Parcel { session: session.to_owned(), notices })
}

/// Positions keep up with the time, so that clones go on reading a database that has been restored from a backup.
fn write(tx: &Tx, seat: &Seat, key: &str, reader: &str, entry: &Entry) -> Result<()> {
    let sql = "INSERT INTO elbow_feed \
               SELECT ?1, ?2, CASE WHEN max(position) >= ?3 THEN max(position) + 1 ELSE ?3 END, ?4, ?5 \
               FROM elbow_feed WHERE project = ?1 \
               ON CONFLICT (project, key) DO UPDATE SET position = excluded.position, body = excluded.body";
    tx.db.execute(sql, params![seat.project, key, tx.now, reader, Json(entry)]).map(drop)
}

/// Entries with their positions, and whether there are more.
pub(super) type Page = (Vec<(i64, Box<RawValue>)>, bool);

pub(super) fn read(seat: &Seat, origin: &Origin, since: i64) -> Result<Page> {
    let sql = "SELECT position, body FROM elbow_feed WHERE project = ?1 AND position > ?2 AND reader IN ('', ?3) \
               ORDER BY position LIMIT ?4";
    let wanted = params![seat.project, since, origin.qualify(""), PAGE as i64];
    let entries = seat.db().all(sql, wanted, |row| Ok((row.get(0)?, row.get::<Json<_>>(1)?.0)))?;
    let has_more = entries.len() == PAGE;
    Ok((entries, has_more))
}

pub(super) fn prune(tx: &Tx, seat: &Seat, cutoff: Time) -> Result<()> {
    let sql = "DELETE FROM elbow_feed WHERE project = ?1 AND position < ?2 AND key NOT LIKE 'fact %'";
    tx.db.execute(sql, (seat.project, cutoff)).map(drop)
}
