//! The web board: a page, and the engine's requests as JSON for it, served on loopback.

pub(crate) mod api;
pub(crate) mod assets;
pub(crate) mod gate;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

pub(crate) use api::refusal;
use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Router, middleware};
use elbowroom_engine::view::Lookout;
use elbowroom_engine::{Clock, Code, Error, Result, Workspace};
use gate::Gate;
use tokio::sync::watch;

use crate::environment;

/// A browser keeps drafts and the theme by port, so the same one is taken each time if it is free.
const USUAL_PORTS: std::ops::Range<u16> = 4720..4740;

pub(crate) struct Board {
    listener: TcpListener,
    gate: Gate,
}

/// What every handler is given.
struct Site {
    workspace: Workspace,
    clock: Clock,
    /// Grows whenever the picture may have changed.
    edition: watch::Receiver<u64>,
}

impl Board {
    pub(crate) fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let bound = match port {
            Some(port) => bind(port),
            None => USUAL_PORTS.into_iter().find_map(|port| bind(port).ok()).map_or_else(|| bind(0), Ok),
        };
        let listener = bound.map_err(|error| {
            Error::bad_input(format!("The board cannot listen there: {error}.")).hint("Choose another with --port.")
        })?;
        Ok(Self { gate: Gate::new(listener.local_addr().map_err(trouble)?.port()).map_err(trouble)?, listener })
    }

    /// It holds the token.
    pub(crate) fn url(&self) -> String {
        self.gate.url()
    }

    /// Serves until the process is ended.
    pub(crate) fn serve(self, workspace: Workspace, clock: Clock) -> Result<()> {
        let (announce, edition) = watch::channel(0);
        let mut lookout = Lookout::new(environment::engine(workspace.clone(), &clock));
        std::thread::spawn(move || {
            loop {
                if lookout.has_news() {
                    announce.send_modify(|edition| *edition += 1);
                }
                std::thread::sleep(Lookout::PACE);
            }
        });
        let routes = Router::new()
            .route("/{token}/", get(assets::page))
            .route("/{token}/api/wait", post(api::wait))
            .route("/{token}/api/{request}", post(api::answer))
            .route(
                "/{token}/{*asset}",
                get(|Path((_, name)): Path<(String, String)>| async move { assets::named(&name) }),
            )
            .layer(api::BODY_LIMIT)
            .layer(middleware::from_fn_with_state(Arc::new(self.gate), gate::keep))
            .with_state(Arc::new(Site { workspace, clock, edition }));
        self.listener.set_nonblocking(true).map_err(trouble)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(trouble)?;
        let served = async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await };
        runtime.block_on(served).map_err(trouble)
    }
}

fn trouble(error: impl std::fmt::Display) -> Error {
    Error::new(Code::Io, format!("The board failed: {error}."))
}
