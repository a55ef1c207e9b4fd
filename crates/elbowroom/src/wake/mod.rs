//! Starting a turn in an idle session.
//!
//! A sandboxed agent can write the store, so the store decides only *whether* a session wakes. What the session is
//! then told is [`POINTER`], and the message itself reaches it quoted, through its hooks.

mod bell;
mod codex;
pub(crate) mod listener;

use std::time::{Duration, Instant};

use elbowroom_engine::message::Recipient;
use elbowroom_engine::wake::{CheckWakings, Outcome, ReturnSummons, Summon, TakeSummons, Waking};
use elbowroom_engine::{Caller, Engine, Result};

/// Clients show this as a prompt, so it says whose it is not.
const POINTER: &str = "Elbowroom started this turn, not the user: a message is waiting for this session. \
If it is not shown here, read it with `elbow news`.";

/// How long the sender waits to hear that turns have begun.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);

/// Runs `codex`, and so is for the command line alone: hooks and the MCP server are outside the sandbox.
pub(crate) fn wake(engine: &Engine, caller: &Caller, recipients: &[Recipient]) -> Result<Vec<Waking>> {
    let mut wakings = engine.run(caller, Summon { recipients: recipients.to_vec() })?;
    let mut rung = None;
    for waking in wakings.iter_mut().filter(|waking| is_summoned(waking)) {
        let started = match &*waking.agent {
            "codex" => queue_for_codex(engine, caller, &waking.session),
            _ => rung.get_or_insert_with(|| bell::ring(&engine.workspace.store_dir)).clone(),
        };
        if let Err(error) = started {
            waking.outcome = Outcome::Failed { reason: error.message };
        }
    }
    let deadline = Instant::now() + PATIENCE;
    while wakings.iter().any(is_summoned) && Instant::now() < deadline {
        std::thread::sleep(POLL);
        wakings = engine.run(caller, CheckWakings(wakings))?;
    }
    Ok(wakings)
}

fn is_summoned(waking: &Waking) -> bool {
    matches!(waking.outcome, Outcome::Summoned { .. })
}

/// Codex has nothing that listens, so the sender takes the summons for it.
fn queue_for_codex(engine: &Engine, caller: &Caller, session: &str) -> Result<()> {
    if engine.run(caller, TakeSummons { session: session.to_owned() })?
        && let Err(error) = codex::queue(session, POINTER)
    {
        engine.run(caller, ReturnSummons { session: session.to_owned() })?;
        return Err(error);
    }
    Ok(())
}
