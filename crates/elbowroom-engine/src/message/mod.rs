//! Messages. Each is fanned out when it is sent, as a notice to every recipient, so a hook has nothing more to look up.

mod address;
mod delivery;
mod portable;

pub use address::Recipient;
pub(crate) use delivery::{collect_for_item, for_human, forward, mark_delivery, return_to_items};
pub use portable::MessageRecord;
use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::notice::{self, Notice};
use crate::store::{Json, params};
use crate::{Caller, Engine, Request, Result, Time, activity, text};

/// So that a message fits in one reply of a hook.
const MAX_TEXT: usize = 1500;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub id: i64,
    /// The sender's session id.
    pub session: String,
    /// The sender's shown name.
    pub from: String,
    pub to: Address,
    pub text: String,
    pub sent_at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
pub enum Address {
    /// By its shown name.
    Session(String),
    /// Every active session of that agent, or else the next one.
    Agent(String),
    /// Its holder, now or next.
    Item(String),
    /// Whoever is on it.
    Path(String),
    Human,
    All,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub session: String,
    pub name: String,
    pub at: Time,
}

/// A message, and how far it has got.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub message: Message,
    pub delivered: Vec<Delivery>,
    pub waiting_for: Vec<Recipient>,
}

/// With nobody to receive it, nothing is written and the receipt waits for nobody.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SendMessage {
    /// As typed: `human`, `all`, a session, an item's key, an agent's name or a path, tried in that order.
    pub to: String,
    pub text: String,
}

impl Request for SendMessage {
    type Reply = Receipt;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Receipt> {
        let text = text::within("message", &self.text, MAX_TEXT)?;
        engine.write_durably_as(caller, |tx, me| {
            let (to, boxes) = address::resolve(tx, me, &self.to)?;
            let id = tx.db.insert("INSERT INTO messages (at, deliveries) VALUES (?1, '[]')", [tx.now])?;
            let (session, from) = (me.id.clone(), me.name.clone());
            let message = Message { id, session, from, to, text: text.to_owned(), sent_at: tx.now };
            tx.db.execute("UPDATE messages SET message = ?2 WHERE id = ?1", params![id, Json(&message)])?;
            activity::record(tx, Some(&me.id), "message", None, &format!("to {}: {text}", self.to.trim()))?;
            for mailbox in &boxes {
                notice::queue(tx, mailbox, &Notice::Message(message.clone()))?;
            }
            if boxes.is_empty() {
                tx.abandon();
            }
            let waiting_for = boxes.iter().map(|mailbox| Recipient::of(tx, mailbox)).collect::<Result<_>>()?;
            Ok(Receipt { message, delivered: Vec::new(), waiting_for })
        })
    }
}

/// What the caller has sent and received, newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListMessages {
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Messages {
    pub sent: Vec<Receipt>,
    pub received: Vec<Message>,
    /// How many the limit left out.
    pub more: usize,
}

impl Request for ListMessages {
    type Reply = Messages;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Messages> {
        engine.read(|tx| {
            let (me, mut reply) = (caller.identify(tx)?.id, Messages::default());
            let sql = "SELECT message, deliveries FROM messages \
                       WHERE instr(message, ?1) > 0 OR instr(deliveries, ?1) > 0 ORDER BY id DESC";
            tx.db.each(sql, [Json(&me)], |row| {
                let (message, delivered) = (row.get::<Json<Message>>(0)?.0, row.get::<Json<Vec<Delivery>>>(1)?.0);
                if message.session != me && delivered.iter().all(|delivery| delivery.session != me) {
                    return Ok(());
                }
                if self.limit == Some(reply.sent.len() + reply.received.len()) {
                    reply.more += 1;
                } else if message.session == me {
                    let boxes = notice::mailboxes_with(tx, &message.topic())?;
                    let waiting_for = boxes.iter().map(|mailbox| Recipient::of(tx, mailbox)).collect::<Result<_>>()?;
                    reply.sent.push(Receipt { message, delivered, waiting_for });
                } else {
                    reply.received.push(message);
                }
                Ok(())
            })?;
            Ok(reply)
        })
    }
}

impl Message {
    /// A clone and its team each count from 1, so the number alone could be another message's.
    pub(crate) fn topic(&self) -> String {
        format!("message/{}/{}", self.id, self.sent_at.millis())
    }
}

/// The newest stays, so that no id is used twice. An unread message lives on in its notice.
pub(crate) fn prune(tx: &Tx, cutoff: Time, budget: i64) -> Result<()> {
    let sql = "DELETE FROM messages \
               WHERE id < (SELECT min(id) FROM messages) + ?1 AND id < (SELECT max(id) FROM messages) AND at < ?2";
    tx.db.execute(sql, params![budget, cutoff]).map(drop)
}
