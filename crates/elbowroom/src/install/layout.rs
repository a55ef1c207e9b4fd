//! How to get a file back from what remains of it once our entries have come and gone. Settings may hold secrets, so
//! a word that remains is recorded only by its place.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Layout {
    Text(String),
    /// A range of bytes in the remainder.
    Kept(usize, usize),
    Pieces(Vec<Layout>),
}

impl Layout {
    pub(super) fn of(original: &str, remainder: &str) -> Self {
        let rest: Vec<_> = tokens(remainder).collect();
        let mut places = HashMap::<_, Vec<_>>::new();
        for (index, &(_, word)) in rest.iter().enumerate().filter(|(_, (_, token))| !token.starts_with(is_syntax)) {
            places.entry(word).or_default().push(index);
        }
        let (mut pieces, mut next) = (Vec::new(), 0);
        for (_, token) in tokens(original) {
            // Spacing that only the remainder has is passed over.
            while !token.trim().is_empty() && rest.get(next).is_some_and(|(_, other)| other.trim().is_empty()) {
                next += 1;
            }
            let in_step = rest.get(next).is_some_and(|(_, other)| *other == token).then_some(next);
            let found = in_step.or_else(|| {
                let places = places.get(token)?;
                places.get(places.partition_point(|&place| place < next)).or(places.last()).copied()
            });
            next = found.map_or(next, |index| index + 1);
            match (found.map(|index| rest[index].0), pieces.last_mut()) {
                (Some(at), Some(Self::Kept(_, end))) if *end == at => *end += token.len(),
                (Some(at), _) => pieces.push(Self::Kept(at, at + token.len())),
                (None, Some(Self::Text(text))) => text.push_str(token),
                (None, _) => pieces.push(Self::Text(token.to_owned())),
            }
        }
        Self::Pieces(pieces)
    }

    /// Given any other remainder than the one it was made from, this is `None` or nonsense.
    pub(super) fn restore(&self, remainder: &str) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Kept(start, end) => remainder.get(*start..*end).map(str::to_owned),
            Self::Pieces(pieces) => pieces.iter().map(|piece| piece.restore(remainder)).collect(),
        }
    }
}

fn is_syntax(character: char) -> bool {
    character.is_whitespace() || "{}[],:=.\"'".contains(character)
}

/// Words and single characters of syntax, each with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (offset, &text[offset..]);
        offset += rest.find(is_syntax).unwrap_or(rest.len()).max(rest.chars().next()?.len_utf8());
        Some((start, &text[start..offset]))
    })
}
