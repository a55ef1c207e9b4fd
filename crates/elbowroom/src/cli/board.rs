use elbowroom_engine::Result;

use super::{Context, Exit};
use crate::web::Board;

/// Serve a live web page on this machine, to watch the agents and steer them
#[derive(clap::Args)]
pub(super) struct Args {
    /// The port on 127.0.0.1; 0 takes any [default: the first free one from 4720]
    #[arg(long)]
    port: Option<u16>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let workspace = context.engine()?.workspace.clone();
        let board = Board::bind(self.port)?;
        context.report(&serde_json::json!({ "url": board.url() }), |page, _| {
            page.line(format!("The board is at {}", board.url()));
            page.line("Whoever has this address acts as you. It works until you stop the board with Ctrl-C.");
        })?;
        board.serve(workspace, context.clock.clone()).map(|()| Exit::Done)
    }
}
