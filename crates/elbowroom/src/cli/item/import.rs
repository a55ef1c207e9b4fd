use std::path::PathBuf;

use elbowroom_engine::Result;
use elbowroom_engine::item::{ImportItems, MAX_PLAN_BYTES};

use super::{Context, Exit};
use crate::cli::input::read_text;
use crate::render::Page;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The plan, or - for standard input
    file: PathBuf,
    /// Put all the new items in this list [default: each in that of its heading]
    #[arg(long, value_name = "NAME")]
    list: Option<String>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let text = read_text(&self.file, MAX_PLAN_BYTES, 0)?;
        context.report_with_news(&context.run(ImportItems { text, list: self.list })?, Page::imported)
    }
}
