//! Taking over an earlier session's work, where that could not be done unasked.

use serde::{Deserialize, Serialize};

use super::Change;
use super::list::named_session;
use super::row::Row;
use crate::session::Who;
use crate::{Caller, Engine, Error, Request, Result};

/// The caller inherits a session's changes, and that session ends.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Adopt {
    pub session: String,
    /// Even from a session that is still at work.
    pub steal: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Adopted {
    /// False if the session is still at work, and nothing was written.
    pub adopted: bool,
    pub from: Who,
    /// Its present and lost changes.
    pub changes: Vec<Change>,
}

impl Request for Adopt {
    type Reply = Adopted;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Adopted> {
        let caller = &caller.as_author(engine)?;
        engine.read(|tx| named_session(tx, &self.session))?;
        engine.write_as(caller, |tx, me| {
            let other = named_session(tx, &self.session)?;
            if other.id == me.id || me.parent.as_ref() == Some(&other.id) {
                return Err(Error::bad_input("A session cannot adopt itself or its parent."));
            }
            let rows = Row::select(tx, "session = ?1 AND state IN ('present', 'lost')", [&other.id])?;
            let changes = rows.iter().map(|row| row.shown(tx)).collect::<Result<_>>()?;
            let adopted = self.steal || !(other.is_mid_turn() || other.is_open_apart_from(me));
            if adopted {
                other.hand_over(tx, me)?
            } else {
                tx.abandon()
            }
            Ok(Adopted { adopted, from: other.who(), changes })
        })
    }
}
