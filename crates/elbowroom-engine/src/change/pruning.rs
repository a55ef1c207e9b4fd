//! Pruning saved versions while others work. Finding what is to go reads all history, so it holds no lock; removing it
//! takes the lock in short steps.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::retention::{self, Surplus};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::{Caller, Engine, Request, Result, Span, Workspace, clock};

const EVERY: Span = Span::minutes(60);
/// A store of more bytes is pruned by another process, since the caller would notice the wait.
const SMALL_STORE: i64 = 4 << 20;
/// How much one step removes. A row counts as a page, besides its content.
const STEP_BYTES: i64 = 1 << 20;
const ROW_BYTES: i64 = 4096;

/// Starts a [`Prune`] that goes on after this process. Returns whether it could.
pub type PruneAside = fn(&Workspace) -> bool;

/// Kept with the time of the last pruning.
#[derive(Serialize, Deserialize)]
struct Pruned {
    /// The size of the store then.
    store_size: i64,
}

impl Memo for Pruned {
    const TOPIC: &'static str = "pruned";
}

fn note(tx: &Tx) -> Result<()> {
    Pruned { store_size: tx.db.size()? }.put(tx, "", "")
}

/// Whether it falls to this caller to [`start`] a pruning, once it has let go of the lock.
pub(super) fn take_turn(tx: &Tx) -> Result<bool> {
    let is_due = match Pruned::all(tx)?.pop() {
        Some(last) if last.at > Some(tx.now - EVERY) => {
            let (size, limit) = (tx.db.size()?, tx.config.keep_size.bytes());
            size > limit && size > last.memo.store_size + limit / 16
        }
        _ => true,
    };
    if is_due { note(tx).map(|()| true) } else { Ok(false) }
}

pub(super) fn start(engine: &Engine) -> Result<()> {
    let is_large = engine.read(|tx| tx.db.size())? > SMALL_STORE;
    match engine.prune_aside.is_some_and(|aside| is_large && aside(&engine.workspace)) {
        true => Ok(()),
        false => Prune.apply(engine, &Caller::default()),
    }
}

/// Removes the changes and versions that are past their time or find no room, and keeps no other writer waiting.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prune;

impl Request for Prune {
    type Reply = ();

    fn apply(self, engine: &Engine, _: &Caller) -> Result<()> {
        remove_in_steps(engine, engine.read(|tx| retention::surplus(tx, clock::for_pruning(tx)?))?)
    }
}

fn remove_in_steps(engine: &Engine, surplus: Vec<Surplus>) -> Result<()> {
    let mut surplus = surplus.into_iter();
    while surplus.len() > 0 {
        let began = Instant::now();
        engine.write(|tx| {
            let mut left = STEP_BYTES;
            while left > 0
                && let Some(row) = surplus.next()
            {
                row.remove(tx)?;
                left -= ROW_BYTES + if let Surplus::Version { bytes, .. } = row { bytes } else { 0 };
            }
            note(tx)
        })?;
        if surplus.len() > 0 {
            // Writers do not queue for the lock, so they get it only while it lies free.
            let held = began.elapsed();
            engine.upkeep();
            std::thread::sleep(held);
        }
    }
    Ok(())
}

/// The same in one transaction. Returns how many versions were removed.
pub(crate) fn at_once(tx: &Tx) -> Result<usize> {
    let removed = retention::surplus(tx, tx.now)?.iter().map(|row| row.remove(tx)).sum::<Result<usize>>()?;
    note(tx).map(|()| removed)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::Time;
    use crate::change::text::Content;
    use crate::change::version::Version;

    #[test]
    fn what_is_needed_again_after_it_was_found_to_be_surplus_stays() {
        let dir = tempfile::tempdir().unwrap();
        let workspace = Workspace::discover(dir.path(), Some(&dir.path().join("store"))).unwrap();
        let then: Time = "2027-01-02T12:00:00Z".parse().unwrap();
        let engine = Engine::new(workspace, Arc::new(move || then));
        let [whole, returns, goes] = ["", "returns", "goes"].map(|end| Content(("line\n".repeat(99) + end).into()));
        let saved = engine.write(|tx| {
            let first = Version::load(tx, "a", Version::default().save_next(tx, "a", &whole)?)?;
            tx.db.execute("INSERT INTO changes (id, state, at) VALUES (1, 'lost', ?1), (2, 'lost', ?1)", [then])?;
            Ok([first.save_next(tx, "a", &returns)?, first.save_next(tx, "a", &goes)?])
        });
        let surplus = engine.read(|tx| retention::surplus(tx, then + Span::days(15))).unwrap();
        assert_eq!(surplus.len(), 5);
        let meanwhile = |tx: &Tx| {
            tx.db.execute("UPDATE changes SET state = 'present' WHERE id = 1", [])?;
            Version::default().save_next(tx, "a", &returns)
        };
        engine.write(meanwhile).unwrap();

        remove_in_steps(&engine, surplus).unwrap();
        let left = saved.unwrap().map(|id| engine.read(|tx| Version::find(tx, "a", id)).unwrap().map(|it| it.content));
        assert_eq!(left, [Some(returns), None]);
        assert_eq!(engine.read(|tx| tx.db.all("SELECT id FROM changes", [], |row| row.get::<i64>(0))).unwrap(), [1]);
    }
}
