//! The requests of joined clones.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use elbowroom_engine::team::{self, PROTOCOL, Pass, Served, mismatch};
use elbowroom_engine::{Code, Error};

use super::Service;
use crate::team::{VERSION, VERSION_HEADER, body_limit};

/// How long a body may take to arrive.
const SLOWEST_BODY: Duration = Duration::from_secs(300);

pub(super) async fn answer(
    State(service): State<Arc<Service>>,
    Extension(pass): Extension<Pass>,
    Path((protocol, name)): Path<(String, String)>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let not_understood = |cause: &str| {
        let theirs = headers.get(VERSION_HEADER).and_then(|version| version.to_str().ok()).unwrap_or_default();
        let malformed = || Error::bad_input(format!("The server does not understand the request: {cause}."));
        refusal(mismatch(theirs, VERSION).unwrap_or_else(malformed))
    };
    if protocol != PROTOCOL {
        return not_understood(&format!("it speaks protocol {PROTOCOL}"));
    }
    let body = match read_body(&name, body).await {
        Ok(body) => body,
        Err(refused) => return refused,
    };
    let (project, clock) = (pass.project.clone(), service.clock.clone());
    match service.pool.run(Some(&project), move |database| team::serve(database, &pass, clock, &name, &body)).await {
        Ok(Served::Answer(json)) => crate::web::api::answered(json),
        Ok(Served::NotUnderstood(cause)) => not_understood(&cause),
        Err(error) => refusal(error),
    }
}

/// One that says it is too large is refused unread.
pub(crate) async fn read_body(name: &str, body: Body) -> Result<Bytes, Response> {
    let (limit, too_large) = body_limit(name);
    let read = async {
        axum::body::to_bytes(Some(body).filter(|body| body.size_hint().lower() <= limit as u64)?, limit).await.ok()
    };
    match tokio::time::timeout(SLOWEST_BODY, read).await {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err((StatusCode::PAYLOAD_TOO_LARGE, refusal(too_large)).into_response()),
        Err(_) => Err(refusal(Error::new(Code::Unavailable, "The request took too long to arrive."))),
    }
}

/// The error goes along for the log.
pub(crate) fn refusal(error: Error) -> Response {
    (Extension(error.clone()), crate::web::refusal(&error)).into_response()
}
