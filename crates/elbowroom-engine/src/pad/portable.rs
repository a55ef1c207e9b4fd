//! Pads in an export: the newest text, and for each revision the edits that lead back to the one before.

use serde::{Deserialize, Serialize};

use super::revision::{Packed, lines};
use super::{Pad, Revision, checked_title, cleaned};
use crate::engine::Tx;
use crate::export::{Arrival, check_id};
use crate::memo::{Memo, Named};
use crate::{Error, Result, change};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PadRecord {
    #[serde(flatten)]
    pad: Pad,
    body: String,
    /// Newest first.
    history: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Step {
    #[serde(flatten)]
    about: Revision,
    /// Empty for the first revision.
    undo: Vec<Splice>,
}

/// A range of bytes in the later text, and what stood there before.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Splice(usize, usize, String);

/// A pad that has been checked, and is ready to store.
pub(crate) struct PackedPad<'a> {
    pad: Pad,
    body: &'a str,
    revisions: Vec<(&'a Revision, Packed)>,
}

impl PadRecord {
    pub(crate) fn all(tx: &Tx) -> Result<Vec<Self>> {
        let record = |pad: Pad| {
            let mut undos = Vec::new();
            pad.walk_changes(tx, pad.revision, |old, new| {
                undos.push(if undos.len() + 1 < pad.revision as usize { splices(new, old) } else { Vec::new() });
                true
            })?;
            let history = pad.revisions(tx, pad.revision, None)?.into_iter().zip(undos);
            let history = history.map(|(about, undo)| Step { about, undo }).collect();
            Ok(Self { body: pad.body_at(tx, pad.revision)?, history, pad })
        };
        Pad::all(tx)?.into_iter().map(|kept| record(kept.memo)).collect()
    }

    pub(crate) fn id(&self) -> &str {
        &self.pad.id
    }

    /// For a joining clone's pad. Returns whether the store has all of it already. If not, its id is now free: a pad
    /// that it has gone on from is removed, and beside one that has gone another way it takes a new id.
    pub(crate) fn make_room(&mut self, tx: &Tx, person: &str, is_untouched: bool) -> Result<bool> {
        for id in crate::text::ids_instead_of(&self.pad.id.clone(), person) {
            self.pad.id = id;
            let Some(found) = Pad::find(tx, self.id())? else { break };
            let shared = found.revision.min(self.pad.revision);
            let mut later = self.history.iter().take((self.pad.revision - shared) as usize);
            let body = later.try_fold(self.body.clone(), |body, step| spliced(&body, &step.undo));
            if found.created_at != self.pad.created_at || body != Some(found.body_at(tx, shared)?) {
                continue;
            }
            if shared == self.pad.revision {
                let is_put_away = !is_untouched && shared == found.revision && found.state == super::PadState::Active;
                is_put_away.then(|| Pad { state: self.pad.state, ..found }.keep(tx, self.id())).transpose()?;
                return Ok(true);
            }
            tx.db.execute("DELETE FROM revisions WHERE pad = ?1", [&found.id])?;
            return Pad::remove(tx, &found.id.to_lowercase(), "").map(|()| false);
        }
        Ok(false)
    }

    pub(crate) fn packed(&self) -> Result<PackedPad<'_>> {
        check_id(&self.pad.id)?;
        checked_title(&self.pad.title)?;
        let unfit = || {
            Error::bad_input(format!("The history of pad {} does not fit its text.", self.pad.id))
                .hint("Import it as it was exported, and edit it afterwards.")
        };
        let numbers = self.history.iter().map(|step| step.about.revision);
        if self.body.len() != self.pad.bytes || self.history.is_empty() || !numbers.eq((1..=self.pad.revision).rev()) {
            return Err(unfit());
        }
        let (mut body, mut later, mut revisions) = (self.body.clone(), None, Vec::new());
        for Step { about, undo } in &self.history {
            if cleaned(&body)? != body.trim_start_matches('\u{feff}') {
                return Err(unfit());
            }
            revisions.push((about, Packed::new(about.revision, &body, later.as_deref())?));
            let earlier = spliced(&body, undo).ok_or_else(unfit)?;
            later = Some(std::mem::replace(&mut body, earlier));
        }
        Ok(PackedPad { pad: self.pad.clone(), body: &self.body, revisions })
    }
}

impl PackedPad<'_> {
    pub(crate) fn id(&self) -> &str {
        &self.pad.id
    }

    pub(crate) fn import(&self, tx: &Tx) -> Result<Arrival> {
        if let Some(found) = Pad::find(tx, self.id())? {
            return Ok(Arrival::beside(found == self.pad && found.body_at(tx, found.revision)? == self.body));
        }
        self.revisions.iter().try_for_each(|(about, text)| self.pad.insert_revision(tx, about, text))?;
        self.pad.keep(tx, self.id()).map(|()| Arrival::Added)
    }
}

/// What turns `from` into `to`. Each changed run of lines is narrowed to its changed characters.
fn splices(from: &str, to: &str) -> Vec<Splice> {
    let (from_lines, to_lines) = (lines(from), lines(to));
    let starts = |lines: &[&[u8]]| {
        let ends = lines.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
        [0].into_iter().chain(ends).collect::<Vec<_>>()
    };
    let (from_starts, to_starts) = (starts(&from_lines), starts(&to_lines));
    let narrowed = change::diff(&from_lines, &to_lines).into_iter().map(|hunk| {
        let (start, end) = (from_starts[hunk.old.start], from_starts[hunk.old.end]);
        let (old, new) = (&from[start..end], &to[to_starts[hunk.new.start]..to_starts[hunk.new.end]]);
        let head = shared(old.chars(), new.chars());
        let tail = shared(old[head..].chars().rev(), new[head..].chars().rev());
        Splice(start + head, end - tail, new[head..new.len() - tail].to_owned())
    });
    narrowed.collect()
}

/// The length in bytes of what both start with.
fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// `None` if the splices are not for this text.
fn spliced(text: &str, splices: &[Splice]) -> Option<String> {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for Splice(start, end, new) in splices {
        text.get(*start..*end)?;
        result.extend([text.get(copied..*start)?, new]);
        copied = *end;
    }
    Some(result + &text[copied..])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{spliced, splices};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn splices_lead_from_one_text_to_the_other(from in "[aéè語\n]{0,30}", to in "[aéè語\n]{0,30}") {
            prop_assert_eq!(spliced(&from, &splices(&from, &to)), Some(to));
        }
    }
}
