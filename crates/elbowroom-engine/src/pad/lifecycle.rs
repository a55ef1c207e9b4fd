//! Attaching to a pad, and putting it away.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Guard, Pad, PadName, PadState};
use crate::engine::Tx;
use crate::session::{Session, State, Who};
use crate::{Caller, Engine, Error, Request, Result, activity};

/// Attaches the caller to one pad, which others are then shown wherever they meet the caller.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UsePad {
    /// `None` detaches.
    pub pad: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Using {
    pub pad: Option<Pad>,
}

impl Request for UsePad {
    type Reply = Using;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Using> {
        engine.try_write_as(caller, |tx, me| {
            let pad = self.pad.as_deref().map(|typed| Pad::load(tx, typed)).transpose()?;
            pad.as_ref().map(Pad::require_active).transpose()?;
            let name = pad.as_ref().map(Pad::name);
            if let Some(PadName { id, title }) = name.as_ref().or(me.pad.as_ref()).filter(|_| name != me.pad) {
                let deed = if name.is_some() { "attached" } else { "detached" };
                activity::record(tx, Some(&me.id), "pad", None, &format!("{id} {deed}: {title}"))?;
            }
            Session { pad: name, ..me.clone() }.save(tx)?;
            Ok(Using { pad })
        })
    }
}

fn sessions_on(tx: &Tx, id: &str) -> Result<impl Iterator<Item = Rc<Session>>> {
    Ok(readers(tx)?.into_iter().filter(move |session| is_on(session, id)))
}

/// The sessions that are attached to any pad.
pub(super) fn readers(tx: &Tx) -> Result<Vec<Rc<Session>>> {
    Session::select(tx, "pad IS NOT NULL", [])
}

fn is_on(session: &Session, id: &str) -> bool {
    session.pad.as_ref().is_some_and(|pad| pad.id == id)
}

pub(super) fn attached(readers: &[Rc<Session>], id: &str) -> Vec<Who> {
    readers.iter().filter(|session| is_on(session, id) && session.state == State::Active).map(|it| it.who()).collect()
}

/// Gives all who are attached to a pad its new name, or detaches them.
pub(super) fn reattach(tx: &Tx, id: &str, name: Option<&PadName>) -> Result<()> {
    sessions_on(tx, id)?.try_for_each(|session| Session { pad: name.cloned(), ..(*session).clone() }.save(tx).map(drop))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transition {
    Archive,
    /// Out of the archive.
    Restore,
    Trash,
    /// Out of the trash.
    Recover,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MovePad {
    pub pad: String,
    pub transition: Transition,
    pub guard: Guard,
    /// Detaches others instead of being refused.
    pub steal: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Moved {
    #[serde(flatten)]
    pub pad: Pad,
    /// The attached sessions for whose sake it was refused. If there are any, nothing was written.
    pub in_use_by: Vec<Who>,
}

impl Request for MovePad {
    type Reply = Moved;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Moved> {
        use PadState::{Active, Archived, Trash};
        engine.write_durably_as(caller, |tx, me| {
            let mut pad = Pad::load(tx, &self.pad)?;
            pad.guard(self.guard.revision())?;
            let (state, deed) = match (self.transition, pad.state) {
                (Transition::Archive, Active) => (Archived, "archived"),
                (Transition::Restore, Archived) => (Active, "restored"),
                (Transition::Trash, Active | Archived) => (Trash, "trashed"),
                (Transition::Recover, Trash) => (Active, "recovered"),
                (_, state) => return Err(wrong_state(&pad.id, state)),
            };
            let (viewer, mut in_use_by) = (me.viewer(tx)?, Vec::new());
            for who in attached(&readers(tx)?, &pad.id) {
                in_use_by.extend((!self.steal && viewer.is_peer(tx, &who.session)?).then_some(who));
            }
            if in_use_by.is_empty() {
                pad.state = state;
                reattach(tx, &pad.id, None)?;
                pad.save(tx, &me.id, deed)?;
            } else {
                tx.abandon();
            }
            Ok(Moved { pad, in_use_by })
        })
    }
}

fn wrong_state(id: &str, state: PadState) -> Error {
    Error::bad_input(match state {
        PadState::Active => format!("Pad {id} is active, so it can only be archived or trashed."),
        PadState::Archived => format!("Pad {id} is archived, so it can only be restored or trashed."),
        PadState::Trash => format!("Pad {id} is in the trash, so it can only be recovered."),
    })
}
