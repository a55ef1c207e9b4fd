//! A three-way merge that is exact to the line. Unlike git's, it lets changes that merely touch both stand,
//! since two authors appending to one list is the everyday case.

use super::{Form, Hunk, Line, diff_blocks};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnConflict {
    Fail,
    TakeTheirs,
}

/// `ours` with the changes from `base` to `theirs` made to it as well; `None` on a conflict.
pub(crate) fn merge<'a>(
    base: &[Line<'a>],
    ours: &[Line<'a>],
    theirs: &[Line<'a>],
    on_conflict: OnConflict,
) -> Option<Vec<Line<'a>>> {
    let conflict = || (on_conflict == OnConflict::TakeTheirs).then(|| theirs.to_vec());
    if base == theirs || ours == theirs {
        return Some(ours.to_vec());
    }
    // Lines cannot come back into a file that is gone, so the file comes back with them.
    if base == ours || ours.is_empty() {
        return Some(theirs.to_vec());
    }
    let is_binary =
        |lines: &[Line]| lines.get(1).is_some_and(|line| line.contains(&0) || lines[0] == Form::Link.header());
    if theirs.is_empty() || is_binary(ours) || is_binary(theirs) {
        return conflict();
    }

    let own = diff_blocks(base, ours, |_| 0);
    let mut overruled = vec![false; own.len()];
    let mut edits = Vec::new();
    'theirs: for hunk in diff_blocks(base, theirs, |_| 0) {
        let wanted = &theirs[hunk.new.clone()];
        let first = own.partition_point(|other| other.old.end < hunk.old.start);
        for (index, other) in
            own.iter().enumerate().skip(first).take_while(|(_, other)| other.old.start <= hunk.old.end)
        {
            let present = &ours[other.new.clone()];
            if covers(other, &hunk) && is_within(wanted, present) && (present.is_empty() || !wanted.is_empty()) {
                continue 'theirs;
            }
            let is_outgrown = other.old == hunk.old && !present.is_empty() && is_within(present, wanted);
            let both_created = base.is_empty();
            let clashes = both_created || (other.old.start < hunk.old.end && hunk.old.start < other.old.end);
            // Adding between lines that the other side only removed, or removing them too, contradicts nothing.
            let is_harmless = present.is_empty() && (hunk.old.is_empty() || wanted.is_empty());
            if is_outgrown || (clashes && !is_harmless) {
                (is_outgrown || on_conflict == OnConflict::TakeTheirs).then_some(())?;
                overruled[index] = true;
            }
        }
        edits.push((hunk.old, 1, wanted));
    }
    let standing = own.iter().zip(overruled).filter(|(_, overruled)| !overruled);
    edits.extend(standing.map(|(hunk, _)| (hunk.old.clone(), 0, &ours[hunk.new.clone()])));
    edits.sort_by_key(|(range, side, _)| (range.start, range.end, *side));

    let (mut merged, mut passed) = (Vec::new(), 0);
    for (range, _, lines) in edits {
        merged.extend(&base[passed..range.start.max(passed)]);
        merged.extend(lines);
        passed = passed.max(range.end);
    }
    merged.extend(&base[passed..]);
    Some(merged)
}

fn covers(outer: &Hunk, inner: &Hunk) -> bool {
    outer.old.start <= inner.old.start && inner.old.end <= outer.old.end
}

/// Whether `all` holds `some` in order.
fn is_within(some: &[Line], all: &[Line]) -> bool {
    let mut rest = all.iter();
    some.iter().all(|line| rest.any(|other| other == line))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let lines = |text: &str| text.bytes().map(|byte| vec![byte]).collect::<Vec<_>>();
        let owned = [lines(base), lines(ours), lines(theirs)];
        let [base, ours, theirs] = owned.each_ref().map(|lines| lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
        merge(&base, &ours, &theirs, OnConflict::Fail).map(|lines| String::from_utf8(lines.concat()).unwrap())
    }

    #[test]
    fn each_letter_stands_for_a_line() {
        for (base, ours, theirs, expected) in [
            ("abc", "Abc", "aBc", Some("ABc")),
            ("abc", "abcx", "abcy", Some("abcxy")),
            ("abc", "abcxy", "abcy", Some("abcxy")),
            ("abc", "abcy", "abcxy", Some("abcxy")),
            ("abc", "ABc", "aBc", Some("ABc")),
            ("abc", "aXc", "aYc", None),
            ("abc", "aXc", "ac", None),
            ("abc", "ac", "aYc", None),
            ("abcd", "ad", "abxcd", Some("axd")),
            ("abcd", "aXd", "abxcd", None),
            ("abcd", "acd", "ad", Some("ad")),
            ("abc", "", "abcx", Some("abcx")),
            ("abc", "abcx", "", None),
            ("", "ab", "ac", None),
            ("", "a", "ac", Some("ac")),
        ] {
            assert_eq!(merged(base, ours, theirs).as_deref(), expected, "{base} {ours} {theirs}");
        }
    }
}
