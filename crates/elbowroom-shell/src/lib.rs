//! What a shell command line would do to files, before it runs.

mod forecast;
mod patch;
mod world;

use std::path::Path;

pub use forecast::{Act, Forecast, Impact, Upheaval};
pub use patch::patch_impacts;
pub use world::{Dirty, FileKind, Status, World};

/// What `command` would do if bash ran it in `cwd`. No command is understood yet, so every line is opaque.
pub fn forecast(_command: &str, _cwd: &Path, _world: &dyn World) -> Forecast {
    Forecast { opaque: true, ..Forecast::default() }
}
