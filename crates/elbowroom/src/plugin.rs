//! The Claude Code plugin's way in. Claude Code runs a plugin's hooks and server beside those in its settings, so
//! wherever `elbow init` has put ours there, the plugin stands aside.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::environment;

pub(crate) fn hook(client: &OsString) -> u8 {
    if is_superseded() {
        return 0;
    }
    crate::hook::run(std::slice::from_ref(client))
}

/// Whether the settings that Claude Code loads here have a hook of ours that will run.
pub(crate) fn is_superseded() -> bool {
    let project = environment::path_variable("CLAUDE_PROJECT_DIR").or_else(|| environment::current_dir().ok());
    let git_dir = project.as_deref().and_then(|project| environment::workspace(project).ok()?.common_dir);
    let main_checkout = git_dir.as_deref().filter(|dir| dir.ends_with(".git")).and_then(Path::parent);
    let local = project.as_deref().into_iter().chain(main_checkout).map(|dir| dir.join(".claude/settings.local.json"));
    let user = environment::path_variable("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")));
    let mut commands = local.chain(user.map(|dir| dir.join("settings.json"))).flat_map(|file| commands_in(&file));
    commands.any(|command| runs_our_hook(&command, git_dir.as_deref()))
}

/// Claude Code ignores a file that is not plain JSON.
fn commands_in(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    let groups = settings["hooks"]["PreToolUse"].as_array().into_iter().flatten();
    let handlers = groups.filter_map(|group| group["hooks"].as_array()).flatten();
    handlers.filter_map(|handler| Some(handler["command"].as_str()?.to_owned())).collect()
}

/// The command that `init` writes quotes its binary, and the git directory if it is for one repository only.
fn runs_our_hook(command: &str, git_dir: Option<&Path>) -> bool {
    let quoted: Vec<PathBuf> = crate::install::unquote(command).into_iter().map(PathBuf::from).collect();
    let Some(binary) = quoted.first().filter(|_| command.contains("' hook claude")) else { return false };
    binary.is_file() && quoted.iter().all(|path| path == binary || Some(path.as_path()) == git_dir)
}
