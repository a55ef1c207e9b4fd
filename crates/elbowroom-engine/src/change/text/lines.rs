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

/// A line's letters, digits and operators, since `a - b` is no new form of `a + b`; all of a binary line.
pub(super) fn letters(line: Line) -> Vec<u8> {
    let is_binary = !is_header(line) && line.contains(&0);
    line.iter().copied().filter(|&byte| is_binary || is_letter(byte) || b"+-*/%<>=!&|^~?_".contains(&byte)).collect()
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
    // The histogram reads code better, and Myers is the one that stays quick on long, repetitive text.
    let algorithm = if old.len() + new.len() <= 4000 { Algorithm::Histogram } else { Algorithm::Myers };
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    let placed = |range: Range<u32>| start + range.start as usize..start + range.end as usize;
    diff.hunks().map(|hunk| Hunk { old: placed(hunk.before), new: placed(hunk.after) }).collect()
}

/// Like [`diff`], but a hunk that could lie in several places goes where `cost` of its old range is least and,
/// among those, where it is a whole block: `#[test]` belongs to the function below it, and `}` to the one above.
pub(crate) fn diff_blocks(old: &[Line], new: &[Line], cost: impl Fn(Range<usize>) -> usize) -> Vec<Hunk> {
    const FARTHEST: usize = 100;
    let mut hunks = diff(old, new);
    let mut floor = 0;
    for hunk in &mut hunks {
        let (lines, range) = if hunk.old.is_empty() { (new, &hunk.new) } else { (old, &hunk.old) };
        let room = if hunk.old.is_empty() || hunk.new.is_empty() { hunk.old.start.saturating_sub(floor) } else { 0 };
        let slack = (1..=room.min(FARTHEST)).take_while(|up| lines[range.start - up] == lines[range.end - up]).count();
        let raised = |range: &Range<usize>, up: usize| range.start - up..range.end - up;
        let rank =
            |&up: &usize| (cost(raised(&hunk.old, up)), tear(lines, range.start - up) + tear(lines, range.end - up));
        let up = if slack == 0 { 0 } else { (0..=slack).min_by_key(rank).unwrap_or(0) };
        *hunk = Hunk { old: raised(&hunk.old, up), new: raised(&hunk.new, up) };
        floor = hunk.old.end + 1;
    }
    hunks
}

/// How badly a cut above this line tears the text: least at a blank line, and more the deeper inside a block.
fn tear(lines: &[Line], at: usize) -> usize {
    let Some(below) = lines[at..].iter().take(8).find_map(|line| Some((indent(line)?, line))) else { return 0 };
    let is_at_gap = at <= 1 || indent(lines[at - 1]).is_none() || indent(lines[at]).is_none();
    let is_closer = below.1.trim_ascii().first().is_some_and(|byte| b")]}".contains(byte));
    2 * below.0 + usize::from(!is_at_gap) + 8 * usize::from(is_closer)
}

/// `None` for a blank line.
pub(crate) fn indent(line: Line) -> Option<usize> {
    let text = line.iter().position(|byte| !byte.is_ascii_whitespace())?;
    Some(line[..text].iter().map(|&byte| if byte == b'\t' { 4 } else { 1 }).sum())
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
