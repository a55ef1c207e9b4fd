//! The clients that keep hooks and MCP servers in JSON files of each worktree, with a pair for the user beside them.

use std::path::PathBuf;

use super::{Client, HookFiles, Setup, Slot, server, shared_advice};
use crate::install::entry::{Entry, Event, Form};
use crate::install::{Result, Site};

pub(in crate::install) struct Layout {
    pub(super) client: Client,
    pub(super) events: &'static [Event],
    pub(super) form: Form,
    pub(in crate::install) hooks: Names,
    pub(super) servers: Names,
    /// What the server is started with, after `mcp`.
    pub(super) server_flags: &'static [&'static str],
}

/// What one file is called, from the top of a worktree and from the client's folder of user-wide settings.
pub(in crate::install) struct Names {
    pub(in crate::install) project: &'static str,
    pub(in crate::install) user: &'static str,
}

impl Layout {
    pub(super) fn setup(&self, site: &Site) -> Result<Setup> {
        let mut setup = Setup { slots: self.hook_files(site).chosen(site)?, todo: Vec::new() };
        for slot in self.project_servers(site)? {
            match site.is_shared(&slot.path)? {
                true => setup.advise(shared_advice(self.client, "the MCP tools", self.servers.project)),
                false => setup.slots.push(slot),
            }
        }
        Ok(setup)
    }

    pub(super) fn possible_slots(&self, site: &Site) -> Result<Vec<Slot>> {
        Ok(self.hook_files(site).possible(site)?.into_iter().chain(self.project_servers(site)?).collect())
    }

    pub(super) fn global_slots(&self, site: &Site) -> Result<Vec<Slot>> {
        let servers = self.client.user_folder(site).join(self.servers.user);
        Ok(vec![self.hook_files(site).user_slot(site)?, self.server_in(site, servers)?])
    }

    fn hook_files(&self, site: &Site) -> HookFiles {
        HookFiles {
            client: self.client,
            events: self.events,
            form: self.form,
            project: site.worktrees.iter().map(|root| root.join(self.hooks.project)).collect(),
            user: self.client.user_folder(site).join(self.hooks.user),
        }
    }

    fn project_servers(&self, site: &Site) -> Result<Vec<Slot>> {
        site.worktrees.iter().map(|root| self.server_in(site, root.join(self.servers.project))).collect()
    }

    fn server_in(&self, site: &Site, path: PathBuf) -> Result<Slot> {
        let mut server = server(site)?;
        server.arguments.extend(self.server_flags);
        Ok(Slot { path, entry: Entry::Server(server) })
    }
}
