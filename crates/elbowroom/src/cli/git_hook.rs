//! What git's hooks run. It exits 1 to stop git, and 0 whatever else happens.

use std::io::{BufRead, Write};
use std::time::Duration;

use elbowroom_engine::gate::{Gate, Gated, SWITCH};
use elbowroom_engine::preflight::Source;
use elbowroom_engine::{Code, Error, Result};

use super::{Context, Exit};
use crate::environment::{self, variable};
use crate::install::git_hook::Stage;
use crate::render::words::plain;

const DEADLINE: Duration = Duration::from_secs(5);

/// Run `preflight` from a git hook. Exits 1 if git should stop, and 0 on any trouble
#[derive(clap::Args)]
pub(super) struct Args {
    /// The hook that is running
    stage: Stage,
    /// Read what is pushed from standard input, as git gives it [default: HEAD]
    #[arg(long)]
    stdin: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if variable(SWITCH).as_deref() == Some("off") {
            return Ok(Exit::Done);
        }
        std::panic::set_hook(Box::new(|panic| give_way(&Error::new(Code::Io, format!("elbow {panic}")))));
        std::thread::spawn(|| {
            std::thread::sleep(DEADLINE);
            give_way(&Error::new(Code::StoreBusy, "No answer was ready in time."))
        });
        let gated = self.judge(context).unwrap_or_else(|error| give_way(&error));
        // The verdict stands even if it cannot be printed.
        let _ = context.report(&gated, |page, gated| page.gated(gated, self.stage.deed()));
        Ok(Exit::contended_if(gated.stopped))
    }

    fn judge(&self, context: &Context) -> Result<Gated> {
        let source = match self.stage {
            Stage::PreCommit => Source::Staged { index: environment::path_variable("GIT_INDEX_FILE") },
            Stage::PrePush if self.stdin => pushed_refs(std::io::stdin().lock()),
            // The pre-commit framework keeps git's lines to itself, and sets these instead.
            Stage::PrePush => Source::Pushed {
                tips: vec![variable("PRE_COMMIT_TO_REF").unwrap_or_else(|| "HEAD".to_owned())],
                known: variable("PRE_COMMIT_FROM_REF").into_iter().collect(),
            },
        };
        context.run(Gate { source, mode: variable("ELBOW_MODE").and_then(|mode| mode.parse().ok()) })
    }
}

/// Each line is `LOCAL_REF LOCAL_ID REMOTE_REF REMOTE_ID`. The first is as it was typed, and may hold spaces.
fn pushed_refs(input: impl BufRead) -> Source {
    let ids = |line: Vec<u8>| match String::from_utf8_lossy(&line).rsplitn(4, ' ').collect::<Vec<_>>()[..] {
        [remote, _, local, _] => Some((local.to_owned(), remote.to_owned())),
        _ => None,
    };
    let (tips, known) = input.split(b'\n').map_while(Result::ok).filter_map(ids).unzip();
    Source::Pushed { tips, known }
}

fn give_way(error: &Error) -> ! {
    let _ = writeln!(std::io::stderr(), "Elbowroom could not check this, so git goes ahead: {}", plain(&error.message));
    std::process::exit(0)
}
