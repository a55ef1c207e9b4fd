//! How Claude Code finds hooks.

use std::path::PathBuf;

use serde_json::Value;

use super::settings::{Handler, Origin};
use super::{Obstacle, Start, Wiring};
use crate::install::client::claude::main_checkout;

const PLUGIN: &str = "elbowroom@";
/// As in the plugin's `hooks.json`.
const PLUGIN_COMMAND: &str = "! command -v elbow >/dev/null || exec elbow hook claude --plugin";

pub(super) fn wiring(start: &Start) -> Wiring {
    let mut wiring = Wiring::default();
    let load = |file: PathBuf| (wiring.load(start, &file), file);
    let loaded: Vec<_> = files(start).into_iter().map(load).collect();
    let strongest = |setting: fn(&Value) -> Option<bool>| {
        let (is_on, file) = loaded.iter().find_map(|(settings, file)| Some((setting(settings)?, file)))?;
        is_on.then_some(file)
    };
    // Listed last, since it stands aside for hooks that will run.
    let plugin = |file: &PathBuf| Handler::of_plugin(file.clone(), PLUGIN_COMMAND.to_owned(), None, Origin::Plugin);
    wiring.handlers.extend(strongest(enables_plugin).map(plugin));
    wiring.forgive_ignored_files();
    if let Some(file) = strongest(|settings| settings["disableAllHooks"].as_bool()).filter(|_| !wiring.is_absent()) {
        wiring.obstacle = Some(Obstacle::switch(file, "sets disableAllHooks"));
    }
    if wiring.is_absent() && start.dir != start.root && !self::wiring(&Start { dir: start.root, ..*start }).is_absent()
    {
        let why = "Started in this subdirectory, Claude Code does not load the hooks at the top of the worktree.";
        let or_init = main_checkout(start.site).map(|_| format!(", or run {}", start.init())).unwrap_or_default();
        wiring.obstacle = Some(Obstacle::new(why, format!("Start it in {}{or_init}.", start.root.display())));
    }
    wiring
}

/// The strongest first.
fn files(start: &Start) -> Vec<PathBuf> {
    let folders = [start.dir].into_iter().chain(main_checkout(start.site).filter(|main| *main != start.dir));
    let user = start.user_file("settings.json");
    let local = folders.map(|folder| folder.join(".claude/settings.local.json"));
    local.chain([start.dir.join(".claude/settings.json"), user]).collect()
}

fn enables_plugin(settings: &Value) -> Option<bool> {
    settings["enabledPlugins"].as_object()?.iter().find(|(name, _)| name.starts_with(PLUGIN))?.1.as_bool()
}
