//! Who changed a pad, and how.

use serde::{Deserialize, Serialize};

use super::revision::lines;
use super::{Pad, Revision};
use crate::engine::Tx;
use crate::{Caller, Engine, Request, Result, change};

/// Lists a pad's revisions, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PadHistory {
    pub pad: String,
    /// The revision to start from. `None` is the newest.
    pub from: Option<u32>,
    pub limit: Option<usize>,
    pub diff: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct History {
    #[serde(flatten)]
    pub pad: Pad,
    pub revisions: Vec<Revision>,
    /// How many older ones the limit left out.
    pub more: usize,
}

impl Request for PadHistory {
    type Reply = History;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<History> {
        engine.read(|tx| {
            let pad = Pad::load(tx, &self.pad)?;
            let newest = self.from.unwrap_or(pad.revision);
            let mut revisions = pad.revisions(tx, newest, self.limit)?;
            if self.diff {
                let mut waiting = revisions.iter_mut();
                pad.walk_changes(tx, newest, |old, new| {
                    let Some(revision) = waiting.next() else { return false };
                    revision.diff = Some(change::unified_hunks(&lines(old), &lines(new)));
                    true
                })?;
            }
            Ok(History { more: newest as usize - revisions.len(), pad, revisions })
        })
    }
}

impl Pad {
    /// Visits the text before and after each revision from `newest` back, for as long as `visit` says to go on.
    pub(super) fn walk_changes(&self, tx: &Tx, newest: u32, mut visit: impl FnMut(&str, &str) -> bool) -> Result<()> {
        let mut later: Option<String> = None;
        self.walk_back(tx, newest, |number, body| {
            let goes_on = later.replace(body.to_owned()).is_none_or(|later| visit(body, &later));
            Ok(goes_on && (number > 1 || visit("", body)))
        })
    }
}
