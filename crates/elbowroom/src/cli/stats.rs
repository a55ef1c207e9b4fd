use elbowroom_engine::Result;
use elbowroom_engine::activity::Since;
use elbowroom_engine::stats::GetStats;

use super::{Context, Exit};
use crate::render::Page;

/// Count what Elbowroom has told, stopped and restored, and what it has cost
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only since then: a duration such as 2h, or a time such as 2027-01-02T15:04:05Z
    #[arg(long, value_name = "WHEN", value_parser = super::activity::since)]
    since: Option<Since>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        context.report(&context.run(GetStats { since: self.since })?, Page::stats)
    }
}
