//! What became of the changes whose lines a write, or a move of HEAD, took away.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use super::author::{Author, Manner};
use super::ledger::Ledger;
use super::news::Aftermath;
use super::record::{Lineage, Write};
use super::row::{Remains, Row};
use super::text::{Content, Delta, Label, Likeness, Line, Op, Patch, Script, Step, has_letters, matched};
use super::version::{Version, VersionId, damaged};
use super::{Certainty, State, generated};
use crate::Result;

pub(super) struct Fates<'a> {
    pub(super) write: &'a Write<'a>,
    pub(super) old: &'a Version,
    pub(super) old_base: VersionId,
    /// The old base, or else the version from which that is loaded most cheaply.
    pub(super) at_hand: &'a Version,
    pub(super) before: &'a Script,
    pub(super) delta: &'a Delta<'a>,
    pub(super) lineage: &'a Lineage,
    /// The writer's own change.
    pub(super) own: Label,
    pub(super) content: VersionId,
    pub(super) head_moved: bool,
}

/// The part of one change that is gone.
#[derive(Default)]
struct Casualty {
    steps: Vec<Step>,
    /// Whether any of it is really missing, rather than reworded or mere punctuation.
    is_missed: bool,
    /// Whether the write put something else in its place.
    is_replaced: bool,
}

impl Fates<'_> {
    pub(super) fn settle(&self, ledger: &mut Ledger, script: &mut Script, aftermath: &mut Aftermath) -> Result<()> {
        let (had, has) = (self.before.sizes(), script.sizes());
        let owners = self.before.owners();
        let removed: HashSet<usize> =
            self.delta.hunks.iter().flat_map(|hunk| hunk.old.clone()).filter(|&at| owners[at].is_some()).collect();
        let shrank = |label: &Label| had.get(label).is_some_and(|had| has.get(label).is_none_or(|has| has.1 < had.1));
        if self.head_moved {
            // What a change replaced may be committed now. If not, the next replacement says so again.
            ledger.rows.values_mut().filter(|row| had.contains_key(&row.id)).for_each(|row| row.replaces = None);
        }
        if removed.is_empty() && !had.keys().any(shrank) {
            return Ok(());
        }

        let path = ledger.rows[&self.own].path.clone();
        let base = self.at_hand.other(ledger.tx, &path, self.old_base)?;
        let (base, Delta { old, new, .. }) = (base.content.lines(), self.delta);
        if self.before.lengths().0 != base.len() {
            return Err(damaged(&path));
        }
        let mut casualties = self.casualties(&removed, &shrank, &base);
        let passed = OnceCell::new();
        let new_owners = script.owners();
        let keeps_letters =
            |label| new_owners.iter().zip(*new).any(|(owner, line)| *owner == Some(label) && has_letters(line));

        for &label in had.keys() {
            let mut casualty = casualties.remove(&label).unwrap_or_default();
            let Some(row) =
                ledger.rows.get(&label).cloned().filter(|_| !casualty.steps.is_empty() || !has.contains_key(&label))
            else {
                continue;
            };
            let author = self.write.author;
            let state_by = |author| self.state(author, ledger, &row, &casualty, &base, &passed);
            let state = state_by(author)?;
            let is_in_doubt = state == State::Superseded
                && author.call.is_some()
                && author.call != row.call
                && state_by(&Author::NOBODY)? == State::Lost;
            // A stray brace that happens to match is not what is left of a change that was swept away.
            let is_swept =
                state == State::Lost && has.get(&label).is_none_or(|has| has.1 == 0) && !keeps_letters(label);
            let is_whole = is_swept || !has.contains_key(&label);
            if is_swept || casualty.steps.is_empty() {
                script.relabel(label, self.own);
                casualty.steps = self.before.steps().filter(|step| step.op.label() == Some(label)).collect();
            }
            let patch: Patch = casualty.steps.into_iter().collect();
            let (added, deleted) = patch.size(&base, old);
            let gone = Row {
                // An edit has no session until it reports.
                state: if is_in_doubt && author.session.is_none() { State::Lost } else { state },
                at: Some(ledger.tx.now),
                added: added as u32,
                deleted: deleted as u32,
                actor: author.id().map(str::to_owned).filter(|_| state != State::Committed),
                actor_turn: author.turn(),
                remains: Some(Remains {
                    base: self.old_base,
                    before: self.old.id,
                    after: self.content,
                    patch,
                    manner: author.manner,
                    call: author.call.clone().filter(|_| is_in_doubt),
                }),
                ..row.clone()
            };
            let id =
                if is_whole { ledger.rows.insert(label, gone).map_or(label, |row| row.id) } else { ledger.draft(gone) };
            if state == State::Lost {
                aftermath.lost(&ledger.rows[&id], author);
            }
            if casualty.is_replaced
                && state != State::Committed
                && row.session.is_some()
                && row.session.as_deref() != author.id()
            {
                ledger.rows.entry(self.own).and_modify(|own| own.replaces = row.session);
            }
        }
        Ok(())
    }

    fn casualties(
        &self,
        removed: &HashSet<usize>,
        shrank: &impl Fn(&Label) -> bool,
        base: &[Line],
    ) -> BTreeMap<Label, Casualty> {
        let Delta { old, new, hunks, .. } = *self.delta;
        let (kept_before, kept_now) = (OnceCell::new(), OnceCell::new());
        let is_back = |step: &Step| {
            matches!(step.op, Op::Delete(label) if shrank(&label))
                && !hunks.is_empty()
                && kept_now.get_or_init(|| matched(base, new))[step.base].is_some()
                && kept_before.get_or_init(|| matched(base, old))[step.base].is_none()
        };
        let is_replaced = |at: usize| !hunks[hunks.partition_point(|hunk| hunk.old.end <= at)].new.is_empty();
        let mut casualties = BTreeMap::<Label, Casualty>::new();
        for block in Script::blocks(&self.before.steps().collect::<Vec<_>>()) {
            let Some(label) = block[0].op.label() else { continue };
            let added = || block.iter().filter(|step| matches!(step.op, Op::Add(_)));
            // Going back to HEAD's own text is no reformatting, however alike the two are.
            let is_reverted = block.iter().any(is_back);
            let likeness = |step: &Step| self.lineage.carried.get(&step.line).copied().filter(|_| !is_reverted);
            let is_gone = |step: &Step| removed.contains(&step.line) && likeness(step) != Some(Likeness::Reformatted);
            let is_all_gone = added().next().is_some() && added().all(is_gone);
            for step in block {
                let is_add = matches!(step.op, Op::Add(_));
                if if is_add { is_gone(step) } else { is_all_gone || is_back(step) } {
                    let casualty = casualties.entry(label).or_default();
                    let is_missed = has_letters(step.text(base, old))
                        && (if is_add { likeness(step).is_none() } else { is_back(step) });
                    casualty.is_missed |= is_missed;
                    casualty.is_replaced |= is_missed && is_add && !is_reverted && is_replaced(step.line);
                    casualty.steps.push(*step);
                }
            }
        }
        casualties
    }

    fn state(
        &self,
        author: &Author,
        ledger: &Ledger,
        row: &Row,
        casualty: &Casualty,
        base: &[Line],
        passed: &OnceCell<Vec<Content>>,
    ) -> Result<State> {
        let Write { content, head, renamed_away, .. } = *self.write;
        let old = self.delta.old;
        if casualty.steps.is_empty() {
            return Ok(if self.head_moved { State::Committed } else { State::Superseded });
        }
        if author.manner == Manner::Targeted || renamed_away {
            return Ok(State::Superseded);
        }
        let patch: Patch = casualty.steps.iter().copied().collect();
        let holds = |commit: &Content| patch.found_in(base, old, &commit.lines()).all;
        if head.filter(|_| self.head_moved).is_some_and(holds) {
            return Ok(State::Committed);
        }
        if passed.get().is_none() {
            let _ = passed.set((self.write.passed)()?);
        }
        if passed.get().into_iter().flatten().any(|commit| commit.lines() != base && holds(commit)) {
            return Ok(State::Committed);
        }

        let is_own = author.is_one_with(ledger.tx, row)? && !self.may_be_by_hand(ledger, row, casualty);
        let is_wiped = content.form().is_none() || head == Some(content);
        let is_expected = author.session.is_none() && author.call.is_some() && !is_wiped;
        // A person typing, or a build running again, replaces guesses all the time.
        let is_routine = row.certainty != Certainty::Certain && author.certainty != Certainty::Certain && !is_wiped;
        let is_marker = |step: &Step| step.text(base, old).starts_with(b"<<<<<<< ");
        let is_resolved = row.certainty != Certainty::Certain && !is_wiped && casualty.steps.iter().any(is_marker);
        // Undoing a rename takes the lines that it had moved back to where they were.
        let is_moved_back = author.manner == Manner::Undo && row.actor.is_some();
        let is_missed = casualty.is_missed || is_wiped || author.certainty == Certainty::Certain;
        Ok(if is_own || is_expected || is_routine || is_resolved || is_moved_back || !is_missed {
            State::Superseded
        } else {
            State::Lost
        })
    }

    /// Whether lines, or their reverting, that are put down to a command could as well be a person's doing while it ran.
    fn may_be_by_hand(&self, ledger: &Ledger, row: &Row, casualty: &Casualty) -> bool {
        let Write { author, content, head, .. } = *self.write;
        let is_revert = head == Some(content) || author.manner == Manner::Discard;
        let is_guess = row.certainty == Certainty::Likely || (author.certainty == Certainty::Likely && is_revert);
        let is_unconfirmed = row.call.is_some() && row.call != author.call;
        // Builds make new files all the time, but not those that a command names.
        if !(is_unconfirmed || is_guess && self.old_base != 0) || generated::is_listed(ledger.tx, &row.path) {
            return false;
        }
        let (old, reformatted) = (self.delta.old, &self.delta.kinship().reformatted_old);
        let is_gone = |at: usize| has_letters(old[at]) && !reformatted.contains(&at);
        casualty.steps.iter().any(|step| matches!(step.op, Op::Add(_)) && is_gone(step.line))
    }
}
