//! `elbow hook CLIENT`. Whatever goes wrong, the client's call runs: the exit code is always 0.

mod claude;
mod codex;
mod failure;
mod payload;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use elbowroom_engine::notice::Postpone;
use elbowroom_engine::stats::{Context, Speech, Spoke};
use elbowroom_engine::verdict::{Hook, Verdict};
use elbowroom_engine::{Code, Engine, Error, Result};
pub(crate) use failure::Failure;
use payload::Payload;

use crate::{environment, render};

const DEADLINE: Duration = Duration::from_secs(1);
const DEADLINE_WITH_SCAN: Duration = Duration::from_secs(5);

/// The key of a message that the user sees and the model does not.
const TO_USER: &str = "systemMessage";

/// What differs from client to client.
trait Client {
    /// The neutral event, or `None` for one that is of no concern.
    fn read(&self, payload: &Payload) -> Result<Option<Hook>>;
    /// The client's JSON for saying `text` to the model, as a denial or as context. It never says "allow",
    /// which would skip the user's own permission prompt.
    fn reply(&self, payload: &Payload, text: &str, denied: bool) -> serde_json::Value;
}

/// The store in use, so that a failure is recorded in the right place.
static STORE_DIR: OnceLock<PathBuf> = OnceLock::new();
/// Whether the one reply has been given; the deadline and the work race to give it.
static ANSWERED: Mutex<bool> = Mutex::new(false);

pub(crate) fn run(arguments: &[OsString]) -> ! {
    std::panic::set_hook(Box::new(|panic| fail(&Error::new(Code::Io, format!("elbow {panic}")))));
    let scanning = Arc::new(AtomicBool::new(false));
    let has_scanned = Arc::clone(&scanning);
    std::thread::spawn(move || {
        std::thread::sleep(DEADLINE);
        if has_scanned.load(Ordering::Relaxed) {
            std::thread::sleep(DEADLINE_WITH_SCAN - DEADLINE);
        }
        fail(&Error::new(
            Code::StoreBusy,
            "No answer was ready in time; the store may be locked, or the machine busy.",
        ));
    });
    match respond(arguments, &scanning) {
        Ok(()) => exit(),
        Err(error) => fail(&error),
    }
}

fn respond(arguments: &[OsString], scanning: &Arc<AtomicBool>) -> Result<()> {
    let client: &dyn Client = match arguments {
        [name] if name == "claude" => &claude::Claude,
        [name] if name == "codex" => &codex::Codex,
        _ => return Err(Error::bad_input("The command must be `elbow hook claude` or `elbow hook codex`.")),
    };
    let payload = Payload::read(std::io::stdin().lock())?;
    let Some(mut hook) = client.read(&payload)? else { return Ok(()) };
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
        workspaces.into_iter().map(|workspace| Engine::new(workspace, clock.clone())).collect();
    engines.iter_mut().for_each(|engine| engine.scanning = Arc::clone(scanning));
    let Some(first) = engines.first() else { return Ok(()) };
    STORE_DIR.get_or_init(|| first.workspace.store_dir.clone());

    let mut verdict = Verdict::default();
    for engine in &engines {
        let part = engine.answer(&caller, hook.clone())?;
        let position = if part.denial.is_some() { 0 } else { verdict.notices.len() };
        verdict.notices.splice(position..position, part.notices);
        verdict.denial = verdict.denial.max(part.denial);
        trouble = trouble.or(part.trouble);
    }
    let (text, waiting) = render::notice::verdict(&verdict, clock());
    answer(|| {
        let mut reply = (!text.is_empty()).then(|| client.reply(&payload, &text, verdict.denial.is_some()));
        if let Some(message) = trouble.as_ref().and_then(report) {
            reply.get_or_insert_default()[TO_USER] = message.into();
        }
        reply
    });
    if !waiting.is_empty() {
        first.answer(&caller, Postpone { notices: waiting.to_vec() })?;
    }
    if !text.is_empty() {
        first.answer(&caller, Spoke(Context { hooks: Speech::default().and(&text), ..Context::default() }))?;
    }
    engines.iter().for_each(Engine::upkeep);
    // Closing the store would only cost time.
    std::mem::forget(engines);
    Ok(())
}

/// Gives the reply, unless one has been given.
fn answer(reply: impl FnOnce() -> Option<serde_json::Value>) {
    let mut answered = ANSWERED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(reply) = (!std::mem::replace(&mut *answered, true)).then(reply).flatten() {
        // A client that has stopped listening has nothing more to be told.
        let _ = std::io::stdout().write_all(format!("{reply}\n").as_bytes());
    }
}

fn fail(error: &Error) -> ! {
    answer(|| report(error).map(|message| serde_json::json!({ TO_USER: message })));
    exit()
}

/// Records a failure, and returns the message for the user if they have not seen it.
fn report(error: &Error) -> Option<String> {
    let found = || Some(environment::workspace(&environment::current_dir().ok()?).ok()?.store_dir);
    let store_dir = STORE_DIR.get().cloned().or_else(found)?;
    let failure = Failure::new(error, environment::clock().ok()?());
    let message =
        format!("Elbowroom's hook failed, so calls may run unchecked: {}", render::words::plain(&failure.message));
    failure.record(&store_dir).then_some(message)
}

fn exit() -> ! {
    std::process::exit(0)
}
