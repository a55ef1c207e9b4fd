use std::path::PathBuf;

use elbowroom_engine::Result;
use elbowroom_engine::export::{Import, MAX_EXPORT_BYTES};

use super::input::read_text;
use super::{Context, Exit};
use crate::render::Page;

/// Add what `export` printed. Nothing is doubled or overwritten; exits 1 if a record differs from the one here
#[derive(clap::Args)]
pub(super) struct Args {
    /// The export, or - for standard input
    file: PathBuf,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let merged = context.run(Import { text: read_text(&self.file, MAX_EXPORT_BYTES, 0)? })?;
        context.report(&merged, Page::merged)?;
        Ok(Exit::contended_if(!merged.differing.is_empty()))
    }
}
