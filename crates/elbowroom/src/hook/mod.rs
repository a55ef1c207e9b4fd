//! `elbow hook CLIENT`. Whatever goes wrong, the client's call runs: the exit code is always 0.

mod claude;
mod client;
mod codex;
mod copilot;
mod cursor;
mod deadline;
mod failure;
mod gemini;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod input;
mod opencode;
mod payload;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::mem::take;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use client::{Client, Reply, Route};
use elbowroom_engine::notice::Delivered;
use elbowroom_engine::stats::{Context, Speech};
use elbowroom_engine::verdict::Verdict;
use elbowroom_engine::{Code, Engine, Error, Result, Workspace};
pub(crate) use failure::Failure;
use payload::Payload;

use crate::{environment, render};

/// The first argument of a hook that has been started anew because its deadline has passed.
const LATE: &str = "--late";

/// The key of a message that the user sees and the model does not.
const TO_USER: &str = "systemMessage";

/// What the calling client, as far as that is known yet, must be told when there is nothing to say.
static SILENCE: Mutex<Option<serde_json::Value>> = Mutex::new(None);
/// Whether this hook was installed for all of the user's projects.
static IS_GLOBAL: AtomicBool = AtomicBool::new(false);
/// The store in use, so that a failure is recorded in the right place.
static STORE_DIR: OnceLock<PathBuf> = OnceLock::new();
/// Whether the one reply has been given; the deadline and the work race to give it.
static ANSWERED: Mutex<bool> = Mutex::new(false);

pub(crate) fn run(arguments: &[OsString]) -> ! {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    heap::prepare();
    std::panic::set_hook(Box::new(|panic| fail(&Error::new(Code::Io, format!("elbow {panic}")))));
    if let [flag, silence, store_dir, is_global] = arguments
        && flag == LATE
    {
        *SILENCE.lock().unwrap_or_else(PoisonError::into_inner) = silence.to_str().and_then(|json| json.parse().ok());
        IS_GLOBAL.store(!is_global.is_empty(), Ordering::Relaxed);
        (!store_dir.is_empty()).then(|| STORE_DIR.get_or_init(|| store_dir.into()));
        fail(&Error::new(
            Code::StoreBusy,
            "No answer was ready in time; the store may be locked, or the machine busy.",
        ));
    }
    match respond(arguments, deadline::start()) {
        Ok(()) => exit(),
        Err(error) => fail(&error),
    }
}

fn respond(arguments: &[OsString], scanning: &Arc<AtomicBool>) -> Result<()> {
    let route = Route::parse(arguments)?;
    IS_GLOBAL.store(route.is_global, Ordering::Relaxed);
    know(route.client);
    let json = payload::receive(std::io::stdin().lock())?;
    let payload = Payload::parse(&json)?;
    let client = route.sender(&payload);
    know(client);
    let Some(mut hook) = client.read(&payload)? else { return Ok(()) };
    (hook.route, hook.parent_pid) = (route.name, Some(std::os::unix::process::parent_id()));
    let mut trouble = None;
    if !hook.shared_process {
        hook.started_under = environment::variable("ELBOW_SESSION");
        // A slip in this variable is reported, but is no reason to go without the configured mode.
        let mode = environment::variable("ELBOW_MODE").map(|mode| mode.parse());
        hook.mode = mode.and_then(|mode| {
            mode.map_err(|error| trouble = Some(Error::bad_input(format!("ELBOW_MODE: {error}")))).ok()
        });
    }

    let (clock, caller) = (environment::clock()?, hook.caller());
    let project = || environment::workspace(&environment::path_variable("CLAUDE_PROJECT_DIR")?).ok();
    let home = environment::workspace(&payload.cwd()?).ok().or_else(project);
    let workspaces = hook.workspaces(home, environment::store_override().as_deref());
    let mut engines: Vec<Engine> =
        workspaces.into_iter().filter(is_served).map(|workspace| environment::engine(workspace, &clock)).collect();
    engines.iter_mut().for_each(|engine| engine.scanning = Arc::clone(scanning));
    let Some(first) = engines.first() else { return Ok(()) };
    STORE_DIR.get_or_init(|| first.workspace.store_dir.clone());
    know(client);

    let mut verdict = Verdict::default();
    for engine in &engines {
        let part = engine.answer(&caller, hook.clone())?;
        let position = if part.denial.is_some() { 0 } else { verdict.notices.len() };
        verdict.notices.splice(position..position, part.notices);
        verdict.denial = verdict.denial.max(part.denial);
        trouble = trouble.or(part.trouble);
    }
    let (text, waiting) = render::notice::verdict(&verdict, clock());
    let (mut reply, text, waiting) =
        match (!text.is_empty()).then(|| client.reply(&payload, &text, verdict.denial.is_some())) {
            Some(Reply::Says(reply)) => (Some(reply), &*text, waiting),
            Some(Reply::Waits(reply)) => (reply, "", &*verdict.notices),
            None => (None, "", waiting),
        };
    let is_heard = answer(|| {
        if let Some(message) = trouble.as_ref().and_then(report) {
            reply.get_or_insert_default()[TO_USER] = message.into();
        }
        reply
    });
    if is_heard && !verdict.notices.is_empty() {
        let hooks = if text.is_empty() { Speech::default() } else { Speech::default().and(text) };
        let spoke = Context { hooks, ..Context::default() };
        let mut delivered = Delivered { except: waiting.to_vec(), spoke, ..Delivered::default() };
        engines.iter().try_for_each(|engine| engine.answer(&caller, take(&mut delivered)))?;
    }
    engines.iter().for_each(Engine::upkeep);
    // Closing the store would only cost time.
    std::mem::forget(engines);
    Ok(())
}

fn is_served(workspace: &Workspace) -> bool {
    !(IS_GLOBAL.load(Ordering::Relaxed) && environment::is_home(workspace))
}

/// Keeps what is known by now for a failure, and for the process that would take over at the deadline.
fn know(client: &dyn Client) {
    let silence = client.silence();
    let json = silence.as_ref().map(ToString::to_string).unwrap_or_default();
    let store_dir = STORE_DIR.get().map_or(OsStr::new(""), |dir| dir.as_os_str());
    let is_global = if IS_GLOBAL.load(Ordering::Relaxed) { "global" } else { "" };
    deadline::if_late(&["hook".as_ref(), LATE.as_ref(), json.as_ref(), store_dir, is_global.as_ref()]);
    *SILENCE.lock().unwrap_or_else(PoisonError::into_inner) = silence;
}

/// Gives the reply, unless one has been given. Returns whether the client has it.
fn answer(reply: impl FnOnce() -> Option<serde_json::Value>) -> bool {
    let mut answered = ANSWERED.lock().unwrap_or_else(PoisonError::into_inner);
    let silence = || SILENCE.lock().unwrap_or_else(PoisonError::into_inner).take();
    let print = |reply| std::io::stdout().write_all(format!("{reply}\n").as_bytes()).is_ok();
    !std::mem::replace(&mut *answered, true) && reply().or_else(silence).is_none_or(print)
}

fn fail(error: &Error) -> ! {
    answer(|| report(error).map(|message| serde_json::json!({ TO_USER: message })));
    exit()
}

/// Records a failure, and returns the message for the user if they have not seen it.
fn report(error: &Error) -> Option<String> {
    let found = || Some(environment::workspace(&environment::current_dir().ok()?).ok().filter(is_served)?.store_dir);
    let store_dir = STORE_DIR.get().cloned().or_else(found)?;
    let failure = Failure::new(error, environment::clock().ok()?());
    let message =
        format!("Elbowroom's hook failed, so calls may run unchecked: {}", render::words::plain(&failure.message));
    failure.record(&store_dir).then_some(message)
}

fn exit() -> ! {
    answer(|| None);
    std::process::exit(0)
}
