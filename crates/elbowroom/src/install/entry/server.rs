//! The MCP server in a top-level `mcpServers`, where most clients look for it.

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp};
use serde_json::json;

use super::{Edited, json};
use crate::mcp;

const SERVERS: &str = "mcpServers";

#[derive(Clone, PartialEq)]
pub(in crate::install) struct Server {
    pub(in crate::install) binary: String,
    pub(in crate::install) arguments: Vec<&'static str>,
    /// Whether its file holds the client's credentials.
    pub(in crate::install) is_private: bool,
}

impl Server {
    pub(super) fn add(&self, text: &str) -> Edited {
        json::edit(text, |settings| self.add_to(settings))
    }

    pub(super) fn add_to(&self, holder: &CstObject) -> Result<(), String> {
        let servers =
            holder.object_value_or_create(SERVERS).ok_or_else(|| format!("\"{SERVERS}\" is not an object"))?;
        let arguments = CstInputValue::Array(self.arguments.iter().map(|&word| word.into()).collect());
        let wanted = jsonc_parser::json!({"type": "stdio", "command": self.binary.clone(), "args": arguments});
        match servers.get(mcp::NAME) {
            None => _ = servers.append(mcp::NAME, wanted),
            Some(ours) if self.binary_of(&ours).is_some_and(|binary| binary != self.binary) => ours.set_value(wanted),
            Some(_) => {}
        }
        Ok(())
    }

    pub(super) fn remove(&self, text: &str) -> Edited {
        json::edit(text, |settings| {
            if self.remove_from(settings).is_some() {
                settings.get(SERVERS).into_iter().for_each(json::remove_if_bare);
            }
            Ok(())
        })
    }

    pub(super) fn remove_from(&self, holder: &CstObject) -> Option<()> {
        let server = holder.object_value(SERVERS)?.get(mcp::NAME);
        server.filter(|server| self.binary_of(server).is_some()).map(CstObjectProp::remove)
    }

    /// The binary of a server that has just the form that we write. Any other is the user's own.
    fn binary_of(&self, server: &CstObjectProp) -> Option<String> {
        let server = server.value()?.to_serde_value()?;
        let binary = server["command"].as_str().filter(|binary| binary.starts_with('/'))?;
        (server == json!({ "type": "stdio", "command": binary, "args": self.arguments })).then(|| binary.to_owned())
    }
}
