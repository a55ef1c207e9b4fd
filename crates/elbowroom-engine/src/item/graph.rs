//! What waits on what. An item waits on those that it comes after, on those that its ancestors come after, and on
//! its own children.

use std::collections::HashMap;

use strum::AsRefStr;

use super::record::{Lane, UNFINISHED};
use super::{Item, ItemStatus, Stored};
use crate::engine::Tx;
use crate::store::{Word, params};
use crate::{Error, Result};

const MAX_NESTING: usize = 20;
const MAX_NAMED: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, AsRefStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Relation {
    Child,
    /// The other item comes after this one.
    Dependant,
}

const RELATED: &str = "key IN (SELECT other FROM links WHERE links.key = ?1 AND relation = ?2)";

pub(super) fn related(tx: &Tx, item: &Item, relation: Relation) -> Result<Vec<Stored>> {
    Stored::select(tx, &format!("{RELATED} ORDER BY id"), params![item.key.to_lowercase(), Word(relation)])
}

fn links(item: &Item) -> impl Iterator<Item = (String, Relation)> {
    let after = item.after.iter().map(|key| (key.to_lowercase(), Relation::Dependant));
    after.chain(item.parent.iter().map(|key| (key.to_lowercase(), Relation::Child)))
}

/// Brings the links in line with an item that was `before`. Returns whether it has gained any.
pub(super) fn relink(tx: &Tx, before: Option<&Item>, item: &Item) -> Result<bool> {
    let (old, new): (Vec<_>, Vec<_>) = (before.into_iter().flat_map(links).collect(), links(item).collect());
    let (own, mut gained) = (item.key.to_lowercase(), false);
    for (key, relation) in old.iter().filter(|link| !new.contains(link)) {
        let sql = "DELETE FROM links WHERE key = ?1 AND relation = ?2 AND other = ?3";
        tx.db.execute(sql, params![key, Word(relation), own])?;
    }
    for (key, relation) in new.iter().filter(|link| !old.contains(link)) {
        tx.db.execute("INSERT INTO links VALUES (?1, ?2, ?3)", params![key, Word(relation), own])?;
        gained = true;
    }
    Ok(gained)
}

/// What the item and its ancestors come after, finished or not.
pub(super) fn prerequisites(tx: &Tx, item: &Item) -> Result<Vec<Stored>> {
    let (mut keys, mut parent) = (item.after.clone(), item.parent.clone());
    for depth in 1.. {
        let Some(key) = parent else { break };
        if depth > MAX_NESTING {
            return Err(Error::bad_input(format!("{} would be nested more than {MAX_NESTING} deep.", item.key)));
        }
        let ancestor = Stored::load(tx, &key)?.item;
        let inherited: Vec<String> = ancestor.after.into_iter().filter(|key| !keys.contains(key)).collect();
        keys.extend(inherited);
        parent = ancestor.parent;
    }
    keys.iter().map(|key| Stored::load(tx, key)).collect()
}

/// The first few unfinished items that this one waits on.
pub(super) fn waits_on(tx: &Tx, item: &Item) -> Result<Vec<String>> {
    let mut unfinished = prerequisites(tx, item)?;
    unfinished.retain(|other| !other.lane.is_finished());
    // Joined in this order, an epic costs no more than its own children.
    let sql = format!(
        "SELECT items.key FROM links CROSS JOIN items \
         WHERE links.key = ?1 AND relation = 'child' AND items.key = other AND {UNFINISHED} LIMIT {MAX_NAMED}"
    );
    for child in tx.db.all(&sql, [item.key.to_lowercase()], |row| row.get::<String>(0))? {
        unfinished.push(Stored::load(tx, &child)?);
    }
    Ok(unfinished.into_iter().take(MAX_NAMED).map(|other| other.item.key).collect())
}

impl Stored {
    /// Saves an item that was `before`, with its links and its lane.
    pub(super) fn save_links(&mut self, tx: &Tx, before: &Item) -> Result<()> {
        if relink(tx, Some(before), &self.item)? {
            self.save(tx)?;
            refuse_cycle(tx, &self.item)?;
        }
        self.find_lane(tx)?;
        self.save(tx)
    }

    /// Works out the item's lane. Returns whether that has changed, and so needs saving.
    pub(super) fn find_lane(&mut self, tx: &Tx) -> Result<bool> {
        let is_blocked = !waits_on(tx, &self.item)?.is_empty() && self.item.status == ItemStatus::Open;
        let lane = Lane::of(&self.item, is_blocked);
        Ok(std::mem::replace(&mut self.lane, lane) != lane)
    }
}

/// Moves everything that the change of one saved item bears on to its lane. Returns the items that it unblocked.
pub(super) fn settle_around(tx: &Tx, by: &str, before: Option<&Stored>, changed: &Stored) -> Result<Vec<Item>> {
    let item = &changed.item;
    let is_relinked = before.is_some_and(|old| (&old.item.after, &old.item.parent) != (&item.after, &item.parent));
    let mut affected = Vec::new();
    if before.is_some_and(|old| old.lane.is_finished() != changed.lane.is_finished()) {
        affected = related(tx, item, Relation::Dependant)?;
    }
    if is_relinked {
        affected.extend(related(tx, item, Relation::Child)?);
    }
    let mut next = 0;
    while let Some(other) = affected.get(next) {
        affected.extend(related(tx, &other.item, Relation::Child)?);
        next += 1;
    }
    for parent in item.parent.iter().chain(before.and_then(|old| old.item.parent.as_ref())) {
        affected.push(Stored::load(tx, parent)?);
    }

    let mut unblocked: Vec<Item> = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for mut other in affected {
        if seen.insert(other.item.key.clone()) && other.find_lane(tx)? {
            other.save(tx)?;
            if other.lane != Lane::Blocked {
                other.item.record(tx, by, "ready", "")?;
                unblocked.push(other.item);
            }
        }
    }
    Ok(unblocked)
}

/// An item's start or its finish. A child's start waits on its parent's, and a parent's finish on its child's.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Moment {
    Start(String),
    Finish(String),
}

impl Moment {
    fn key(&self) -> &str {
        let (Self::Start(key) | Self::Finish(key)) = self;
        key
    }

    fn waits_on(&self, tx: &Tx) -> Result<Vec<Self>> {
        let item = Stored::load(tx, self.key())?.item;
        Ok(match self {
            Self::Start(_) => item.after.into_iter().map(Self::Finish).chain(item.parent.map(Self::Start)).collect(),
            Self::Finish(key) => {
                let children = related(tx, &item, Relation::Child)?.into_iter().map(|child| child.item.key);
                children.map(Self::Finish).chain([Self::Start(key.clone())]).collect()
            }
        })
    }
}

/// The keys along some cycle that can be reached from these items, the first repeated at the end.
pub(super) fn find_cycle<'a>(tx: &Tx, from: impl IntoIterator<Item = &'a str>) -> Result<Option<Vec<String>>> {
    let mut is_on_path: HashMap<Moment, bool> = HashMap::new();
    // A chain may be as long as the board, so the search keeps its own stack.
    let (mut path, mut untried) = (Vec::new(), vec![from.into_iter().map(|key| Moment::Finish(key.into())).collect()]);
    while let Some(choices) = untried.last_mut() {
        let Some(moment) = Vec::pop(choices) else {
            untried.pop();
            is_on_path.extend(path.pop().map(|left| (left, false)));
            continue;
        };
        match is_on_path.get(&moment) {
            Some(false) => {}
            Some(true) => {
                let circle = path.iter().skip_while(|earlier| **earlier != moment).chain([&moment]);
                let mut keys: Vec<String> = circle.map(|moment| moment.key().to_owned()).collect();
                keys.dedup();
                keys.extend((keys.len() == 1).then(|| keys[0].clone()));
                return Ok(Some(keys));
            }
            None => {
                untried.push(moment.waits_on(tx)?);
                is_on_path.insert(moment.clone(), true);
                path.push(moment);
            }
        }
    }
    Ok(None)
}

pub(super) fn cycle_error(mut keys: Vec<String>) -> Error {
    if keys.len() > MAX_NAMED {
        let left_out = MAX_NAMED / 2..keys.len() - MAX_NAMED / 2;
        keys.splice(left_out.clone(), [format!("({} more)", left_out.len())]);
    }
    Error::bad_input(format!("That would make a cycle, in which each waits on the next: {}.", keys.join(" → ")))
        .hint("A parent waits on its children, and they wait on whatever it comes after.")
}

pub(super) fn refuse_cycle(tx: &Tx, item: &Item) -> Result<()> {
    find_cycle(tx, [&*item.key])?.map_or(Ok(()), |keys| Err(cycle_error(keys)))
}
