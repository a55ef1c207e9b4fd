//! Listing and searching the board.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantNames};

use super::record::Lane;
use super::{Entry, Item, Note, Stored, counts};
use crate::claim::Record;
use crate::engine::Tx;
use crate::message::{self, Message};
use crate::session::Identity;
use crate::store::{Json, Param, Word, among, borrowed_text};
use crate::text::{self, mentions, quote};
use crate::{Caller, Engine, Error, Request, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_filter)]
pub enum Filter {
    /// All that is neither done nor archived.
    Open,
    /// What the caller could claim now.
    Ready,
    Claimed,
    Blocked,
    /// What awaits the human: questions, assumed ones too, requests and parked items.
    Human,
    Parked,
    Assumed,
    Done,
    Archived,
    All,
}

fn unknown_filter(text: &str) -> Error {
    Error::bad_input(format!("{} is not a status: use {}.", quote(text), Filter::VARIANTS.join(", ")))
}

/// Lists by priority, then the oldest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ListItems {
    /// `None` means open, or all when searching.
    pub status: Option<Filter>,
    pub list: Option<String>,
    /// Words that must all be in the key, title, list, paths, answer, body or notes. Titles that match come first.
    pub find: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Items {
    pub items: Vec<Entry>,
    /// How many the limit left out.
    pub more: usize,
}

impl Request for ListItems {
    type Reply = Items;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Items> {
        engine.read(|tx| self.answer(tx, caller.identity(tx)?.as_ref()))
    }
}

/// A choice of rows, as an SQL condition and its parameters.
pub(super) struct Query<'a> {
    pub(super) condition: String,
    list: Option<&'a str>,
    audiences: [String; 4],
}

impl<'a> Query<'a> {
    /// Claims are left to the caller, since SQL cannot judge them.
    pub(super) fn new(filter: Filter, list: Option<&'a str>, me: Option<&Identity>) -> Self {
        // Each lane is named, since the index gives the first few of each without a sort of them all.
        let lanes = match filter {
            Filter::Open | Filter::Claimed => "lane IN ('free', 'blocked', 'human', 'parked', 'assumed')",
            Filter::Ready => "lane = 'free' AND (audience IS NULL OR audience IN (?2, ?3, ?4, ?5))",
            Filter::Human => "lane IN ('human', 'parked', 'assumed')",
            Filter::All => "lane IN ('free', 'blocked', 'human', 'parked', 'assumed', 'done', 'archived')",
            lane => &format!("lane = '{}'", lane.as_ref()),
        };
        let in_list = if list.is_some() { "list IS NOT NULL AND lower(list) = lower(?1)" } else { "?1 IS NULL" };
        let condition = format!("{lanes} AND {in_list}");
        Self { condition, list, audiences: me.map(Identity::audiences).unwrap_or_default() }
    }

    pub(super) fn params(&self) -> Vec<&dyn Param> {
        [&self.list as &dyn Param].into_iter().chain(self.audiences.iter().map(|name| name as _)).collect()
    }

    /// The parameters, with one more as `?6`.
    fn params_and<'p>(&'p self, last: &'p dyn Param) -> Vec<&'p dyn Param> {
        [self.params(), vec![last]].concat()
    }

    pub(super) fn count(&self, tx: &Tx) -> Result<usize> {
        counts::count(tx, &self.condition, self.params())
    }

    /// The first keys in turn.
    pub(super) fn keys(&self, tx: &Tx, limit: usize) -> Result<Vec<String>> {
        let sql = format!("SELECT key FROM items WHERE {} ORDER BY priority, id LIMIT ?6", self.condition);
        tx.db.all(&sql, self.params_and(&i64::try_from(limit).unwrap_or(i64::MAX)), |row| row.get(0))
    }

    /// Those of `keys` that it chooses, in turn.
    pub(super) fn among(&self, tx: &Tx, keys: &HashSet<String>) -> Result<Vec<String>> {
        // The limit keeps the condition from choosing the index.
        let chosen = format!(
            "SELECT key, lane, audience, list, priority, id FROM items WHERE key {} LIMIT 1000000000",
            among("?6")
        );
        let sql = format!("SELECT key FROM ({chosen}) AS chosen WHERE {} ORDER BY priority, id", self.condition);
        if keys.is_empty() { Ok(Vec::new()) } else { tx.db.all(&sql, self.params_and(&Json(keys)), |row| row.get(0)) }
    }

    /// The keys that hold all the words. It is a scan, because a full-text index's tables would cost every hook.
    pub(super) fn search(&self, tx: &Tx, text: &str) -> Result<Vec<String>> {
        let text = text::line("search", text)?.to_lowercase();
        let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_matches(['"', '*'])).collect();
        // A word is in an item's JSON as it is in its texts, but for characters that are escaped.
        let plain: Vec<&str> = words.iter().flat_map(|word| word.split(|c| c < ' ' || c == '"' || c == '\\')).collect();
        // With the lane hidden from its index, the table is read straight through, which is quicker.
        let condition = self.condition.replacen("lane", "lane || ''", 1);
        let mut found = Vec::new();
        tx.db.each(&format!("SELECT id, item, body, notes FROM items WHERE {condition}"), self.params(), |row| {
            let stored = [borrowed_text(row, 1)?, borrowed_text(row, 2)?, borrowed_text(row, 3)?];
            if !plain.iter().all(|word| stored.iter().any(|text| mentions(text, word))) {
                return Ok(());
            }
            let (item, notes) = (row.get::<Json<Item>>(1)?.0, row.get::<Json<Vec<Note>>>(3)?.0);
            let facts = item.list.iter().chain(&item.answer).chain(&item.paths).chain(notes.iter().map(|n| &n.text));
            let rest = facts.map(String::as_str).chain([stored[1]]);
            let elsewhere = words.iter().filter(|word| !mentions(&item.key, word) && !mentions(&item.title, word));
            if elsewhere.clone().all(|word| rest.clone().any(|text| mentions(text, word))) {
                found.push((elsewhere.count(), item.priority, row.get::<i64>(0)?, item.key.to_lowercase()));
            }
            Ok(())
        })?;
        found.sort_unstable();
        Ok(found.into_iter().map(|(.., key)| key).collect())
    }
}

impl ListItems {
    pub(super) fn answer(&self, tx: &Tx, me: Option<&Identity>) -> Result<Items> {
        let filter = self.status.unwrap_or(if self.find.is_some() { Filter::All } else { Filter::Open });
        let (query, limit) = (Query::new(filter, self.list.as_deref(), me), self.limit.unwrap_or(usize::MAX));
        let held =
            if matches!(filter, Filter::Ready | Filter::Claimed) { Record::held_items(tx)? } else { HashSet::new() };
        let (mut keys, total) = match &self.find {
            Some(text) => (query.search(tx, text)?, None),
            None if filter == Filter::Claimed => (query.among(tx, &held)?, None),
            None => {
                let total = query.count(tx)?.saturating_sub(query.among(tx, &held)?.len());
                (query.keys(tx, limit.saturating_add(held.len()))?, Some(total))
            }
        };
        keys.retain(|key| held.contains(key) == (filter == Filter::Claimed));
        let items = Stored::entries(tx, &keys[..limit.min(keys.len())], me)?;
        Ok(Items { more: total.unwrap_or(keys.len()).saturating_sub(items.len()), items })
    }
}

/// The board in a few numbers, and the human's inbox.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Overview {
    pub inbox: Items,
    /// The messages to the human that no person has read yet.
    pub unread: Vec<Message>,
    /// Unclaimed and waiting on nothing, whichever agent they are for.
    pub ready: usize,
    pub claimed: usize,
    pub blocked: usize,
    pub done: usize,
}

pub(crate) fn overview(tx: &Tx, limit: Option<usize>) -> Result<Overview> {
    let unclaimed = Unclaimed::new(tx)?;
    Ok(Overview {
        inbox: ListItems { status: Some(Filter::Human), limit, ..ListItems::default() }.answer(tx, None)?,
        unread: message::for_human(tx)?,
        ready: unclaimed.count(tx, Lane::Free)?,
        claimed: unclaimed.held.len(),
        blocked: unclaimed.count(tx, Lane::Blocked)?,
        done: unclaimed.count(tx, Lane::Done)?,
    })
}

/// Counts lanes without their claimed items.
pub(super) struct Unclaimed {
    pub(super) held: HashSet<String>,
    /// The lane of each held item.
    lanes: Vec<Lane>,
}

impl Unclaimed {
    pub(super) fn new(tx: &Tx) -> Result<Self> {
        let (held, sql) = (Record::held_items(tx)?, format!("SELECT lane FROM items WHERE key {}", among("?1")));
        let lanes = tx.db.all(&sql, [Json(&held)], |row| Ok(row.get::<Word<Lane>>(0)?.0))?;
        Ok(Self { held, lanes })
    }

    pub(super) fn count(&self, tx: &Tx, lane: Lane) -> Result<usize> {
        let held = self.lanes.iter().filter(|own| **own == lane).count();
        Ok(counts::count(tx, "lane = ?1", [lane.as_ref()])?.saturating_sub(held))
    }
}
