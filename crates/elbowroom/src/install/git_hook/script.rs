//! Our lines in a hook script. They come first, since the user's may end in `exit` or `exec`.

use std::ops::Range;
use std::path::PathBuf;

use super::Stage;
use crate::install::entry::{quote, unquote};

const BEGIN: &str = "# elbowroom:begin";
/// Stands for `BEGIN` in a file that is to go when our lines do.
const BEGIN_OWN_FILE: &str = "# elbowroom:begin (elbow init made this file)";
const END: &str = "# elbowroom:end";
const SHEBANG: &str = "#!/bin/sh";
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// Only exit code 1 is a verdict. Any other comes from a binary that is broken, or too old to know the command.
const STOP_ON_VERDICT: &str = "|| test $? != 1 || exit 1";

/// For a script that is shared, and so cannot hold this machine's paths.
pub(super) fn portable_line(stage: Stage) -> String {
    format!("if command -v elbow >/dev/null; then elbow git-hook {} {STOP_ON_VERDICT}; fi", stage.name())
}

/// A pre-push hook is given its refs on standard input, where the rest of the script must still find them.
fn lines(stage: Stage, binary: &str) -> String {
    let binary = quote(binary);
    match stage {
        Stage::PreCommit => format!("test ! -x {binary} || {binary} git-hook pre-commit {STOP_ON_VERDICT}"),
        Stage::PrePush => format!(
            "if test -x {binary}; then\n\
             \x20 elbow_refs=$(cat)\n\
             \x20 printf '%s\\n' \"$elbow_refs\" | {binary} git-hook pre-push --stdin {STOP_ON_VERDICT}\n\
             \x20 test -z \"$elbow_refs\" || exec <<ELBOW_REFS\n$elbow_refs\nELBOW_REFS\nfi"
        ),
    }
}

/// Git gives a script with no `#!` line to `sh`.
pub(super) fn is_for_a_shell(text: &str) -> bool {
    let Some(shebang) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else { return true };
    let mut programs = shebang.split_whitespace().filter_map(|word| word.rsplit('/').next());
    programs.find(|word| *word != "env" && !word.starts_with('-')).is_some_and(|program| SHELLS.contains(&program))
}

pub(super) fn has_our_lines(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(BEGIN))
}

/// The binary that our lines run.
pub(super) fn binary_in(text: &str) -> Option<PathBuf> {
    unquote(&text[find(text).ok()??]).first().map(PathBuf::from)
}

/// The script with our lines, which replace any earlier ones. `None` stands for no file.
pub(super) fn add(text: Option<&str>, stage: Stage, binary: &str) -> Result<String, String> {
    let block = |begin: &str| format!("{begin}\n{}\n{END}", lines(stage, binary));
    let Some(text) = text else { return Ok(format!("{SHEBANG}\n{}\n", block(BEGIN_OWN_FILE))) };
    Ok(match find(text)? {
        Some(old) => {
            let begin = text[old.start..].lines().next().unwrap_or(BEGIN);
            format!("{}{}{}", &text[..old.start], block(begin), &text[old.end..])
        }
        None if text.starts_with("#!") => {
            let (shebang, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
            format!("{shebang}\n{}{rest}", block(BEGIN))
        }
        None => format!("{}\n{text}", block(BEGIN)),
    })
}

/// The exact reverse of [`add`].
pub(super) fn remove(text: &str) -> Result<Option<String>, String> {
    let Some(block) = find(text)? else { return Ok(Some(text.to_owned())) };
    let (before, after) = (&text[..block.start], &text[block.end..]);
    let rest = match before.strip_suffix('\n') {
        Some(before) => format!("{before}{after}"),
        None => after.strip_prefix('\n').unwrap_or(after).to_owned(),
    };
    let is_wholly_ours = text[block].starts_with(BEGIN_OWN_FILE) && rest.trim_end() == SHEBANG;
    Ok((!is_wholly_ours).then_some(rest))
}

/// From the start of the first marker to the end of the second.
fn find(text: &str) -> Result<Option<Range<usize>>, String> {
    let line_of =
        |marker| text.match_indices(marker).map(|(at, _)| at).find(|&at| at == 0 || text[..at].ends_with('\n'));
    match (line_of(BEGIN), line_of(END)) {
        (None, None) => Ok(None),
        (Some(begin), Some(end)) if begin < end => Ok(Some(begin..end + END.len())),
        _ => Err(format!("the lines `{BEGIN}` and `{END}` do not pair up")),
    }
}
