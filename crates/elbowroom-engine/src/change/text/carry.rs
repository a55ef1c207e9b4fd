//! Recognising the lines of a write that are only new forms of lines that it removed.

use std::collections::{HashMap, HashSet, VecDeque};

use super::lines::{is_letter, letters};
use super::{Hunk, Line, has_letters, is_header};

/// How many removed lines are tried as the origin of one added line.
const CANDIDATES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Likeness {
    /// The same letters and digits: indented, wrapped, joined or moved.
    Reformatted,
    /// Most of the same words.
    Tweaked,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Group {
    pub(crate) old: Vec<usize>,
    pub(crate) new: Vec<usize>,
    pub(crate) likeness: Likeness,
}

struct Grouping {
    groups: Vec<Group>,
    of_old: HashMap<usize, usize>,
    of_new: HashMap<usize, usize>,
}

pub(crate) fn carried(old: &[Line], new: &[Line], hunks: &[Hunk]) -> Vec<Group> {
    let mut grouping = Grouping { groups: Vec::new(), of_old: HashMap::new(), of_new: HashMap::new() };
    let with_letters = |lines: &[Line], places: Vec<usize>| -> Vec<(usize, Vec<u8>)> {
        places.into_iter().filter(|&at| has_letters(lines[at])).map(|at| (at, letters(lines[at]))).collect()
    };
    // Across all hunks, since a diff cuts one reformatted passage wherever a blank line or a brace stays.
    let removed = with_letters(old, hunks.iter().flat_map(|hunk| hunk.old.clone()).collect());
    let added = with_letters(new, hunks.iter().flat_map(|hunk| hunk.new.clone()).collect());
    grouping.find_reformatted(&removed, &added);
    for hunk in hunks {
        grouping.find_tweaked(old, new, hunk);
        grouping.place_punctuation(old, new, hunk);
    }
    grouping.groups
}

impl Grouping {
    fn add(&mut self, old: Vec<usize>, new: Vec<usize>, likeness: Likeness) {
        self.of_old.extend(old.iter().map(|&at| (at, self.groups.len())));
        self.of_new.extend(new.iter().map(|&at| (at, self.groups.len())));
        self.groups.push(Group { old, new, likeness });
    }

    fn find_reformatted(&mut self, removed: &[(usize, Vec<u8>)], added: &[(usize, Vec<u8>)]) {
        let mut by_letters: HashMap<&[u8], VecDeque<usize>> = HashMap::new();
        for (index, (_, letters)) in removed.iter().enumerate() {
            by_letters.entry(letters).or_default().push_back(index);
        }
        let (mut next_removed, mut next_added) = (0, 0);
        while let Some((_, letters)) = added.get(next_added) {
            let is_free = |index: &usize| !self.of_old.contains_key(&removed[*index].0);
            let moved =
                by_letters.get_mut(&letters[..]).and_then(|same| std::iter::from_fn(|| same.pop_front()).find(is_free));
            let nearby = (next_removed..removed.len()).take(CANDIDATES).filter(is_free);
            let found = moved.map(|start| (start, (1, 1))).or_else(|| {
                nearby
                    .filter_map(|start| Some((start, same_letters(&removed[start..], &added[next_added..])?)))
                    .find(|(start, (count, _))| (*start..start + count).all(|index| is_free(&index)))
            });
            let Some((start, (old_count, new_count))) = found else {
                next_added += 1;
                continue;
            };
            let places = |lines: &[(usize, Vec<u8>)]| lines.iter().map(|line| line.0).collect();
            let (old, new) = (&removed[start..start + old_count], &added[next_added..next_added + new_count]);
            self.add(places(old), places(new), Likeness::Reformatted);
            (next_removed, next_added) = (start + old_count, next_added + new_count);
        }
    }

    fn find_tweaked(&mut self, old: &[Line], new: &[Line], hunk: &Hunk) {
        let mut left: VecDeque<usize> = hunk.new.clone().filter(|at| !self.of_new.contains_key(at)).collect();
        for at in hunk.old.clone() {
            if self.of_old.contains_key(&at) || old[at].contains(&0) {
                continue;
            }
            let ours = words(old[at]);
            let is_alike = |other: &usize| {
                let theirs = words(new[*other]);
                3 * ours.intersection(&theirs).count() > 2 * ours.len().max(theirs.len())
            };
            if let Some(position) = left.iter().take(CANDIDATES).position(is_alike) {
                self.add(vec![at], vec![left[position]], Likeness::Tweaked);
                left.drain(..=position);
            }
        }
    }

    /// Lines without letters pair up in order, and the rest go with the line above, where a hunk brings nothing new.
    fn place_punctuation(&mut self, old: &[Line], new: &[Line], hunk: &Hunk) {
        let loose_old: Vec<usize> = hunk.old.clone().filter(|at| !self.of_old.contains_key(at)).collect();
        let loose_new: Vec<usize> = hunk.new.clone().filter(|at| !self.of_new.contains_key(at)).collect();
        if loose_old.iter().any(|&at| has_letters(old[at])) || loose_new.iter().any(|&at| has_letters(new[at])) {
            return;
        }
        let mut left = &loose_new[..];
        for at in loose_old {
            let bare = |line: Line| if is_header(line) { vec![0] } else { line.trim_ascii().to_vec() };
            match left.iter().take(CANDIDATES).position(|&other| bare(new[other]) == bare(old[at])) {
                Some(position) => {
                    self.add(vec![at], vec![left[position]], Likeness::Reformatted);
                    left = &left[position + 1..];
                }
                None => join_line_above(&mut self.of_old, at, |group| self.groups[group].old.push(at)),
            }
        }
        for at in loose_new {
            if !self.of_new.contains_key(&at) {
                join_line_above(&mut self.of_new, at, |group| self.groups[group].new.push(at));
            }
        }
    }
}

fn join_line_above(groups: &mut HashMap<usize, usize>, at: usize, join: impl FnOnce(usize)) {
    if let Some(&group) = at.checked_sub(1).and_then(|above| groups.get(&above)) {
        groups.insert(at, group);
        join(group);
    }
}

/// How many lines from the start of each list spell the same letters, if any number does.
fn same_letters(old: &[(usize, Vec<u8>)], new: &[(usize, Vec<u8>)]) -> Option<(usize, usize)> {
    let (mut ours, mut theirs) = (&old.first()?.1[..], &new.first()?.1[..]);
    let mut counts = (1, 1);
    loop {
        let shared = ours.len().min(theirs.len());
        (ours[..shared] == theirs[..shared]).then_some(())?;
        (ours, theirs) = (&ours[shared..], &theirs[shared..]);
        match (ours.is_empty(), theirs.is_empty()) {
            (true, true) => return Some(counts),
            (true, false) => (ours, counts.0) = (&old.get(counts.0)?.1, counts.0 + 1),
            _ => (theirs, counts.1) = (&new.get(counts.1)?.1, counts.1 + 1),
        }
    }
}

fn words(line: Line<'_>) -> HashSet<&[u8]> {
    line.split(|&byte| !is_letter(byte)).filter(|word| !word.is_empty()).take(64).collect()
}
