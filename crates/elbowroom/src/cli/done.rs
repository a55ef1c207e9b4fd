use elbowroom_engine::Result;
use elbowroom_engine::session::Done;

use super::{Context, Exit};
use crate::render::Page;

/// End your session, and all of its claims
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report(&context.run(Done)?, Page::finished)
    }
}
