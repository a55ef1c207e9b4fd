use elbowroom_engine::Result;
use elbowroom_engine::change::Prune;
use elbowroom_engine::gc::Collect;

use super::{Context, Exit};
use crate::render::Page;

/// Remove lapsed claims and old records
#[derive(clap::Args)]
pub(super) struct Args {
    /// Erase every saved version of these files for good
    #[arg(long, value_name = "PATH", num_args = 1..)]
    purge: Vec<String>,
    /// Only prune saved versions, keeping nobody waiting: what a hook starts once an hour on a large store
    #[arg(long, hide = true, conflicts_with = "purge")]
    in_steps: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if self.in_steps {
            return context.run(Prune).map(|()| Exit::Done);
        }
        context.report(&context.run(Collect { purge: self.purge })?, Page::collected)
    }
}
