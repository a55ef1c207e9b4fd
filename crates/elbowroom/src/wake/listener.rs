//! `elbow hook wake`: tells a client which bell to watch and, when that rings, whether it rang for this session.
//! It speaks Claude Code's protocol, in which exit code 2 starts a turn with what is on standard error.

use std::io::{Read, Write};
use std::path::PathBuf;

use elbowroom_engine::wake::TakeSummons;
use elbowroom_engine::{Caller, Engine, Workspace};
use serde::Deserialize;
use serde_json::json;

use super::{POINTER, bell};
use crate::environment;

const MAX_PAYLOAD: u64 = 1 << 20;
const START_A_TURN: u8 = 2;

#[derive(Deserialize)]
struct Payload {
    hook_event_name: String,
    session_id: String,
    cwd: PathBuf,
    /// Set when the shell has moved, which makes Claude Code forget what it was watching.
    new_cwd: Option<PathBuf>,
}

/// Any trouble leaves the session asleep, which the sender is told.
pub(crate) fn run() -> u8 {
    let input = std::io::stdin().lock().take(MAX_PAYLOAD);
    let Ok(payload) = Payload::deserialize(&mut serde_json::Deserializer::from_reader(input)) else {
        return 0;
    };
    let folders = [Some(payload.new_cwd.unwrap_or(payload.cwd)), environment::path_variable("CLAUDE_PROJECT_DIR")];
    let absolute = folders.iter().flatten().filter(|folder| folder.is_absolute());
    let mut workspaces: Vec<_> = absolute.filter_map(|folder| environment::workspace(folder).ok()).collect();
    workspaces.dedup_by(|one, other| one.store_dir == other.store_dir);
    match &*payload.hook_event_name {
        "FileChanged" if workspaces.iter().any(|workspace| is_summoned(workspace, &payload.session_id)) => {
            let _ = writeln!(std::io::stderr(), "{POINTER}");
            return START_A_TURN;
        }
        event @ ("SessionStart" | "CwdChanged") if !workspaces.is_empty() => {
            let bells = workspaces.iter().map(|workspace| bell::path(&workspace.store_dir).display().to_string());
            let reply = json!({"hookSpecificOutput": {"hookEventName": event, "watchPaths": Vec::from_iter(bells)}});
            let _ = writeln!(std::io::stdout(), "{reply}");
        }
        _ => {}
    }
    0
}

fn is_summoned(workspace: &Workspace, session: &str) -> bool {
    let take =
        |clock| Engine::new(workspace.clone(), clock).run(&Caller::default(), TakeSummons { session: session.into() });
    environment::clock().and_then(take).unwrap_or(false)
}
