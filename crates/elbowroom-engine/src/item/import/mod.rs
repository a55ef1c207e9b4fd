//! Importing a plan, whole or not at all. What is on the board already stays as the board has it.

mod awaited;
mod beads;
mod checklist;

use std::collections::{HashMap, HashSet};

use awaited::Link;
use serde::{Deserialize, Serialize};

use super::fields::{MAX_AFTER, MAX_BODY, MAX_TITLE, at_most, push_new};
use super::{Brief, Item, ItemKind, ItemStatus, Note, Stored, graph, key};
use crate::engine::Tx;
use crate::export::on_line;
use crate::session::Session;
use crate::text::{self, digest, quote};
use crate::{Caller, Engine, Error, Request, Result};

pub const MAX_PLAN_BYTES: usize = 64 << 20;
const MAX_ITEMS: usize = 100_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ImportItems {
    /// A Markdown checklist, or beads' JSON Lines.
    pub text: String,
    /// The list for all the new items, in place of their headings.
    pub list: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Imported {
    pub added: Vec<Brief>,
    /// How many were on the board already.
    pub existing: usize,
    pub remarks: Vec<Remark>,
}

/// Where the board now differs from the plan.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "remark", rename_all = "snake_case")]
pub enum Remark {
    /// The plan has it done, and the board has it open.
    StillOpen { line: usize, key: String },
    /// It is deferred, a template, or neither open nor closed.
    Parked { line: usize, key: String },
    /// It refers to an item that is neither in the plan nor on the board.
    LinkLeftOut { line: usize, key: String, to: String },
}

/// An item as a plan has it. Drafts refer to each other by `name`.
#[derive(Debug)]
struct Draft {
    line: usize,
    /// The same in every version of the plan.
    name: String,
    /// Whether the name is to be its key.
    is_keyed: bool,
    title: String,
    body: String,
    /// Author and text.
    notes: Vec<(String, String)>,
    status: ItemStatus,
    priority: Option<u8>,
    list: Option<String>,
    parent: Option<String>,
    after: Vec<String>,
}

impl Request for ImportItems {
    type Reply = Imported;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Imported> {
        if self.text.len() > MAX_PLAN_BYTES {
            return Err(Error::bad_input(format!("The plan is over {} MiB.", MAX_PLAN_BYTES >> 20)));
        }
        let text = self.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let is_json = text.trim_start().starts_with('{');
        let mut drafts = if is_json { beads::read(&text, engine.now()) } else { checklist::read(&text) }?;
        if drafts.is_empty() {
            return Err(Error::bad_input("The plan holds no items.")
                .hint("Give a Markdown checklist, with lines such as `- [ ] Title`, or `bd export`'s one JSON object to a line."));
        }
        if drafts.len() > MAX_ITEMS {
            return Err(Error::bad_input(format!("The plan holds more than {MAX_ITEMS} items.")));
        }
        if let Some(list) = &self.list {
            let list = text::name("list's name", list)?;
            drafts.iter_mut().for_each(|draft| draft.list = Some(list.to_owned()));
        }
        engine.write_durably_as(caller, |tx, me| import(tx, me, &drafts))
    }
}

fn import(tx: &Tx, me: &Session, drafts: &[Draft]) -> Result<Imported> {
    let (mut reply, mut keys, mut added) = (Imported::default(), HashMap::new(), Vec::new());
    for draft in drafts {
        let (stored, is_new) = draft.find_or_insert(tx).map_err(on_line(draft.line))?;
        keys.insert(&*draft.name, stored.item.key.clone());
        if is_new {
            let parked = || Remark::Parked { line: draft.line, key: stored.item.key.clone() };
            reply.remarks.extend((draft.status == ItemStatus::Parked).then(parked));
            added.push((draft, stored));
            continue;
        }
        reply.existing += 1;
        if draft.status == ItemStatus::Done && !stored.item.is_closed() {
            reply.remarks.push(Remark::StillOpen { line: draft.line, key: stored.item.key });
        }
    }

    for (draft, stored) in &mut added {
        let mut resolve = |name: &String, link| -> Result<Option<String>> {
            let key = match keys.get(&**name) {
                Some(key) => Some(key.clone()),
                None => Stored::find(tx, name)?.map(|found| found.item.key),
            };
            let left_out = || Remark::LinkLeftOut { line: draft.line, key: draft.name.clone(), to: name.clone() };
            if key.is_none() {
                reply.remarks.push(left_out());
                awaited::remember(tx, &draft.name, link, name)?;
            }
            Ok(key)
        };
        stored.item.parent = draft.parent.as_ref().map(|name| resolve(name, Link::Parent)).transpose()?.flatten();
        for name in &draft.after {
            resolve(name, Link::After)?.into_iter().for_each(|key| push_new(&mut stored.item.after, key));
        }
        if graph::relink(tx, None, &stored.item)? {
            stored.save(tx)?;
        }
    }
    if let Some(cycle) = graph::find_cycle(tx, added.iter().map(|(_, stored)| &*stored.item.key))? {
        let keys: HashSet<&String> = cycle.iter().collect();
        let last = added.iter().rfind(|(_, stored)| keys.contains(&stored.item.key));
        return Err(on_line(last.map_or(1, |(draft, _)| draft.line))(graph::cycle_error(cycle)));
    }

    let mut parents = HashSet::new();
    for (draft, stored) in &mut added {
        if stored.find_lane(tx).map_err(on_line(draft.line))? {
            stored.save(tx)?;
        }
        stored.item.record(tx, &me.id, "add", &stored.item.title)?;
        reply.added.push(stored.item.brief());
        // A parent from an earlier import may have gained a child to wait on.
        if stored.item.parent.clone().is_some_and(|parent| parents.insert(parent)) {
            graph::settle_around(tx, &me.id, None, stored)?;
        }
    }
    for (draft, stored) in added.iter().filter(|(draft, _)| draft.is_keyed) {
        awaited::connect(tx, me, &stored.item.key).map_err(on_line(draft.line))?;
    }
    if added.is_empty() {
        tx.abandon();
    }
    Ok(reply)
}

impl Draft {
    fn new(line: usize, name: String, title: &str, status: ItemStatus) -> Self {
        let (body, notes, priority, list, parent, after) = Default::default();
        Self { line, name, is_keyed: false, title: title.into(), body, notes, status, priority, list, parent, after }
    }

    /// Also says whether the item is new.
    fn find_or_insert(&self, tx: &Tx) -> Result<(Stored, bool)> {
        let origin = Some(format!("{:016x}", digest(&self.name)));
        let key = match self.is_keyed {
            true => key::checked(&self.name)?.to_owned(),
            false => key::find(tx, &self.name, |item| item.origin == origin)?.0,
        };
        match Stored::find(tx, &key)? {
            Some(found) if found.item.origin == origin || found.item.title == self.title => return Ok((found, false)),
            Some(_) => return Err(Error::bad_input(format!("Another item has the key {}.", quote(&key)))),
            None => {}
        }
        // A plan's long line is still one task: the title is cut, and the body has all of it.
        let whole = text::within("title", &self.title, MAX_BODY)?;
        let title = text::cut(whole, MAX_TITLE - 1);
        let body = if title == whole { self.body.clone() } else { format!("{whole}\n\n{}", self.body) };
        if !body.trim().is_empty() {
            text::within("body", &body, MAX_BODY)?;
        }
        at_most(MAX_AFTER, "items to come after", self.after.len())?;
        let list = self.list.as_deref().map(|list| text::name("list's name", list).map(str::to_owned)).transpose()?;
        let mut item = Item { title, status: self.status, list, origin, ..Item::new(tx, key, ItemKind::Task) };
        item.priority = self.priority.unwrap_or(item.priority);
        let note = |(by, text): &(String, String)| Note { by: by.clone(), at: tx.now, text: text.clone() };
        Ok((Stored::insert(tx, item, body.trim(), &self.notes.iter().map(note).collect::<Vec<_>>())?, true))
    }
}
