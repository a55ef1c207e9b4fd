//! The next move, spelled for the surface that the reader is using.

use elbowroom_engine::session::Who;
use elbowroom_engine::{Code, Error};

use super::Page;
use super::words::{plain, shell_word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Surface {
    /// Also for hooks, whose reader has a shell.
    Shell,
    Mcp,
}

/// Each holds an item's key, or a recipient.
#[derive(Clone, Copy)]
pub(super) enum Move<'a> {
    Claim(&'a str),
    Steal(&'a str),
    Next,
    Show(&'a str),
    Search,
    Tick(&'a str),
    Reopen(&'a str),
    Assume(&'a str),
    Message(&'a str),
    Sent,
}

impl Surface {
    pub(super) fn spell(self, next: Move) -> String {
        let (command, tool, name, (flags, fields)) = match next {
            Move::Claim(key) => ("claim", "claim", Some(("key", key)), ("", "")),
            Move::Steal(key) => ("claim", "claim", Some(("key", key)), ("--steal", "force: true")),
            Move::Next => ("claim", "claim", None, ("--next", "next: true")),
            Move::Show(key) => ("item show", "list", Some(("key", key)), ("", "")),
            Move::Search => ("item list", "list", None, ("--find WORDS", "find: \"…\"")),
            Move::Tick(key) => ("item tick", "tick", Some(("key", key)), ("", "")),
            Move::Reopen(key) => ("item reopen", "edit", Some(("key", key)), ("", "action: \"reopen\"")),
            Move::Assume(key) => ("item assume", "assume", Some(("key", key)), ("\"…\"", "answer: \"…\"")),
            // A peer chooses its own name, and a sentence there would read as part of our advice.
            Move::Message(to) if shell_word(to) != to => return self.spell(Move::Message("NAME")),
            Move::Message(to) => ("message", "message", Some(("to", to)), ("\"…\"", "text: \"…\"")),
            Move::Sent => ("message", "message", None, ("", "")),
        };
        let joined = |first: Option<String>, last: &str, between: &str| {
            first.into_iter().chain((!last.is_empty()).then(|| last.to_owned())).collect::<Vec<_>>().join(between)
        };
        match self {
            Self::Shell => {
                let arguments = joined(name.map(|(_, value)| shell_word(value)), flags, " ");
                format!("`{}`", format!("elbow {command} {arguments}").trim_end())
            }
            Self::Mcp => {
                let name = name.map(|(field, value)| format!("{field}: {}", serde_json::json!(plain(value))));
                format!("`{tool} {{{}}}`", joined(name, fields, ", "))
            }
        }
    }

    pub(super) fn reach(self, peer: &Who) -> String {
        format!("To reach them: {}", self.spell(Move::Message(&peer.name)))
    }

    /// Gives an error the way on that depends on the surface.
    pub(crate) fn advise(self, error: Error) -> Error {
        match error.code {
            Code::UnknownItem => error.hint(format!("Search with {}.", self.spell(Move::Search))),
            _ => error,
        }
    }
}

pub(crate) fn error(error: &Error) -> String {
    let hint = error.hint.as_deref().map(|hint| format!("Hint: {}\n", plain(hint))).unwrap_or_default();
    format!("Error: {}\n{hint}", plain(&error.message))
}

impl Page {
    pub(super) fn either<'a>(&self, in_shell: &'a str, over_mcp: &'a str) -> &'a str {
        if self.surface == Surface::Shell { in_shell } else { over_mcp }
    }

    pub(super) fn spell(&self, next: Move) -> String {
        self.surface.spell(next)
    }
}
