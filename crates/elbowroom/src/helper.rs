//! Running another program that must not keep us waiting.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use elbowroom_engine::Workspace;
use elbowroom_engine::text::cut;

pub(crate) struct Ran {
    pub(crate) status: ExitStatus,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    /// The end of what it wrote to standard error, or else how it ended.
    pub(crate) fn last_complaint(&self) -> String {
        self.err.trim().lines().next_back().map_or_else(|| self.status.to_string(), |line| cut(line, 300))
    }
}

/// Its streams are files, so that a daemon which it leaves behind holds nothing up.
pub(crate) fn run(command: &mut Command, input: &[u8], patience: Duration) -> io::Result<Ran> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let deadline = Instant::now() + patience;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            return Ok(Ran { status, out: text(stdout)?, err: text(stderr)? });
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    child.wait()?;
    Err(io::Error::new(ErrorKind::TimedOut, format!("it had not ended after {} s", patience.as_secs())))
}

/// Starts `elbow` so that it goes on after this process. The receiver hears when it ends.
pub(crate) fn aside(workspace: &Workspace, arguments: &[&str]) -> io::Result<Receiver<io::Result<ExitStatus>>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).current_dir(workspace.worktree.as_ref().map_or(&workspace.cwd, |worktree| &worktree.root));
    // A client waits for a hook's streams to close, and may end its whole group.
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    let (ended, end) = mpsc::channel();
    std::thread::spawn(move || ended.send(child.wait()));
    Ok(end)
}

fn text(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
