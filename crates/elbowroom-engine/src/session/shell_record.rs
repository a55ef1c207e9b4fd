//! The pre-tool record of a shell command that calls `elbow`, by which that call finds its session.
//!
//! Command lines may hold secrets, so only a few bits of each word that follows `elbow` are kept.

use crate::text::digest;

const PROGRAM: &str = "elbow";
const WORDS_PER_CALL: usize = 16;
const MAX_CALLS: usize = 32;

/// The record of `command`, or `None` if it does not mention the program.
pub(crate) fn of(command: &str) -> Option<String> {
    let mentions = command.match_indices(PROGRAM).map(|(at, _)| &command[at + PROGRAM.len()..]);
    let calls = mentions.filter(|rest| rest.trim_start_matches(['"', '\'']).starts_with([' ', '\t'])).take(MAX_CALLS);
    calls.map(fingerprint).reduce(|all, call| format!("{all} {call}"))
}

/// Whether `record` holds a call with these arguments.
pub(super) fn holds(record: &str, arguments: &[String]) -> bool {
    let wanted = fingerprint(&arguments.join(" "));
    !wanted.is_empty() && record.split(' ').any(|call| call.starts_with(&wanted))
}

/// Words are runs of letters and digits, so quoting makes no difference.
fn fingerprint(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(WORDS_PER_CALL).map(|word| format!("{:02x}", digest(word) & 0xff)).collect()
}
