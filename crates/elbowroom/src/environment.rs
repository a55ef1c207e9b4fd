//! What this process's surroundings say: its variables, its terminal and its directory.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use elbowroom_engine::session::{Conversation, Host, Role};
use elbowroom_engine::{Caller, Clock, Error, Result, Time, Workspace};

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

/// The system's clock, unless `ELBOW_NOW` fixes the time, as tests do.
pub(crate) fn clock() -> Result<Clock> {
    let fixed: Option<Time> = variable("ELBOW_NOW").map(|time| time.parse()).transpose()?;
    Ok(Arc::new(move || fixed.unwrap_or_else(Time::now)))
}

/// Everything that could tell whose shell this command runs in.
pub(crate) fn caller(named: Option<String>, arguments: Vec<String>) -> Caller {
    let claude = variable("CLAUDE_CODE_SESSION_ID").map(|id| Conversation {
        agent: "claude".to_owned(),
        id,
        subagent: None,
        marks_subagents: false,
    });
    let codex = codex(variable("CODEX_SESSION_ID"), variable("CODEX_THREAD_ID"));
    let leader = File::open("/dev/tty").ok().and_then(|terminal| rustix::termios::tcgetsid(terminal).ok());
    Caller {
        named,
        inherited: variable("ELBOW_SESSION"),
        arguments,
        conversations: claude.into_iter().chain(codex).collect(),
        terminal: leader.map(|leader| leader.to_string()),
        host: None,
    }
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
