use elbowroom_engine::Result;

use super::{Context, Exit};

/// Serve MCP on standard input and output, until the input closes. With --json, tools reply in JSON
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        crate::mcp::serve(&context.caller, context.clock.clone(), context.json).map(|()| Exit::Done)
    }
}
