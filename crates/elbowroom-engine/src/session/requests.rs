use serde::{Deserialize, Serialize};

use super::{Session, Who};
use crate::claim::Claim;
use crate::{Caller, Engine, Request, Result, activity, text};

/// Says what the caller is working on. Others see it beside the caller's claims.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SetIntent {
    pub text: String,
}

impl Request for SetIntent {
    type Reply = Who;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Who> {
        let intent = text::line("intent", &self.text)?;
        engine.write_as(caller, |tx, me| {
            activity::record(tx, Some(&me.id), "intent", None, intent)?;
            Ok(Session { intent: Some(intent.to_owned()), ..me.clone() }.save(tx)?.who())
        })
    }
}

/// Ends the caller's session, and with it every claim.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Done;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finished {
    #[serde(flatten)]
    pub who: Who,
    pub released: Vec<Claim>,
}

impl Request for Done {
    type Reply = Finished;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Finished> {
        engine.write_as(caller, |tx, me| {
            // The session gave these claims up itself, so its next call is not told of a loss.
            let released = crate::claim::release_own(tx, me, caller)?;
            if !caller.is_command_of(&me.id) {
                me.end(tx)?;
            }
            Ok(Finished { who: Who::of(tx, &me.id)?, released })
        })
    }
}
