//! What can be said of an item when it is added or edited.

use serde::{Deserialize, Serialize};

use super::{HUMAN, Item, ItemKind, Stored};
use crate::engine::Tx;
use crate::text::{self, quote};
use crate::{Error, Result};

pub(super) const MAX_TITLE: usize = 500;
pub(super) const MAX_BODY: usize = 65_536;
pub(super) const MAX_PRIORITY: u8 = 9;
pub(super) const MAX_AFTER: usize = 1000;
pub(super) const MAX_PATHS: usize = 100;

/// What is `None` stays as it is. Empty text clears a field that can be empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fields {
    pub title: Option<String>,
    pub body: Option<String>,
    pub list: Option<String>,
    pub priority: Option<u32>,
    pub audience: Option<String>,
    pub parent: Option<String>,
    /// Keys to come after, besides those that it already does.
    pub after: Vec<String>,
    pub not_after: Vec<String>,
    /// Patterns as typed, in place of those that it has.
    pub paths: Option<Vec<String>>,
}

impl Fields {
    pub(super) fn checked_body(&self) -> Result<Option<&str>> {
        let checked = |body| unless_blank(body, |body| text::within("body", body, MAX_BODY));
        self.body.as_deref().map(|body| Ok(checked(body)?.unwrap_or_default())).transpose()
    }

    pub(super) fn apply_to(&self, tx: &Tx, item: &mut Item) -> Result<()> {
        if let Some(title) = &self.title {
            text::within("title", title, MAX_TITLE)?.clone_into(&mut item.title);
        }
        if let Some(list) = &self.list {
            item.list = unless_blank(list, |list| text::name("list's name", list).map(str::to_owned))?;
        }
        if let Some(priority) = self.priority {
            item.priority = checked_priority(priority.into())?;
        }
        if let Some(audience) = &self.audience {
            item.audience = unless_blank(audience, |name| text::name("name in `for`", name).map(str::to_lowercase))?;
            if item.kind != ItemKind::Task && item.audience.as_deref() != Some(HUMAN) {
                return Err(Error::bad_input(format!("A {} is always for the human.", item.kind.as_ref()))
                    .hint("Add a task for that agent, or send it a message."));
            }
        }
        let existing = |key: &str| Ok(Stored::load(tx, key)?.item.key);
        if let Some(parent) = &self.parent {
            item.parent = unless_blank(parent, existing)?;
        }
        for typed in &self.not_after {
            let key = existing(typed)?;
            let missing = || Error::bad_input(format!("{} does not come after {}.", item.key, quote(typed)));
            item.after.remove(item.after.iter().position(|other| *other == key).ok_or_else(missing)?);
        }
        at_most(MAX_AFTER, "items to come after", item.after.len() + self.after.len())?;
        for typed in &self.after {
            push_new(&mut item.after, existing(typed)?);
        }
        if let Some(paths) = &self.paths {
            at_most(MAX_PATHS, "paths", paths.len())?;
            item.paths.clear();
            for typed in paths.iter().filter(|typed| !typed.is_empty()) {
                push_new(&mut item.paths, tx.workspace.scope(typed)?.subject);
            }
        }
        Ok(())
    }
}

pub(super) fn checked_priority(priority: i64) -> Result<u8> {
    let checked = u8::try_from(priority).ok().filter(|priority| *priority <= MAX_PRIORITY);
    checked.ok_or_else(|| Error::bad_input(format!("The priority is {priority}; use 0 (first) to {MAX_PRIORITY}.")))
}

pub(super) fn at_most(limit: usize, what: &str, count: usize) -> Result<()> {
    if count > limit { Err(Error::bad_input(format!("An item can have at most {limit} {what}."))) } else { Ok(()) }
}

pub(super) fn push_new(list: &mut Vec<String>, entry: String) {
    if !list.contains(&entry) {
        list.push(entry);
    }
}

fn unless_blank<'a, T>(text: &'a str, read: impl FnOnce(&'a str) -> Result<T>) -> Result<Option<T>> {
    (!text.trim().is_empty()).then(|| read(text)).transpose()
}
