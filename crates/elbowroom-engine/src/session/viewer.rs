//! Who counts as a peer, from one session's point of view.

use super::{Caller, Session};
use crate::Result;
use crate::engine::Tx;

/// The standpoint from which other sessions are judged. A caller with no identity is a stranger to all.
#[derive(Debug, Default)]
pub(crate) struct Viewer {
    pub(crate) id: Option<String>,
    pub(super) ancestors: Vec<String>,
}

impl Viewer {
    pub(super) fn new(tx: &Tx, id: &str, parent: Option<&str>) -> Result<Self> {
        Ok(Self { id: Some(id.to_owned()), ancestors: Session::ancestors(tx, parent)? })
    }

    pub(crate) fn is(&self, id: &str) -> bool {
        self.id.as_deref() == Some(id)
    }

    /// Whether the session `id` is this one or an ancestor of it.
    pub(crate) fn is_within(&self, id: &str) -> bool {
        self.is(id) || self.ancestors.iter().any(|ancestor| ancestor == id)
    }

    /// A call from inside one of this session's runs shares in what that run holds, under whichever name it is made.
    pub(crate) fn inside_run_of(mut self, tx: &Tx, caller: &Caller) -> Result<Self> {
        let line = Session::ancestors(tx, caller.inherited.as_deref())?;
        if let Some(own) = line.iter().position(|id| self.is(id)) {
            self.ancestors.extend_from_slice(&line[..own]);
        }
        Ok(self)
    }

    /// Whether the session `id` can conflict with this one: anyone but itself, its ancestors and its descendants.
    pub(crate) fn is_peer(&self, tx: &Tx, id: &str) -> Result<bool> {
        if self.is_within(id) {
            return Ok(false);
        }
        // Sessions of different clones are never related, which spares looking them up.
        if self.id.as_deref().map(crate::team::place_of) != Some(crate::team::place_of(id)) {
            return Ok(true);
        }
        Ok(!Session::ancestors(tx, Some(id))?.iter().any(|ancestor| self.is(ancestor)))
    }
}
