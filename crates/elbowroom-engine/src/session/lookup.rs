//! Finding a session by a name that somebody typed.

use std::rc::Rc;

use super::Session;
use super::identity::ambiguous;
use crate::Result;
use crate::engine::Tx;
use crate::team::{AFAR, Origin, is_afar};

impl Session {
    /// Looks a session up by its id, a subagent's own id, its shown name, or the part of that after `#`.
    pub(crate) fn find(tx: &Tx, name: &str) -> Result<Option<Rc<Self>>> {
        let id = tx.origin().filter(|_| !is_afar(name)).map_or(name.to_owned(), |origin| origin.qualify(name));
        if let Some(session) = Self::load(tx, &id)?.filter(|_| tx.origin().is_some() || !is_afar(&id)) {
            return Ok(Some(session));
        }
        let found = match tx.origin() {
            Some(origin) => Self::find_in_team(tx, origin, name),
            // A clone's copies of its teammates' sessions are not there to be named.
            None => {
                let names = "name = ?1 OR name = agent || '#' || ?1 OR id = parent || '/' || ?1";
                Self::select(tx, &format!("({names}) AND id NOT {AFAR}"), [name])
            }
        };
        let mut found = found?;
        match found.len() {
            0 | 1 => Ok(found.pop()),
            _ => Err(ambiguous(found.iter().map(|session| &*session.id))),
        }
    }

    /// The person at the end of a name may be left out. Of several, the caller's neighbours come first, then the living.
    fn find_in_team(tx: &Tx, origin: &Origin, name: &str) -> Result<Vec<Rc<Self>>> {
        let names = "instr(name || '@', ?1 || '@') = 1 OR instr(name || '@', agent || '#' || ?1 || '@') = 1";
        let mut found = Self::select(tx, names, [name])?;
        let rank = |session: &Rc<Self>| (origin.own(&session.id).is_none(), session.state);
        let best = found.iter().map(rank).min();
        found.retain(|session| Some(rank(session)) == best);
        Ok(found)
    }
}
