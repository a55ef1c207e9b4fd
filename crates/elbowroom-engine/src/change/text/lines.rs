//! Comparing lists of lines.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

use super::Form;

/// With its newline, if it has one.
pub(crate) type Line<'a> = &'a [u8];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub(crate) old: Range<usize>,
    pub(crate) new: Range<usize>,
}

pub(crate) fn is_header(line: Line) -> bool {
    Form::ALL.iter().any(|form| form.header() == line)
}

/// What a formatter leaves alone. Every byte beyond ASCII counts, so this holds in any encoding.
pub(super) fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A line's letters and digits; all of a binary one.
pub(super) fn letters(line: Line) -> Vec<u8> {
    let is_binary = !is_header(line) && line.contains(&0);
    line.iter().copied().filter(|&byte| is_binary || is_letter(byte)).collect()
}

pub(crate) fn has_letters(line: Line) -> bool {
    !is_header(line) && line.iter().any(|&byte| byte == 0 || is_letter(byte))
}

/// Where a hunk could lie in several places, it lies as far down as it can.
pub(crate) fn diff<T: Hash + Eq + Copy>(old: &[T], new: &[T]) -> Vec<Hunk> {
    // Most writes touch one spot, and then nothing needs hashing.
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[..old.len() - tail], &new[..new.len() - tail]);

    let mut input =
        InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.len() + new.len()) };
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let placed = |range: Range<u32>| start + range.start as usize..start + range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: placed(hunk.before), new: placed(hunk.after) }).collect()
}

/// For each line of `old`, its place in `new` if it is still there.
pub(crate) fn matched<T: Hash + Eq + Copy>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    let mut places = Vec::with_capacity(old.len());
    let end = Hunk { old: old.len()..old.len(), new: new.len()..new.len() };
    for hunk in diff(old, new).into_iter().chain([end]) {
        let unchanged = hunk.old.start - places.len();
        places.extend((hunk.new.start - unchanged..hunk.new.start).map(Some));
        places.resize(hunk.old.end, None);
    }
    places
}

/// Like [`matched`], but a line that was only reformatted is still there.
pub(crate) fn matched_by_letters(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let key = |line: &Line| {
        xxhash_rust::xxh3::xxh3_64(&if has_letters(line) { letters(line) } else { line.trim_ascii().to_vec() })
    };
    matched(&old.iter().map(key).collect::<Vec<_>>(), &new.iter().map(key).collect::<Vec<_>>())
}
