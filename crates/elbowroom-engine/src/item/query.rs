//! Choosing items by their lane, list and words.

use std::collections::HashSet;

use super::{Filter, Item, Note, counts, held};
use crate::Result;
use crate::engine::Tx;
use crate::session::Identity;
use crate::store::{Json, Param, among, borrowed_text};
use crate::text::{self, mentions};

/// How many keys are tried at first, in looking for some that nobody holds. A server, whose statements cost more,
/// tries more.
const FIRST_LOOK: usize = 32;

/// A choice of rows, as an SQL condition and its parameters.
pub(super) struct Query<'a> {
    pub(super) condition: String,
    /// The same, in parts.
    by_lane: Vec<String>,
    list: Option<&'a str>,
    audiences: [String; 4],
}

impl<'a> Query<'a> {
    /// Claims are left to the caller, since SQL cannot judge them.
    pub(super) fn new(filter: Filter, list: Option<&'a str>, me: Option<&Identity>) -> Self {
        // Each lane is named, since the index gives the first few of each without a sort of them all.
        let lanes = match filter {
            Filter::Open | Filter::Claimed => "free blocked human parked assumed",
            Filter::Ready => "free",
            Filter::Human => "human parked assumed",
            Filter::All => "free blocked human parked assumed done archived",
            ref lane => lane.as_ref(),
        };
        let in_list = if list.is_some() { "list IS NOT NULL AND lower(list) = lower(?1)" } else { "?1 IS NULL" };
        let for_me =
            if filter == Filter::Ready { " AND (audience IS NULL OR audience IN (?2, ?3, ?4, ?5))" } else { "" };
        let condition = format!("lane IN ('{}') AND {in_list}{for_me}", lanes.replace(' ', "', '"));
        let by_lane = lanes.split(' ').map(|lane| format!("lane = '{lane}' AND {in_list}{for_me}")).collect();
        Self { condition, by_lane, list, audiences: me.map(Identity::audiences).unwrap_or_default() }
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
        const FIRST: &str = "ORDER BY priority, id LIMIT ?6";
        // PostgreSQL would sort whole lanes, unless it is asked for the first of each.
        let rows = if tx.seat.is_some() {
            let part =
                |lane| format!("SELECT * FROM (SELECT key, priority, id FROM items WHERE {lane} {FIRST}) AS part");
            format!("({}) AS parts", self.by_lane.iter().map(part).collect::<Vec<_>>().join(" UNION ALL "))
        } else {
            format!("items WHERE {}", self.condition)
        };
        let sql = format!("SELECT key FROM {rows} {FIRST}");
        tx.db.all(&sql, self.params_and(&i64::try_from(limit).unwrap_or(i64::MAX)), |row| row.get(0))
    }

    /// Visits the keys that nobody holds, in turn, for as long as `visit` says to go on. Only the claims on the way are judged.
    pub(super) fn each_unheld(&self, tx: &Tx, mut visit: impl FnMut(&String) -> Result<bool>) -> Result<()> {
        let (mut passed, mut depth) = (0, if tx.seat.is_some() { 4 * FIRST_LOOK } else { FIRST_LOOK });
        loop {
            let keys = self.keys(tx, depth)?;
            let new = keys.get(passed..).unwrap_or_default();
            let held = held::among_keys(tx, new)?;
            for key in new.iter().filter(|key| !held.contains(*key)) {
                if !visit(key)? {
                    return Ok(());
                }
            }
            if keys.len() < depth {
                return Ok(());
            }
            (passed, depth) = (depth, 8 * depth);
        }
    }

    pub(super) fn first_unheld(&self, tx: &Tx, wanted: usize) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        self.each_unheld(tx, |key| {
            keys.push(key.clone());
            Ok(keys.len() < wanted)
        })?;
        Ok(keys)
    }

    /// The first held keys in turn, at least so many if there are. As a rule they are near the head of the queue.
    pub(super) fn first_held(&self, tx: &Tx, wanted: usize) -> Result<Vec<String>> {
        let mut head = self.keys(tx, 12 * wanted)?;
        let held = held::among_keys(tx, &head)?;
        head.retain(|key| held.contains(key));
        if head.len() < wanted { self.among(tx, &held::keys(tx)?) } else { Ok(head) }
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
