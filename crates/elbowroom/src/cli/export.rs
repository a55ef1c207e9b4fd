use elbowroom_engine::Result;
use elbowroom_engine::export::Export;

use super::context::print;
use super::{Context, Exit};
use crate::render::reply::json_line;

/// Print all items, messages, facts and pads as JSON Lines, for `import`. Deleting a clone deletes its store
#[derive(clap::Args)]
pub(super) struct Args {}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let exported = context.run(Export)?;
        print(if context.json { json_line(&exported) } else { exported.records.iter().map(json_line).collect() }?)
    }
}
