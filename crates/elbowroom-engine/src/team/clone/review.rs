//! Which cards may have changed, so that a request need not build them all.

use serde::{Deserialize, Serialize};

use super::line::Link;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::process::Process;
use crate::team::{AFAR, Topic, is_afar};
use crate::{Result, Time};

/// When a session's card is next to be compared with what the server has. With none, it is as the server has it.
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Review {
    Now,
    /// What would change the card with no write: a claim that runs out, or the death of one of these processes.
    Upon(Option<Time>, Vec<Process>),
}

impl Memo for Review {
    const TOPIC: &'static str = "review";
}

impl Review {
    pub(super) const NEVER: Self = Self::Upon(None, Vec::new());

    /// The sessions whose time has come.
    pub(super) fn due(tx: &Tx) -> Result<Vec<String>> {
        let is_due = |review: &Self| match review {
            Self::Now => true,
            Self::Upon(at, processes) => at.is_some_and(|at| at <= tx.now) || processes.iter().any(Process::is_dead),
        };
        Ok(Self::all(tx)?.into_iter().filter(|kept| is_due(&kept.memo)).map(|kept| kept.session).collect())
    }

    pub(super) fn set(&self, tx: &Tx, session: &str) -> Result<()> {
        if *self == Self::NEVER { Self::remove(tx, "", session) } else { self.put(tx, "", session) }
    }
}

/// Marks the sessions that a clone's transaction has touched. One that is marked already costs no write.
pub(crate) fn review_touched(tx: &Tx) -> Result<()> {
    let touched = tx.touched.take();
    if touched.is_empty() || Link::get(tx, "", "")?.is_none() {
        return Ok(());
    }
    for topic in touched {
        if let Topic::Session(id) = topic
            && !is_afar(&id)
            && Review::get(tx, "", &id)? != Some(Review::Now)
        {
            Review::Now.set(tx, &id)?;
        }
    }
    Ok(())
}

/// Touches all of the clone's own sessions that have not ended.
pub(crate) fn touch_all(tx: &Tx) -> Result<()> {
    tx.db.each(&format!("SELECT id FROM sessions WHERE ended_at IS NULL AND id NOT {AFAR}"), [], |row| {
        tx.touch(Topic::Session, &row.get::<String>(0)?);
        Ok(())
    })
}
