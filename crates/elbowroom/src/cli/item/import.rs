use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use elbowroom_engine::item::{ImportItems, MAX_PLAN_BYTES};
use elbowroom_engine::{Error, Result};

use super::{Context, Exit};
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
        let unusable = |why: String| Error::bad_input(format!("{} cannot be imported: {why}.", self.file.display()));
        let bytes = self.read().map_err(|error| unusable(error.to_string()))?;
        if bytes.len() > MAX_PLAN_BYTES {
            return Err(unusable(format!("it is over {} MiB", MAX_PLAN_BYTES >> 20)));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
            unusable(format!("line {line} is not UTF-8")).hint("Save it as UTF-8.")
        })?;
        context.report_with_news(&context.run(ImportItems { text, list: self.list })?, Page::imported)
    }

    /// Stops one byte past the limit.
    fn read(&self) -> io::Result<Vec<u8>> {
        let input: Box<dyn Read> =
            if self.file.as_os_str() == "-" { Box::new(io::stdin()) } else { Box::new(File::open(&self.file)?) };
        let mut bytes = Vec::new();
        input.take(MAX_PLAN_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    }
}
