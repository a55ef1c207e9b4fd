use elbowroom_engine::Result;
use elbowroom_engine::gc::Collect;

use super::{Context, Exit};
use crate::render::Page;

/// Remove lapsed claims and old records
#[derive(clap::Args)]
pub(super) struct Args {
    /// Erase every saved version of these files for good
    #[arg(long, value_name = "PATH", num_args = 1..)]
    purge: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report(&context.run(Collect { purge: self.purge })?, Page::collected)
    }
}
