//! Text from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use elbowroom_engine::{Error, Result};

/// Reads UTF-8 from `file`, where `-` is standard input. `slack` is room for bytes that the engine will drop.
pub(super) fn read_text(file: &Path, limit: usize, slack: usize) -> Result<String> {
    let is_stdin = file.as_os_str() == "-";
    let source = if is_stdin { "Standard input".to_owned() } else { file.display().to_string() };
    let unusable = |why: String| Error::bad_input(format!("{source} cannot be used: {why}. Nothing was written."));
    let read = || {
        let input: Box<dyn Read> = if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
        let mut bytes = Vec::new();
        input.take((limit + slack) as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = read().map_err(|error| unusable(error.to_string()))?;
    if bytes.len() > limit + slack {
        return Err(unusable(format!("it is over {} MiB", limit >> 20)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count();
        unusable(format!("line {line} is not UTF-8")).hint("Save it as UTF-8.")
    })
}
