use elbowroom_engine::Result;
use elbowroom_engine::gc::Collect;

use super::{Context, Exit};
use crate::render::Page;

/// Remove lapsed claims and old records
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report(&context.run(Collect)?, Page::collected)
    }
}
