//! Wiring clients to Elbowroom, and unwiring them.
//!
//! Each client says which [entries](entry::Entry) of ours belong in which files. A [`Plan`] works out every file's
//! new text before anything is written, so one unreadable file stops the whole change.

mod client;
mod entry;
mod file;
pub(crate) mod git_hook;
pub(crate) mod inspect;
mod layout;
mod originals;
mod plan;
pub(crate) mod purge;
mod report;
mod site;

use std::fmt::Display;
use std::path::Path;

pub(crate) use client::Client;
use elbowroom_engine::{Error, Result};
pub(crate) use entry::unquote;
pub(crate) use plan::Plan;
pub(crate) use report::Report;
pub(crate) use site::Site;

/// The error for a file of the user's that cannot be read or understood.
fn unusable(path: &Path, reason: impl Display) -> Error {
    Error::bad_input(format!("{} cannot be used: {reason}.", path.display()))
        .hint("Nothing was written. Mend the file or move it away, and run this again.")
}
