//! What a session is told without asking. A notice waits in the store until a surface can deliver it.

use serde::{Deserialize, Serialize};

use crate::claim::{Kind, Lapse};
use crate::engine::Tx;
use crate::overlap::Overlap;
use crate::session::Who;
use crate::status::Briefing;
use crate::store::{Json, params};
use crate::{Caller, Engine, Request, Result};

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
    /// A relative is running the same `elbow` command, so the two calls cannot be told apart.
    NameYourself {
        name: String,
    },
}

pub(crate) fn queue(tx: &Tx, session: &str, notice: &Notice) -> Result<()> {
    queue_about(tx, session, None, notice)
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

fn pending(tx: &Tx, session: &str) -> Result<Vec<Notice>> {
    let sql = "SELECT body FROM notices WHERE session = ?1 ORDER BY id";
    tx.db.all(sql, [session], |row| Ok(row.get::<_, Json<Notice>>(0)?.0))
}

/// Takes everything that waits for a session, oldest first.
pub(crate) fn take(tx: &Tx, session: &str) -> Result<Vec<Notice>> {
    let notices = pending(tx, session)?;
    if !notices.is_empty() {
        tx.db.execute("DELETE FROM notices WHERE session = ?1", [session])?;
    }
    Ok(notices)
}

/// Takes the caller's notices. With none waiting, or no session, it writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeNotices;

impl Request for TakeNotices {
    type Reply = Vec<Notice>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Vec<Notice>> {
        let waiting_for = engine.read(|tx| match caller.viewer(tx)?.id {
            Some(id) if !pending(tx, &id)?.is_empty() => Ok(Some(id)),
            _ => Ok(None),
        })?;
        waiting_for.map_or(Ok(Vec::new()), |id| engine.write(|tx| take(tx, &id)))
    }
}

/// Hands back the notices that did not fit in a reply, for the caller's next one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Postpone {
    pub notices: Vec<Notice>,
}

impl Request for Postpone {
    type Reply = ();

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<()> {
        engine.write(|tx| {
            let session = caller.identify(tx)?.id;
            self.notices.iter().try_for_each(|notice| queue(tx, &session, notice))
        })
    }
}
