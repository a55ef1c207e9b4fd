//! Where a joining clone's item meets one of the project's under the same key.

use std::collections::HashMap;

use serde_json::json;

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
    pub(crate) fn differs_from_stored(&self, tx: &Tx, base: Option<&Self>) -> Result<Option<bool>> {
        let Some(stored) = Stored::find(tx, &self.item.key)? else { return Ok(None) };
        let there = Self::of(tx, stored)?;
        Ok(Some(self.joined_with(tx, &there, base) != there))
    }

    /// Each side's changes since `base`, or else since the item was blank. Where both have changed one thing, the
    /// later stands and a note keeps the other.
    fn joined_with(&self, tx: &Tx, there: &Self, base: Option<&Self>) -> Self {
        let blank = Self { item: Item::new(tx, String::new(), self.item.kind), body: String::new(), notes: Vec::new() };
        let (base, mut joined, mut overruled) = (base.unwrap_or(&blank), there.clone(), Vec::new());
        let is_later = self.item.updated_at > there.item.updated_at;
        macro_rules! merge {
            ($($name:literal: $($field:ident).+ $(+ $($with:ident).+)*;)*) => {$(
                let (own, theirs) = (&self.$($field).+, &there.$($field).+);
                if own != theirs && *own != base.$($field).+ {
                    let is_conflict = *theirs != base.$($field).+;
                    overruled.extend(is_conflict.then(|| format!("{} {}", $name, json!(if is_later { theirs } else { own }))));
                    if is_later || !is_conflict {
                        joined.$($field).+.clone_from(own);
                        $(joined.$($with).+.clone_from(&self.$($with).+);)*
                    }
                }
            )*};
        }
        merge! {
            "title": item.title;
            "body": body;
            "status": item.status + item.commit + item.attempts;
            "answer": item.answer;
            "priority": item.priority;
            "list": item.list;
            "for": item.audience;
            "parent": item.parent;
            "after": item.after;
            "paths": item.paths;
        }
        let text = format!("Overruled when two boards were joined: {}", overruled.join("; "));
        let overruled = (!overruled.is_empty()).then(|| Note { by: "join".to_owned(), at: self.item.updated_at, text });
        for note in self.notes.iter().chain(&overruled) {
            if !joined.notes.iter().any(|known| (known.at, &known.text) == (note.at, &note.text)) {
                joined.notes.push(note.clone());
                joined.notes.sort_by_key(|note| note.at);
            }
        }
        joined
    }

    pub(crate) fn reconcile(&self, tx: &Tx, by: &str, base: Option<&Self>) -> Result<()> {
        self.check()?;
        let before = Stored::load(tx, &self.item.key)?;
        let (mut stored, mut joined) = (before.clone(), self.joined_with(tx, &Self::of(tx, before.clone())?, base));
        (joined.item.revision, joined.item.updated_at) = (before.item.revision.wrapping_add(1), tx.now);
        stored.item = joined.item;
        for key in stored.item.after.iter_mut().chain(&mut stored.item.parent) {
            *key = Stored::load(tx, key)?.item.key;
        }
        stored.set_body(tx, &joined.body).and_then(|()| stored.set_notes(tx, &joined.notes))?;
        stored.save_links(tx, &before.item)?;
        graph::settle_around(tx, by, Some(&before), &stored).map(drop)
    }
}
