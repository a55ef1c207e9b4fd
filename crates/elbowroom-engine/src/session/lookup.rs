//! Finding a session by a name that somebody typed.

use std::rc::Rc;

use super::Session;
use super::identity::ambiguous;
use crate::engine::Tx;
use crate::team::{AFAR, is_afar};
use crate::text::quote;
use crate::{Error, Result};

impl Session {
    /// Looks the caller's own session up by its id, a subagent's own id, its shown name, or the part of that after `#`.
    pub(crate) fn find(tx: &Tx, name: &str) -> Result<Option<Rc<Self>>> {
        Self::only(tx, name, |found| ambiguous(found.iter().map(|session| &*session.id)))
    }

    /// The same, for a session that the caller speaks of.
    pub(crate) fn find_other(tx: &Tx, name: &str) -> Result<Option<Rc<Self>>> {
        Self::only(tx, name, |found| {
            let ids: Vec<String> = found.iter().take(5).map(|session| quote(&session.id)).collect();
            Error::bad_input(format!("That could be {}.", ids.join(" or "))).hint("Name one of them by its full id.")
        })
    }

    fn only(tx: &Tx, name: &str, several: fn(&[Rc<Self>]) -> Error) -> Result<Option<Rc<Self>>> {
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
        let can_be_named = |session: &Rc<Self>| tx.origin().is_some() || !is_afar(&session.id);
        found.extend(Self::past_like(tx, name)?.into_iter().filter(|past| past.answers_to(name) && can_be_named(past)));
        // In a team, the caller's neighbours come first, then the living.
        if let Some(origin) = tx.origin() {
            let rank = |session: &Rc<Self>| (origin.own(&session.id).is_none(), session.state);
            let best = found.iter().map(rank).min();
            found.retain(|session| Some(rank(session)) == best);
        }
        match found.len() {
            0 | 1 => Ok(found.pop()),
            _ => Err(several(&found)),
        }
    }

    fn answers_to(&self, name: &str) -> bool {
        let is_shown = |own: &str| own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'));
        is_shown(&self.name)
            || self.name.split_once('#').is_some_and(|(_, handle)| is_shown(handle))
            || self.id.split_once('/').is_some_and(|(_, own)| own == name)
    }
}
