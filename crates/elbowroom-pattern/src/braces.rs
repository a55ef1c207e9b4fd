//! Brace expansion, as in the shell.

use crate::{Error, MAX_ALTERNATIVES, MAX_EXPANDED_LENGTH, check_text};

/// Expands `{a,b}` and `{1..3}`. The text as typed comes last, since braces may be part of a real name.
pub fn expand(text: &str) -> Result<Vec<String>, Error> {
    check_text(text)?;
    let (mut expanded, mut length) = (Vec::new(), 0);
    let mut pending = vec![text.to_owned()];
    while let Some(next) = pending.pop() {
        match first_group(&next)? {
            Some(group) => {
                pending.extend(group.choices.iter().rev().map(|choice| [group.before, choice, group.after].concat()));
            }
            None => {
                length += next.len();
                expanded.push(next);
            }
        }
        if expanded.len() + pending.len() > MAX_ALTERNATIVES || length > MAX_EXPANDED_LENGTH {
            return Err(Error::TooManyAlternatives);
        }
    }
    if expanded != [text] {
        expanded.push(text.to_owned());
    }
    Ok(expanded)
}

struct Group<'a> {
    before: &'a str,
    choices: Vec<String>,
    after: &'a str,
}

/// Finds the leftmost group that offers a choice. `{name}` offers none, and stays as it is.
fn first_group(text: &str) -> Result<Option<Group<'_>>, Error> {
    // For each open brace: its position, then those of its commas.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut found = None;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, open.last_mut()) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', _) => open.push(vec![at]),
            (b',', Some(cuts)) => cuts.push(at),
            (b'}', Some(cuts)) => {
                cuts.push(at);
                let start = cuts[0];
                let choices = match cuts.len() {
                    2 => numbers(&text[start + 1..at])?,
                    _ => cuts.windows(2).map(|cut| text[cut[0] + 1..cut[1]].to_owned()).collect(),
                };
                // The outermost group goes first, or its other choices would be doubled.
                let outermost = found.as_ref().is_none_or(|group: &Group| start < group.before.len());
                if !choices.is_empty() && outermost {
                    found = Some(Group { before: &text[..start], choices, after: &text[at + 1..] });
                }
                open.pop();
            }
            _ => {}
        }
    }
    if open.is_empty() { Ok(found) } else { Err(Error::Unclosed('{')) }
}

/// The numbers of `1..3` or `08..10`; none for any other text.
fn numbers(range: &str) -> Result<Vec<String>, Error> {
    let Some((first, last)) = range.split_once("..") else { return Ok(Vec::new()) };
    let (Ok(from), Ok(to)) = (first.parse::<u128>(), last.parse::<u128>()) else { return Ok(Vec::new()) };
    if from.abs_diff(to) >= MAX_ALTERNATIVES as u128 {
        return Err(Error::TooManyAlternatives);
    }
    let padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if padded { first.len().max(last.len()) } else { 0 };
    Ok((from.min(to)..=from.max(to)).map(|number| format!("{number:0width$}")).collect())
}
