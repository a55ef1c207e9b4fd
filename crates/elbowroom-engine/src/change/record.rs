//! Recording one write to one file: who owns its lines now, and which changes it removed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::author::{Author, Manner};
use super::fate::Fates;
use super::news::Aftermath;
use super::row::Row;
use super::text::{Content, Hunk, Label, Likeness, Line, Op, Script, carried, has_letters, matched_by_letters};
use super::track::Track;
use super::version::Version;
use super::{Certainty, State};
use crate::Result;
use crate::engine::Tx;

/// How many removed changes of a file are looked for in each write, in case their lines have returned.
const RETURN_CANDIDATES: u32 = 12;

pub(crate) struct Write<'a> {
    pub(crate) content: &'a Content,
    pub(crate) author: &'a Author,
    /// What HEAD holds, where git has been asked.
    pub(crate) head: Option<&'a Content>,
    /// The file in the commits that HEAD has passed since the last scan.
    pub(crate) passed: &'a dyn Fn() -> Result<Vec<Content>>,
    /// Removed changes that this write means to bring back.
    pub(crate) returning: &'a [Row],
    /// The file that this one is a rename of, with its changes.
    pub(crate) renamed_from: Option<&'a Origin>,
    /// Whether this file's lines live on under another name.
    pub(crate) renamed_away: bool,
}

pub(crate) struct Origin {
    pub(crate) content: Content,
    pub(crate) owners: Vec<Option<Label>>,
    pub(crate) rows: Vec<Row>,
}

/// The changes of one file, while a write is worked out. Those that end up owning nothing are never stored.
pub(super) struct Ledger<'a> {
    pub(super) tx: &'a Tx<'a>,
    pub(super) rows: BTreeMap<Label, Row>,
    stored: HashMap<Label, Row>,
    blank: Row,
}

/// What becomes of the lines of a write's hunks, where it is not simply the author's doing.
#[derive(Default)]
pub(super) struct Lineage {
    /// The owners of added lines.
    owners: HashMap<usize, Label>,
    /// The changes that take the place of removed lines.
    heirs: HashMap<usize, Label>,
    /// Removed lines that live on in another form.
    pub(super) carried: HashMap<usize, Likeness>,
}

impl<'a> Write<'a> {
    pub(crate) fn new(content: &'a Content, author: &'a Author) -> Self {
        Self {
            content,
            author,
            head: None,
            passed: &|| Ok(Vec::new()),
            returning: &[],
            renamed_from: None,
            renamed_away: false,
        }
    }

    /// Brings `track` up to date, without saving it.
    pub(crate) fn record(&self, tx: &Tx, track: &mut Track, aftermath: &mut Aftermath) -> Result<()> {
        let old = Version::load(tx, &track.path, track.content)?;
        let (old_lines, new_lines) = (old.content.lines(), self.content.lines());
        let before = track.script(None, old_lines.len())?;
        let hunks = before.hunks_to(&old_lines, &new_lines);
        let mut ledger = Ledger::open(tx, track)?;
        let own = ledger.label(self.author, self.author.certainty);

        let mut lineage = Lineage::default();
        self.carry(&mut ledger, &mut lineage, &before, (&old_lines, &new_lines), &hunks);
        self.inherit(&mut ledger, &mut lineage, &new_lines, &hunks);
        let returned = self.welcome_back(&mut ledger, &mut lineage, track, (&old_lines, &new_lines), &hunks)?;
        let label_in = |labels: &HashMap<usize, Label>, at| labels.get(&at).copied().unwrap_or(own);
        let mut script = before.advance(&hunks, |at| label_in(&lineage.owners, at), |at| label_in(&lineage.heirs, at));

        for (row, remains) in returned
            .iter()
            .filter_map(|row| Some((row, row.remains.as_ref().filter(|remains| remains.base == track.base)?)))
        {
            script.reassign_deletions(own, row.id, &remains.patch.deleted().collect());
        }

        let content = old.save_next(tx, &track.path, self.content)?;
        let old_base = track.base;
        if let Some(head) = self.head {
            let base = if old_base == old.id { None } else { Some(Version::load(tx, &track.path, old_base)?) };
            let base_lines = base.as_ref().unwrap_or(&old).content.lines();
            track.script(Some(base_lines.len()), old_lines.len())?;
            script = script.anchor(
                &base_lines,
                &new_lines,
                &head.lines(),
                ledger.label(&Author::NOBODY, Certainty::Unknown),
            );
            track.base = old.save_next(tx, &track.path, head)?;
        }
        let fates = Fates {
            write: self,
            old: &old,
            old_base,
            before: &before,
            hunks: &hunks,
            lineage: &lineage,
            own,
            content,
            head_moved: track.base != old_base,
        };
        fates.settle(&mut ledger, &mut script, aftermath)?;

        (track.content, track.anchored) = (content, self.head.is_some());
        track.runs = if script.sizes().is_empty() { Vec::new() } else { script.to_runs() };
        let is_own_doing = |hunk: &Hunk| {
            hunk.new.clone().any(|at| !lineage.owners.contains_key(&at))
                || hunk.old.clone().any(|at| !lineage.heirs.contains_key(&at))
        };
        let wrote = hunks.iter().any(is_own_doing) && script.sizes().contains_key(&own);
        if let Some(row) = ledger.rows.get_mut(&own).filter(|_| wrote) {
            row.at = Some(tx.now);
            aftermath.wrote(self.author, &track.path);
        }
        returned.iter().for_each(|row| aftermath.returned(row));
        ledger.close(&script)
    }

    /// A formatter takes no line from its owner, and neither does a guess that only tweaks it.
    fn carry(
        &self,
        ledger: &mut Ledger,
        lineage: &mut Lineage,
        before: &Script,
        (old, new): (&[Line], &[Line]),
        hunks: &[Hunk],
    ) {
        let owners = before.owners();
        let is_certain = self.author.certainty == Certainty::Certain;
        let can_keep = |label: &Label| {
            ledger.rows.get(label).is_some_and(|row| !is_certain || row.session.as_deref() != self.author.id())
        };
        let keepers: HashSet<Label> =
            hunks.iter().flat_map(|hunk| &owners[hunk.old.clone()]).flatten().copied().filter(can_keep).collect();
        if keepers.is_empty() || self.author.manner == Manner::Undo {
            return;
        }
        for group in carried(old, new, hunks) {
            let held = group.old.iter().filter_map(|&at| owners[at]).filter(|label| keepers.contains(label));
            let Some(owner) = held.map(|label| &ledger.rows[&label]).max_by_key(|row| row.certainty) else { continue };
            if is_certain && group.likeness == Likeness::Tweaked {
                continue;
            }
            // One's own lines move to this turn, so that undoing it gives back their old form.
            let (old_label, certainty) = (owner.id, owner.certainty);
            let is_own = owner.session.is_some() && owner.session.as_deref() == self.author.id();
            let label = if is_own { ledger.label(self.author, certainty) } else { old_label };
            let likeness = if label == old_label { group.likeness } else { Likeness::Tweaked };
            lineage.owners.extend(group.new.iter().map(|&at| (at, label)));
            lineage.heirs.extend(group.old.iter().map(|&at| (at, label)));
            lineage.carried.extend(group.old.iter().map(|&at| (at, likeness)));
        }
    }

    /// Lines keep their owners through a rename.
    fn inherit(&self, ledger: &mut Ledger, lineage: &mut Lineage, new: &[Line], hunks: &[Hunk]) {
        let Some(origin) = self.renamed_from else { return };
        let (actor, actor_turn) = (self.author.id().map(str::to_owned), self.author.turn());
        let moved = |row: &Row| (row.id, ledger.draft(Row { actor: actor.clone(), actor_turn, ..row.clone() }));
        let labels: HashMap<Label, Label> = origin.rows.iter().map(moved).collect();
        let places = matched_by_letters(&origin.content.lines(), new);
        for (owner, place) in origin.owners.iter().zip(places) {
            if let Some((label, place)) =
                owner.and_then(|owner| labels.get(&owner)).zip(place.filter(|place| is_added(hunks, *place)))
            {
                lineage.owners.insert(place, *label);
            }
        }
    }

    /// Lines that return, as from a stash, belong to the changes that they were part of.
    fn welcome_back(
        &self,
        ledger: &mut Ledger,
        lineage: &mut Lineage,
        track: &Track,
        (old, new): (&[Line], &[Line]),
        hunks: &[Hunk],
    ) -> Result<Vec<Row>> {
        let (tx, mut returned) = (ledger.tx, Vec::new());
        if hunks.is_empty() {
            return Ok(returned);
        }
        let mut candidates = self.returning.to_vec();
        let states = [State::Lost, State::Superseded];
        for state in &states[..if matches!(self.author.manner, Manner::Unknown) { 2 } else { 1 }] {
            candidates.extend(Row::of_file(tx, &track.worktree, &track.path, *state, RETURN_CANDIDATES)?);
        }
        let mut taken = HashSet::new();
        for row in candidates {
            let Some(remains) = row.remains.as_ref().filter(|_| !ledger.rows.contains_key(&row.id)) else { continue };
            let Some((base, before)) = remains.versions(tx, &track.path)? else { continue };
            let (base, before) = (base.content.lines(), before.content.lines());
            let found = remains.patch.found_in(&base, &before, new);
            let added = remains.patch.added().filter_map(|at| found.places[at]);
            let added: Vec<usize> = added.filter(|at| is_added(hunks, *at) && !taken.contains(at)).collect();
            let texts: HashSet<Line> = remains.patch.deleted().map(|at| base[at]).collect();
            let removed: Vec<usize> =
                hunks.iter().flat_map(|hunk| hunk.old.clone()).filter(|&at| texts.contains(old[at])).collect();
            let is_telling =
                added.iter().any(|&at| has_letters(new[at])) || removed.iter().any(|&at| has_letters(old[at]));
            let has_no_letters = || {
                !remains.patch.added().any(|at| has_letters(before[at])) && !texts.iter().any(|line| has_letters(line))
            };
            if found.all && (is_telling || (added.len() + removed.len() > 0 && has_no_letters())) {
                taken.extend(added.iter().copied());
                lineage.owners.extend(added.into_iter().map(|at| (at, row.id)));
                lineage.heirs.extend(removed.into_iter().map(|at| (at, row.id)));
                ledger.stored.insert(row.id, row.clone());
                // It may come from a worktree that has been removed.
let worktree = track.worktree.clone();
ledger.rows.insert(row.id, Row { worktree, state: State::Present, remains: None, actor: None, ..row.clone() });
                returned.push(row);
            }
        }
        Ok(returned)
    }
}

fn is_added(hunks: &[Hunk], line: usize) -> bool {
    hunks.get(hunks.partition_point(|hunk| hunk.new.end <= line)).is_some_and(|hunk| hunk.new.contains(&line))
}

impl<'a> Ledger<'a> {
    fn open(tx: &'a Tx<'a>, track: &Track) -> Result<Self> {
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
    fn label(&mut self, author: &Author, certainty: Certainty) -> Label {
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

    fn close(mut self, script: &Script) -> Result<()> {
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
                None if self.stored.contains_key(id) => row.state = State::Committed,
                None => continue,
            }
            if self.stored.get(id) != Some(row) {
                row.save(self.tx)?;
            }
        }
        Ok(())
    }
}
