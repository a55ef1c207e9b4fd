//! Some of a change's lines, as positions in one version of the file and in its base.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Line, Op, Step, has_letters, is_header, matched, matched_by_letters};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Patch {
    /// First line and count.
    added: Vec<(usize, usize)>,
    /// The line that they stood before, then first line and count in the base.
    deleted: Vec<(usize, usize, usize)>,
}

impl FromIterator<Step> for Patch {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut patch = Self::default();
        for Step { op, base, line } in steps {
            match (op, patch.added.last_mut(), patch.deleted.last_mut()) {
                (Op::Keep, ..) => {}
                (Op::Add(_), Some((first, count)), _) if *first + *count == line => *count += 1,
                (Op::Add(_), ..) => patch.added.push((line, 1)),
                (Op::Delete(_), _, Some((at, first, count))) if *at == line && *first + *count == base => *count += 1,
                (Op::Delete(_), ..) => patch.deleted.push((line, base, 1)),
            }
        }
        patch
    }
}

impl Patch {
    /// Whether its positions lie within versions of these lengths. One read from the store is checked by this.
    pub(crate) fn fits(&self, base: usize, lines: usize) -> bool {
        self.added.iter().all(|&(first, count)| first.saturating_add(count) <= lines)
            && self.deleted.iter().all(|&(at, first, count)| at <= lines && first.saturating_add(count) <= base)
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = usize> {
        self.added.iter().flat_map(|&(first, count)| first..first + count)
    }

    pub(crate) fn deleted(&self) -> impl Iterator<Item = usize> {
        self.deleted.iter().flat_map(|&(_, first, count)| first..first + count)
    }

    /// Lines added and deleted, as a person counts them.
    pub(crate) fn size(&self, base: &[Line], lines: &[Line]) -> (usize, usize) {
        (
            self.added().filter(|&at| !is_header(lines[at])).count(),
            self.deleted().filter(|&at| !is_header(base[at])).count(),
        )
    }

    /// The version as it would be without these patches.
    pub(crate) fn without<'a>(patches: &[&Self], base: &[Line<'a>], lines: &[Line<'a>]) -> Vec<Line<'a>> {
        let mut dropped = vec![false; lines.len() + 1];
        patches.iter().flat_map(|patch| patch.added()).for_each(|at| dropped[at] = true);
        let mut deleted: Vec<_> = patches.iter().flat_map(|patch| &patch.deleted).collect();
        deleted.sort();
        deleted.dedup();
        let (mut deleted, mut result) = (deleted.into_iter().peekable(), Vec::new());
        for (at, is_dropped) in dropped.into_iter().enumerate() {
            while let Some(&(_, first, count)) = deleted.next_if(|run| run.0 == at) {
                result.extend(&base[first..first + count]);
            }
            result.extend(lines.get(at).filter(|_| !is_dropped));
        }
        result
    }

    /// How far another version bears out this patch.
    pub(crate) fn found_in(&self, base: &[Line], lines: &[Line], other: &[Line]) -> Found {
        // A brace or a blank line is anywhere, so those count only when there is nothing else.
        let is_telling =
            self.added().any(|at| has_letters(lines[at])) || self.deleted().any(|at| has_letters(base[at]));
        let counts = |line: Line| !is_telling || has_letters(line);
        let places = if self.added.is_empty() { Vec::new() } else { matched_by_letters(lines, other) };
        let kept = if self.deleted.is_empty() { Vec::new() } else { matched(base, other) };
        // Only its exact text tells a reindented line from the one that it replaced.
        let old: HashSet<usize> = self.deleted().filter_map(|at| kept[at]).collect();
        let is_there = |at: usize| places[at].is_some_and(|place| other[place] == lines[at] || !old.contains(&place));
        let added = self.added().filter(|&at| counts(lines[at])).map(is_there);
        let deleted = self.deleted().filter(|&at| counts(base[at])).map(|at| kept[at].is_none());
        let signs: Vec<bool> = added.chain(deleted).collect();
        Found { all: signs.iter().all(|&sign| sign), any: signs.contains(&true), places }
    }
}

pub(crate) struct Found {
    pub(crate) all: bool,
    pub(crate) any: bool,
    /// Where each line of the patch's own version is in the other.
    pub(crate) places: Vec<Option<usize>>,
}
