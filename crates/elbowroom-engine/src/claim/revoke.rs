//! Ending one claim that was picked from a list.

use serde::{Deserialize, Serialize};

use super::ending::take_away;
use super::{Claim, Kind, Record};
use crate::team::place_of;
use crate::{Caller, Engine, Error, Request, Result};

/// Ends a session's claim, and tells it. Unlike a release by subject, it spares others who share the area, and
/// whoever has claimed the subject since the list was read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Revoke {
    pub session: String,
    pub kind: Kind,
    pub subject: String,
    pub worktree: String,
}

impl Request for Revoke {
    /// `None` if the session no longer has the claim.
    type Reply = Option<Claim>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Option<Claim>> {
        if self.kind.is_paths() && place_of(&self.session).is_some_and(|(_, clone)| clone.is_some()) {
            return Err(Error::bad_input("That claim is in another clone, and stops nobody outside it.")
                .hint("Message its holder."));
        }
        engine.try_write_as(caller, |tx, me| {
            let is_meant = |Record { subject, .. }: &Record| {
                (subject.kind, &subject.shown, &subject.worktree) == (self.kind, &self.subject, &self.worktree)
            };
            let Some(record) = Record::of_session(tx, &self.session)?.into_iter().find(is_meant) else {
                tx.abandon();
                return Ok(None);
            };
            let claim = record.judge(tx)?;
            take_away(tx, me, &record, &claim)?;
            Ok(Some(claim))
        })
    }
}
