//! What a session is told without asking. A notice waits in the store until a surface can deliver it.

use serde::{Deserialize, Serialize};

use crate::claim::{Kind, Lapse};
use crate::engine::Tx;
use crate::item::{HUMAN, ItemNotice, Outcome};
use crate::message::{self, Address, Message};
use crate::news::Digest;
use crate::overlap::Overlap;
use crate::session::{Identity, Who};
use crate::stats::Context;
use crate::status::Briefing;
use crate::store::{Json, Row, among, params};
use crate::team::place_of;
pub use crate::underway::Ticket;
use crate::{Caller, Engine, Request, Result, underway};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum Notice {
    Briefing(Briefing),
    Change(crate::change::ChangeNotice),
    /// One claim or edit of a peer that a call meets. `more` counts the call's other files that meet that peer.
    Overlap {
        overlap: Box<Overlap>,
        more: usize,
    },
    ClaimLost {
        kind: Kind,
        subject: String,
        lapse: Option<Lapse>,
        taken_by: Option<Who>,
    },
    Message(Message),
    Item(ItemNotice),
    Digest(Digest),
    /// `more` counts the pinned facts that were left out after this one.
    Fact {
        fact: crate::fact::Fact,
        more: usize,
    },
    /// A relative is running the same `elbow` command, so the two calls cannot be told apart.
    NameYourself {
        name: String,
    },
}

impl Notice {
    /// Lower is more urgent.
    fn rank(&self) -> u8 {
        match self {
            Self::Change(notice) if notice.is_urgent() => 0,
            Self::ClaimLost { .. } => 1,
            Self::Message(_) | Self::Item(_) => 2,
            Self::Briefing(_) | Self::Overlap { .. } | Self::NameYourself { .. } => 3,
            Self::Change(_) | Self::Fact { .. } => 4,
            Self::Digest(_) => 5,
        }
    }

    /// Whether it is worth keeping a turn going for.
    pub(crate) fn keeps_turn_going(&self) -> bool {
        matches!(self, Self::Message(_) | Self::Item(ItemNotice { outcome: Outcome::Answered, .. }))
    }

    fn topic(&self) -> Option<String> {
        match self {
            Self::Message(message) => Some(message.topic()),
            _ => None,
        }
    }
}

/// Where notices wait for a session that is not known yet.
pub(crate) enum Mailbox<'a> {
    Agent(&'a str),
    Item(&'a str),
}

impl<'a> Mailbox<'a> {
    /// It stands where a session's id would, and holds a tab because no id can.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Agent(agent) => format!("agent\t{agent}"),
            Self::Item(key) => format!("item\t{key}"),
        }
    }

    pub(crate) fn parse(name: &'a str) -> Option<Self> {
        name.split_once('\t').map(|(kind, rest)| if kind == "item" { Self::Item(rest) } else { Self::Agent(rest) })
    }
}

pub(crate) fn queue(tx: &Tx, session: &str, notice: &Notice) -> Result<()> {
    queue_about(tx, session, notice.topic().as_deref(), notice)
}

/// Queues a notice that replaces any waiting one on the same topic, and can be withdrawn by that topic.
pub(crate) fn queue_about(tx: &Tx, session: &str, topic: Option<&str>, notice: &Notice) -> Result<()> {
    topic.map(|topic| withdraw(tx, session, topic)).transpose()?;
    let sql = "INSERT INTO notices SELECT ?1, coalesce(max(id), 0) + 1, ?2, ?3 FROM notices WHERE session = ?1";
    tx.db.execute(sql, params![session, topic, Json(notice)]).map(drop)
}

pub(crate) fn withdraw(tx: &Tx, session: &str, topic: &str) -> Result<()> {
    tx.db.execute("DELETE FROM notices WHERE session = ?1 AND topic = ?2", [session, topic]).map(drop)
}

pub(crate) fn waiting_in(tx: &Tx, mailbox: &str) -> Result<Vec<Notice>> {
    let sql = "SELECT body FROM notices WHERE session = ?1 ORDER BY id";
    tx.db.all(sql, [mailbox], |row| Ok(row.get::<Json<Notice>>(0)?.0))
}

/// The sessions and mailboxes in which a notice on this topic is waiting.
pub(crate) fn mailboxes_with(tx: &Tx, topic: &str) -> Result<Vec<String>> {
    tx.db.all("SELECT session FROM notices WHERE topic = ?1", [topic], |row| row.get(0))
}

/// What waits for a session, for its agent, its person and the `run` around it, each with its row's key. The most urgent
/// come first, and the oldest among those.
fn pending(tx: &Tx, me: &Identity) -> Result<Vec<(Notice, String, i64)>> {
    let shared = me.hears_agent().then(|| Mailbox::Agent(&me.agent).name());
    let person =
        place_of(&me.id).filter(|_| me.hears_agent()).map(|(person, _)| Mailbox::Agent(&format!("@{person}")).name());
    let mailboxes: Vec<&String> =
        [Some(&me.id), me.run(), shared.as_ref(), person.as_ref()].into_iter().flatten().collect();
    let read = |row: &Row| Ok((row.get::<Json<Notice>>(0)?.0, row.get::<String>(1)?, row.get(2)?));
    let sql = |which: &str| format!("SELECT body, session, id FROM notices WHERE session {which} ORDER BY id");
    // One statement run twice costs a hook less than a wider one, and a server more.
    let mut found = match tx.seat {
        Some(_) => tx.db.all(&sql(&among("?1")), [Json(&mailboxes)], read)?,
        None => mailboxes
            .iter()
            .map(|mailbox| tx.db.all(&sql("= ?1"), [mailbox], read))
            .collect::<Result<Vec<_>>>()?
            .concat(),
    };
    found.retain(|(notice, ..)| !matches!(notice, Notice::Message(message) if message.session == me.id));
    found.sort_by_key(|(notice, from, _)| (notice.rank(), mailboxes.iter().position(|mailbox| *mailbox == from)));
    Ok(found)
}

pub(crate) fn peek(tx: &Tx, me: &Identity) -> Result<Vec<Notice>> {
    let waiting = pending(tx, me)?.into_iter().map(|(notice, ..)| notice);
    Ok(underway::stranded(tx, me)?.into_iter().chain(waiting).collect())
}

pub(crate) fn take(tx: &Tx, me: &Identity, limit: usize) -> Result<Vec<Notice>> {
    underway::recover(tx, me)?;
    let taken = pending(tx, me)?.into_iter().take(limit).map(|(notice, mailbox, id)| {
        remove(tx, &mailbox, id)?;
        if let Notice::Message(message) = &notice {
            message::mark_delivery(tx, message, me, true)?;
        }
        Ok(notice)
    });
    taken.collect()
}

/// On a server: the messages in a session's own mailbox and its run's, or `None` if anything else waits for it too.
pub(crate) fn own_messages(tx: &Tx, me: &Identity) -> Result<Option<Vec<Message>>> {
    let own = |(notice, mailbox, _): (Notice, String, i64)| match notice {
        Notice::Message(message) if Mailbox::parse(&mailbox).is_none() => Some(message),
        _ => None,
    };
    Ok(pending(tx, me)?.into_iter().map(own).collect())
}

/// On a server, where a message stays until it has been read. One that waited for whoever came first is now this one's.
pub(crate) fn take_all_but_messages(tx: &Tx, me: &Identity) -> Result<Vec<Notice>> {
    let mut taken = Vec::new();
    for (notice, mailbox, id) in pending(tx, me)? {
        let is_message = matches!(notice, Notice::Message(_));
        if !is_message || Mailbox::parse(&mailbox).is_some() {
            remove(tx, &mailbox, id)?;
            if is_message { queue(tx, &me.id, &notice)? } else { taken.push(notice) }
        }
    }
    Ok(taken)
}

fn remove(tx: &Tx, mailbox: &str, id: i64) -> Result<()> {
    tx.db.execute("DELETE FROM notices WHERE session = ?1 AND id = ?2", params![mailbox, id]).map(drop)
}

/// Puts back a notice that was taken and did not reach its reader.
pub(crate) fn hand_back(tx: &Tx, me: &Identity, notice: &Notice) -> Result<()> {
    if let Notice::Message(message) = notice {
        message::mark_delivery(tx, message, me, false)?;
    }
    match notice {
        Notice::Change(change) => crate::change::news::postpone(tx, &me.id, change),
        Notice::Message(Message { to: Address::Human, .. }) => queue(tx, &Mailbox::Agent(HUMAN).name(), notice),
        _ => queue(tx, &me.id, notice),
    }
}

/// Reports that the news which this process took has been printed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Delivered {
    pub ticket: Ticket,
    /// What the reply could not deliver, and the caller's next one is to.
    pub except: Vec<Notice>,
    /// What it put into a model's context, if that is not counted apart.
    pub spoke: Context,
}

impl Request for Delivered {
    type Reply = ();

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<()> {
        engine.write(|tx| {
            let me = caller.identify(tx)?;
            underway::arrive(tx, &me, self.ticket)?;
            self.spoke.count(tx)?;
            self.except.iter().try_for_each(|notice| hand_back(tx, &me, notice))
        })
    }
}
