//! What would be lost with the store.

use serde::{Deserialize, Serialize};

use crate::session::{Session, State};
use crate::team::AFAR;
use crate::{Caller, Engine, Request, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeInventory;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inventory {
    pub items: usize,
    pub messages: usize,
    pub facts: usize,
    pub pads: usize,
    /// Saved versions of files.
    pub versions: usize,
    /// Changes of which the store has the only copy.
    pub lost_changes: usize,
    pub active_sessions: usize,
}

impl Request for TakeInventory {
    type Reply = Inventory;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Inventory> {
        engine.read(|tx| {
            let count = |rows: &str| {
                let counted = tx.db.one(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<i64>(0));
                counted.map(|number| number.unwrap_or(0) as usize)
            };
            let sessions =
                Session::select(tx, &format!("ended_at IS NULL AND quiet_at > ?1 AND id NOT {AFAR}"), [tx.now])?;
            Ok(Inventory {
                items: count("items")?,
                messages: count("messages")?,
                facts: count("memos WHERE topic = 'fact'")?,
                pads: count("(SELECT DISTINCT pad FROM revisions) AS pads")?,
                versions: count("versions")?,
                lost_changes: count("changes WHERE state = 'lost'")?,
                active_sessions: sessions.iter().filter(|session| session.state == State::Active).count(),
            })
        })
    }
}
