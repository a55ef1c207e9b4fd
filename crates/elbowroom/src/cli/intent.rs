use elbowroom_engine::Result;
use elbowroom_engine::session::SetIntent;

use super::{Context, Exit};
use crate::render::Page;

/// Say what you are working on; others see it beside your claims
#[derive(clap::Args)]
pub(super) struct Args {
    /// One sentence
    #[arg(required = true)]
    text: Vec<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report_with_news(&context.run(SetIntent { text: self.text.join(" ") })?, Page::intent)
    }
}
