//! Messages in an export.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Address, Delivery, MAX_TEXT, Message};
use crate::engine::Tx;
use crate::export::Arrival;
use crate::notice::{self, Mailbox, Notice};
use crate::store::{Json, borrowed_text, params};
use crate::team::local_part;
use crate::{Result, text};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MessageRecord {
    #[serde(flatten)]
    message: Message,
    delivered: Vec<Delivery>,
    /// The agents, the human among them, and the items for which it still waits. Sessions do not travel.
    unread_by: Vec<Address>,
}

impl MessageRecord {
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        let mut all = BTreeMap::new();
        tx.db.each("SELECT message, deliveries FROM messages", [], |row| {
            let (Json::<Message>(message), Json(delivered)) = row.try_into()?;
            all.insert(message.id, Self { message, delivered, unread_by: Vec::new() });
            Ok(())
        })?;
        tx.db.each("SELECT session, body FROM notices WHERE topic LIKE 'message/%' ORDER BY session", [], |row| {
            let Json(Notice::Message(message)) = row.get(1)? else { return Ok(()) };
            let reader = match Mailbox::parse(borrowed_text(row, 0)?) {
                Some(Mailbox::Agent(agent)) => Some(Address::Agent(agent.to_owned())),
                Some(Mailbox::Item(key)) => Some(Address::Item(key.to_owned())),
                None => matches!(message.to, Address::Item(_)).then(|| message.to.clone()),
            };
            // An unread message outlasts its row.
            let record =
                all.entry(message.id).or_insert(Self { message, delivered: Vec::new(), unread_by: Vec::new() });
            record.unread_by.extend(reader.filter(|reader| !record.unread_by.contains(reader)));
            Ok(())
        })?;
        Ok(all.into_values().collect())
    }

    /// What tells the store's messages apart. Their numbers do not, since every store counts from 1.
    pub(crate) fn marks(tx: &Tx) -> Result<HashSet<String>> {
        Ok(Self::all(tx)?.iter().map(Self::mark).collect())
    }

    fn mark(&self) -> String {
        let Message { session, to, text, sent_at, .. } = &self.message;
        serde_json::json!([local_part(session), to, text, sent_at]).to_string()
    }

    /// `keys` has the new key for each old one in lower case.
    pub(crate) fn rekey(&mut self, keys: &HashMap<String, String>) {
        for address in self.unread_by.iter_mut().chain([&mut self.message.to]) {
            if let Address::Item(key) = address {
                keys.get(&key.to_lowercase()).into_iter().for_each(|new| key.clone_from(new));
            }
        }
    }

    pub(crate) fn import(&self, tx: &Tx, marks: &mut HashSet<String>) -> Result<Arrival> {
        text::within("message", &self.message.text, MAX_TEXT)?;
        if !marks.insert(self.mark()) {
            return Ok(Arrival::Known);
        }
        let row = params![self.message.sent_at, Json(&self.delivered)];
        let id = tx.db.insert("INSERT INTO messages (at, deliveries) VALUES (?1, ?2)", row)?;
        let mut message = Message { id, ..self.message.clone() };
        // What is still to be delivered comes from whoever brings it, so an import cannot speak for another person.
        if let Some(origin) = tx.origin().filter(|_| !self.unread_by.is_empty()) {
            message.session = origin.qualify(local_part(&message.session));
            message.from = origin.sign(message.from.strip_suffix(&origin.sign("")).unwrap_or(&message.from));
        }
        tx.db.execute("UPDATE messages SET message = ?2 WHERE id = ?1", params![id, Json(&message)])?;
        for reader in &self.unread_by {
            let mailbox = match reader {
                Address::Agent(agent) => Mailbox::Agent(agent),
                Address::Item(key) => Mailbox::Item(key),
                _ => continue,
            };
            notice::queue(tx, &mailbox.name(), &Notice::Message(message.clone()))?;
        }
        Ok(Arrival::Added)
    }
}
