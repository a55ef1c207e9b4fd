//! What a git hook makes of a preflight: whether the commit or push goes ahead.

use serde::{Deserialize, Serialize};

use crate::config::Mode;
use crate::engine::Tx;
use crate::item::HUMAN;
use crate::overlap::Tier;
use crate::preflight::{FailOn, Preflight, Preflighted, Source};
use crate::session::Session;
use crate::{Caller, Engine, Request, Result};

/// Set to `off`, it makes our git hooks do nothing while the user's own still run.
pub const SWITCH: &str = "ELBOW_GIT_HOOK";

/// Like a preflight, it writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gate {
    pub source: Source,
    /// Overrides the configured mode.
    pub mode: Option<Mode>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gated {
    pub stopped: bool,
    /// `None` if nobody is in the way.
    pub found: Option<Preflighted>,
}

impl Request for Gate {
    type Reply = Gated;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Gated> {
        let clear = Gated { stopped: false, found: None };
        let mode = self.mode.map_or_else(|| engine.read(|tx| Ok(tx.config.mode)), Ok)?;
        if mode == Mode::Off {
            return Ok(clear);
        }
        let found = Preflight { source: self.source, fail_on: FailOn::Soft }.apply(engine, caller)?;
        if found.passed {
            return Ok(clear);
        }
        let stopped = match mode {
            Mode::Off | Mode::Warn => false,
            Mode::Guard => found.assessment.tier == Tier::Hard || engine.read(|tx| takes_work(tx, caller, &found))?,
            Mode::Enforce => true,
        };
        Ok(Gated { stopped, found: Some(found) })
    }
}

/// Committing what an agent has finished is a person's everyday job, so only work in progress stops one.
fn takes_work(tx: &Tx, caller: &Caller, found: &Preflighted) -> Result<bool> {
    let is_agent = caller.identity(tx)?.is_some_and(|me| me.agent != HUMAN);
    for author in found.peer_changes.iter().filter_map(|change| change.session.as_deref()) {
        if is_agent || Session::load(tx, author)?.is_some_and(|author| author.is_mid_turn()) {
            return Ok(true);
        }
    }
    Ok(false)
}
