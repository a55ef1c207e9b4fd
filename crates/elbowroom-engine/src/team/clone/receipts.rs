//! Messages in a joined clone. One stays on the server until its reader has had it, so that an unread one passes on by
//! the same rules as ever. Until then each exchange brings it again.

use serde::{Deserialize, Serialize};

use super::line::Link;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::message::Message;
use crate::notice::{self, Notice};
use crate::session::Identity;
use crate::team::protocol::Receipt;
use crate::{Caller, Engine, Result, Span};

/// By then no answer that brings the message again can still be on its way.
const KEPT: Span = Span::days(1);
pub(in crate::team) const MAX_RECEIPTS: usize = 200;

/// That a session has been given a message; with a receipt, that the server has yet to hear so.
#[derive(Serialize, Deserialize)]
struct Given(Option<Receipt>);

impl Memo for Given {
    const TOPIC: &'static str = "given";
}

pub(crate) fn note_delivery(tx: &Tx, message: &Message, to: &Identity, is_delivered: bool) -> Result<()> {
    if tx.seat.is_some() || Link::get(tx, "", "")?.is_none() {
        return Ok(());
    }
    Given(is_delivered.then(|| Receipt { reader: to.clone(), message: message.clone() })).put(
        tx,
        &message.topic(),
        &to.id,
    )
}

pub(super) fn due(tx: &Tx) -> Result<Vec<Receipt>> {
    Ok(Given::all(tx)?.into_iter().filter_map(|kept| kept.memo.0).take(MAX_RECEIPTS).collect())
}

pub(super) fn arrived(tx: &Tx, receipts: &[Receipt]) -> Result<()> {
    for Receipt { reader, message } in receipts {
        Given(None).put(tx, &message.topic(), &reader.id)?;
    }
    let sql = "DELETE FROM memos WHERE topic = ?1 AND at < ?2 AND body = 'null'";
    (!receipts.is_empty()).then(|| tx.db.execute(sql, (Given::TOPIC, tx.now - KEPT))).transpose().map(drop)
}

/// Queues a notice from the server, unless it is a message that the session has had.
pub(super) fn queue(tx: &Tx, session: &str, notice: &Notice) -> Result<()> {
    match notice {
        Notice::Message(message) if Given::get(tx, &message.topic(), session)?.is_some() => Ok(()),
        _ => notice::queue(tx, session, notice),
    }
}

/// Takes in the messages that wait for the caller on the server.
pub(super) fn take_in(engine: &Engine, caller: &Caller, unread: Vec<Message>) -> Result<()> {
    let fresh = |tx: &Tx| {
        let Some(me) = caller.identity(tx)?.filter(|_| !unread.is_empty()) else { return Ok(Vec::new()) };
        let (waiting, notices) = (notice::waiting_in(tx, &me.id)?, unread.iter().cloned().map(Notice::Message));
        Ok(notices.filter(|notice| !waiting.contains(notice)).map(|notice| (me.id.clone(), notice)).collect())
    };
    if unread.is_empty() || engine.read(fresh)?.is_empty() {
        return Ok(());
    }
    engine.write(|tx| fresh(tx)?.iter().try_for_each(|(session, notice)| queue(tx, session, notice)))
}
