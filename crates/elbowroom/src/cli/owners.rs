use elbowroom_engine::Result;
use elbowroom_engine::claim::ListOwners;

use super::{Context, Exit};
use crate::render::Page;

/// List who holds what
#[derive(clap::Args)]
pub(super) struct Args {
    /// Include lapsed claims
    #[arg(long, visible_alias = "all")]
    stale: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report(&context.run(ListOwners { stale: self.stale, limit: context.limit() })?, Page::owners)
    }
}
