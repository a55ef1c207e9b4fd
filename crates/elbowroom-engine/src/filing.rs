//! Where claims and facts are filed, so that a look-up passes over the patterns that cannot overlap.
//!
//! A pattern's *anchor* is its literal head. With a needle it is `HEAD/./ENDING/NEEDLE`, which sorts beneath the head and
//! is no path.

use elbowroom_pattern::{Pattern, ending_of};

use crate::Result;

pub(crate) enum Place {
    At(String),
    /// Between two anchors, exclusively.
    Between((String, String)),
}

pub(crate) fn anchor_of(pattern: &Pattern) -> String {
    match pattern.needle() {
        needle if needle.is_empty() => pattern.head(),
        needle => format!("{}/{needle}", shelf(&pattern.head(), &pattern.ending())),
    }
}

/// What the wildcards of one head and one ending lie beneath.
fn shelf(head: &str, ending: &str) -> String {
    format!("{}/{ending}", wildcards(head))
}

fn wildcards(head: &str) -> String {
    if head.is_empty() { ".".to_owned() } else { format!("{head}/.") }
}

/// The two texts between which, exclusively, all paths beneath `folder` sort.
pub(crate) fn range_beneath(folder: &str) -> (String, String) {
    if folder.is_empty() { (String::new(), char::MAX.into()) } else { (format!("{folder}/"), format!("{folder}0")) }
}

/// The root and each folder above `path`, and then `path` itself.
pub(crate) fn heads_along(path: &str) -> impl Iterator<Item = &str> {
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    (!path.is_empty()).then_some("").into_iter().chain(folders).chain([path])
}

/// Where whatever overlaps `pattern` is filed. `last_stored` gives the greatest anchor in use from one text to another.
pub(crate) fn places_near(
    pattern: &Pattern,
    last_stored: impl Fn(&str, &str) -> Result<Option<String>>,
) -> Result<Vec<Place>> {
    pattern.as_path().map_or_else(|| Ok(near_pattern(pattern)), |path| near_path(&path, &last_stored))
}

/// A path that both a stored pattern and `pattern` match. `path` is `pattern.as_path()`, which spares the search.
pub(crate) fn example(encoded: &str, pattern: &Pattern, path: Option<&str>) -> Option<String> {
    let stored = Pattern::decode(encoded).ok()?;
    match path {
        Some(path) => stored.matches(path).then(|| path.to_owned()),
        None => stored.overlap(pattern),
    }
}

fn near_pattern(pattern: &Pattern) -> Vec<Place> {
    let (own, ending, mut near) = (pattern.head(), pattern.ending(), Vec::new());
    for head in heads_along(&own) {
        let folders = match &*ending {
            _ if head == own => vec![own.clone()],
            "" => vec![wildcards(head)],
            ending => vec![shelf(head, ""), shelf(head, ending)],
        };
        near.push(Place::At(head.to_owned()));
        near.extend(folders.iter().map(|folder| Place::Between(range_beneath(folder))));
    }
    near
}

/// Steps down through the anchors in use and those that could match, each time from one kind to the nearest of the other.
fn near_path(path: &str, last_stored: &dyn Fn(&str, &str) -> Result<Option<String>>) -> Result<Vec<Place>> {
    let (ending, mut near) = (ending_of(path), Vec::new());
    for head in heads_along(path) {
        let possible = Possible { head, shelves: ["", ending].map(|ending| shelf(head, ending) + "/"), path };
        let mut most = Some(range_beneath(&wildcards(head)).1);
        while let Some(stored) = most.map_or(Ok(None), |most| last_stored(head, &most))? {
            most = possible.greatest_below(&stored);
            near.extend(possible.holds(&stored).then_some(Place::At(stored)));
        }
    }
    Ok(near)
}

/// The anchors at one head that a pattern could have if it matches a path: the head, and any piece of the path on either shelf.
struct Possible<'a> {
    head: &'a str,
    shelves: [String; 2],
    path: &'a str,
}

impl Possible<'_> {
    fn holds(&self, anchor: &str) -> bool {
        let mut needles = self.shelves.iter().filter_map(|shelf| anchor.strip_prefix(shelf));
        anchor == self.head || needles.any(|needle| self.path.contains(needle))
    }

    fn greatest_below(&self, anchor: &str) -> Option<String> {
        let on_shelf = |shelf: &String| {
            let tails = self.path.char_indices().map(|(at, _)| &self.path[at..]);
            let piece = match anchor.strip_prefix(shelf) {
                Some(needle) => tails.filter_map(|tail| longest_start_below(tail, needle)).max(),
                None => tails.max().filter(|_| **shelf < *anchor),
            };
            piece.map(|piece| format!("{shelf}{piece}"))
        };
        self.shelves.iter().filter_map(on_shelf).max().or_else(|| (self.head < anchor).then(|| self.head.to_owned()))
    }
}

/// The longest start of `text`, if not empty, that sorts before `limit`.
fn longest_start_below<'a>(text: &'a str, limit: &str) -> Option<&'a str> {
    let starts = text.char_indices().map(|(at, c)| &text[..at + c.len_utf8()]);
    if text < limit { Some(text) } else { starts.take_while(|start| *start < limit).last() }
}
