//! The MCP server in Codex's `mcp_servers`.

use toml_edit::{Array, Item, Table, value};

use super::codex_grant::{lost_comments, parse};
use super::{Edited, Server};
use crate::mcp;

const TABLE: &str = "mcp_servers";

pub(super) fn add(text: &str, server: &Server) -> Edited {
    let binary = &*server.binary;
    let mut config = parse(text)?;
    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = config.entry(TABLE).or_insert(Item::Table(headless));
    let servers = servers.as_table_like_mut().ok_or(format!("{TABLE} is not a table"))?;
    match servers.get_mut(mcp::NAME) {
        Some(ours) if our_binary(ours, server).is_some_and(|old| old != binary) => ours["command"] = value(binary),
        Some(_) => return Ok(text.to_owned()),
        None => {
            // Codex passes a server only the variables that are named.
            let [args, variables] =
                [&*server.arguments, &["ELBOW_HOME"]].map(|words| value(Array::from_iter(words.iter().copied())));
            let server = Table::from_iter([("command", value(binary)), ("args", args), ("env_vars", variables)]);
            servers.insert(mcp::NAME, Item::Table(server));
        }
    }
    Ok(config.to_string())
}

pub(super) fn remove(text: &str, server: &Server) -> Edited {
    let mut config = parse(text)?;
    let servers = config.get_mut(TABLE).and_then(Item::as_table_like_mut);
    let Some(servers) =
        servers.filter(|servers| servers.get(mcp::NAME).and_then(|found| our_binary(found, server)).is_some())
    else {
        return Ok(text.to_owned());
    };
    servers.remove(mcp::NAME);
    if servers.is_empty() {
        config.remove(TABLE);
    }
    let edited = config.to_string();
    let comments = lost_comments(text, &edited);
    Ok(edited + &comments)
}

/// The binary of a server that has just the form that we write. Any other is the user's own.
fn our_binary<'a>(server: &'a Item, ours: &Server) -> Option<&'a str> {
    let server = server.as_table_like().filter(|server| server.len() == 3 && server.contains_key("env_vars"))?;
    let arguments: Vec<_> = server.get("args")?.as_array()?.iter().map(|word| word.as_str()).collect::<Option<_>>()?;
    server.get("command")?.as_str().filter(|binary| binary.starts_with('/') && arguments == ours.arguments)
}
