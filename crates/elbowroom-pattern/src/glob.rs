//! A pattern without braces.

use std::fmt;

use crate::Error;
use crate::search::{shortest_way, wildcard_match};
use crate::segment::Segment;

/// One alternative of a [`Pattern`](crate::Pattern).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Glob {
    parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    One(Segment),
    /// Any number of segments, or none. A final `**` is this followed by `*`.
    Many,
}

impl Glob {
    pub fn literal(path: &str) -> Self {
        let names = path.split('/').filter(|name| !name.is_empty());
        Self { parts: names.map(|name| Part::One(Segment::Name(name.to_owned()))).collect() }
    }

    /// Everything beneath the literal path `folder`, which is empty for the root.
    pub fn subtree(folder: &str) -> Self {
        let mut glob = Self::literal(folder);
        glob.parts.extend([Part::Many, Part::One(Segment::any())]);
        glob
    }

    /// Reads `text`, in which braces are ordinary characters, beneath the literal path `folder`.
    pub fn parse(folder: &str, text: &str) -> Result<Self, Error> {
        let mut parts = Self::literal(folder).parts;
        for typed in text.split('/').filter(|typed| !typed.is_empty()) {
            let part = if typed == "**" { Part::Many } else { Part::One(Segment::parse(typed)?) };
            match part.as_name() {
                Some(".") => {}
                Some("..") => return Err(Error::ParentSegment),
                _ if part == Part::Many && parts.last() == Some(&Part::Many) => {}
                _ => parts.push(part),
            }
        }
        if *parts.last().ok_or(Error::Empty)? == Part::Many {
            parts.push(Part::One(Segment::any()));
        }
        Ok(Self { parts })
    }

    pub(crate) fn matches(&self, names: &[&str]) -> bool {
        wildcard_match(
            &self.parts,
            names,
            |part| *part == Part::Many,
            |part, name| matches!(part, Part::One(segment) if segment.matches(name)),
        )
    }

    pub(crate) fn overlap(&self, other: &Self) -> Option<String> {
        let (ours, theirs, any) = (&self.parts, &other.parts, Segment::any());
        // Most pairs part at the file's name, which spares the search.
        if let (Some(Part::One(our)), Some(Part::One(their))) = (ours.last(), theirs.last()) {
            our.shared_name(their)?;
        }
        let state = |a: usize, b: usize| a * (theirs.len() + 1) + b;
        let names = shortest_way(state(ours.len(), theirs.len()), |from, go| {
            let (a, b) = (from / (theirs.len() + 1), from % (theirs.len() + 1));
            if ours.get(a) == Some(&Part::Many) {
                go(state(a + 1, b), None);
            }
            if theirs.get(b) == Some(&Part::Many) {
                go(state(a, b + 1), None);
            }
            let (name, next) = match (ours.get(a), theirs.get(b)) {
                (Some(Part::One(our)), Some(Part::One(their))) => (our.shared_name(their), state(a + 1, b + 1)),
                (Some(Part::One(our)), Some(Part::Many)) => (our.shared_name(&any), state(a + 1, b)),
                (Some(Part::Many), Some(Part::One(their))) => (their.shared_name(&any), state(a, b + 1)),
                _ => return,
            };
            if name.is_some() {
                go(next, name);
            }
        });
        names.map(|names| names.join("/"))
    }

    pub(crate) fn as_path(&self) -> Option<String> {
        let prefix = self.literal_prefix();
        (prefix.len() == self.parts.len()).then(|| prefix.join("/"))
    }

    pub(crate) fn literal_prefix(&self) -> Vec<&str> {
        self.parts.iter().map_while(Part::as_name).collect()
    }

    /// Stretches of text that every match contains, leaving out the first `skip` segments.
    pub(crate) fn literal_runs(&self, skip: usize) -> Vec<String> {
        let runs = |part: &Part| match part {
            Part::One(segment) => segment.literal_runs(),
            Part::Many => Vec::new(),
        };
        self.parts.iter().skip(skip).flat_map(runs).collect()
    }
}

impl Part {
    fn as_name(&self) -> Option<&str> {
        match self {
            Self::One(segment) => segment.as_name(),
            Self::Many => None,
        }
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, part) in self.parts.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "/" })?;
            match part {
                Part::One(segment) => segment.fmt(f)?,
                Part::Many => f.write_str("**")?,
            }
        }
        Ok(())
    }
}
