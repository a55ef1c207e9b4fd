use elbowroom_engine::Result;
use elbowroom_engine::change::Commit;

use super::{Context, Exit};
use crate::render::Page;

/// Commit your own lines only, leaving everyone else's in the worktree and the index
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only these paths or quoted patterns. Naming a file includes changes that are only likely yours
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The message; several become paragraphs
    #[arg(short, long, value_name = "TEXT", required = true, allow_hyphen_values = true)]
    message: Vec<String>,
    /// Skip the pre-commit and commit-msg hooks
    #[arg(long)]
    no_verify: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let committed =
            context.run(Commit { message: self.message.join("\n\n"), paths: self.paths, no_verify: self.no_verify })?;
        context.report_with_news(&committed, Page::committed)?;
        Ok(Exit::contended_if(committed.commit.is_none()))
    }
}
