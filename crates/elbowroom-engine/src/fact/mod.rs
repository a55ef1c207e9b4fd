//! Facts: lasting sentences about the repository, shown where they matter.

mod index;
mod requests;

use elbowroom_pattern::Pattern;
pub(crate) use index::{about, reindex};
pub use requests::{AddFact, FactFields, FactOutcome, FactStep, Facts, ListFacts, Noted, UpdateFact};
use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::export::{Arrival, check_id};
use crate::memo::{Memo, Named};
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
        for wording in self.earlier.iter().chain([&self.now]) {
            let Fact { text, tags, path, .. } = wording.fact.clone();
            FactFields { text: Some(text), tags: Some(tags), ..FactFields::default() }
                .apply_to(tx, &mut wording.clone())?;
            if wording.fact.id != *id || path.is_some() != wording.pattern().is_some() {
                return Err(Error::bad_input(format!("Fact {id} has a wrong id or pattern.")));
            }
        }
        self.save(tx, None).map(|()| Arrival::Added)
    }

    fn load(tx: &Tx, id: &str) -> Result<Self> {
        Self::find(tx, id)?.ok_or_else(|| {
            Error::bad_input(format!("There is no fact {}.", quote(id))).hint("List the facts to see their ids.")
        })
    }

    fn save(&self, tx: &Tx, before: Option<&Wording>) -> Result<()> {
        index::update(tx, before, &self.now)?;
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
