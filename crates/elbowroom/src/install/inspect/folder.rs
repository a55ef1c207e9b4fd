//! How Gemini CLI, Copilot CLI and Cursor find hooks: in one file of the project and one of the user.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::settings::{Origin, parsed};
use super::{Obstacle, Start, Wiring, init_for};
use crate::environment::{path_variable, variable};
use crate::install::client::folder::Names;
use crate::install::client::{copilot, cursor, gemini};

/// Also returns the project's settings and the user's, in that order.
fn load(start: &Start, project: &Path, names: &Names) -> (Wiring, [Value; 2]) {
    let mut wiring = Wiring::default();
    let settings = [project.join(names.project), start.user_file(names.user)].map(|file| wiring.load(start, &file));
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
    let is_trusted = user["security"]["folderTrust"]["enabled"] == false
        || variable("GEMINI_CLI_TRUST_WORKSPACE").is_some_and(|value| value == "true")
        || gemini_trusts(&parsed(&wiring.read(&rules)), start.dir);
    wiring.obstacle = match [&project, &user].iter().find_map(|settings| settings["hooksConfig"]["enabled"].as_bool()) {
        Some(false) => Some(Obstacle::new("Its settings have hooksConfig.enabled false.", "Take that setting out.")),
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
    let (mut wiring, _) = load(start, start.root, &copilot::LAYOUT.hooks);
    if wiring.handlers.is_empty() {
        return wiring;
    }
    let settings = ["config.json", "settings.json"].map(|name| parsed(&wiring.read(&start.user_file(name))));
    let trusted = settings.iter().filter_map(|settings| settings["trustedFolders"].as_array()).flatten();
    let mut trusted = trusted.filter_map(|folder| PathBuf::from(folder.as_str()?).canonicalize().ok());
    // The user's own hooks need no trust.
    let may_run = wiring.handlers.iter().any(|handler| !handler.file.starts_with(start.root))
        || variable("COPILOT_ALLOW_ALL").is_some_and(|value| value == "true")
        || trusted.any(|folder| start.dir.starts_with(folder));
    wiring.obstacle = match settings.iter().any(|settings| settings["disableAllHooks"] == true) {
        true => Some(Obstacle::new("Its settings have disableAllHooks.", "Take that setting out.")),
        false => (!may_run).then(|| untrusted(start)),
    };
    wiring
}
