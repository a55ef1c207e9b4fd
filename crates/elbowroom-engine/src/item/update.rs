//! Editing an item, and moving it through its life. Claims are advisory: the change is made, and the holder is told.

use serde::{Deserialize, Serialize};

use super::fields::push_new;
use super::{Brief, Entry, Fields, Item, ItemKind, ItemStatus, Overruled, Stored, aftermath, checkout, graph, taking};
use crate::claim::Record;
use crate::engine::Tx;
use crate::notice::{self, Notice};
use crate::session::{Session, State};
use crate::{Caller, Engine, Error, Request, Result, text};

/// An item is parked for the human at this many failed attempts.
pub const MAX_ATTEMPTS: u32 = 3;
/// And once it has been put off this often, so that a worker which always finds more to do first comes to an end.
const MAX_PUT_OFF: u32 = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct UpdateItem {
    pub key: String,
    pub step: Step,
    /// Added to the item's notes.
    pub note: Option<String>,
    /// Fails unless the item is still at this revision.
    pub revision: Option<u32>,
    /// Does nothing unless the caller still holds the item.
    pub if_held: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Edit(Fields),
    Tick,
    Fail,
    /// Gives it up with no failure, since something or somebody else has to go first.
    PutOff,
    Reopen,
    Archive,
    Assume(String),
    Answer(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    #[strum(serialize = "amend")]
    Edited,
    #[strum(serialize = "tick")]
    Ticked,
    #[strum(serialize = "fail")]
    Failed,
    #[strum(serialize = "release")]
    PutOff,
    #[strum(serialize = "park")]
    Parked,
    #[strum(serialize = "reopen")]
    Reopened,
    #[strum(serialize = "archive")]
    Archived,
    #[strum(serialize = "assume")]
    Assumed,
    #[strum(serialize = "answer")]
    Answered,
    /// It was so already, and nothing was written.
    Unchanged,
    /// It is not the caller's, and nothing was written.
    NotHeld,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Updated {
    #[serde(flatten)]
    pub entry: Entry,
    pub outcome: Outcome,
    /// What waited on it, and now waits on nothing.
    pub unblocked: Vec<Brief>,
    /// The names of the sessions that will hear of it.
    pub told: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<Overruled>,
    /// The unfinished parts of an epic that has been closed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_open: Vec<Brief>,
}

/// What another session did to an item that this one holds, or waits to hear about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ItemNotice {
    #[serde(flatten)]
    pub item: Brief,
    pub outcome: Outcome,
    pub by: String,
    /// The answer, or else the note.
    pub text: Option<String>,
    /// The answer that this one replaces.
    pub earlier: Option<String>,
    pub was_held: bool,
}

impl Request for UpdateItem {
    type Reply = Updated;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Updated> {
        let note = self.note.as_deref().map(|note| text::line("note", note)).transpose()?;
        if self.step == Step::Edit(Fields::default()) && note.is_none() {
            return Err(Error::bad_input("Nothing to change was given.").hint("Give a field, or a note."));
        }
        let commit = if self.step == Step::Tick { checkout::head(&engine.workspace) } else { None };
        engine.write_durably_as(caller, |tx, me| {
            let mut stored = Stored::load(tx, &self.key)?;
            stored.item.guard(self.revision)?;
            let (viewer, claims) = (me.viewer(tx)?, stored.item.live_claims(tx)?);
            let is_mine = claims.iter().any(|claim| viewer.is_within(&claim.holder.session));
            // Failing ends a claim, so it is not for a bystander to say.
            let mut is_refused = self.if_held && !is_mine;
            for claim in claims.iter().filter(|_| self.step == Step::Fail) {
                is_refused |= viewer.is_peer(tx, &claim.holder.session)?;
            }
            let updated = if is_refused {
                untouched(tx, me, stored, Outcome::NotHeld)?
            } else {
                if self.step == Step::Tick && stored.item.status != ItemStatus::Done {
                    stored.item.commit.clone_from(&commit);
                }
                perform(tx, me, stored, &self.step, note)?
            };
            if matches!(updated.outcome, Outcome::Unchanged | Outcome::NotHeld) {
                tx.abandon();
            }
            Ok(updated)
        })
    }
}

pub(super) fn untouched(tx: &Tx, me: &Session, stored: Stored, outcome: Outcome) -> Result<Updated> {
    let (unblocked, told, overruled, left_open) = Default::default();
    Ok(Updated { entry: stored.entry(tx, Some(&me.identity()))?, outcome, unblocked, told, overruled, left_open })
}

pub(super) fn perform(tx: &Tx, me: &Session, before: Stored, step: &Step, note: Option<&str>) -> Result<Updated> {
    let mut stored = before.clone();
    let mut outcome = step.take(tx, me, &mut stored.item)?;
    let mut is_new_body = false;
    if let Step::Edit(fields) = step
        && let Some(body) = fields.checked_body()?
    {
        is_new_body = body != stored.body_and_notes(tx)?.0;
        stored.set_body(tx, body)?;
    }
    if stored.item == before.item && !is_new_body {
        if note.is_none() {
            return untouched(tx, me, stored, Outcome::Unchanged);
        }
        outcome = Outcome::Edited;
    }
    note.map(|note| stored.add_note(tx, &me.name, note)).transpose()?;
    (stored.item.revision, stored.item.updated_at) = (stored.item.revision.wrapping_add(1), tx.now);
    stored.save_links(tx, &before.item)?;

    let is_answer = matches!(outcome, Outcome::Assumed | Outcome::Answered);
    let said = if is_answer { stored.item.answer.as_deref() } else { note };
    stored.item.record(tx, &me.id, outcome.as_ref(), said.unwrap_or(&stored.item.title))?;
    let notice = ItemNotice {
        item: stored.item.brief(),
        outcome,
        by: me.name.clone(),
        text: said.map(str::to_owned),
        earlier: before.item.answer.clone().filter(|_| is_answer),
        was_held: false,
    };
    let told = tell(tx, me, &stored.item, notice)?;
    if !matches!(outcome, Outcome::Edited | Outcome::Reopened) {
        for record in Record::on(tx, &stored.item.subject(tx))? {
            record.delete(tx)?;
            taking::end_areas(tx, &record)?;
        }
    }
    let unblocked = graph::settle_around(tx, &me.id, Some(&before), &stored)?.iter().map(Item::brief).collect();
    let overruled = aftermath::overruled(tx, &before.item, &stored.item)?;
    let left_open = aftermath::left_open(tx, &stored.item)?;
    Ok(Updated { unblocked, told, overruled, left_open, ..untouched(tx, me, stored, outcome)? })
}

/// Tells the holder, whoever asked, and of an answer also those at work on what waited for it.
fn tell(tx: &Tx, me: &Session, item: &Item, notice: ItemNotice) -> Result<Vec<String>> {
    let holders = |item: &Item| -> Result<Vec<String>> {
        Ok(item.live_claims(tx)?.into_iter().map(|claim| claim.holder.session).collect())
    };
    let held_by = holders(item)?;
    let mut sessions = held_by.clone();
    if notice.outcome != Outcome::Edited {
        item.askers.iter().for_each(|asker| push_new(&mut sessions, asker.clone()));
    }
    if notice.outcome == Outcome::Answered {
        for dependant in graph::related(tx, item, graph::Relation::Dependant)? {
            holders(&dependant.item)?.into_iter().for_each(|holder| push_new(&mut sessions, holder));
        }
    }
    let (viewer, mut told) = (me.viewer(tx)?, Vec::new());
    for id in sessions.iter().filter(|id| !(viewer.is(id) || held_by.contains(id) && viewer.is_within(id))) {
        if let Some(session) = Session::load(tx, id)? {
            notice::queue(tx, id, &Notice::Item(ItemNotice { was_held: held_by.contains(id), ..notice.clone() }))?;
            // One that has ended hears only if it is resumed.
            told.extend((session.state != State::Ended).then(|| session.name.clone()));
        }
    }
    Ok(told)
}

impl Step {
    fn take(&self, tx: &Tx, me: &Session, item: &mut Item) -> Result<Outcome> {
        let (key, is_question) = (item.key.clone(), item.kind == ItemKind::Question);
        let refuse = |why: &str, hint: &str| Err(Error::bad_input(format!("{key} {why}.")).hint(hint));
        let (status, outcome) = match self {
            Self::Edit(fields) => return fields.apply_to(tx, item).map(|()| Outcome::Edited),
            Self::Tick | Self::Fail if is_question => {
                return refuse("is a question", "The human answers it; meanwhile you can assume an answer.");
            }
            Self::Assume(_) | Self::Answer(_) if !is_question => {
                return refuse("is not a question", "Tick it when it is done, or add a note to it.");
            }
            Self::Fail | Self::Assume(_) if item.is_closed() => {
                let why = if item.answer.is_some() { "answered" } else { item.status.as_ref() };
                return refuse(&format!("is already {why}"), "Read it, and reopen it if that is wrong.");
            }
            Self::Tick => (ItemStatus::Done, Outcome::Ticked),
            Self::Archive => (ItemStatus::Archived, Outcome::Archived),
            Self::Fail => {
                item.attempts = item.attempts.saturating_add(1);
                match item.attempts {
                    MAX_ATTEMPTS.. => (ItemStatus::Parked, Outcome::Parked),
                    _ => (item.status, Outcome::Failed),
                }
            }
            Self::PutOff => {
                item.times_put_off = item.times_put_off.saturating_add(1);
                match item.times_put_off {
                    MAX_PUT_OFF.. => (ItemStatus::Parked, Outcome::Parked),
                    _ => (item.status, Outcome::PutOff),
                }
            }
            Self::Reopen => {
                (item.attempts, item.times_put_off, item.answer, item.commit) = (0, 0, None, None);
                (ItemStatus::Open, Outcome::Reopened)
            }
            Self::Assume(answer) => {
                item.answer = Some(text::line("answer", answer)?.to_owned());
                push_new(&mut item.askers, me.id.clone());
                (ItemStatus::Assumed, Outcome::Assumed)
            }
            Self::Answer(answer) => {
                item.answer = Some(text::line("answer", answer)?.to_owned());
                (ItemStatus::Done, Outcome::Answered)
            }
        };
        item.status = status;
        Ok(outcome)
    }
}
