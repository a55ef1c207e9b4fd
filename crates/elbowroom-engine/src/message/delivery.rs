//! Unread messages changing hands, and being read.

use super::{Address, Delivery, Message};
use crate::engine::Tx;
use crate::item::HUMAN;
use crate::notice::{self, Mailbox, Notice};
use crate::session::Identity;
use crate::store::{Json, params};
use crate::{Result, underway};

fn messages(notices: Vec<Notice>) -> Vec<Message> {
    let messages = notices.into_iter().filter_map(|notice| match notice {
        Notice::Message(message) => Some(message),
        _ => None,
    });
    messages.collect()
}

fn unread(tx: &Tx, mailbox: &str) -> Result<Vec<Message>> {
    notice::waiting_in(tx, mailbox).map(messages)
}

pub(crate) fn for_human(tx: &Tx) -> Result<Vec<Message>> {
    let stranded = messages(underway::stranded(tx, &Identity::human())?);
    Ok([stranded, unread(tx, &Mailbox::Agent(HUMAN).name())?].concat())
}

fn pass(tx: &Tx, message: Message, from: &str, to: &str) -> Result<()> {
    notice::withdraw(tx, from, &message.topic())?;
    notice::queue(tx, to, &Notice::Message(message))
}

/// Gives an item's new holder what was sent to the item and has not been read.
pub(crate) fn collect_for_item(tx: &Tx, key: &str, last_holder: Option<&str>, holder: &str) -> Result<()> {
    let (mailbox, address) = (Mailbox::Item(key).name(), Address::Item(key.to_owned()));
    for from in last_holder.into_iter().chain([&*mailbox]).filter(|from| *from != holder) {
        for message in unread(tx, from)?.into_iter().filter(|message| message.to == address) {
            // What it wrote there itself was meant for the one after.
            let to = if message.session == holder { &mailbox } else { holder };
            pass(tx, message, from, to)?;
        }
    }
    Ok(())
}

/// Puts back what a session that will not return has left unread for its items' next holders.
pub(crate) fn return_to_items(tx: &Tx, session: &str) -> Result<()> {
    for message in unread(tx, session)? {
        if let Address::Item(key) = &message.to {
            pass(tx, message.clone(), session, &Mailbox::Item(key).name())?;
        }
    }
    Ok(())
}

/// Gives one session another's unread messages, less those that it has sent or read itself. Returns how many.
pub(crate) fn forward(tx: &Tx, from: &str, to: &str, keep_copies: bool) -> Result<usize> {
    let mut count = 0;
    for message in unread(tx, from)? {
        if message.session == to || deliveries(tx, &message)?.iter().any(|delivery| delivery.session == to) {
            continue;
        }
        if keep_copies { notice::queue(tx, to, &Notice::Message(message)) } else { pass(tx, message, from, to) }?;
        count += 1;
    }
    Ok(count)
}

fn deliveries(tx: &Tx, message: &Message) -> Result<Vec<Delivery>> {
    let sql = "SELECT deliveries FROM messages WHERE id = ?1 AND at = ?2";
    Ok(tx.db.one(sql, (message.id, message.sent_at), |row| Ok(row.get::<Json<_>>(0)?.0))?.unwrap_or_default())
}

/// Records that a session has been given a message, or that it was not after all.
pub(crate) fn mark_delivery(tx: &Tx, message: &Message, to: &Identity, is_delivered: bool) -> Result<()> {
    crate::team::note_delivery(tx, message, to, is_delivered)?;
    let mut all = deliveries(tx, message)?;
    all.retain(|delivery| delivery.session != to.id);
    all.extend(is_delivered.then(|| Delivery { session: to.id.clone(), name: to.name.clone(), at: tx.now }));
    let sql = "UPDATE messages SET deliveries = ?3 WHERE id = ?1 AND at = ?2";
    tx.db.execute(sql, params![message.id, message.sent_at, Json(all)]).map(drop)
}
