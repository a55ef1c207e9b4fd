//! What is shown in a joined clone: its own part and the server's, as one. With the server away, its own part.

use serde::{Deserialize, Serialize};

use super::Line;
use crate::activity::{Activity, Event, ListActivity};
use crate::export::{Export, Exported, Import, Merged, Record};
use crate::stats::{GetStats, Stats};
use crate::status::{GetStatus, Status};
use crate::team::is_afar;
use crate::team::server::{GetColumns, GetOverview, GetPulse, to_json};
use crate::view::{GetPicture, LATEST_EVENTS, Picture};
use crate::{Caller, Error, Request, Result};

/// The events that both a clone and the server record of one session.
const ON_BOTH_SIDES: [&str; 4] = ["start", "resume", "end", "adopt"];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Standing {
    pub server: Option<String>,
    pub project: String,
    pub person: String,
    pub read_only: bool,
    /// Why the server could not be asked. The board is then missing, and teammates are as they were last heard of.
    pub trouble: Option<Error>,
}

pub(in crate::team) fn status(line: &Line, caller: &Caller, request: GetStatus) -> Result<Status> {
    let board = line.attempt(caller, GetOverview { limit: request.limit });
    let team = Standing {
        server: line.network().ok().map(|network| network.server().to_owned()),
        project: line.membership.project.clone(),
        person: line.origin().person.clone(),
        read_only: !line.membership.may_write,
        trouble: board.is_none().then(|| line.engine.missed.borrow().clone()).flatten(),
    };
    let (mut board, mut here) = (board.unwrap_or_default(), request.apply(line.engine, caller)?);
    // The server counts as read what the clone has taken, even if that then failed to reach the person.
    here.board.unread.retain(|own| board.unread.iter().all(|other| other.id != own.id));
    board.unread.append(&mut here.board.unread);
    Ok(Status { board, team: Some(team), ..here })
}

pub(in crate::team) fn picture(line: &Line, caller: &Caller, request: GetPicture) -> Result<Picture> {
    let status = status(line, caller, GetPicture::STATUS)?;
    let there = line.attempt(caller, GetColumns { limit: request.limit, find: request.find.clone() });
    let mut picture = request.around(line.engine, status)?;
    if let Some((columns, events)) = there {
        (picture.columns, picture.events) = (columns, interleaved(picture.events, events));
        picture.events.truncate(LATEST_EVENTS);
    }
    Ok(picture)
}

pub(in crate::team) fn activity(line: &Line, caller: &Caller, request: ListActivity) -> Result<Activity> {
    let (limit, here) = (request.limit.unwrap_or(usize::MAX), request.clone().apply(line.engine, caller)?);
    let Some(there) = line.attempt(caller, request) else { return Ok(here) };
    let mut events = interleaved(here.events, there.events);
    let more = events.drain(limit.min(events.len())..).count() + here.more + there.more;
    Ok(Activity { events, more })
}

/// Newest first. The server's ids are negated, so that none is taken for one of the clone's.
fn interleaved(mut here: Vec<Event>, there: Vec<Event>) -> Vec<Event> {
    let is_known =
        |event: &Event| ON_BOTH_SIDES.contains(&&*event.kind) && !event.session.as_deref().is_some_and(is_afar);
    here.splice(..0, there.into_iter().filter(|event| !is_known(event)).map(|event| Event { id: -event.id, ..event }));
    here.sort_by_key(|event| std::cmp::Reverse(event.at));
    here
}

pub(in crate::team) fn stats(line: &Line, caller: &Caller, request: GetStats) -> Result<Stats> {
    let here = request.clone().apply(line.engine, caller)?;
    Ok(Stats { pickup: line.attempt(caller, request).map_or(here.pickup, |there| there.pickup), ..here })
}

pub(in crate::team) fn export(line: &Line, caller: &Caller, export: Export) -> Result<Exported> {
    let mut all = line.demand(caller, export)?;
    let mut here = Export.apply(line.engine, caller)?.records;
    here.retain(|record| match record {
        Record::Log(own) => !all.records.iter().any(|other| matches!(other, Record::Log(log) if log == own)),
        Record::Number(own) => !all.records.iter().any(|other| matches!(other, Record::Number(it) if it == own)),
        _ => false,
    });
    all.records.extend(here);
    Ok(all)
}

pub(in crate::team) fn pulse(line: &Line, caller: &Caller, request: GetPulse) -> Result<u64> {
    Ok(line.attempt(caller, request).unwrap_or(0))
}

/// Names this clone's sessions as the server does. Each record keeps its line, for the sake of errors.
pub(in crate::team) fn import(line: &Line, caller: &Caller, request: Import) -> Result<Merged> {
    let (mut text, mut lines) = (String::new(), 1);
    for (at, record) in line.origin().sent_abroad(&crate::export::parse(&request.text)?)? {
        text += &"\n".repeat(at - std::mem::replace(&mut lines, at));
        text += to_json(&record)?.get();
    }
    line.demand(caller, Import { text })
}
