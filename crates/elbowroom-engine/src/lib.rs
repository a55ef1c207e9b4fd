//! Elbowroom's rules. A surface (command line, hook, …) builds a [`Request`], hands it to an [`Engine`] and words
//! the typed reply. The engine is handed its clock and its caller, and prints nothing.

pub mod activity;
pub mod change;
pub mod check;
pub mod checkup;
pub mod claim;
mod clock;
mod compression;
pub mod config;
mod copy;
mod engine;
mod error;
pub mod export;
pub mod fact;
pub mod gate;
pub mod gc;
pub mod git;
pub mod integrity;
pub mod inventory;
pub mod item;
mod memo;
pub mod message;
pub mod news;
pub mod notice;
pub mod overlap;
pub mod pad;
pub mod preflight;
mod process;
pub mod repair;
pub mod session;
pub mod stats;
pub mod status;
mod store;
pub mod team;
mod text;
pub mod time;
mod underway;
pub mod verdict;
pub mod view;
pub mod wake;
mod workspace;

pub use engine::{Engine, Request};
pub use error::{Code, Error, Result, Revisions};
pub use session::Caller;
pub use time::{Clock, Span, Time};
pub use workspace::{Workspace, Worktree};
