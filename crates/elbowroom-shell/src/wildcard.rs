//! `*`, `?` and `[a-z]`, as the shell, `find` and git share them.

use crate::limits::Budget;

pub(crate) fn has_wildcards(pattern: &str) -> bool {
    pattern.contains(['*', '?']) || pattern.find('[').is_some_and(|open| pattern[open..].contains(']'))
}

/// A pattern that matches only `text`.
pub(crate) fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        if matches!(c, '*' | '?' | '[' | ']' | '\\') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

/// The text that a pattern without wildcards matches.
pub(crate) fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })).collect()
}

/// Whether all of `text` matches. A slash is a character like any other.
pub(crate) fn matches(pattern: &str, text: &str, budget: &Budget) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    // Only the last star ever needs to take more.
    let mut star: Option<(&str, &str)> = None;
    while budget.spend(2) {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            star = Some((pattern, text));
            continue;
        }
        let Some(c) = text.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = match_one(pattern, c, budget) {
            (pattern, text) = (rest, &text[c.len_utf8()..]);
        } else if let Some((after_star, taken)) = star {
            (pattern, text) = (after_star, &taken[taken.chars().next().map_or(0, char::len_utf8)..]);
            star = Some((pattern, text));
        } else {
            break;
        }
    }
    false
}

/// Like [`matches`], but wildcards stay within a segment, and a `**` segment spans any number of them.
pub(crate) fn matches_path(pattern: &str, path: &str, budget: &Budget) -> bool {
    let names: Vec<&str> = path.split('/').collect();
    let mut reached = vec![false; names.len() + 1];
    reached[0] = true;
    for segment in pattern.split('/') {
        if !budget.spend(names.len()) {
            return false;
        }
        if segment == "**" {
            let first = reached.iter().position(|&is| is).unwrap_or(reached.len());
            reached[first..].fill(true);
        } else {
            for (index, name) in names.iter().enumerate().rev() {
                reached[index + 1] = reached[index] && matches(segment, name, budget);
            }
            reached[0] = false;
        }
    }
    reached[names.len()]
}

/// The rest of the pattern, if its first element accepts `c`.
fn match_one<'p>(pattern: &'p str, c: char, budget: &Budget) -> Option<&'p str> {
    let mut chars = pattern.chars();
    let accepted = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == c,
        '[' if budget.spend(pattern.len()) => match match_class(chars.as_str(), c) {
            Some((accepted, rest)) => return accepted.then_some(rest),
            None => c == '[',
        },
        literal => literal == c,
    };
    accepted.then_some(chars.as_str())
}

/// Whether the class that starts after a `[` holds `c`, and what follows it. `None` if it never closes.
fn match_class(class: &str, c: char) -> Option<(bool, &str)> {
    let negated = class.starts_with(['!', '^']);
    let members = &class[usize::from(negated)..];
    let mut rest = members;
    let mut found = false;
    loop {
        if let Some((name, after)) = named_class(rest) {
            found |= name(&c);
            rest = after;
            continue;
        }
        let mut chars = rest.chars();
        let low = match chars.next()? {
            ']' if rest.len() < members.len() => return Some((found != negated, chars.as_str())),
            '\\' => chars.next()?,
            low => low,
        };
        let is_range = chars.as_str().starts_with('-') && !chars.as_str().starts_with("-]");
        let high = if is_range { chars.nth(1)? } else { low };
        found |= (low..=high).contains(&c);
        rest = chars.as_str();
    }
}

type CharTest = fn(&char) -> bool;

fn named_class(text: &str) -> Option<(CharTest, &str)> {
    let test: CharTest = match text.get(..9)? {
        "[:alpha:]" => char::is_ascii_alphabetic,
        "[:alnum:]" => char::is_ascii_alphanumeric,
        "[:digit:]" => char::is_ascii_digit,
        "[:lower:]" => char::is_ascii_lowercase,
        "[:upper:]" => char::is_ascii_uppercase,
        "[:punct:]" => char::is_ascii_punctuation,
        "[:space:]" | "[:blank:]" => char::is_ascii_whitespace,
        _ => return None,
    };
    Some((test, &text[9..]))
}
