use elbowroom_engine::Result;
use elbowroom_engine::change::ListChanges;

use super::{Context, Exit};
use crate::render::Page;

/// List uncommitted and lost work, by who wrote it
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only these paths or quoted patterns
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Only yours
    #[arg(long)]
    mine: bool,
    /// Only those of this session
    #[arg(long, value_name = "SESSION", conflicts_with = "mine")]
    of: Option<String>,
    /// Only lost work
    #[arg(long)]
    lost: bool,
    /// Committed and superseded changes too, as --json always has
    #[arg(long, conflicts_with = "lost")]
    all: bool,
    /// Show the lines
    #[arg(long)]
    diff: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { paths, mine, of, lost, all, diff } = self;
        context.report(
            &context.run(ListChanges { paths, mine, of, lost, past: all || context.json, diff })?,
            Page::changes,
        )
    }
}
