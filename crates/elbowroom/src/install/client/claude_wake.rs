//! The hooks through which an idle Claude Code can be woken. They have a command of their own, because it alone may
//! exit 2, and they go wherever the others go.

use super::Slot;
use crate::install::entry::{Entry, Event, Hooks};

const EVENTS: &[Event] = &[Event::new("SessionStart"), Event::new("CwdChanged"), Event::new("FileChanged").rewaking()];

pub(super) fn beside(slot: &Slot) -> Option<Slot> {
    let Entry::Hooks(hooks) = &slot.entry else { return None };
    Some(Slot {
        path: slot.path.clone(),
        // One command serves for a project and for the user, and Claude Code runs it once.
        entry: Entry::Hooks(Hooks { client: "wake", events: EVENTS, is_global: false, ..hooks.clone() }),
    })
}
