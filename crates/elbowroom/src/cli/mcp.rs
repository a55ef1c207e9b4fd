use std::path::PathBuf;

use elbowroom_engine::{Error, Result};

use super::{Context, Exit};

/// Serve MCP on standard input and output, until the input closes. With --json, tools reply in JSON
#[derive(clap::Args)]
pub(super) struct Args {
    /// Offer no tools where `elbow init` has registered them already
    #[arg(long, hide = true)]
    plugin: bool,
    /// Offer no tools outside a repository, in the home folder's own, or where the mode is off
    #[arg(long, hide = true)]
    global: bool,
    /// Serve this folder, if there is one of that name, for a client that starts servers elsewhere
    #[arg(long, hide = true)]
    project: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if let Some(project) = self.project.filter(|project| project.is_dir()) {
            std::env::set_current_dir(&project).map_err(|error| Error::io(&project, &error))?;
        }
        let offers_tools = !(self.plugin && crate::plugin::is_superseded())
            && (!self.global || crate::mcp::is_wanted_here(context.clock.clone()));
        crate::mcp::serve(&context.caller, context.clock.clone(), context.json, offers_tools).map(|()| Exit::Done)
    }
}
