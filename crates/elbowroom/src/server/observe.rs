//! What whoever runs the server sees of it: health, metrics and the log. None holds a token, or what people wrote.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use elbowroom_engine::team::{Pass, is_bulk};
use elbowroom_engine::{Code, Error};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::Service;
use crate::team::{VERSION, VERSION_HEADER};

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    connections: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let (mut registry, requests, connections) =
            (Registry::with_prefix("elbow"), Family::default(), Gauge::default());
        let seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0005, 2.0, 15)));
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_seconds", "Time taken to answer", seconds.clone());
        registry.register("database_connections_in_use", "Connections that are doing work", connections.clone());
        Self { registry, requests, seconds, connections }
    }
}

/// One JSON object a line, on standard error. Libraries are left out, since they may quote a request.
pub(super) fn start_log() {
    let lines =
        tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(std::io::stderr);
    tracing_subscriber::registry()
        .with(lines.with_filter(Targets::new().with_target("elbow", tracing::Level::INFO)))
        .init();
}

pub(super) async fn record(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let (began, name) = (Instant::now(), name(&request));
    let mut response = next.run(request).await;
    response.headers_mut().insert(VERSION_HEADER, HeaderValue::from_static(VERSION));
    let (status, took, labels) = (response.status().as_u16(), began.elapsed(), vec![("request", name.clone())]);
    service.metrics.seconds.get_or_create(&labels).observe(took.as_secs_f64());
    service.metrics.requests.get_or_create(&[labels, vec![("status", status.to_string())]].concat()).inc();

    let (pass, ms) = (response.extensions().get::<Pass>(), took.as_micros() as f64 / 1000.0);
    let (person, project) = (pass.map(|pass| &*pass.person), pass.map(|pass| &*pass.project));
    let trouble = response.extensions().get::<Error>().filter(|_| status >= 500);
    match trouble {
        Some(error) => tracing::error!(request = name, status, ms, person, project, error = error.message, "failed"),
        None if ["/health", "/ready", "/metrics"].contains(&&*name) => {}
        None => tracing::info!(request = name, status, ms, person, project, "answered"),
    }
    response
}

/// Never the path as it was sent, which could be anything.
fn name(request: &Request) -> String {
    let last = request.uri().path().rsplit('/').next().unwrap_or_default();
    match request.extensions().get::<MatchedPath>().map(MatchedPath::as_str) {
        Some("/{protocol}/{request}") if is_bulk(last).is_some() => last,
        Some("/{protocol}/{request}") | None => "unknown",
        Some(route) => route,
    }
    .to_owned()
}

pub(super) async fn health() -> &'static str {
    "ok\n"
}

/// The reason goes to the log only, since anyone may ask.
pub(super) async fn ready(State(service): State<Arc<Service>>) -> Response {
    let stopping = service.stopping.borrow().then(|| Error::new(Code::Unavailable, "The server is stopping."));
    match stopping.or(service.pool.run(None, |database| database.check_format()).await.err()) {
        None => "ready\n".into_response(),
        Some(error) => (StatusCode::SERVICE_UNAVAILABLE, axum::Extension(error), "not ready\n").into_response(),
    }
}

pub(super) async fn metrics(State(service): State<Arc<Service>>) -> Response {
    service.metrics.connections.set(service.pool.in_use() as i64);
    let mut text = String::new();
    let kind = [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    encode(&mut text, &service.metrics.registry)
        .map(|()| (kind, text))
        .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        .into_response()
}
