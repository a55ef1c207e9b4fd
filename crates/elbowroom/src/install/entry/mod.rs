//! The things that we put into other people's files. Each is an edit of text.

mod block;
mod claude_grant;
mod claude_server;
mod codex_grant;
mod codex_server;
mod hooks;
mod json;
mod plugin;
mod server;

pub(super) use block::Block;
pub(super) use claude_server::ClaudeServer;
pub(super) use codex_grant::CodexSandbox;
pub(crate) use hooks::unquote;
pub(super) use hooks::{Event, Form, Hooks, quote};
pub(super) use plugin::Plugin;
pub(super) use server::Server;

use crate::mcp;

/// The new text, or why the old one cannot be edited.
type Edited = Result<String, String>;

#[derive(Clone, PartialEq)]
pub(super) enum Entry {
    Hooks(Hooks),
    /// Lets Claude Code's sandboxed shell write to the store at this path.
    ClaudeGrant(String),
    /// The same for Codex.
    CodexGrant(String),
    ClaudeServer(ClaudeServer),
    /// Lets Claude Code call the server's harmless tools without asking.
    ClaudeApprovals,
    CodexServer(Server),
    Server(Server),
    Plugin(Plugin),
    Block(Block),
}

impl Entry {
    /// Adds the entry, or brings it up to date where it stands. Text that already has it comes back unchanged.
    pub(super) fn add(&self, text: &str) -> Edited {
        match self {
            Self::Hooks(hooks) => hooks.add(text),
            Self::ClaudeGrant(store) => claude_grant::add(text, store),
            Self::CodexGrant(store) => codex_grant::add(text, store),
            Self::ClaudeServer(server) => server.add(text),
            Self::ClaudeApprovals => claude_server::allow(text),
            Self::CodexServer(server) => codex_server::add(text, server),
            Self::Server(server) => server.add(text),
            Self::Plugin(plugin) => plugin.add(text),
            Self::Block(block) => block.add(text),
        }
    }

    /// Removes the entry and whatever that leaves empty, down to an empty text. Text that shows no sign of the
    /// entry is not parsed, so a broken file that we never touched is no obstacle.
    pub(super) fn remove(&self, text: &str) -> Edited {
        match self {
            Self::Hooks(hooks) if text.contains(&hooks.ending()) => hooks.remove(text),
            Self::ClaudeGrant(store) if mentions(text, store) => claude_grant::remove(text, store),
            Self::CodexGrant(store) if mentions(text, store) => codex_grant::remove(text, store),
            Self::ClaudeServer(server) if text.contains(mcp::NAME) => server.remove(text),
            Self::ClaudeApprovals if text.contains(mcp::NAME) => claude_server::disallow(text),
            Self::CodexServer(server) if text.contains(mcp::NAME) => codex_server::remove(text, server),
            Self::Server(server) if text.contains(mcp::NAME) => server.remove(text),
            Self::Plugin(_) => Ok(Plugin::remove(text)),
            Self::Block(block) => block.remove(text),
            _ => Ok(text.to_owned()),
        }
    }

    /// Whether adding this entry overwrites `other`.
    pub(super) fn replaces(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Block(this), Self::Block(other)) => this.begin == other.begin,
            _ => self == other,
        }
    }

    /// Whether its file may hold the user's credentials, and so is not made readable to others.
    pub(super) fn is_in_private_file(&self) -> bool {
        matches!(self, Self::ClaudeServer(_) | Self::Server(Server { is_private: true, .. }))
    }

    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Hooks(_) => "hooks",
            Self::ClaudeGrant(_) | Self::CodexGrant(_) => "sandbox grant",
            Self::ClaudeServer(_) | Self::CodexServer(_) | Self::Server(_) => "MCP server",
            Self::Plugin(_) => "plugin",
            Self::ClaudeApprovals => "MCP approvals",
            Self::Block(block) => block.kind,
        }
    }
}

/// Whether a granted path is a store that has gone, as when the repository was moved. A store that exists may have
/// been granted by the user.
fn is_former_store(path: &str) -> bool {
    let named_like_one = path.ends_with(".git/elbow") || path.ends_with("/.elbow");
    named_like_one && path.starts_with('/') && !std::path::Path::new(path).exists()
}

/// Looks for the last segment only, since the rest of a path may be written with escapes.
fn mentions(text: &str, store: &str) -> bool {
    store.rsplit(['/', '\\', '"']).next().is_some_and(|name| text.contains(name))
}
