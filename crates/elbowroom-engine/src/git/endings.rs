//! Whether git sees a file's line endings, or converts them.

use std::path::Path;

use super::Git;
use crate::Result;

/// For each of `paths`, whether git would store it with LF whichever endings it has.
pub(crate) fn converts_endings(checkout: &Path, paths: &[&str]) -> Result<Vec<bool>> {
    let setting = Git::new(checkout, &["config", "--type=bool-or-str", "core.autocrlf"]).answer()?;
    let by_default = setting.is_some_and(|value| value != "false");
    // `crlf` is the older name of `text`.
    let asked = Git::new(checkout, &["check-attr", "-z", "--stdin", "text", "crlf", "eol"]);
    let converts = |answers: &[String]| {
        let given = answers.iter().skip(2).step_by(3).find(|value| *value != "unspecified");
        given.map_or(by_default, |value| value != "unset")
    };
    Ok(asked.input(paths.join("\0") + "\0").records()?.chunks_exact(9).map(converts).collect())
}
