//! Finding a session by a name that somebody typed.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Session;
use super::identity::{self, ambiguous};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::team::is_afar;
use crate::text::quote;
use crate::{Error, Result};

/// Leads from the part of a name after `#` to a session's id. A clone has none for its copies of teammates' sessions.
#[derive(Serialize, Deserialize)]
struct Handle;

impl Memo for Handle {
    const TOPIC: &'static str = "handle";
}

fn handle_in(name: &str) -> &str {
    name.split_once('#').map_or(name, |parts| parts.1).split('@').next().unwrap_or_default()
}

/// Lets a session be found by its shown name.
pub(super) fn file(tx: &Tx, id: &str, name: &str) -> Result<()> {
    if name == id { Ok(()) } else { Handle.put(tx, handle_in(name), id) }
}

pub(super) fn unfile(tx: &Tx, id: &str, name: &str) -> Result<()> {
    Handle::remove(tx, handle_in(name), id)
}

impl Session {
    /// Files the names of the sessions that a repair has saved.
    pub(crate) fn refile(tx: &Tx) -> Result<()> {
        let all = [Self::select(tx, "TRUE", [])?, Self::past_with(tx, "")?].concat();
        all.iter().filter(|it| !is_afar(&it.id)).try_for_each(|session| file(tx, &session.id, &session.name))
    }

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
        let (mut ids, mut found) = (BTreeSet::new(), Vec::new());
        for handle in BTreeSet::from([handle_in(name), &identity::handle(name)]) {
            ids.extend(Handle::under(tx, handle)?.into_iter().map(|kept| kept.session));
        }
        for id in ids {
            found.extend(Self::load(tx, &id)?.filter(|session| session.answers_to(name)));
        }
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

    /// The person at the end of a name may be left out.
    fn answers_to(&self, name: &str) -> bool {
        let is_shown = |own: &str| own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'));
        is_shown(&self.name)
            || self.name.split_once('#').is_some_and(|(_, handle)| is_shown(handle))
            || self.id.split_once('/').is_some_and(|(_, own)| own == name)
    }
}
