//! Codex takes a prompt for an open session from `codex queue`.

use std::process::Command;
use std::time::Duration;

use elbowroom_engine::{Code, Error, Result};

use crate::helper;

const PATIENCE: Duration = Duration::from_secs(20);

pub(super) fn queue(thread: &str, prompt: &str) -> Result<()> {
    // The id comes from the store. Codex would take any other text for the name of a session, or for an option.
    if !is_uuid(thread) {
        return Err(Error::bad_input("Its id is not that of a Codex thread."));
    }
    let mut command = Command::new("codex");
    let ran = helper::run(command.args(["queue", "--thread", thread, "--message", prompt]), b"", PATIENCE);
    let reason = match ran {
        Ok(ran) if ran.status.success() => return Ok(()),
        Ok(ran) => ran.last_complaint(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(Code::Io, format!("`codex queue` failed, as it does in a sandbox or off the PATH: {reason}")))
}

fn is_uuid(text: &str) -> bool {
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex)
}
