//! Elbowroom's rules. A surface (command line, hook, …) builds a [`Request`], hands it to an [`Engine`] and words
//! the typed reply. The engine reads no environment variable and no clock of its own, and prints nothing.

pub mod activity;
pub mod check;
pub mod claim;
pub mod config;
mod engine;
mod error;
pub mod gc;
pub mod git;
pub mod integrity;
pub mod notice;
pub mod overlap;
mod process;
pub mod session;
pub mod status;
mod store;
mod text;
pub mod time;
pub mod verdict;
mod workspace;

pub use engine::{Engine, Request};
pub use error::{Code, Error, Result};
pub use session::Caller;
pub use time::{Clock, Span, Time};
pub use workspace::{Workspace, Worktree};
