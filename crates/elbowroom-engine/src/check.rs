//! Asking who else is on some paths.

use serde::{Deserialize, Serialize};

use crate::overlap::{self, Assessment};
use crate::session::{Beat, Session, State};
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, Workspace};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    /// Paths or patterns, as typed.
    pub paths: Vec<String>,
    /// Whether this counts as a sign of life.
    pub touch: bool,
}

impl Request for Check {
    type Reply = Assessment;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Assessment> {
        let scopes = typed_scopes(&engine.workspace, &self.paths)?;
        let (assessment, me) = engine.read(|tx| {
            let assessment = overlap::assess(tx, &caller.viewer(tx)?, &scopes)?.with_recent_activity(tx)?;
            Ok((assessment, caller.session(tx)?))
        })?;
        if let Some(me) = me.filter(|me| self.touch && me.state != State::Ended) {
            // The answer stands without the heartbeat, which a sandbox may not be able to write.
            let _ = engine.write(|tx| Session::enter(tx, &me.identity(), Beat::Call));
        }
        Ok(assessment)
    }
}

pub(crate) fn typed_scopes(workspace: &Workspace, paths: &[String]) -> Result<Vec<Scope>> {
    if paths.is_empty() {
        return Err(Error::bad_input("No path was given."));
    }
    paths.iter().map(|typed| workspace.scope(typed)).collect()
}
