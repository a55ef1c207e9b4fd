//! What this process's surroundings say: its variables, its terminal and its directory.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elbowroom_engine::process::lineage;
use elbowroom_engine::session::{Conversation, Host, Role};
use elbowroom_engine::{Caller, Clock, Engine, Error, Result, Time, Workspace};

const SESSION_VARIABLES: [(&str, &str); 3] = [
    ("claude", "CLAUDE_CODE_SESSION_ID"),
    ("cursor", "CURSOR_CONVERSATION_ID"),
    ("copilot", "COPILOT_AGENT_SESSION_ID"),
];

/// A variable's value. An empty one counts as not set.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn current_dir() -> Result<PathBuf> {
    std::env::current_dir().map_err(|error| Error::bad_input(format!("The current directory cannot be used: {error}.")))
}

/// A variable's value as an absolute path.
pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

pub(crate) fn store_override() -> Option<PathBuf> {
    path_variable("ELBOW_HOME")
}

pub(crate) fn workspace(dir: &Path) -> Result<Workspace> {
    Workspace::discover(dir, store_override().as_deref())
}

/// An engine that can reach its team's server, should the clone have joined one.
pub(crate) fn engine(workspace: Workspace, clock: &Clock) -> Engine {
    let prune = |workspace: &Workspace| crate::helper::aside(workspace, &["gc", "--in-steps"]).is_ok();
    Engine::new(workspace, clock.clone()).connected_by(crate::team::connect).pruned_by(prune)
}

/// The system's clock, unless `ELBOW_NOW` fixes the time, as tests do.
pub(crate) fn clock() -> Result<Clock> {
    let fixed: Option<Time> = variable("ELBOW_NOW").map(|time| time.parse()).transpose()?;
    Ok(Arc::new(move || fixed.unwrap_or_else(Time::now)))
}

/// Everything that could tell whose shell this command runs in.
pub(crate) fn caller(named: Option<String>, arguments: Vec<String>) -> Caller {
    let by_variable = SESSION_VARIABLES.iter().filter_map(|&(agent, name)| {
        Some(Conversation { agent: agent.to_owned(), id: variable(name)?, subagent: None, marks_subagents: false })
    });
    let opencode = variable("ELBOW_OPENCODE_SESSION").map(|id| Conversation {
        agent: "opencode".to_owned(),
        id,
        subagent: variable("ELBOW_OPENCODE_SUBAGENT"),
        marks_subagents: true,
    });
    // Gemini CLI gives its shell no id, and Copilot CLI gives a subagent's shell one that its hooks never see.
    let is_unnamed = ["GEMINI_CLI", "COPILOT_CLI"].into_iter().any(|name| variable(name).is_some());
    let codex = codex(variable("CODEX_SESSION_ID"), variable("CODEX_THREAD_ID"));
    let leader = File::open("/dev/tty").ok().and_then(|terminal| rustix::termios::tcgetsid(terminal).ok());
    Caller {
        named,
        inherited: variable("ELBOW_SESSION"),
        arguments,
        is_hook: false,
        conversations: by_variable.chain(codex).chain(opencode).collect(),
        ancestry: if is_unnamed { lineage(std::os::unix::process::parent_id()).collect() } else { Vec::new() },
        terminal: leader.filter(|_| !is_unnamed).map(|leader| leader.to_string()),
        host: None,
        vouched: None,
    }
}

/// Whether this is the repository that some people make of their home folder. A user-wide installation keeps out of it.
pub(crate) fn is_home(workspace: &Workspace) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    workspace.worktree.as_ref().zip(home).is_some_and(|(worktree, home)| home.starts_with(&worktree.root))
}

/// A subagent has a thread of its own within its parent's session.
pub(crate) fn codex(session: Option<String>, thread: Option<String>) -> Option<Conversation> {
    let id = session.or_else(|| thread.clone())?;
    let subagent = thread.filter(|thread| *thread != id);
    Some(Conversation { agent: "codex".to_owned(), subagent, id, marks_subagents: true })
}

/// This process, as the host of a new session.
pub(crate) fn host(role: Role, program: &str, since: Time) -> Host {
    Host::new(role, program, std::process::id(), since, fastrand::u64(..))
}
