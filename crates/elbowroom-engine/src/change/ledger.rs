//! One file's changes, held in memory while a write is worked out.

use std::collections::{BTreeMap, HashMap};

use super::author::Author;
use super::row::Row;
use super::text::{Label, Op, Script};
use super::track::Track;
use super::{Certainty, State};
use crate::Result;
use crate::engine::Tx;

/// Changes that end up owning nothing are never stored.
pub(super) struct Ledger<'a> {
    pub(super) tx: &'a Tx<'a>,
    pub(super) rows: BTreeMap<Label, Row>,
    pub(super) stored: HashMap<Label, Row>,
    blank: Row,
}

impl<'a> Ledger<'a> {
    pub(super) fn open(tx: &'a Tx<'a>, track: &Track) -> Result<Self> {
        let present = if track.runs.is_empty() { Vec::new() } else { Row::present(tx, &track.worktree, &track.path)? };
        let blank = Row {
            id: Row::next_id(tx)?,
            worktree: track.worktree.clone(),
            path: track.path.clone(),
            state: State::Present,
            session: None,
            certainty: Certainty::Unknown,
            turn: 0,
            at: Some(tx.now),
            added: 0,
            deleted: 0,
            replaces: None,
            call: None,
            actor: None,
            actor_turn: 0,
            remains: None,
        };
        let stored: HashMap<_, _> = present.into_iter().map(|row| (row.id, row)).collect();
        Ok(Self { tx, rows: stored.clone().into_iter().collect(), stored, blank })
    }

    /// Adds a change of this file under a new id.
    pub(super) fn draft(&mut self, row: Row) -> Label {
        let Row { id, worktree, path, .. } = self.blank.clone();
        self.blank.id += 1;
        self.rows.insert(id, Row { id, worktree, path, ..row });
        id
    }

    /// The change that an author's lines of this turn belong to.
    pub(super) fn label(&mut self, author: &Author, certainty: Certainty) -> Label {
        let wanted = Row {
            session: author.id().map(str::to_owned),
            certainty,
            turn: author.turn(),
            call: author.call.clone(),
            ..self.blank.clone()
        };
        let key = |row: &Row| (row.session.clone(), row.certainty, row.turn, row.call.clone(), row.actor.is_none());
        let existing =
            self.rows.values().find(|row| row.turn == wanted.turn && key(row) == key(&wanted)).map(|row| row.id);
        existing.unwrap_or_else(|| self.draft(wanted))
    }

    /// Each session's changes, and its certain ones: what `commit` takes.
    pub(super) fn groups(&self) -> Vec<Vec<Label>> {
        let mut groups = BTreeMap::<_, Vec<Label>>::new();
        for row in self.rows.values() {
            groups.entry((&row.session, false)).or_default().push(row.id);
            groups
                .entry((&row.session, true))
                .or_default()
                .extend((row.certainty == Certainty::Certain).then_some(row.id));
        }
        groups.into_values().collect()
    }

    pub(super) fn close(mut self, script: &Script) -> Result<()> {
        let mut sizes = script.sizes();
        // A header is no line to a reader.
        for step in script.steps().take_while(|step| step.base == 0 || step.line == 0) {
            match (step.op, sizes.get_mut(&step.op.label().unwrap_or(0))) {
                (Op::Add(_), Some(size)) if step.line == 0 => size.0 -= 1,
                (Op::Delete(_), Some(size)) if step.base == 0 => size.1 -= 1,
                _ => {}
            }
        }
        for (id, row) in &mut self.rows {
            match sizes.get(id) {
                _ if row.state != State::Present => {}
                Some(&(added, deleted)) => (row.added, row.deleted) = (added as u32, deleted as u32),
                // It returned, but only as HEAD has it.
                None if let Some(stored) = self.stored.get(id) => {
                    *row = Row { state: State::Committed, ..stored.clone() }
                }
                None => continue,
            }
            if self.stored.get(id) != Some(row) {
                row.save(self.tx)?;
            }
        }
        Ok(())
    }
}
