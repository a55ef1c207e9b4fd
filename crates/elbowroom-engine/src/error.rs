use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a request could not be carried out. Contention is not an error: it is a reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The next move, where there is one.
    pub hint: Option<String>,
    #[serde(flatten)]
    pub revisions: Option<Revisions>,
}

/// The two sides of a revision conflict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revisions {
    pub expected_revision: u32,
    pub current_revision: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadInput,
    UnknownItem,
    /// What was to be written has changed since the caller read it.
    Revision,
    NoIdentity,
    NoRepository,
    StoreDamaged,
    StoreReadOnly,
    StoreBusy,
    StoreFull,
    StoreTooNew,
    /// The team's server, or its database, cannot be reached or is too busy.
    Unavailable,
    /// The team's server does not accept the token, or not for this.
    Denied,
    /// A client, a server and its database are of versions that cannot work together.
    Version,
    /// Any other trouble with the disk or with git.
    Io,
}

impl Code {
    /// Whether the store can be read all the same.
    pub(crate) fn bars_only_writing(self) -> bool {
        matches!(self, Self::StoreReadOnly | Self::StoreFull)
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, revisions: None }
    }

    /// `what` has moved on since the caller read it.
    pub(crate) fn stale(what: &str, expected_revision: u32, current_revision: u32) -> Self {
        let message =
            format!("{what} is at revision {current_revision}, not {expected_revision}. Nothing was written.");
        Self {
            revisions: Some(Revisions { expected_revision, current_revision }),
            ..Self::new(Code::Revision, message)
        }
        .hint("Read it again, and repeat with the new revision if you still mean to.")
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(Code::BadInput, message)
    }

    pub fn io(path: &std::path::Path, error: &std::io::Error) -> Self {
        Self::new(Code::Io, format!("{}: {error}", path.display()))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
