use elbowroom_engine::Result;

use super::{Context, Exit};

/// Serve MCP on standard input and output, until the input closes. With --json, tools reply in JSON
#[derive(clap::Args)]
pub(super) struct Args {
    /// Offer no tools where `elbow init` has registered them already
    #[arg(long, hide = true)]
    plugin: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let offers_tools = !(self.plugin && crate::plugin::is_superseded());
        crate::mcp::serve(&context.caller, context.clock.clone(), context.json, offers_tools).map(|()| Exit::Done)
    }
}
