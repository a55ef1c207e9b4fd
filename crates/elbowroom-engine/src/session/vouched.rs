//! A caller on a team's server, which takes a clone's word for who it is.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Beat, Caller, Identity, Session};
use crate::Result;
use crate::engine::Tx;

/// Who a clone says is calling. It can speak only of its own sessions.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Vouched {
    #[serde(flatten)]
    pub(crate) identity: Identity,
    pub(crate) worktree: String,
    pub(crate) inherited: Option<String>,
    /// See [`Caller::is_command_of`].
    #[serde(default)]
    pub(crate) is_command: bool,
    /// For a caller with no clone, whose every call comes to the server.
    #[serde(skip)]
    pub(crate) is_hooked: bool,
}

impl Vouched {
    pub(crate) fn new(tx: &Tx, caller: &Caller, identity: Identity) -> Self {
        let (worktree, inherited) = (tx.workspace.worktree_key().to_owned(), caller.inherited.clone());
        Self { is_command: caller.is_command_of(&identity.id), identity, worktree, inherited, is_hooked: false }
    }

    /// A clone reports on its sessions itself, so as a rule nothing is left to write.
    pub(super) fn enter(&self, tx: &Tx) -> Result<Rc<Session>> {
        if let Some(known) = Session::load(tx, &self.identity.id)?.filter(|known| !known.is_due_a_beat(tx.now)) {
            return Ok(known);
        }
        let me = Session::enter(tx, &self.identity, Beat::Call)?;
        if self.is_hooked && !me.hooked { Session { hooked: true, ..Session::clone(&me) }.save(tx) } else { Ok(me) }
    }
}
