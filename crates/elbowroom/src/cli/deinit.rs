use elbowroom_engine::Result;

use super::{Context, Exit};
use crate::install::{Plan, Site};
use crate::render::Page;

/// Remove what `init` added to the clients' files. The store stays
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let plan = Plan::deinit(&Site::of(&context.engine()?.workspace)?)?;
        plan.apply()?;
        context.report(&plan.report, Page::uninstalled)
    }
}
