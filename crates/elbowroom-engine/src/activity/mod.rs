//! The record of what happened. Each event is written in the transaction that it describes.

mod list;

use std::collections::BTreeSet;

pub use list::{Activity, ListActivity, Since};
use serde::{Deserialize, Serialize};

use crate::claim::{Kind, Subject};
use crate::engine::Tx;
use crate::export::Arrival;
use crate::session::Who;
use crate::store::{Params, Row, params, readable_time};
use crate::text::{self, quote};
use crate::{Caller, Engine, Error, Request, Result, Time, gc, overlap};

/// The kinds that mean "this file was changed", and so make a soft overlap.
const EDIT_KINDS: [&str; 5] = ["edit", "write", "create", "delete", "rename"];
/// The kinds that only the engine writes, so that the record of who held what can be trusted.
const OWN_KINDS: &[&str] = &[
    "start",
    "resume",
    "end",
    "intent",
    "claim",
    "renew",
    "lease",
    "release",
    "steal",
    "take-over",
    "lapse",
    "deny",
    "add",
    "amend",
    "ready",
    "tick",
    "fail",
    "park",
    "reopen",
    "archive",
    "assume",
    "answer",
    "message",
    "config",
    "gc",
    "repair",
    "wake",
    "adopt",
    "lost",
    "restore",
    "undo",
    "commit",
    "purge",
    "fact",
    "pad",
    "import",
    "tell",
    "repeat",
];
const INSERT: &str = "INSERT INTO events (at, session, kind, path, summary) VALUES (?1, ?2, ?3, ?4, ?5)";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: i64,
    pub at: Option<Time>,
    pub session: Option<String>,
    /// The session's shown name.
    pub name: Option<String>,
    pub kind: String,
    pub path: Option<String>,
    pub summary: String,
}

/// The kinds that mean something to Elbowroom. `log` takes any other word too.
pub fn known_kinds() -> BTreeSet<&'static str> {
    OWN_KINDS.iter().copied().chain(EDIT_KINDS).collect()
}

pub(crate) fn record(tx: &Tx, session: Option<&str>, kind: &str, path: Option<&str>, summary: &str) -> Result<()> {
    gc::after_event(tx, tx.db.insert(INSERT, params![tx.now, session, kind, path, summary])?)
}

pub(crate) fn record_claim(tx: &Tx, session: &str, kind: &str, subject: &Subject, detail: &str) -> Result<()> {
    let (path, summary) = match subject.kind {
        Kind::Area | Kind::File => (Some(&*subject.shown), detail.to_owned()),
        Kind::Item => (None, format!("item {} {detail}", subject.shown)),
        Kind::Repo => (None, format!("the repo marker {detail}")),
        Kind::Resource => (None, format!("resource {} {detail}", subject.shown)),
    };
    record(tx, Some(session), kind, path, summary.trim_end())
}

/// Reads back the subject that [`record_claim`] wrote. Of a resource's name it finds the first word.
pub(crate) fn claimed_subject(path: Option<String>, summary: &str) -> Option<(Kind, String)> {
    let mut words = summary.split(' ');
    match (path, words.next()?) {
        (Some(path), _) => Some((Kind::Area, path)),
        (None, "the") => Some((Kind::Repo, String::new())),
        (None, kind) => Some((kind.parse().ok()?, words.next()?.to_owned())),
    }
}

pub(crate) fn select(tx: &Tx, rest: &str, params: impl Params) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    tx.db.each(&format!("SELECT * FROM events WHERE {rest}"), params, |row| {
        Event::read(tx, row).map(|it| events.push(it))
    })?;
    Ok(events)
}

impl Event {
    fn read(tx: &Tx, row: &Row) -> Result<Self> {
        let session: Option<String> = row.get(2)?;
        Ok(Self {
            id: row.get(0)?,
            at: readable_time(row, 1)?,
            name: Who::name_of(tx, session.as_deref())?,
            session,
            kind: row.get(3)?,
            path: row.get(4)?,
            summary: row.get(5)?,
        })
    }
}

/// A session's last few edits and notes. Only the newest events are searched, so the cost is flat.
pub(crate) fn recent_work(tx: &Tx, session: &str) -> Result<Vec<Event>> {
    let mut events =
        select(tx, "id > (SELECT max(id) FROM events) - 500 AND session = ?1 ORDER BY id DESC LIMIT 50", [session])?;
    events.retain(|event| !OWN_KINDS.contains(&&*event.kind));
    events.dedup_by(|older, newer| (&older.kind, &older.path) == (&newer.kind, &newer.path));
    events.truncate(3);
    Ok(events)
}

/// Records something that no hook saw.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Log {
    pub kind: String,
    pub path: String,
    pub summary: Option<String>,
}

impl Request for Log {
    type Reply = Event;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Event> {
        let kind = checked_kind(&self.kind)?;
        let is_edit = EDIT_KINDS.contains(&&*kind);
        let scope = if is_edit { engine.workspace.file_scope(&self.path) } else { engine.workspace.scope(&self.path) }?;
        let summary = self.summary.as_deref().map(|summary| text::line("summary", summary)).transpose()?;
        engine.write_as(caller, |tx, me| {
            if is_edit {
                overlap::record_edit(tx, &me.id, &scope)?;
            }
            record(tx, Some(&me.id), &kind, Some(&scope.subject), summary.unwrap_or_default())?;
            Ok(select(tx, "TRUE ORDER BY id DESC LIMIT 1", [])?.remove(0))
        })
    }
}

fn checked_kind(typed: &str) -> Result<String> {
    let kind = typed.to_ascii_lowercase();
    let is_word = (1..=32).contains(&kind.len()) && kind.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_word || OWN_KINDS.contains(&&*kind) {
        return Err(Error::bad_input(format!("{} cannot be logged as a kind.", quote(typed)))
            .hint(format!("Use {}, or a short word of your own such as note.", EDIT_KINDS.join(", "))));
    }
    Ok(kind)
}

/// An event that somebody logged with a summary, in an export.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Logged {
    at: Option<Time>,
    session: Option<String>,
    kind: String,
    path: Option<String>,
    summary: String,
}

impl Logged {
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        let own = OWN_KINDS.join("', '");
        let events = select(tx, &format!("summary <> '' AND kind NOT IN ('{own}') ORDER BY id"), [])?.into_iter();
        Ok(events
            .map(|Event { at, session, kind, path, summary, .. }| Self { at, session, kind, path, summary })
            .collect())
    }

    pub(crate) fn import(&self, tx: &Tx, known: &mut BTreeSet<Self>) -> Result<Arrival> {
        let (kind, summary) = (checked_kind(&self.kind)?, text::line("summary", &self.summary)?);
        // Compared as it will be stored, or importing it again would double it.
        if !known.insert(Self { kind: kind.clone(), summary: summary.to_owned(), ..self.clone() }) {
            return Ok(Arrival::Known);
        }
        tx.db.insert(INSERT, params![self.at, self.session, kind, self.path, summary]).map(|_| Arrival::Added)
    }
}
