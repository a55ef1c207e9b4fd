//! The MCP server in Claude Code: under the project in `~/.claude.json`, which is where `claude mcp add` puts it,
//! and the only place that is private to the user and serves subdirectories and linked worktrees too.

use jsonc_parser::cst::CstObject;
use serde_json::json;

use super::{Edited, Server, json};
use crate::mcp;

const ALLOWED: &[&str] = &["permissions", "allow"];

#[derive(Clone, PartialEq)]
pub(in crate::install) struct ClaudeServer {
    pub(in crate::install) project: String,
    pub(in crate::install) server: Server,
}

impl ClaudeServer {
    pub(super) fn add(&self, text: &str) -> Edited {
        json::edit(text, |settings| {
            let mut project = settings.clone();
            for key in ["projects", &self.project] {
                project = project.object_value_or_create(key).ok_or_else(|| format!("\"{key}\" is not an object"))?;
            }
            self.server.add_to(&project)
        })
    }

    pub(super) fn remove(&self, text: &str) -> Edited {
        json::edit(text, |settings| {
            self.remove_from(settings);
            Ok(())
        })
    }

    fn remove_from(&self, settings: &CstObject) -> Option<()> {
        let projects = settings.object_value("projects")?;
        let project = projects.object_value(&self.project)?;
        self.server.remove_from(&project)?;
        // A project that Claude Code has written has more in it, and an empty list of servers of its own.
        if project.to_serde_value()? == json!({ "mcpServers": {} }) {
            projects.get(&self.project)?.remove();
            settings.get("projects").filter(|_| projects.properties().is_empty())?.remove();
        }
        Some(())
    }
}

fn rules() -> impl Iterator<Item = String> {
    mcp::harmless_tools().map(|tool| format!("mcp__{}__{tool}", mcp::NAME))
}

/// Spares the user a prompt for the tools that write to the store at most, as their annotations do in Codex.
pub(super) fn allow(text: &str) -> Edited {
    json::edit(text, |settings| {
        let list = json::list_or_create(settings, ALLOWED)?;
        let present: Vec<String> = list.elements().iter().filter_map(json::string).collect();
        rules().filter(|rule| !present.contains(rule)).for_each(|rule| _ = list.append(rule.into()));
        Ok(())
    })
}

pub(super) fn disallow(text: &str) -> Edited {
    json::edit(text, |settings| {
        json::remove_from_list(settings, ALLOWED, &|rule| {
            json::string(rule).is_some_and(|rule| rules().any(|ours| ours == rule))
        });
        Ok(())
    })
}
