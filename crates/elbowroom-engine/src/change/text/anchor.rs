//! Checking a script against what HEAD holds. Lines that no longer differ from it have no owner any more.
//!
//! A fresh diff may pair lines quite differently from how they were written, so it is the last resort.

use std::iter::repeat_n;

use super::{Hunk, Label, Line, Op, Script, Step, has_letters, matched};

impl Script {
    /// `groups` are the sets of changes that are likely to have been committed together. A difference that nobody
    /// is known to have made goes to `unknown`.
    pub(crate) fn anchor(
        &self,
        base: &[Line],
        lines: &[Line],
        head: &[Line],
        groups: &[Vec<Label>],
        unknown: Label,
    ) -> Self {
        if lines == head {
            return Self::unchanged(lines.len());
        }
        let is_committed = |group: &&Vec<Label>| self.project(base, lines, |label| group.contains(&label)) == head;
        match (base == head).then_some(&Vec::new()).or_else(|| groups.iter().find(is_committed)) {
            Some(group) => self.with_committed(group).without_reverts(head, lines),
            None => self.rediffed(base, lines, head, unknown),
        }
    }

    fn with_committed(&self, group: &[Label]) -> Self {
        let remaining = |&op: &Op| match op {
            Op::Add(label) if group.contains(&label) => Some(Op::Keep),
            Op::Delete(label) if group.contains(&label) => None,
            op => Some(op),
        };
        Self(self.0.iter().filter_map(remaining).collect())
    }

    /// Cancels the lines that were deleted and then written again in the same place.
    fn without_reverts(&self, base: &[Line], lines: &[Line]) -> Self {
        let mut ops = Vec::with_capacity(self.0.len());
        let steps: Vec<Step> = self.steps().collect();
        for region in steps.chunk_by(|a, b| (a.op == Op::Keep) == (b.op == Op::Keep)) {
            let (deleted, added): (Vec<&Step>, Vec<&Step>) =
                region.iter().partition(|step| matches!(step.op, Op::Delete(_)));
            let texts = |steps: &[&Step]| steps.iter().map(|step| step.text(base, lines)).collect::<Vec<_>>();
            let places = if deleted.is_empty() || added.is_empty() {
                Vec::new()
            } else {
                matched(&texts(&deleted), &texts(&added))
            };
            let pairs: Vec<(usize, usize)> =
                places.iter().enumerate().filter_map(|(at, place)| Some((at, (*place)?))).collect();
            // One author's new brace is not the brace that another deleted, unless more than that came back.
            let is_whole = pairs.len() == deleted.len() && pairs.len() == added.len();
            let is_telling = |&(old, new): &(usize, usize)| {
                deleted[old].op.label() == added[new].op.label() || has_letters(lines[added[new].line])
            };
            let runs =
                pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).filter(|run| is_whole || run.iter().any(is_telling));
            let (mut old, mut new, start) = (0, 0, ops.len());
            for &(next_old, next_new) in runs.flatten() {
                ops.extend(
                    deleted[old..next_old].iter().chain(&added[new..next_new]).map(|step| step.op).chain([Op::Keep]),
                );
                (old, new) = (next_old + 1, next_new + 1);
            }
            let rest =
                if ops.len() == start { region.iter().collect() } else { [&deleted[old..], &added[new..]].concat() };
            ops.extend(rest.iter().map(|step| step.op));
        }
        Self(ops)
    }

    fn rediffed(&self, base: &[Line], lines: &[Line], head: &[Line], unknown: Label) -> Self {
        let (owners, in_base, in_head) = (self.owners(), matched(head, base), matched(base, head));
        let of_base: Vec<Step> = self.steps().filter(|step| !matches!(step.op, Op::Add(_))).collect();
        let mut is_in_head = vec![false; lines.len()];
        of_base
            .iter()
            .filter(|step| step.op == Op::Keep)
            .for_each(|step| is_in_head[step.line] = in_head[step.base].is_some());
        // A line that nobody touched differs only because the diff pairs it anew, around somebody's moved block.
        let mover = self.sizes().into_iter().max_by_key(|(_, size)| size.0.min(size.1)).map(|(label, _)| label);

        let (mut ops, mut passed) = (Vec::with_capacity(self.0.len()), 0);
        for Hunk { old: added, new: deleted } in self.hunks_to(lines, head) {
            ops.extend(repeat_n(Op::Keep, added.start - passed));
            passed = added.end;
            let deleter = |at: usize| of_base[in_base[at]?].op.label();
            let neighbour = added.clone().find_map(|at| owners[at]).or_else(|| deleted.clone().find_map(deleter));
            let is_paired = added.len() == deleted.len();
            let author = |at: usize| {
                owners[at].or(neighbour.filter(|_| !has_letters(lines[at]))).or(mover.filter(|_| is_in_head[at]))
            };
            let mut adds = added.map(|at| Op::Add(author(at).unwrap_or(unknown)));
            for at in deleted {
                let partner = is_paired.then(|| adds.next()).flatten();
                let displaced =
                    mover.filter(|_| in_base[at].is_some() && (has_letters(head[at]) || neighbour.is_none()));
                ops.push(Op::Delete(
                    deleter(at).or(displaced).or(partner.and_then(Op::label)).or(neighbour).unwrap_or(unknown),
                ));
                ops.extend(partner);
            }
            ops.extend(adds);
        }
        ops.extend(repeat_n(Op::Keep, lines.len() - passed));
        Self(ops)
    }
}
