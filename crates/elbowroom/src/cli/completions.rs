use clap::CommandFactory;
use clap_complete::Shell;
use elbowroom_engine::Result;

use super::context::print;
use super::{Cli, Exit};

/// Print a script that completes elbow's commands and flags in a shell
#[derive(clap::Args)]
pub(super) struct Args {
    /// The shell that will load the script
    shell: Shell,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        // The generator panics on a closed pipe, so it does not write to standard output itself.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "elbow", &mut script);
        print(script)
    }
}
