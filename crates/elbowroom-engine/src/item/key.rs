//! Items' keys. Case does not tell two apart.

use super::{HUMAN, Item, Stored};
use crate::engine::Tx;
use crate::session::AGENTS;
use crate::text::{made_up_key, quote};
use crate::{Error, Result};

const MAX_KEY: usize = 64;

/// Keys are safe to show, and to paste into a shell, as they are.
pub(crate) fn is_key(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && text.chars().count() <= MAX_KEY
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

pub(super) fn checked(text: &str) -> Result<&str> {
    match text.trim() {
        key if [HUMAN, "all"].iter().chain(&AGENTS).any(|name| name.eq_ignore_ascii_case(key)) => {
            Err(Error::bad_input(format!("{} cannot be a key, since it names a recipient.", quote(key))))
        }
        key if is_key(key) => Ok(key),
        _ => Err(Error::bad_input(format!("{} cannot be a key.", quote(text)))
            .hint(format!("Use up to {MAX_KEY} letters, digits, `-`, `_` and `.`, starting with a letter or digit."))),
    }
}

/// Tries the keys that a seed leads to, until one is free or names an item that `is_it`. Returns that key, and
/// whether the item exists.
pub(super) fn find(tx: &Tx, seed: &str, is_it: impl Fn(&Item) -> bool) -> Result<(String, bool)> {
    let mut attempt = 0;
    loop {
        let key = made_up_key('B', seed, attempt);
        match Stored::find(tx, &key)? {
            Some(other) if !is_it(&other.item) => attempt += 1,
            found => return Ok((key, found.is_some())),
        }
    }
}
