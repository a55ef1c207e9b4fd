//! How Gemini CLI, Copilot CLI and Cursor find hooks: in one file of the project and one of the user.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{Handler, Origin, parsed};
use super::{Obstacle, Start, Wiring, init_for};
use crate::environment::{path_variable, variable};
use crate::install::client::folder::Names;
use crate::install::client::{copilot, cursor, gemini};

/// Also returns the project's settings and the user's, in that order, each with its file.
fn load(start: &Start, project: &Path, names: &Names) -> (Wiring, [(Value, PathBuf); 2]) {
    let mut wiring = Wiring::default();
    let files = [project.join(names.project), start.user_file(names.user)];
    let settings = files.map(|file| (wiring.load(start, &file), file));
    wiring.forgive_ignored_files();
    (wiring, settings)
}

fn untrusted(start: &Start) -> Obstacle {
    let why = format!("{} has not been told to trust this folder.", start.client.title());
    Obstacle::new(why, format!("Start `{}` here, and trust the folder for good.", start.client.name())).surmountable()
}

/// Its trust is kept where we cannot read it.
pub(super) fn cursor(start: &Start) -> Wiring {
    load(start, start.root, &cursor::LAYOUT.hooks).0
}

pub(super) fn gemini(start: &Start) -> Wiring {
    let (mut wiring, [project, user]) = load(start, start.dir, &gemini::LAYOUT.hooks);
    if wiring.is_absent() && !load(start, start.root, &gemini::LAYOUT.hooks).0.is_absent() {
        let why = "Started in this subdirectory, Gemini CLI does not load the hooks at the top of the worktree.";
        let fix = format!("Start it in {}, or run {}.", start.root.display(), init_for(start.client, Origin::Global));
        wiring.obstacle = Some(Obstacle::new(why, fix));
    }
    if wiring.handlers.is_empty() {
        return wiring;
    }
    let rules = path_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or(start.user_file("trustedFolders.json"));
    let is_trusted = user.0["security"]["folderTrust"]["enabled"] == false
        || variable("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true")
        || gemini_trusts(&parsed(&wiring.read(&rules)), start.dir);
    let both = [project, user];
    let switch = both.iter().find_map(|(settings, file)| Some((settings["hooksConfig"]["enabled"].as_bool()?, file)));
    // A hook without a name is listed by its command.
    let listing = |handler: &Handler| {
        let lists = |names: &Vec<Value>| names.iter().any(|name| *name == handler.command);
        both.iter().find(|(settings, _)| settings["hooksConfig"]["disabled"].as_array().is_some_and(lists))
    };
    let listings: Option<Vec<_>> = wiring.handlers.iter().map(listing).collect();
    wiring.obstacle = match (switch, listings.as_deref()) {
        (Some((false, file)), _) => Some(Obstacle::switch(file, "sets hooksConfig.enabled to false")),
        (_, Some([(_, file), ..])) => Some(Obstacle::switch(file, "lists elbow's command in hooksConfig.disabled")),
        _ => (!is_trusted).then(|| untrusted(start)),
    };
    wiring
}

/// The longest rule that covers the folder decides.
fn gemini_trusts(rules: &Value, dir: &Path) -> bool {
    let covers = |(path, level): &(&String, &Value)| {
        let folder = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        folder.and_then(|folder| folder.canonicalize().ok()).is_some_and(|folder| dir.starts_with(folder))
    };
    let deciding = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
    deciding.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

pub(super) fn copilot(start: &Start) -> Wiring {
    let (mut wiring, hook_files) = load(start, start.root, &copilot::LAYOUT.hooks);
    if wiring.handlers.is_empty() {
        return wiring;
    }
    let mut read = |file: PathBuf| (parsed(&wiring.read(&file)), file);
    let user = ["config.json", "settings.json"].map(|name| read(start.user_file(name)));
    let project =
        ["settings.local.json", "settings.json"].map(|name| read(start.root.join(".github/copilot").join(name)));
    let disables = |(settings, _): &&(Value, PathBuf)| settings["disableAllHooks"] == true;
    // In a file of hooks, the setting holds for that file alone.
    let silencer = |handler: &Handler| hook_files.iter().filter(disables).find(|(_, file)| *file == handler.file);
    let silencers: Option<Vec<_>> = wiring.handlers.iter().map(silencer).collect();
    let switch = project.iter().chain(&user).find(disables).or(silencers.and_then(|all| all.first().copied()));
    let trusted = user.iter().filter_map(|(settings, _)| settings["trustedFolders"].as_array()).flatten();
    let mut trusted = trusted.filter_map(|folder| PathBuf::from(folder.as_str()?).canonicalize().ok());
    // The user's own hooks need no trust.
    let works = |handler: &&Handler| silencer(handler).is_none() && !handler.has_lost_its_binary();
    let may_run = wiring.handlers.iter().filter(works).any(|handler| !handler.file.starts_with(start.root))
        || variable("COPILOT_ALLOW_ALL").is_some_and(|value| value == "true")
        || trusted.any(|folder| start.dir.starts_with(folder));
    wiring.obstacle = match switch {
        Some((_, file)) => Some(Obstacle::switch(file, "sets disableAllHooks")),
        None => (!may_run).then(|| untrusted(start)),
    };
    wiring
}
