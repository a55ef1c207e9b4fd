use elbowroom_engine::Result;
use elbowroom_engine::change::Undo;

use super::{Context, Exit};
use crate::render::Page;

/// Take back the uncommitted changes of your last turn, leaving everyone else's lines in place
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only in these paths or quoted patterns
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Those of another session
    #[arg(long, value_name = "SESSION")]
    of: Option<String>,
    /// Those of every turn
    #[arg(long)]
    all: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { paths, of, all } = self;
        let undone = context.run(Undo { of, all, paths })?;
        context.report_with_news(&undone, Page::undone)?;
        Ok(Exit::contended_if(!undone.conflicts.is_empty()))
    }
}
