//! One item in full.

use serde::{Deserialize, Serialize};

use super::graph::{self, Relation};
use super::{Entry, Item, Note, Stored};
use crate::engine::Tx;
use crate::session::Identity;
use crate::{Caller, Engine, Request, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShowItem {
    pub key: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Details {
    #[serde(flatten)]
    pub entry: Entry,
    pub body: String,
    /// Oldest first.
    pub notes: Vec<Note>,
    /// What it and its ancestors come after, finished or not. The questions among them carry their answers.
    pub prerequisites: Vec<Item>,
    pub children: Vec<Item>,
    /// The keys of the items that come after it.
    pub blocks: Vec<String>,
}

impl Request for ShowItem {
    type Reply = Details;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Details> {
        engine.read(|tx| Stored::load(tx, &self.key)?.details(tx, caller.identity(tx)?.as_ref()))
    }
}

impl Stored {
    pub(super) fn details(self, tx: &Tx, me: Option<&Identity>) -> Result<Details> {
        let items = |found: Vec<Self>| found.into_iter().map(|stored| stored.item);
        let (body, notes) = self.body_and_notes(tx)?;
        Ok(Details {
            body,
            notes,
            prerequisites: items(graph::prerequisites(tx, &self.item)?).collect(),
            children: items(graph::related(tx, &self.item, Relation::Child)?).collect(),
            blocks: items(graph::related(tx, &self.item, Relation::Dependant)?).map(|item| item.key).collect(),
            entry: self.entry(tx, me)?,
        })
    }
}
