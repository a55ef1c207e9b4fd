//! A joined clone's way to its server.

mod credentials;
mod http;

use std::sync::Arc;

pub(crate) use credentials::Credentials;
use elbowroom_engine::team::{Membership, Network};
use elbowroom_engine::{Result, Workspace};
pub(crate) use http::Http;

/// The version of the sender, on each request and each answer.
pub(crate) const VERSION_HEADER: &str = "elbow-version";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn connect(membership: &Membership, workspace: &Workspace) -> Result<Arc<dyn Network>> {
    Ok(Arc::new(Http::new(Credentials::load(membership, &workspace.store_dir)?)))
}

/// The most that the request of this name may hold, and the refusal of more.
pub(crate) fn body_limit(name: &str) -> (usize, elbowroom_engine::Error) {
    let mebibytes = if elbowroom_engine::team::is_bulk(name) == Some(true) { 64 } else { 8 };
    let message = format!("The request is over the team server's limit of {mebibytes} MiB. Nothing was written.");
    (mebibytes << 20, elbowroom_engine::Error::bad_input(message))
}
