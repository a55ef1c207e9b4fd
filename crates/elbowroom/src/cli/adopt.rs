use elbowroom_engine::Result;
use elbowroom_engine::change::Adopt;

use super::{Context, Exit};
use crate::render::Page;

/// Make an earlier session's changes yours, as after /clear. That session ends
#[derive(clap::Args)]
pub(super) struct Args {
    /// Its name, as `elbow changes` shows it
    #[arg(value_name = "SESSION")]
    from: String,
    /// Even if it is still at work
    #[arg(long)]
    steal: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let adopted = context.run(Adopt { session: self.from, steal: self.steal })?;
        context.report_with_news(&adopted, Page::adopted)?;
        Ok(Exit::contended_if(!adopted.adopted))
    }
}
