use elbowroom_engine::Result;
use elbowroom_engine::integrity::CheckIntegrity;

use super::{Context, Exit};
use crate::render::Page;

/// Verify the store and list stale claims. Exits 1 on findings
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let integrity = context.run(CheckIntegrity)?;
        context.report(&integrity, Page::integrity)?;
        Ok(Exit::contended_if(!integrity.findings.is_empty()))
    }
}
