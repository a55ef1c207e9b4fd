//! Recording one write to one file: who owns its lines now, and which changes it removed.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::author::{Author, Manner};
use super::fate::Fates;
use super::ledger::Ledger;
use super::news::Aftermath;
use super::row::Row;
use super::text::{Content, Delta, Hunk, Label, Likeness, Line, Script, has_letters, matched_by_letters};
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
    /// The track's base, if it has been loaded already.
    pub(crate) base: Option<&'a Version>,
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
            base: None,
            passed: &|| Ok(Vec::new()),
            returning: &[],
            renamed_from: None,
            renamed_away: false,
        }
    }

    /// Brings `track` up to date, without saving it.
    pub(crate) fn record(&self, tx: &Tx, track: &mut Track, aftermath: &mut Aftermath) -> Result<()> {
        let nothing = Version::default();
        let old = self.base.unwrap_or(&nothing).other(tx, &track.path, track.content)?;
        let (old_lines, new_lines) = (old.content.lines(), self.content.lines());
        let before = track.script(None, old_lines.len())?;
        let hunks = before.hunks_to(&old_lines, &new_lines);
        let delta = Delta::new(&old_lines, &new_lines, &hunks);
        let mut ledger = Ledger::open(tx, track)?;
        let own = ledger.label(self.author, self.author.certainty);

        let mut lineage = Lineage::default();
        self.carry(&mut ledger, &mut lineage, &before, &delta);
        self.inherit(&mut ledger, &mut lineage, own, &delta);
        let returned = self.welcome_back(&mut ledger, &mut lineage, track, &delta)?;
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
        let mut at_hand = Cow::Borrowed(self.base.unwrap_or(&old));
        if let Some(head) = self.head {
            at_hand = self.base.unwrap_or(&old).other(tx, &track.path, old_base)?;
            let base_lines = at_hand.content.lines();
            track.script(Some(base_lines.len()), old_lines.len())?;
            let unknown = ledger.label(&Author::NOBODY, Certainty::Unknown);
            script = script.anchor(&base_lines, &new_lines, &head.lines(), &ledger.groups(), unknown);
            track.base = old.save_next(tx, &track.path, head)?;
        }
        let fates = Fates {
            write: self,
            old: &old,
            old_base,
            at_hand: &at_hand,
            before: &before,
            delta: &delta,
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
    fn carry(&self, ledger: &mut Ledger, lineage: &mut Lineage, before: &Script, delta: &Delta) {
        let Delta { old, new, hunks, .. } = *delta;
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
        let (groups, reformatted) = (&delta.kinship().groups, &delta.kinship().reformatted_new);
        let brings_new: Vec<bool> = hunks
            .iter()
            .map(|hunk| hunk.new.clone().any(|at| has_letters(new[at]) && !reformatted.contains(&at)))
            .collect();
        let is_beside_new = |at: usize| {
            self.author.manner == Manner::Targeted && brings_new[hunks.partition_point(|hunk| hunk.new.end <= at)]
        };
        for group in groups {
            let held = group.old.iter().filter_map(|&at| owners[at]).filter(|label| keepers.contains(label));
            let Some(owner) = held.map(|label| &ledger.rows[&label]).max_by_key(|row| row.certainty) else { continue };
            // A comma or an indent that makes way for the author's own new lines is a part of that edit.
            let is_altered = || {
                !group
                    .old
                    .iter()
                    .map(|&at| old[at].trim_ascii_end())
                    .eq(group.new.iter().map(|&at| new[at].trim_ascii_end()))
            };
            if is_certain
                && (group.likeness == Likeness::Tweaked
                    || (group.new.iter().any(|&at| is_beside_new(at)) && is_altered()))
            {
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
            // Lines of two authors that were joined into one can only be committed one after the other.
            for &at in group.old.iter().filter(|&&at| has_letters(old[at])) {
                let session = |label| ledger.rows.get(&label).and_then(|row| row.session.clone());
                if let Some(other) = owners[at].and_then(session).filter(|other| Some(other) != session(label).as_ref())
                {
                    lineage.carried.insert(at, Likeness::Tweaked);
                    ledger.rows.entry(label).and_modify(|row| row.replaces = Some(other));
                }
            }
        }
    }

    /// Lines keep their owners through a rename.
    fn inherit(&self, ledger: &mut Ledger, lineage: &mut Lineage, own: Label, delta: &Delta) {
        let Some(origin) = self.renamed_from else { return };
        let (actor, actor_turn) = (self.author.id().map(str::to_owned), self.author.turn());
        let moved = |row: &Row| (row.id, ledger.draft(Row { actor: actor.clone(), actor_turn, ..row.clone() }));
        let labels: HashMap<Label, Label> = origin.rows.iter().map(moved).collect();
        // What others had deleted is missing under the new name too, with no base there to show it against.
        let deleter = origin.rows.iter().find(|row| row.deleted > 0 && row.session.is_some() && row.session != actor);
        ledger.rows.entry(own).and_modify(|own| own.replaces = deleter.and_then(|row| row.session.clone()));
        let places = matched_by_letters(&origin.content.lines(), delta.new);
        for (owner, place) in origin.owners.iter().zip(places) {
            if let Some((label, place)) =
                owner.and_then(|owner| labels.get(&owner)).zip(place.filter(|place| delta.is_added(*place)))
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
        delta: &Delta,
    ) -> Result<Vec<Row>> {
        let Delta { old, new, hunks, .. } = *delta;
        let (tx, mut returned) = (ledger.tx, Vec::new());
        if hunks.is_empty() {
            return Ok(returned);
        }
        let mut candidates = self.returning.to_vec();
        // Git brings back more than what was lost: one's own stash, or a commit that is reset.
        let states = [State::Lost, State::Superseded, State::Committed];
        for state in &states[..if self.author.manner == Manner::Unknown { 3 } else { 1 }] {
            candidates.extend(Row::of_file(tx, &track.worktree, &track.path, *state, RETURN_CANDIDATES)?);
        }
        let mut taken = HashSet::new();
        for row in candidates {
            let Some(remains) = row.remains.as_ref().filter(|_| !ledger.rows.contains_key(&row.id)) else { continue };
            let Some((base, before)) = remains.versions(tx, &track.path)? else { continue };
            let (base, before) = (base.content.lines(), before.content.lines());
            let found = remains.patch.found_in(&base, &before, new);
            let added = remains.patch.added().filter_map(|at| found.places[at]);
            let added: Vec<usize> = added.filter(|at| delta.is_added(*at) && !taken.contains(at)).collect();
            let texts: HashSet<Line> = remains.patch.deleted().map(|at| base[at]).collect();
            let removed: Vec<usize> =
                hunks.iter().flat_map(|hunk| hunk.old.clone()).filter(|&at| texts.contains(old[at])).collect();
            let is_deleted = |&at: &usize| has_letters(old[at]) && !delta.kinship().reformatted_old.contains(&at);
            // A formatter may happen to give lines the form that a finished change once gave them.
            let is_written = |&at: &usize| {
                has_letters(new[at]) && (row.state == State::Lost || !delta.kinship().reformatted_new.contains(&at))
            };
            let is_telling = added.iter().any(is_written) || removed.iter().any(is_deleted);
            let has_no_letters = || {
                !remains.patch.added().any(|at| has_letters(before[at])) && !texts.iter().any(|line| has_letters(line))
            };
            let is_back = found.all && (is_telling || (added.len() + removed.len() > 0 && has_no_letters()));
            // What has only been reformatted was never away.
            let has_stayed = || row.state != State::Lost && remains.patch.found_in(&base, &before, old).all;
            if (is_back && !has_stayed()) || ((found.all || self.is_restore()) && self.returning.contains(&row)) {
                taken.extend(added.iter().copied());
                lineage.owners.extend(added.into_iter().map(|at| (at, row.id)));
                lineage.heirs.extend(removed.into_iter().map(|at| (at, row.id)));
                ledger.stored.insert(row.id, row.clone());
                // It may come from a worktree that has been removed.
                let worktree = track.worktree.clone();
                ledger
                    .rows
                    .insert(row.id, Row { worktree, state: State::Present, remains: None, actor: None, ..row.clone() });
                returned.push(row);
            }
        }
        // A restore writes nothing of its own, however a diff has paired the lines.
        if let Some(first) = returned.first().filter(|_| self.is_restore()) {
            for hunk in hunks {
                let mut owner = hunk.new.clone().find_map(|at| lineage.owners.get(&at).copied()).unwrap_or(first.id);
                hunk.new.clone().for_each(|at| owner = *lineage.owners.entry(at).or_insert(owner));
                hunk.old.clone().for_each(|at| owner = *lineage.heirs.entry(at).or_insert(owner));
            }
        }
        Ok(returned)
    }

    fn is_restore(&self) -> bool {
        !self.returning.is_empty() && self.author.manner != Manner::Undo
    }
}
