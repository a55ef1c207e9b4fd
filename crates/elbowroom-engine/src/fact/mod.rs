//! Facts: lasting sentences about the repository, shown where they matter.

mod index;
mod requests;

use std::collections::HashSet;

use elbowroom_pattern::Pattern;
pub(crate) use index::{about, reindex};
pub use requests::{AddFact, FactFields, FactOutcome, FactStep, Facts, ListFacts, Noted, UpdateFact};
use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::export::{Arrival, check_id};
use crate::memo::{Memo, Named};
use crate::team::Topic;
use crate::text::quote;
use crate::{Error, Result, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub id: String,
    pub text: String,
    /// The repo-relative path or pattern that it is about.
    pub path: Option<String>,
    pub tags: Vec<String>,
    /// Whether every session hears it as it starts.
    pub pinned: bool,
    /// Why it was retired, if it was.
    pub forgotten: Option<String>,
    /// Who last changed it: the session's id, and its shown name.
    pub session: String,
    pub by: String,
    pub updated_at: Time,
}

/// A fact as it stood between two changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wording {
    #[serde(flatten)]
    pub(crate) fact: Fact,
    /// What `path` covered when it was typed, encoded.
    pattern: Option<String>,
}

/// A fact with its past.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FactRecord {
    #[serde(flatten)]
    pub(crate) now: Wording,
    /// What it has superseded, oldest first.
    #[serde(default)]
    earlier: Vec<Wording>,
}

impl Memo for FactRecord {
    const TOPIC: &'static str = "fact";
}

impl Named for FactRecord {
    const PREFIX: char = 'F';
}

impl FactRecord {
    /// Those whose JSON holds `text`: pinned ones first, and then the newest.
    fn ranked(tx: &Tx, text: &str) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Self::holding(tx, text)?.into_iter().map(|kept| kept.memo).collect();
        all.sort_by_key(|stored| stored.now.fact.rank());
        Ok(all)
    }

    pub(crate) fn by_id(tx: &Tx) -> Result<Vec<Self>> {
        Ok(Self::all(tx)?.into_iter().map(|kept| kept.memo).collect())
    }

    pub(crate) fn import(&self, tx: &Tx) -> Result<Arrival> {
        let id = &self.now.fact.id;
        check_id(id)?;
        if let Some(found) = Self::find(tx, id)? {
            return Ok(Arrival::beside(found == *self));
        }
        self.check(tx).and_then(|()| self.save(tx, None)).map(|()| Arrival::Added)
    }

    /// The sentences in force, each with its path.
    pub(crate) fn sentences(tx: &Tx) -> Result<HashSet<(String, Option<String>)>> {
        let facts = Self::by_id(tx)?.into_iter().map(|stored| stored.now.fact);
        Ok(facts.filter(|fact| fact.forgotten.is_none()).map(|fact| (fact.text, fact.path)).collect())
    }

    /// For a joining clone's fact: whether it has replaced the stored one, or `None` if the store lacks it.
    pub(crate) fn reconcile(&self, tx: &Tx, sentences: &HashSet<(String, Option<String>)>) -> Result<Option<bool>> {
        let own = &self.now.fact;
        let Some(mut found) = Self::find(tx, &own.id)? else {
            return Ok(sentences.contains(&(own.text.clone(), own.path.clone())).then_some(false));
        };
        if own.updated_at <= found.now.fact.updated_at {
            return Ok(Some(false));
        }
        let before = std::mem::replace(&mut found.now, self.now.clone());
        found.earlier.push(before.clone());
        self.check(tx).and_then(|()| found.save(tx, Some(&before))).map(|()| Some(true))
    }

    /// In a joined clone, whose hooks need the team's facts as they stand.
    pub(crate) fn keep_copy(tx: &Tx, now: Wording) -> Result<()> {
        let before = Self::find(tx, &now.fact.id)?.map(|known| known.now);
        Self { now, earlier: Vec::new() }.save(tx, before.as_ref())
    }

    fn check(&self, tx: &Tx) -> Result<()> {
        let id = &self.now.fact.id;
        for wording in self.earlier.iter().chain([&self.now]) {
            let Fact { text, tags, path, .. } = wording.fact.clone();
            FactFields { text: Some(text), tags: Some(tags), ..FactFields::default() }
                .apply_to(tx, &mut wording.clone())?;
            if wording.fact.id != *id || path.is_some() != wording.pattern().is_some() {
                return Err(Error::bad_input(format!("Fact {id} has a wrong id or pattern.")));
            }
        }
        Ok(())
    }

    fn load(tx: &Tx, id: &str) -> Result<Self> {
        Self::find(tx, id)?.ok_or_else(|| {
            Error::bad_input(format!("There is no fact {}.", quote(id))).hint("List the facts to see their ids.")
        })
    }

    fn save(&self, tx: &Tx, before: Option<&Wording>) -> Result<()> {
        index::update(tx, before, &self.now)?;
        tx.touch(Topic::Fact, &self.now.fact.id);
        self.keep(tx, &self.now.fact.id)
    }
}

impl Wording {
    fn pattern(&self) -> Option<Pattern> {
        Pattern::decode(self.pattern.as_ref()?).ok()
    }
}

impl Fact {
    fn rank(&self) -> std::cmp::Reverse<(bool, Time)> {
        std::cmp::Reverse((self.pinned, self.updated_at))
    }
}

/// The newest first.
pub(crate) fn pinned(tx: &Tx) -> Result<Vec<Fact>> {
    let facts = FactRecord::ranked(tx, r#""pinned":true"#)?.into_iter().map(|stored| stored.now.fact);
    Ok(facts.filter(|fact| fact.pinned && fact.forgotten.is_none()).collect())
}

pub(crate) fn clear(tx: &Tx) -> Result<()> {
    FactRecord::clear(tx).and_then(|()| index::Anchored::clear(tx))
}
