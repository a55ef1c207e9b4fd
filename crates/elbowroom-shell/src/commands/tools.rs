//! Development tools of which only a few uses are understood.

use super::known_prefix;
use crate::Upheaval;
use crate::options::Options;
use crate::shell::{Outcome, Shell};
use crate::text::Text;

pub(super) fn version_only(shell: &mut Shell, args: &[Text]) -> Outcome {
    match args {
        [only] if only.is("--version") => Outcome::done(),
        _ => shell.opaque(),
    }
}

/// `restore`, `undo` and `commit` record their own work, so they need nothing from a hook.
pub(super) fn elbow(shell: &mut Shell, args: &[Text]) -> Outcome {
    let options = Options::parse("session=", args, &shell.disk.budget);
    match options.operands.first().map(Text::known) {
        Some(None | Some("init" | "deinit" | "run")) => shell.opaque(),
        _ => Outcome::done(),
    }
}

pub(super) fn gh(shell: &mut Shell, args: &[Text]) -> Outcome {
    match known_prefix(args)[..] {
        ["pr" | "issue" | "run" | "repo" | "release" | "auth", "view" | "list" | "diff" | "checks" | "status", ..] => {
            Outcome::done()
        }
        ["pr", "checkout", to, ..] if !args.iter().any(|arg| arg.is("--help") || arg.is("-h")) => {
            if let Some(dir) = shell.scope.cwd.as_deref() {
                shell.forecast.upheavals.push(Upheaval::SwitchBranch { dir: dir.to_owned(), to: to.to_owned() });
            }
            shell.forecast.runs_git = true;
            shell.opaque()
        }
        _ => shell.opaque(),
    }
}
