use elbowroom_engine::Result;
use elbowroom_engine::team::Leave;

use super::{Context, Exit};
use crate::render::Page;
use crate::team::Credentials;

/// Stop sharing with the team, and keep a copy of its board here
#[derive(clap::Args)]
pub(super) struct Args {
    /// Leave even if the server cannot be asked, with the board from before joining
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let engine = context.engine()?;
        let store = &engine.workspace.store_dir;
        let own = Credentials::own_membership(store);
        let left = Leave { force: self.force }.carry_out(engine)?;
        own.iter().for_each(Credentials::forget);
        engine.take_missed();
        context.report(&left, Page::left_team)
    }
}
