use elbowroom_engine::claim::Release;
use elbowroom_engine::{Error, Result};

use super::{Context, Exit, subjects};
use crate::render::Page;

/// Give up claims
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subjects: subjects::Args,
    /// All of your claims; with --steal, everyone's
    #[arg(long, conflicts_with_all = ["paths", "file", "resource", "repo"])]
    all: bool,
    /// End another session's live claim; its holder is told
    #[arg(long)]
    steal: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if !self.all && self.subjects.is_empty() {
            return Err(Error::bad_input("No subject was given.").hint("Name what to release, or use --all."));
        }
        let released =
            context.run(Release { subjects: (!self.all).then(|| self.subjects.into()), steal: self.steal })?;
        context.report_with_news(&released, Page::released)?;
        Ok(Exit::contended_if(!released.held_by_others.is_empty()))
    }
}
