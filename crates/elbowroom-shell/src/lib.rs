//! What a shell command line would do to files, before it runs.
//!
//! [`forecast`] parses the line and acts it out against a [`World`], which it only asks and never changes. It errs
//! in one direction: what it cannot work out makes the forecast [opaque](Forecast::opaque), and never becomes an
//! [`Impact`].

mod commands;
mod disk;
mod forecast;
mod git;
mod limits;
mod options;
mod patch;
mod shell;
mod syntax;
mod text;
mod wildcard;
mod world;

use std::path::Path;

pub use forecast::{Act, Forecast, Impact, Upheaval};
pub use patch::{Replacement, patch_impacts, patch_replacements};
use shell::Shell;
pub use world::{Dirty, FileKind, Status, World};

/// What `command` would do if bash ran it in `cwd`, which is absolute.
pub fn forecast(command: &str, cwd: &Path, world: &dyn World) -> Forecast {
    // The output of `git diff --name-only` or `find` is costly to work out, and matters only if it reaches a
    // command that writes. So the line is first acted out without it.
    let mut shell = Shell::new(cwd, world, false);
    shell.run_text(command);
    if shell.would_gain_from_listings() {
        shell = Shell::new(cwd, world, true);
        shell.run_text(command);
    }
    shell.finish()
}
