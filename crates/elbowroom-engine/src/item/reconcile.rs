//! Where a joining clone's item meets one of the project's under the same key.

use std::collections::HashMap;

use super::{Item, ItemRecord, Note, Stored, graph};
use crate::engine::Tx;
use crate::{Result, text};

impl ItemRecord {
    /// The key that it must take, if its own is another item's.
    pub(crate) fn other_key(&self, tx: &Tx, person: &str) -> Result<Option<String>> {
        for key in text::ids_instead_of(&self.item.key, person) {
            if Stored::find(tx, &key)?.is_none_or(|there| self.is_same_task(&there.item)) {
                return Ok(Some(key).filter(|key| *key != self.item.key));
            }
        }
        Ok(None)
    }

    /// It was copied from there, or two people have imported one plan or typed one task.
    fn is_same_task(&self, other: &Item) -> bool {
        let own = &self.item;
        own.created_at == other.created_at
            || own.title == other.title
            || (own.origin.is_some() && own.origin == other.origin)
    }

    /// `keys` has the new key for each old one in lower case.
    pub(crate) fn rekey(&mut self, keys: &HashMap<String, String>) {
        let Item { key, parent, after, .. } = &mut self.item;
        for key in after.iter_mut().chain(parent).chain([key]) {
            keys.get(&key.to_lowercase()).into_iter().for_each(|new| key.clone_from(new));
        }
    }

    /// Whether it has anything that the stored item lacks; `None` if there is no such item.
    pub(crate) fn differs_from_stored(&self, tx: &Tx) -> Result<Option<bool>> {
        let Some(stored) = Stored::find(tx, &self.item.key)? else { return Ok(None) };
        let there = Self::of(tx, stored)?;
        Ok(Some(self.joined_with(&there) != there))
    }

    fn joined_with(&self, there: &Self) -> Self {
        // Of two that were added apart, an open one must not undo the other's being done.
        let is_copy = self.item.created_at == there.item.created_at;
        let rank = |item: &Item| (!is_copy && item.is_closed(), item.revision > 1, item.updated_at);
        let (mut joined, other) =
            if rank(&self.item) > rank(&there.item) && (self.item.revision > 1 || self.item.is_closed()) {
                let Item { key, created_at, last_holder, askers, .. } = there.item.clone();
                let revision = there.item.revision.wrapping_add(1);
                (
                    Self {
                        item: Item { key, created_at, last_holder, askers, revision, ..self.item.clone() },
                        ..self.clone()
                    },
                    there,
                )
            } else {
                (there.clone(), self)
            };
        let body = (!other.body.is_empty() && other.body != joined.body).then(|| Note {
            by: "join".to_owned(),
            at: other.item.updated_at,
            text: format!("Another description: {}", other.body),
        });
        for note in other.notes.iter().chain(&body) {
            if !joined.notes.iter().any(|known| (known.at, &known.text) == (note.at, &note.text)) {
                joined.notes.push(note.clone());
                joined.notes.sort_by_key(|note| note.at);
            }
        }
        joined
    }

    pub(crate) fn reconcile(&self, tx: &Tx, by: &str) -> Result<()> {
        self.check()?;
        let before = Stored::load(tx, &self.item.key)?;
        let (mut stored, joined) = (before.clone(), self.joined_with(&Self::of(tx, before.clone())?));
        stored.item = joined.item;
        for key in stored.item.after.iter_mut().chain(&mut stored.item.parent) {
            *key = Stored::load(tx, key)?.item.key;
        }
        stored.set_body(tx, &joined.body).and_then(|()| stored.set_notes(tx, &joined.notes))?;
        stored.save_links(tx, &before.item)?;
        graph::settle_around(tx, by, Some(&before), &stored).map(drop)
    }
}
