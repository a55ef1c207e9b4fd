use elbowroom_engine::Result;
use elbowroom_engine::activity::Log;

use super::{Context, Exit};
use crate::render::Page;

/// Record something that no hook saw
#[derive(clap::Args)]
pub(super) struct Args {
    /// edit, write, create, delete or rename, which others see as a recent edit; or any short word, such as note
    kind: String,
    /// The path that it concerns
    path: String,
    /// What happened
    summary: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { kind, path, summary } = self;
        context.report_with_news(&context.run(Log { kind, path, summary })?, Page::logged)
    }
}
