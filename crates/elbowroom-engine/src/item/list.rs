//! Listing and searching the board.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantNames};

use super::record::{Lane, UNFINISHED};
use super::{Entry, Item, Note, Stored};
use crate::claim::Glance;
use crate::engine::Tx;
use crate::message::{self, Message};
use crate::session::Identity;
use crate::store::{Json, Param, Word, borrowed_text};
use crate::text::{self, quote};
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
        let lanes = match filter {
            Filter::Open | Filter::Claimed => &format!("({UNFINISHED} OR lane = 'assumed')"),
            Filter::Ready => "lane = 'free' AND (audience IS NULL OR audience IN (?2, ?3, ?4, ?5))",
            Filter::Human => "lane IN ('human', 'parked', 'assumed')",
            Filter::All => "TRUE",
            lane => &format!("lane = '{}'", lane.as_ref()),
        };
        let condition = format!("{lanes} AND (?1 IS NULL OR lower(list) = lower(?1))");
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
        let sql = format!("SELECT count(*) FROM items WHERE {}", self.condition);
        Ok(tx.db.one(&sql, self.params(), |row| row.get::<u32>(0))?.unwrap_or_default() as usize)
    }

    /// The first keys in turn.
    pub(super) fn keys(&self, tx: &Tx, limit: usize) -> Result<Vec<String>> {
        let sql = format!("SELECT key FROM items WHERE {} ORDER BY priority, id LIMIT ?6", self.condition);
        tx.db.all(&sql, self.params_and(&i64::try_from(limit).unwrap_or(i64::MAX)), |row| row.get(0))
    }

    /// Those of `keys` that it chooses, in turn.
    pub(super) fn among(&self, tx: &Tx, keys: &HashSet<String>) -> Result<Vec<String>> {
        let sql = format!("SELECT priority, id, key FROM items WHERE key = ?6 AND {}", self.condition);
        let mut found = Vec::<(i64, i64, String)>::new();
        for key in keys {
            found.extend(tx.db.one(&sql, self.params_and(key), |row| row.try_into())?);
        }
        found.sort();
        Ok(found.into_iter().map(|(_, _, key)| key).collect())
    }

    /// The keys that hold all the words. It is a scan, because a full-text index's tables would cost every hook.
    pub(super) fn search(&self, tx: &Tx, text: &str) -> Result<Vec<String>> {
        let text = text::line("search", text)?.to_lowercase();
        let words: Vec<&str> = text.split_whitespace().map(|word| word.trim_matches(['"', '*'])).collect();
        let sql = format!("SELECT key, item, body, notes FROM items WHERE {} ORDER BY priority, id", self.condition);
        let mut found = Vec::new();
        tx.db.each(&sql, self.params(), |row| {
            let (item, notes) = (row.get::<Json<Item>>(1)?.0, row.get::<Json<Vec<Note>>>(3)?.0);
            let head = format!("{} {}", item.key, item.title).to_lowercase();
            let facts = item.list.iter().chain(&item.answer).chain(&item.paths).chain(notes.iter().map(|n| &n.text));
            let rest = facts.map(String::as_str).chain([borrowed_text(row, 2)?]).collect::<Vec<_>>().join(" ");
            let (rest, elsewhere) = (rest.to_lowercase(), words.iter().filter(|word| !head.contains(**word)));
            if elsewhere.clone().all(|word| rest.contains(word)) {
                found.push((elsewhere.count(), row.get::<String>(0)?));
            }
            Ok(())
        })?;
        found.sort_by_key(|(missing_from_title, _)| *missing_from_title);
        Ok(found.into_iter().map(|(_, key)| key).collect())
    }
}

/// The keys, in lower case, of the items with a live claim.
pub(super) fn held(tx: &Tx) -> Result<HashSet<String>> {
    let mut keys = HashSet::new();
    Glance::at_items(tx, |claim| {
        keys.extend(claim.live.then(|| claim.key().map(str::to_owned)).transpose()?);
        Ok(())
    })?;
    Ok(keys)
}

impl ListItems {
    pub(super) fn answer(&self, tx: &Tx, me: Option<&Identity>) -> Result<Items> {
        let filter = self.status.unwrap_or(if self.find.is_some() { Filter::All } else { Filter::Open });
        let (query, limit) = (Query::new(filter, self.list.as_deref(), me), self.limit.unwrap_or(usize::MAX));
        let held = if matches!(filter, Filter::Ready | Filter::Claimed) { held(tx)? } else { HashSet::new() };
        let (mut keys, total) = match &self.find {
            Some(text) => (query.search(tx, text)?, None),
            None if filter == Filter::Claimed => (query.among(tx, &held)?, None),
            None => {
                let total = query.count(tx)? - query.among(tx, &held)?.len();
                (query.keys(tx, limit.saturating_add(held.len()))?, Some(total))
            }
        };
        keys.retain(|key| held.contains(key) == (filter == Filter::Claimed));
        let entries = keys.iter().take(limit).map(|key| Stored::load(tx, key)?.entry(tx, me));
        let items = entries.collect::<Result<Vec<_>>>()?;
        Ok(Items { more: total.unwrap_or(keys.len()) - items.len(), items })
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
    let mut lanes = tx.db.all("SELECT lane, count(*) FROM items GROUP BY lane", [], |row| {
        Ok((row.get::<Word<Lane>>(0)?.0, row.get::<u32>(1)? as usize))
    })?;
    let held = held(tx)?;
    for key in &held {
        let own = Stored::load(tx, key)?.lane;
        lanes.iter_mut().filter(|(lane, _)| *lane == own).for_each(|(_, count)| *count -= 1);
    }
    let count = |wanted| lanes.iter().find(|(lane, _)| *lane == wanted).map_or(0, |(_, count)| *count);
    Ok(Overview {
        inbox: ListItems { status: Some(Filter::Human), limit, ..ListItems::default() }.answer(tx, None)?,
        unread: message::for_human(tx)?,
        ready: count(Lane::Free),
        claimed: held.len(),
        blocked: count(Lane::Blocked),
        done: count(Lane::Done),
    })
}
