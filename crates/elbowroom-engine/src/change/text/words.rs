//! Checking a write against the words of the command that seems to have made it.
//!
//! A command may also write what it does not spell out, from a variable or another file. So its words can show that it
//! ran, but never that a new line is somebody else's.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Content, Delta, Line, Op, Script, Support, is_header};

/// A command may hold secrets, so only these bits of each word's hash are kept.
const KEPT_BITS: u64 = (1 << 20) - 1;
/// A command may replace part of a word. Parts of these lengths are looked for.
const PARTS: std::ops::RangeInclusive<usize> = 3..=32;
/// Past these, words tell too little and take too long.
const MOST_WORDS: usize = 4000;
const MOST_CHANGED_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Words(BTreeSet<u32>);

/// How many of the words that a line brings or takes are in the command.
#[derive(Clone, Copy, PartialEq)]
enum Mention {
    /// All of its words are on both sides of its hunk.
    Moot,
    None,
    Some,
    All,
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn mark(word: &[u8]) -> u32 {
    (xxh3_64(word) & KEPT_BITS) as u32
}

impl Words {
    pub(crate) fn of(command: &str) -> Option<Self> {
        let (text, mut marks) = (command.as_bytes(), BTreeSet::new());
        // A word may follow an escape such as `\n`.
        let escaped = text.split(|&byte| byte == b'\\').skip(1).filter_map(|rest| words(rest.get(1..)?).next());
        let fits = words(text).chain(escaped).all(|word| !marks.insert(mark(word)) || marks.len() <= MOST_WORDS);
        fits.then_some(Self(marks))
    }

    /// `script` leads from `base` to the old lines. What is set apart is uncommitted work that was reverted.
    pub(crate) fn support(&self, delta: &Delta, script: &Script, base: &[Line]) -> Support {
        let Delta { old, new, hunks, .. } = *delta;
        let changed = hunks.iter().flat_map(|hunk| old[hunk.old.clone()].iter().chain(&new[hunk.new.clone()]));
        if changed.map(|line| line.len()).sum::<usize>() > MOST_CHANGED_BYTES {
            return Support { may_hold_more: true, ..Support::default() };
        }
        let deleted = script.steps().filter(|step| matches!(step.op, Op::Delete(_)));
        let (owners, deleted) = (script.owners(), deleted.map(|step| base[step.base]).collect::<HashSet<Line>>());
        let reworded: HashSet<usize> = delta.kinship().groups.iter().flat_map(|group| &group.old).copied().collect();

        let (mut support, mut rest, mut passed) = (Support::default(), Vec::new(), 0);
        for hunk in hunks {
            let (removed, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            let (of_removed, of_added) = (self.mentions(removed, added), self.mentions(added, removed));
            let has = |mention| of_removed.contains(&mention) || of_added.contains(&mention);
            let is_back_to_head =
                hunk.old.clone().all(|at| owners[at].is_some()) && added.iter().all(|line| deleted.contains(line));
            rest.extend(&old[passed..hunk.old.start]);
            passed = hunk.old.end;
            if is_back_to_head && has(Mention::None) && !has(Mention::All) {
                rest.extend(added);
                continue;
            }
            support.has_run |= has(Mention::All);
            let adds_more = of_added.iter().any(|mention| matches!(mention, Mention::None | Mention::Some));
            support.may_hold_more |= adds_more;
            // Lines that were reverted where the command then added its own look like replaced ones.
            let adds_own = !adds_more && of_added.contains(&Mention::All);
            let is_reverted = |at: usize, mention| {
                adds_own && mention == Mention::None && owners[at].is_some() && !reworded.contains(&at)
            };
            rest.extend(
                hunk.old.clone().zip(&of_removed).filter(|(at, it)| !is_reverted(*at, **it)).map(|(at, _)| old[at]),
            );
        }
        rest.extend(&old[passed..]);
        Support { earlier: (rest != old).then(|| Content::from_lines(&rest)), ..support }
    }

    fn mentions(&self, lines: &[Line], opposite: &[Line]) -> Vec<Mention> {
        let kept: HashSet<&[u8]> = opposite.iter().flat_map(|line| words(line)).collect();
        let mention = |line: &Line| {
            let changed = words(line).filter(|word| !is_header(line) && !kept.contains(word));
            match changed.fold((0, 0), |(found, all), word| (found + usize::from(self.has(word)), all + 1)) {
                (_, 0) => Mention::Moot,
                (0, _) => Mention::None,
                (found, all) if found < all => Mention::Some,
                _ => Mention::All,
            }
        };
        lines.iter().map(mention).collect()
    }

    fn has(&self, word: &[u8]) -> bool {
        let start = &word[..word.len().min(*PARTS.end())];
        let parts = PARTS.flat_map(|length| start.windows(length));
        [word].into_iter().chain(parts).any(|part| self.0.contains(&mark(part)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::text::{Form, diff};

    #[test]
    fn words_show_that_a_command_ran_and_what_it_did_not_revert() {
        let file = |lines: &str| Content::new(Form::File, format!("{}\n", lines.replace(',', "\n")).as_bytes());
        // HEAD has `one,two,three`. Then come: has run, may hold more, and the file after somebody's revert.
        for (command, old, new, expected) in [
            ("sed s/two/2/", "one,two,three", "one,2,three", (true, false, None)),
            ("sed s/get/fetch/", "one,getUser()", "one,fetchUser()", (true, false, None)),
            (r"printf 'first\nsecond\n'", "one", "one,first,second", (true, false, None)),
            ("sed /debug/d", "one,debug(x),two,three", "one,two,three", (false, false, None)),
            ("sed s/30/60/", "one,300,30", "one,600,60", (true, true, None)),
            ("cat part", "one", "one,more", (false, true, None)),
            ("echo mine", "one", "one,typed,mine", (true, true, None)),
            ("sed s/one/1/", "one,two,peer", "1,two,three", (true, false, Some("one,two,three"))),
            ("sed s/one/1/", "one,two", "1,two,three", (true, false, Some("one,two,three"))),
            ("sed s/one/1/", "one,two,peer", "one,two,three", (false, false, Some("one,two,three"))),
            ("echo mine", "one,two,three,peer", "one,two,three,mine", (true, false, Some("one,two,three"))),
        ] {
            let files = ["one,two,three", old, new].map(file);
            let [base, old, new] = files.each_ref().map(Content::lines);
            let script = Script::unchanged(base.len()).advance(&diff(&base, &old), |_| 1, |_| 1);
            let found = Words::of(command).unwrap().support(&Delta::new(&old, &new, &diff(&old, &new)), &script, &base);
            let expected = (expected.0, expected.1, expected.2.map(file));
            assert_eq!((found.has_run, found.may_hold_more, found.earlier), expected, "{command}");
        }
    }
}
