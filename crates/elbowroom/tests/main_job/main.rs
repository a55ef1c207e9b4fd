//! Sessions, claims and edit hooks, through the real binary.

mod adapters;
mod bad_input;
mod claims;
#[path = "../common/mod.rs"]
mod common;
mod completions;
mod crowd;
mod fail_open;
mod hooks;
mod identity;
mod layouts;
mod plugin;
mod preflight;
mod races;
mod readme;
mod reports;
mod store;
