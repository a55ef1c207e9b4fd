//! Working out whom a message is for.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Address;
use crate::engine::Tx;
use crate::item::{HUMAN, Stored, is_key};
use crate::notice::Mailbox;
use crate::session::{AGENTS, Session, State, Who};
use crate::team::place_of;
use crate::text::{self, quote};
use crate::{Error, Result, Span, overlap};

/// A session that has been quiet for longer is left out of `all`.
const LATELY: Span = Span::days(1);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Recipient {
    Session(Who),
    NextSession { agent: String },
    NextHolder,
    Human,
}

impl Recipient {
    pub(super) fn of(tx: &Tx, mailbox: &str) -> Result<Self> {
        Ok(match Mailbox::parse(mailbox) {
            None => Self::Session(Who::of(tx, mailbox)?),
            Some(Mailbox::Agent(HUMAN)) => Self::Human,
            Some(Mailbox::Agent(agent)) => Self::NextSession { agent: agent.to_owned() },
            Some(Mailbox::Item(_)) => Self::NextHolder,
        })
    }
}

/// The address, and the sessions' ids or mailboxes that get a copy.
pub(super) fn resolve(tx: &Tx, me: &Session, typed: &str) -> Result<(Address, Vec<String>)> {
    let typed = text::line("recipient", typed)?;
    let word = typed.to_lowercase();
    let ids = |sessions: Vec<Rc<Session>>| sessions.iter().map(|session| session.id.clone()).collect::<Vec<_>>();
    let or_wait_in = |ids: Vec<String>, mailbox: Mailbox| if ids.is_empty() { vec![mailbox.name()] } else { ids };
    if word == HUMAN {
        return Ok((Address::Human, vec![Mailbox::Agent(HUMAN).name()]));
    }
    if word == "all" {
        return Ok((Address::All, ids(others(tx, me)?)));
    }
    if let Some((seat, person)) = tx.seat.zip(word.strip_prefix('@')).filter(|(_, person)| is_key(person)) {
        let people = seat.people()?;
        if !people.iter().any(|known| known == person) {
            return Err(Error::bad_input(format!("Nobody in this project is {}. Nothing was sent.", quote(typed)))
                .hint(format!("Its people are @{}.", text::cut(&people.join(", @"), 400))));
        }
        let mut own = others(tx, me)?;
        own.retain(|other| other.state == State::Active && place_of(&other.id).is_some_and(|(of, _)| of == person));
        return Ok((Address::Agent(word.clone()), or_wait_in(ids(own), Mailbox::Agent(&word))));
    }
    if let Some(session) = Session::find_other(tx, typed)? {
        if session.id == me.id {
            return Err(Error::bad_input(format!("{} is your own session.", quote(typed))));
        }
        // A subagent is never resumed, but its parent carries on.
        let heir = session.parent.clone().filter(|_| session.is_subagent() && session.state == State::Ended);
        return Ok((Address::Session(session.name.clone()), vec![heir.unwrap_or_else(|| session.id.clone())]));
    }
    if let Some(Stored { item, .. }) = Stored::find(tx, typed)? {
        if item.is_closed() {
            return Err(Error::bad_input(format!("{} is {}, so nobody will hold it.", item.key, item.status.as_ref()))
                .hint("Add a note to it, or write to a session."));
        }
        let holders = item.live_claims(tx)?.into_iter().map(|claim| claim.holder.session);
        let boxes = or_wait_in(holders.filter(|id| *id != me.id).take(1).collect(), Mailbox::Item(&item.key));
        return Ok((Address::Item(item.key), boxes));
    }
    let mut others = others(tx, me)?;
    if AGENTS.contains(&&*word) || others.iter().any(|other| other.agent == word) {
        others.retain(|other| other.agent == word && other.state == State::Active);
        return Ok((Address::Agent(word.clone()), or_wait_in(ids(others), Mailbox::Agent(&word))));
    }
    if tx.workspace.is_bare_word(typed) {
        let names: Vec<String> = others.iter().take(8).map(|other| quote(&other.name)).collect();
        let here = if names.is_empty() { "nobody else is here".to_owned() } else { names.join(", ") };
        return Err(Error::bad_input(format!("There is no recipient {}. Nothing was sent.", quote(typed)))
            .hint(format!("Name a session ({here}), an agent such as codex, an item's key, a path, human or all.")));
    }
    let scope = tx.workspace.scope(typed)?;
    let overlaps = overlap::find(tx, &me.viewer(tx)?, &scope)?.into_iter().filter(|found| found.tier.is_contended());
    let mut sessions: Vec<String> = overlaps.map(|found| found.holder.session).collect();
    sessions.sort();
    sessions.dedup();
    Ok((Address::Path(scope.subject), sessions))
}

/// One session for each conversation that has been here lately, the caller's aside.
fn others(tx: &Tx, me: &Session) -> Result<Vec<Rc<Session>>> {
    let mut sessions = Session::select(tx, "ended_at IS NULL AND quiet_at > ?1", [tx.now - LATELY])?;
    let own = me.identity();
    sessions.retain(|other| {
        let is_stood_for = other.is_subagent() || other.identity().run().is_some();
        other.state != State::Ended && other.id != own.id && own.run() != Some(&other.id) && !is_stood_for
    });
    Ok(sessions)
}
