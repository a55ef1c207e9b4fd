//! The requests that the page may make. Bodies and replies are the engine's own, as JSON.

use std::sync::Arc;

use axum::Json;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use elbowroom_engine::activity::ListActivity;
use elbowroom_engine::change::{ListChanges, Restore};
use elbowroom_engine::claim::Revoke;
use elbowroom_engine::item::{AddItem, HUMAN, ShowItem, UpdateItem};
use elbowroom_engine::message::SendMessage;
use elbowroom_engine::news::ReadNews;
use elbowroom_engine::notice::Delivered;
use elbowroom_engine::pad::{CreatePad, ListPads, MovePad, PadHistory, ReadPad, WritePad};
use elbowroom_engine::view::{GetDiffs, GetMap, GetPicture};
use elbowroom_engine::{Caller, Code, Engine, Error, Request, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::{Site, trouble};
use crate::environment;
use crate::render::watch::Sight;

/// Room for the largest pad, with every byte escaped.
pub(crate) const BODY_LIMIT: DefaultBodyLimit = DefaultBodyLimit::max(8 << 20);

#[derive(Deserialize)]
pub(crate) struct Envelope {
    pub(crate) request: Box<RawValue>,
    /// The key of the worktree to act in. If there is none or it has gone, the board's own.
    worktree: Option<String>,
}

type Handler = fn(&Engine, &Caller, &str) -> Result<String>;

pub(crate) fn handler(name: &str, has_checkout: bool) -> Option<Handler> {
    Some(match name {
        "picture" => picture,
        "map" => run::<GetMap>,
        "diffs" => run::<GetDiffs>,
        "scan" if has_checkout => scan,
        "delivered" if has_checkout => delivered,
        "scan" | "delivered" => |_, _, _| Ok("null".to_owned()),
        "activity" => run::<ListActivity>,
        "item" => run::<ShowItem>,
        "add" => run::<AddItem>,
        "update" => run::<UpdateItem>,
        "message" => run::<SendMessage>,
        "news" => run::<ReadNews>,
        "revoke" => run::<Revoke>,
        "restore" if has_checkout => run::<Restore>,
        "pads" => run::<ListPads>,
        "pad" => run::<ReadPad>,
        "pad-history" => run::<PadHistory>,
        "pad-create" => run::<CreatePad>,
        "pad-write" => run::<WritePad>,
        "pad-move" => run::<MovePad>,
        _ => return None,
    })
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(|error| Error::bad_input(format!("The request is malformed: {error}.")))
}

fn reply<R: Request>(engine: &Engine, caller: &Caller, body: &str) -> Result<R::Reply> {
    engine.run(caller, parse::<R>(body)?)
}

fn run<R: Request>(engine: &Engine, caller: &Caller, body: &str) -> Result<String> {
    serde_json::to_string(&reply::<R>(engine, caller, body)?).map_err(trouble)
}

fn picture(engine: &Engine, caller: &Caller, body: &str) -> Result<String> {
    serde_json::to_string(&Sight::new(engine, reply::<GetPicture>(engine, caller, body)?)).map_err(trouble)
}

/// Picks up what no hook has seen, such as a person's edits and commits.
fn scan(engine: &Engine, _: &Caller, _: &str) -> Result<String> {
    engine.run(&Caller::default(), ListChanges { lost: true, ..ListChanges::default() }).map(|_| "null".to_owned())
}

/// Only the page can tell that the reply to its `news` has come. It then sends the ticket that it asked with.
fn delivered(engine: &Engine, caller: &Caller, body: &str) -> Result<String> {
    engine.run(caller, Delivered { ticket: parse(body)?, ..Delivered::default() }).map(|()| "null".to_owned())
}

pub(super) async fn answer(
    State(site): State<Arc<Site>>,
    Path((_, name)): Path<(String, String)>,
    Json(envelope): Json<Envelope>,
) -> Response {
    let Some(handler) = handler(&name, true) else { return StatusCode::NOT_FOUND.into_response() };
    // Whichever terminal the board was started in, it is a person who uses the page.
    let person = Caller::named(HUMAN);
    let work = move || handler(&site.engine(envelope.worktree.as_deref())?, &person, envelope.request.get());
    tokio::task::spawn_blocking(work).await.map_err(trouble).flatten().map_or_else(|error| refusal(&error), answered)
}

pub(crate) fn answered(json: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
}

pub(crate) fn refusal(error: &Error) -> Response {
    let status = match error.code {
        Code::Denied => StatusCode::FORBIDDEN,
        Code::Revision => StatusCode::CONFLICT,
        Code::BadInput | Code::UnknownItem | Code::NoIdentity | Code::NoRepository => StatusCode::BAD_REQUEST,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, Json(json!({ "error": error }))).into_response()
}

#[derive(Deserialize)]
pub(crate) struct Seen {
    pub(crate) request: Option<u64>,
}

/// Answers with the current edition, as soon as that is not the one that the page has seen.
pub(super) async fn wait(State(site): State<Arc<Site>>, Json(seen): Json<Seen>) -> Json<Option<u64>> {
    let mut edition = site.edition.clone();
    Json(edition.wait_for(|edition| Some(*edition) != seen.request).await.ok().as_deref().copied())
}

impl Site {
    /// Opening the store costs less than a millisecond, so each request has its own and none waits for another.
    /// It stands at the worktree's root, since the page's paths are repo-relative.
    fn engine(&self, worktree: Option<&str>) -> Result<Engine> {
        let worktree = worktree.and_then(|key| self.workspace.worktree_by_key(key));
        let dir = worktree.as_ref().or(self.workspace.worktree.as_ref()).map_or(&self.workspace.cwd, |it| &it.root);
        Ok(environment::engine(environment::workspace(dir)?, &self.clock))
    }
}
