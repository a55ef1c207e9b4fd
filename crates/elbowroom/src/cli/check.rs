use elbowroom_engine::Result;
use elbowroom_engine::check::Check;

use super::{Context, Exit};
use crate::render::Page;

/// Say who else is on some paths. Exits 1 on a live claim or a recent edit
#[derive(clap::Args)]
pub(super) struct Args {
    /// Paths or quoted patterns
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Write nothing, not even a sign that you are active
    #[arg(long)]
    no_touch: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let assessment = context.run(Check { paths: self.paths, touch: !self.no_touch })?;
        if self.no_touch {
            context.report(&assessment, Page::checked)?;
        } else {
            context.report_with_news(&assessment, Page::checked)?;
        }
        Ok(Exit::contended_if(assessment.tier.is_contended()))
    }
}
