//! `elbow server run`: the engine behind HTTP. It keeps nothing but connections, so several can share one database.

mod admission;
mod api;
mod board;
mod observe;
mod pool;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use admission::Rates;
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use elbowroom_engine::team::{Database, Guest, Pass, cryptography};
use elbowroom_engine::{Caller, Clock, Code, Engine, Error, Result};
use observe::Metrics;
use pool::Pool;
use tokio::signal::unix::{SignalKind, signal};

/// How long requests under way get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(10);
/// How long a new connection may stay silent.
const FIRST_REQUEST: Duration = Duration::from_secs(30);

pub(crate) struct Options {
    pub(crate) database: String,
    /// The certificate chain and its key.
    pub(crate) tls: Option<(PathBuf, PathBuf)>,
    pub(crate) connections: usize,
    /// Requests a second for one token.
    pub(crate) rate: std::num::NonZeroU32,
    /// In place of the database's.
    pub(crate) clock: Option<Clock>,
}

/// What every handler is given.
pub(crate) struct Service {
    pool: Pool,
    rates: Rates,
    metrics: Metrics,
    clock: Option<Clock>,
    stopping: tokio::sync::watch::Sender<bool>,
}

impl Service {
    /// Runs some work as a session that has no checkout.
    pub(crate) async fn as_guest<T: Send + 'static>(
        &self,
        pass: Pass,
        guest: Guest,
        work: impl FnOnce(&Engine, &Caller) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (project, clock) = (pass.project.clone(), self.clock.clone());
        let work =
            move |database| pass.guest(database, clock, &guest).and_then(|(engine, caller)| work(&engine, &caller));
        self.pool.run(Some(&project), work).await
    }
}

/// Serves until it is told to stop. `announce` is given the address once requests are taken.
pub(crate) fn run(address: SocketAddr, options: Options, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    let Options { database, tls, connections, rate, clock } = options;
    let listener = TcpListener::bind(address)
        .map_err(|error| Error::bad_input(format!("The server cannot listen on {address}: {error}.")))?;
    let url = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().map_err(trouble)?);
    Database::new(&database).upgrade()?;
    // It outlives the runtime, inside which a connection to PostgreSQL cannot be closed.
    let service = Arc::new(Service {
        pool: Pool::new(database, connections),
        rates: Rates::new(rate),
        metrics: Metrics::new(),
        clock,
        stopping: tokio::sync::watch::Sender::new(false),
    });
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(trouble)?;
    runtime.block_on(async {
        let tls = match tls {
            Some((chain, key)) => Some(acceptor(&chain, &key).await?),
            None => None,
        };
        let handle = axum_server::Handle::new();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let (mut told, handle, service) = (signal(kind).map_err(trouble)?, handle.clone(), service.clone());
            tokio::spawn(async move {
                told.recv().await;
                tracing::info!("stopping");
                service.stopping.send_replace(true);
                handle.graceful_shutdown(Some(GRACE));
            });
        }
        listener.set_nonblocking(true).map_err(trouble)?;
        let server = axum_server::from_tcp(listener).map_err(trouble)?.handle(handle);
        let (server, routes) = (server.first_request_timeout(FIRST_REQUEST), routes(&service).into_make_service());
        observe::start_log();
        announce(&url)?;
        tracing::info!(url, version = crate::team::VERSION, "listening");
        let plain = axum_server::accept::NoDelayAcceptor::new();
        match tls {
            Some(tls) => server.acceptor(tls.acceptor(plain)).serve(routes).await,
            None => server.acceptor(plain).serve(routes).await,
        }
        .map_err(trouble)
    })?;
    drop(runtime);
    tracing::info!("stopped");
    Ok(())
}

fn routes(service: &Arc<Service>) -> Router {
    let guarded = Router::new()
        .route("/{protocol}/{request}", post(api::answer))
        .route("/mcp", any(crate::mcp::remote::answer))
        .merge(board::routes())
        .route_layer(middleware::from_fn_with_state(service.clone(), admission::admit));
    Router::new()
        .route("/health", get(observe::health))
        .route("/ready", get(observe::ready))
        .route("/metrics", get(observe::metrics))
        .route("/", get(board::way_in))
        .route("/board", get(board::way_in))
        .merge(guarded)
        .layer(middleware::from_fn_with_state(service.clone(), observe::record))
        .with_state(service.clone())
}

async fn acceptor(chain: &PathBuf, key: &PathBuf) -> Result<RustlsAcceptor> {
    // Nothing else in this process chooses one.
    let _ = Arc::unwrap_or_clone(cryptography()).install_default();
    let config = RustlsConfig::from_pem_file(chain, key).await.map_err(|error| {
        Error::bad_input(format!("{} and {} cannot be used: {error}.", chain.display(), key.display()))
            .hint("Give a certificate chain and its private key, both in PEM.")
    })?;
    Ok(RustlsAcceptor::new(config))
}

fn trouble(error: impl std::fmt::Display) -> Error {
    Error::new(Code::Io, format!("The server failed: {error}."))
}

pub(crate) use api::{read_body, refusal};
