//! Who owns which line: the way from a file's base (what HEAD holds) to its content, each step with its author.

use std::collections::{BTreeMap, HashSet};
use std::iter::repeat_n;

use super::{Hunk, Line, diff_blocks};

/// The id of a change.
pub(crate) type Label = i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    /// A line of the base that is still there.
    Keep,
    Add(Label),
    /// A line of the base that is gone.
    Delete(Label),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Script(pub(super) Vec<Op>);

/// An op, and the lines of the base and of the content that it stands at.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    pub(crate) op: Op,
    pub(crate) base: usize,
    pub(crate) line: usize,
}

impl Op {
    pub(crate) fn label(self) -> Option<Label> {
        match self {
            Self::Keep => None,
            Self::Add(label) | Self::Delete(label) => Some(label),
        }
    }
}

impl Step {
    pub(crate) fn text<'a>(&self, base: &[Line<'a>], lines: &[Line<'a>]) -> Line<'a> {
        if matches!(self.op, Op::Delete(_)) { base[self.base] } else { lines[self.line] }
    }
}

impl Script {
    pub(crate) fn unchanged(lines: usize) -> Self {
        Self(vec![Op::Keep; lines])
    }

    pub(crate) fn steps(&self) -> impl Iterator<Item = Step> {
        self.0.iter().scan((0, 0), |(base, line), &op| {
            let step = Step { op, base: *base, line: *line };
            *base += usize::from(!matches!(op, Op::Add(_)));
            *line += usize::from(!matches!(op, Op::Delete(_)));
            Some(step)
        })
    }

    /// How many lines the base and the content must have.
    pub(crate) fn lengths(&self) -> (usize, usize) {
        let count = |wanted: fn(&Op) -> bool| self.0.iter().filter(|op| wanted(op)).count();
        (count(|op| !matches!(op, Op::Add(_))), count(|op| !matches!(op, Op::Delete(_))))
    }

    /// The owner of each line of the content.
    pub(crate) fn owners(&self) -> Vec<Option<Label>> {
        self.0.iter().filter(|op| !matches!(op, Op::Delete(_))).map(|op| op.label()).collect()
    }

    /// How many lines each change adds and deletes, headers included.
    pub(crate) fn sizes(&self) -> BTreeMap<Label, (usize, usize)> {
        let mut sizes = BTreeMap::<_, (usize, usize)>::new();
        for run in self.0.chunk_by(|a, b| a == b) {
            match run[0] {
                Op::Keep => {}
                Op::Add(label) => sizes.entry(label).or_default().0 += run.len(),
                Op::Delete(label) => sizes.entry(label).or_default().1 += run.len(),
            }
        }
        sizes
    }

    /// The base with only the chosen changes made to it.
    pub(crate) fn project<'a>(
        &self,
        base: &[Line<'a>],
        lines: &[Line<'a>],
        chosen: impl Fn(Label) -> bool,
    ) -> Vec<Line<'a>> {
        let stays = |step: &Step| match step.op {
            Op::Keep => true,
            Op::Add(label) => chosen(label),
            Op::Delete(label) => !chosen(label),
        };
        self.steps().filter(stays).map(|step| step.text(base, lines)).collect()
    }

    pub(crate) fn relabel(&mut self, from: Label, to: Label) {
        for op in &mut self.0 {
            if let Op::Add(label) | Op::Delete(label) = op
                && *label == from
            {
                *label = to;
            }
        }
    }

    /// Gives some deletions of `from`, by their lines in the base, to another change.
    pub(crate) fn reassign_deletions(&mut self, from: Label, to: Label, lines: &HashSet<usize>) {
        let deletions = self.0.iter_mut().filter(|op| !matches!(op, Op::Add(_))).enumerate();
        deletions
            .filter(|(at, op)| **op == Op::Delete(from) && lines.contains(at))
            .for_each(|(_, op)| *op = Op::Delete(to));
    }

    /// Runs of steps that make one replacement: a change's deletions, and then the lines that it put in their place.
    pub(crate) fn blocks(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
        steps.chunk_by(|a, b| a.op.label() == b.op.label() && !matches!((a.op, b.op), (Op::Add(_), Op::Delete(_))))
    }

    /// The hunks from this script's content to `new`, placed so as to cut as few changes in two as can be.
    pub(crate) fn hunks_to(&self, old: &[Line], new: &[Line]) -> Vec<Hunk> {
        let owners = self.owners();
        let cuts =
            |at: usize| at > 0 && owners.get(at).is_some_and(|owner| owner.is_some() && *owner == owners[at - 1]);
        diff_blocks(old, new, |removed| {
            let unowned = owners[removed.clone()].iter().filter(|owner| owner.is_none()).count();
            unowned + usize::from(cuts(removed.start)) + usize::from(cuts(removed.end))
        })
    }

    /// The script after a write. `author` gives the owner of each added line, and `remover` the change that takes
    /// the place of each removed one.
    pub(crate) fn advance(
        &self,
        hunks: &[Hunk],
        author: impl Fn(usize) -> Label,
        remover: impl Fn(usize) -> Label,
    ) -> Self {
        let mut removed = vec![false; self.0.len()];
        // The lines to add once this many of the old lines have been passed.
        let mut additions = BTreeMap::<usize, Vec<Op>>::new();
        for hunk in hunks {
            removed[hunk.old.clone()].fill(true);
            for (offset, line) in hunk.new.clone().enumerate() {
                // Line for line where the counts agree, so that one of them can later be replaced alone.
                let after = if hunk.old.len() == hunk.new.len() { hunk.old.start + offset + 1 } else { hunk.old.end };
                additions.entry(after).or_default().push(Op::Add(author(line)));
            }
        }
        let mut ops = additions.remove(&0).unwrap_or_default();
        ops.reserve(self.0.len() + additions.len());
        for block in Self::blocks(&self.steps().collect::<Vec<_>>()) {
            // Whoever removes a whole replacement answers for the deletion that came with it.
            let mut added = block.iter().filter(|step| matches!(step.op, Op::Add(_)));
            let heir = added
                .clone()
                .next_back()
                .filter(|_| added.all(|step| removed[step.line]))
                .map(|last| remover(last.line));
            for step in block {
                match step.op {
                    Op::Delete(label) => {
                        ops.push(Op::Delete(heir.unwrap_or(label)));
                        continue;
                    }
                    Op::Keep if removed[step.line] => ops.push(Op::Delete(remover(step.line))),
                    Op::Add(_) if removed[step.line] => {}
                    op => ops.push(op),
                }
                ops.extend(additions.remove(&(step.line + 1)).into_iter().flatten());
            }
        }
        Self(ops)
    }

    /// Pairs of a label (zero to keep, negative to delete) and a count.
    pub(crate) fn to_runs(&self) -> Vec<(Label, usize)> {
        let signed = |op| if let Op::Delete(label) = op { -label } else { op.label().unwrap_or(0) };
        self.0.chunk_by(|a, b| a == b).map(|run| (signed(run[0]), run.len())).collect()
    }

    /// `None` for runs that no file within the limits could have.
    pub(crate) fn from_runs(runs: &[(Label, usize)]) -> Option<Self> {
        let total =
            runs.iter().try_fold(0usize, |total, run| total.checked_add(run.1)).filter(|total| *total < 1 << 20)?;
        let mut ops = Vec::with_capacity(total);
        for &(label, count) in runs {
            ops.extend(repeat_n(
                [Op::Delete(label.checked_neg()?), Op::Keep, Op::Add(label)][(label.signum() + 1) as usize],
                count,
            ));
        }
        Some(Self(ops))
    }
}
