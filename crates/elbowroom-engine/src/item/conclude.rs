//! What the end of a `run`'s command means for its item.

use serde::{Deserialize, Serialize};

use super::update::{perform, untouched};
use super::{Entry, Outcome, Step, Stored, Updated, checkout};
use crate::{Caller, Engine, Request, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conclude {
    /// The item as it stood when it was claimed.
    pub claimed: Entry,
    /// How the command failed, if it did.
    pub failure: Option<String>,
}

impl Request for Conclude {
    type Reply = Updated;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Updated> {
        let (then, commit) = (&self.claimed, checkout::head(&engine.workspace));
        engine.write_durably_as(caller, |tx, me| {
            let (mut stored, identity) = (Stored::load(tx, &then.item.key)?, me.identity());
            let is_held = stored.item.live_claims(tx)?.iter().any(|claim| claim.holder.session == me.id);
            let now = stored.clone().entry(tx, Some(&identity))?;
            let is_blocked = now.waits_on.iter().any(|key| !then.waits_on.contains(key));
            let is_handed_on = now.item.audience != then.item.audience && !now.item.is_for(Some(&identity));
            let (step, note) = match &self.failure {
                // Left uncounted, it would be offered and given up for ever.
                _ if !is_held && now.ready && now.item.attempts == then.item.attempts => {
                    (Step::Fail, Some("The claim was given up, with the item unfinished."))
                }
                _ if !is_held => return untouched(tx, me, stored, Outcome::NotHeld),
                Some(failure) => (Step::Fail, Some(&**failure)),
                None if is_blocked || is_handed_on => (Step::PutOff, None),
                None => {
                    stored.item.commit.clone_from(&commit);
                    (Step::Tick, None)
                }
            };
            perform(tx, me, stored, &step, note)
        })
    }
}
