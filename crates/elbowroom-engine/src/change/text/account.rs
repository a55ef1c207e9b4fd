//! Telling a call's own changes to a file from what somebody else did there while it waited or ran.
//!
//! An edit, a patch or a `sed` script holds the words that it writes. That is true of every client and tool, where their
//! ways of matching and replacing all differ.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Content, Delta, Label, Line, is_header};

/// A command may hold secrets, so only these bits of each word's hash are kept.
const KEPT_BITS: u64 = (1 << 20) - 1;
/// A call may replace part of a word. Parts of these lengths are looked for.
const PARTS: std::ops::RangeInclusive<usize> = 3..=32;
/// Past these, words tell too little and take too long.
const MOST_WORDS: usize = 4000;
const MOST_LINES: usize = 5000;

/// The words of a call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Account {
    words: BTreeSet<u32>,
    /// Whether they include all that it removes, as an edit's do. A command may delete by number or by pattern.
    pub(crate) is_complete: bool,
}

/// How much of a write an account bears out.
#[derive(Debug, PartialEq)]
pub(crate) enum Support {
    /// No changed line has its words, so either it was not the call's, or the call does not say what it writes.
    Nothing,
    /// With the file as the rest alone would have left it.
    Part(Content),
    All,
}

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Own,
    Stray,
    /// Its words are on both sides of its hunk.
    Unchanged,
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn mark(word: &[u8]) -> u32 {
    (xxh3_64(word) & KEPT_BITS) as u32
}

impl Account {
    pub(crate) fn of(text: &str, is_complete: bool) -> Option<Self> {
        // A word may follow an escape such as `\n`.
        let escaped = text.as_bytes().split(|&byte| byte == b'\\').filter_map(|rest| words(rest.get(1..)?).next());
        let mut marks = BTreeSet::new();
        let fits =
            words(text.as_bytes()).chain(escaped).all(|word| !marks.insert(mark(word)) || marks.len() <= MOST_WORDS);
        fits.then_some(Self { words: marks, is_complete })
    }

    /// `owners` are those of the old lines.
    pub(crate) fn support(&self, delta: &Delta, owners: &[Option<Label>]) -> Support {
        let Delta { old, new, hunks, .. } = *delta;
        if new.is_empty() || hunks.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum::<usize>() > MOST_LINES {
            return Support::Nothing;
        }
        let (mut rest, mut passed, mut has_own, mut has_stray) = (Vec::new(), 0, false, false);
        for hunk in hunks {
            let (removed, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
            let (mut of_removed, of_added) = (self.find(removed, added), self.find(added, removed));
            let is_own = of_removed.contains(&Finding::Own) || of_added.contains(&Finding::Own);
            for (finding, owner) in of_removed.iter_mut().zip(&owners[hunk.old.clone()]) {
                // HEAD's lines cannot be lost, and a call that replaces one seldom spells all of it.
                if owner.is_none() && (is_own || !self.is_complete) {
                    *finding = Finding::Unchanged;
                }
            }
            let is_stray = of_removed.contains(&Finding::Stray) || of_added.contains(&Finding::Stray);
            (has_own, has_stray) = (has_own || is_own, has_stray || is_stray);
            rest.extend(&old[passed..hunk.old.start]);
            passed = hunk.old.end;
            if is_stray && !is_own {
                rest.extend(added);
                continue;
            }
            for at in 0..removed.len().max(added.len()) {
                rest.extend(removed.get(at).filter(|_| of_removed[at] != Finding::Stray));
                rest.extend(added.get(at).filter(|_| of_added[at] == Finding::Stray));
            }
        }
        rest.extend(&old[passed..]);
        match (has_own, has_stray) {
            (false, _) => Support::Nothing,
            (true, false) => Support::All,
            (true, true) => Support::Part(Content::from_lines(&rest)),
        }
    }

    /// Judges one side of a hunk by the words that its other side lacks. A bracket or a blank goes with the line above.
    fn find(&self, lines: &[Line], opposite: &[Line]) -> Vec<Finding> {
        let kept: HashSet<&[u8]> = opposite.iter().flat_map(|line| words(line)).collect();
        let mut finding = Finding::Unchanged;
        let judge = |line: &Line| {
            if !is_header(line) && words(line).next().is_some() {
                let mut changed = words(line).filter(|word| !kept.contains(word)).peekable();
                finding = match (changed.peek().is_some(), changed.all(|word| self.has(word))) {
                    (false, _) => Finding::Unchanged,
                    (true, true) => Finding::Own,
                    (true, false) => Finding::Stray,
                };
            }
            finding
        };
        lines.iter().map(judge).collect()
    }

    fn has(&self, word: &[u8]) -> bool {
        let start = &word[..word.len().min(*PARTS.end())];
        let parts = PARTS.flat_map(|length| start.windows(length));
        [word].into_iter().chain(parts).any(|part| self.words.contains(&mark(part)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::text::{Form, diff};

    /// Lines are given with commas between them. Those that start with a capital are uncommitted.
    fn support(call: &str, old: &str, new: &str) -> String {
        let file = |lines: &str| Content::new(Form::File, format!("{}\n", lines.replace(',', "\n")).as_bytes());
        let (old, new) = (file(old), file(new));
        let (old, new) = (old.lines(), new.lines());
        let owners: Vec<_> = old.iter().map(|line| line[0].is_ascii_uppercase().then_some(1)).collect();
        let account = Account::of(call, call.starts_with("edit")).unwrap();
        match account.support(&Delta::new(&old, &new, &diff(&old, &new)), &owners) {
            Support::Part(rest) => String::from_utf8_lossy(rest.body()).trim_end().replace('\n', ","),
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn a_calls_own_changes_are_borne_out() {
        for (call, old, new) in [
            ("edit two 2", "one,two,three", "one,2,three"),
            ("edit getUser getAccount", "getUserName(),x,getUser()", "getAccountName(),x,getAccount()"),
            ("edit Old", "one,Old,three", "one,three"),
            ("edit b run", "a,b,c;d", "a,run(,),c; d"),
            (r"printf 'first\nsecond\n' >> f", "one", "one,first,second"),
            ("sed -e 1d -e s/three/3/ f", "one,two,three", "two,3"),
            ("sed 's/.*two.*/deux/' f", "one,the two of them", "one,deux"),
        ] {
            assert_eq!(support(call, old, new), "All", "{call}");
        }
    }

    #[test]
    fn what_others_did_meanwhile_is_set_apart() {
        for (call, old, new, rest) in [
            ("edit one 1", "one,two,three", "1,two,typed", "one,two,typed"),
            ("edit one 1", "one,two,three", "1,two", "one,two"),
            ("edit one 1", "one,two,Peers", "1,two,three", "one,two,three"),
            ("edit one 1", "one,two,Call(a b)", "1,two,Call(a)", "one,two,Call(a)"),
            ("echo mine >> f", "one", "one,typed {,},mine", "one,typed {,}"),
            ("echo mine >> f", "one,Peers", "one,mine", "one"),
        ] {
            assert_eq!(support(call, old, new), rest, "{call}: {new}");
        }
    }

    #[test]
    fn a_call_that_spells_no_change_bears_out_nothing() {
        assert_eq!(support("cat part >> f", "one", "one,more"), "Nothing");
        assert_eq!(support("sed s/one/1/ f", "one", "one,typed"), "Nothing");
    }
}
