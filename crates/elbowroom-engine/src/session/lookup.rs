//! Finding a session by a name that somebody typed.

use std::rc::Rc;

use super::Session;
use super::identity::ambiguous;
use crate::Result;
use crate::engine::Tx;
use crate::team::{AFAR, is_afar};

impl Session {
    /// Looks a session up by its id, a subagent's own id, its shown name, or the part of that after `#`.
    pub(crate) fn find(tx: &Tx, name: &str) -> Result<Option<Rc<Self>>> {
        let id = tx.origin().filter(|_| !is_afar(name)).map_or(name.to_owned(), |origin| origin.qualify(name));
        if let Some(session) = Self::load(tx, &id)?.filter(|_| tx.origin().is_some() || !is_afar(&id)) {
            return Ok(Some(session));
        }
        let names = match tx.origin() {
            // The person at the end of a name may be left out.
            Some(_) => "instr(name || '@', ?1 || '@') = 1 OR instr(name || '@', agent || '#' || ?1 || '@') = 1",
            // A clone's copies of its teammates' sessions are not there to be named.
            None => &format!("(name = ?1 OR name = agent || '#' || ?1 OR id = parent || '/' || ?1) AND id NOT {AFAR}"),
        };
        let mut found = Self::select(tx, names, [name])?;
        if found.is_empty() {
            found = Self::find_past(tx, name)?;
        }
        // In a team, the caller's neighbours come first, then the living.
        if let Some(origin) = tx.origin() {
            let rank = |session: &Rc<Self>| (origin.own(&session.id).is_none(), session.state);
            let best = found.iter().map(rank).min();
            found.retain(|session| Some(rank(session)) == best);
        }
        match found.len() {
            0 | 1 => Ok(found.pop()),
            _ => Err(ambiguous(found.iter().map(|session| &*session.id))),
        }
    }

    /// A name that somebody has made up is its session's id, so only the product's own are worth the search.
    fn find_past(tx: &Tx, name: &str) -> Result<Vec<Rc<Self>>> {
        let is_handle = name.len() == 8 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut found = if is_handle || name.contains('#') { Self::past_with(tx, name)? } else { Vec::new() };
        found.retain(|session| {
            let shown = if is_handle { &format!("{}#{name}", session.agent) } else { name };
            let is_it = session.name.strip_prefix(shown).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'));
            is_it && (tx.origin().is_some() || !is_afar(&session.id))
        });
        Ok(found)
    }
}
