//! Limits on the words that people and agents hand in.

use crate::{Error, Result};

const MAX_NAME: usize = 200;
const MAX_LINE: usize = 2000;

/// Checks an identifier, such as a session's or a resource's name.
pub(crate) fn name<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    if text.chars().any(char::is_control) {
        return Err(Error::bad_input(format!("The {what} holds a control character.")));
    }
    within(what, text, MAX_NAME)
}

/// Checks a sentence or two, such as an intent or a reason.
pub(crate) fn line<'a>(what: &str, text: &'a str) -> Result<&'a str> {
    within(what, text, MAX_LINE)
}

pub(crate) fn within<'a>(what: &str, text: &'a str, limit: usize) -> Result<&'a str> {
    match text.trim() {
        "" => Err(Error::bad_input(format!("The {what} is empty."))),
        text if text.chars().nth(limit).is_some() => {
            Err(Error::bad_input(format!("The {what} is longer than {limit} characters.")))
        }
        text => Ok(text),
    }
}

/// Shows bad input inside an error message, cut short and with control characters escaped.
pub(crate) fn quote(text: &str) -> String {
    let shown = text.chars().take(80).map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() });
    let cut = if text.chars().nth(80).is_some() { "…" } else { "" };
    format!("`{}{cut}`", shown.collect::<String>())
}

/// At most `limit` characters, and a mark if there were more.
pub fn cut(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A stable, non-cryptographic digest, for telling whether something is the same as before.
pub(crate) fn digest(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// A key such as `B-xtkv`. Later attempts give longer ones, for when the short ones run out.
pub(crate) fn made_up_key(prefix: char, seed: &str, attempt: usize) -> String {
    // No vowels, so that no key spells a word.
    const LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";
    let bytes = digest(&format!("{seed}\0{attempt}")).to_le_bytes();
    let letters = bytes.iter().take(4 + attempt / 4).map(|&byte| LETTERS[usize::from(byte) % LETTERS.len()]);
    format!("{prefix}-{}", letters.map(char::from).collect::<String>())
}

/// The words of a search, in lower case.
pub(crate) fn search_words(typed: &str) -> Vec<String> {
    typed.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether `text`, in lower case, would hold `word`.
pub(crate) fn mentions(text: &str, word: &str) -> bool {
    let (bytes, wanted) = (text.as_bytes(), word.as_bytes());
    match wanted.first() {
        Some(first) if text.is_ascii() => memchr::memchr2_iter(*first, first.to_ascii_uppercase(), bytes)
            .any(|at| bytes[at..].get(..wanted.len()).is_some_and(|here| here.eq_ignore_ascii_case(wanted))),
        _ => text.to_lowercase().contains(word),
    }
}

/// An id, and then those that it could take where it is another's: `ID-PERSON`, `ID-PERSON-2`, …
pub(crate) fn ids_instead_of(id: &str, person: &str) -> impl Iterator<Item = String> {
    let stem = format!("{}-{}", id.chars().take(40).collect::<String>(), person.chars().take(16).collect::<String>());
    [id.to_owned(), stem.clone()].into_iter().chain((2..).map(move |number| format!("{stem}-{number}")))
}
