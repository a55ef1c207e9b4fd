//! opencode. It has no command hooks, so a plugin stands in for them, and registers the MCP server too.

use std::path::PathBuf;

use super::instructions::{AGENTS, agents_or_claude};
use super::{Client, Setup, Slot, routine_in, shared_advice};
use crate::install::entry::{Entry, Plugin};
use crate::install::site::spell;
use crate::install::{Result, Site};

pub(in crate::install) const PLUGIN: &str = "plugins/elbowroom.ts";

pub(super) fn setup(site: &Site) -> Result<Setup> {
    let mut setup = Setup::default();
    for slot in plugins(site)? {
        match site.is_shared(&slot.path)? {
            true => setup.advise(shared_advice(Client::Opencode, "its hooks", &format!(".opencode/{PLUGIN}"))),
            false => setup.slots.push(slot),
        }
    }
    setup.slots.push(routine_in(agents_or_claude(&site.root)));
    Ok(setup)
}

pub(super) fn possible_slots(site: &Site) -> Result<Vec<Slot>> {
    let mut slots = vec![routine_in(site.root.join(AGENTS))];
    for slot in plugins(site)? {
        slots.extend((!site.is_shared(&slot.path)?).then_some(slot));
    }
    Ok(slots)
}

pub(super) fn global_slots(site: &Site) -> Result<Vec<Slot>> {
    Ok(vec![plugin_in(site, Client::Opencode.user_folder(site))?])
}

fn plugins(site: &Site) -> Result<Vec<Slot>> {
    site.worktrees.iter().map(|root| plugin_in(site, root.join(".opencode"))).collect()
}

fn plugin_in(site: &Site, folder: PathBuf) -> Result<Slot> {
    let plugin = Plugin { binary: spell(&site.binary)?.to_owned(), is_global: site.is_global };
    Ok(Slot { path: folder.join(PLUGIN), entry: Entry::Plugin(plugin) })
}
