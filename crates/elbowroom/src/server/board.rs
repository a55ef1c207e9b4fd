//! The web board, for those with no checkout. The page is the one that `elbow board` serves.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use elbowroom_engine::team::{GetPulse, Guest, Pass};

use super::{Service, refusal};
use crate::web::{api, assets, gate};

const PACE: Duration = Duration::from_millis(500);
/// So many looks make one wait. The page then asks again, and its token is checked again.
const LOOKS: usize = 40;

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/board/", get(assets::page))
        .route("/board/api/wait", post(wait))
        .route("/board/api/{request}", post(answer))
        .route("/board/{*asset}", get(|Path(name): Path<String>| async move { assets::named(&name) }))
        .layer(api::BODY_LIMIT)
        .layer(middleware::from_fn(keep))
}

pub(super) async fn way_in() -> Redirect {
    Redirect::to("board/")
}

/// A browser sends a password that it remembers whichever page asks. Other pages cannot post JSON without leave, which
/// is never given; this turns away the rest of what they can do.
async fn keep(request: Request, next: Next) -> Response {
    let is_foreign =
        request.headers().get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none");
    gate::sealed(match is_foreign && request.uri().path() != "/board/" {
        true => (StatusCode::FORBIDDEN, gate::OWN_PAGE_ONLY).into_response(),
        false => next.run(request).await,
    })
}

async fn answer(
    State(service): State<Arc<Service>>,
    Extension(pass): Extension<Pass>,
    Path(name): Path<String>,
    Json(envelope): Json<api::Envelope>,
) -> Response {
    let Some(handler) = api::handler(&name, false) else { return StatusCode::NOT_FOUND.into_response() };
    let work = move |engine: &_, caller: &_| handler(engine, caller, envelope.request.get());
    service.as_guest(pass, Guest::Person, work).await.map_or_else(refusal, api::answered)
}

async fn wait(
    State(service): State<Arc<Service>>,
    Extension(pass): Extension<Pass>,
    Json(seen): Json<api::Seen>,
) -> Response {
    for _ in 0..LOOKS {
        match service.as_guest(pass.clone(), Guest::Person, |engine, caller| engine.run(caller, GetPulse)).await {
            Ok(pulse) if Some(pulse) == seen.request && !*service.stopping.borrow() => tokio::time::sleep(PACE).await,
            Ok(pulse) => return Json(pulse).into_response(),
            Err(error) => return refusal(error),
        }
    }
    Json(seen.request).into_response()
}
