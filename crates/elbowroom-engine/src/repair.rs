//! Finding damage in the store, and replacing a damaged store with what can be saved of it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::change::row::Remains;
use crate::claim::Record;
use crate::engine::Tx;
use crate::fact::FactRecord;
use crate::inventory::{Inventory, TakeInventory};
use crate::item::{Item, Note};
use crate::message::{Delivery, Message};
use crate::notice::Notice;
use crate::pad::{Pad, Revision};
use crate::session::{Past, Session};
use crate::store::salvage::{Repairing, Salvaged, Traces};
use crate::{Caller, Code, Engine, Error, Request, Result, activity, change, fact, item, pad};

/// Reads everything in the store, and fails if any of it is damaged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Examine;

impl Request for Examine {
    /// Whether there is a store.
    type Reply = bool;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<bool> {
        let Some(store) = engine.existing_store()? else { return Ok(false) };
        store.verify_log()?;
        engine.read(|tx| {
            tx.db.verify()?;
            if let Some(Rows { table, .. }) = unreadable(tx)?.first() {
                return Err(Error::new(Code::StoreDamaged, format!("some of its {table} cannot be read")));
            }
            pad::salvage::verify(tx).map(|()| true)
        })
    }
}

/// It writes beside the database, so it is for the command line alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repair;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repaired {
    pub damage: String,
    /// The folder with the damaged files.
    pub original: PathBuf,
    pub pages: usize,
    pub unreadable_pages: usize,
    pub saved: Inventory,
    pub lost: Losses,
}

/// What is known to be gone. An unreadable page may have held more.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Losses {
    /// Keys, in lower case.
    pub items: BTreeSet<String>,
    pub facts: BTreeSet<String>,
    pub pads: BTreeSet<String>,
    /// Pads that lack some revisions, and whose others have been numbered afresh.
    pub pad_revisions: BTreeSet<String>,
    /// Files with lost work that can no longer be restored.
    pub restorable: BTreeSet<String>,
    /// Files whose uncommitted lines no longer have an author.
    pub authorship: BTreeSet<String>,
}

impl Request for Repair {
    /// `None` if nothing is damaged.
    type Reply = Option<Repaired>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Option<Repaired>> {
        if !engine.workspace.store_dir.exists() {
            return Ok(None);
        }
        let (repairing, now) = (Repairing::begin(&engine.workspace.store_dir)?, engine.now());
        let engine_at = |folder: &PathBuf| {
            let mut workspace = engine.workspace.clone();
            workspace.store_dir.clone_from(folder);
            Engine::new(workspace, Arc::new(move || now))
        };
        let damage = match Examine.apply(&engine_at(&engine.workspace.store_dir), caller) {
            Err(error) if error.code == Code::StoreDamaged => error.message,
            other => return other.map(|_| None),
        };
        let (folder, wreck) = (repairing.draft_folder()?, repairing.seize()?);
        let rebuild = |draft: Engine| {
            draft.create_store()?;
            let new = draft.existing_store()?.expect("it has just been made");
            let (salvaged, lost) = draft.write(|tx| {
                let salvaged = wreck.salvage_into(new)?;
                let lost = mend(tx, &salvaged.traces)?;
                activity::record(tx, None, "repair", None, &damage).map(|()| (salvaged, lost))
            })?;
            new.compact()?;
            Ok((salvaged, lost, TakeInventory.apply(&draft, caller)?))
        };
        let repaired =
            rebuild(engine_at(&folder)).and_then(|(Salvaged { pages, unreadable_pages, .. }, lost, saved)| {
                Ok(Repaired { damage, original: wreck.keep_copy(now)?, pages, unreadable_pages, saved, lost })
            });
        let repaired = repaired.and_then(|repaired| wreck.replace_with(&folder).map(|()| Some(repaired)));
        repairing.draft_folder().and(repaired)
    }
}

/// The rows of a table that have this value in a column.
pub(crate) struct Rows {
    pub(crate) table: &'static str,
    pub(crate) column: &'static str,
    pub(crate) value: Option<String>,
}

/// Finds the values of a column that `is_readable` rejects, in the rows that meet an SQL condition.
pub(crate) fn sift(
    tx: &Tx,
    (table, column, condition): (&'static str, &'static str, &str),
    is_readable: impl Fn(&str) -> bool,
) -> Result<Vec<Rows>> {
    let mut found = Vec::new();
    tx.db.each(&format!("SELECT CAST({column} AS TEXT) FROM {table} WHERE {condition}"), [], |row| {
        let value: Option<String> = row.get(0)?;
        if !value.as_deref().is_some_and(&is_readable) {
            found.push(Rows { table, column, value });
        }
        Ok(())
    })?;
    Ok(found)
}

/// SQLite checks how rows are arranged, and not what is in them.
fn unreadable(tx: &Tx) -> Result<Vec<Rows>> {
    fn is<T: DeserializeOwned>(json: &str) -> bool {
        serde_json::from_str::<T>(json).is_ok()
    }
    let found = [
        sift(tx, ("settings", "value", "TRUE"), |_| true)?,
        sift(tx, ("sessions", "id", "TRUE"), |id| Session::load(tx, id).is_ok())?,
        sift(tx, ("claims", "session", "TRUE GROUP BY session"), |id| Record::of_session(tx, id).is_ok())?,
        sift(tx, ("notices", "body", "TRUE"), is::<Notice>)?,
        sift(tx, ("items", "item", "TRUE"), is::<Item>)?,
        sift(tx, ("items", "notes", "TRUE"), is::<Vec<Note>>)?,
        sift(tx, ("messages", "message", "TRUE"), is::<Message>)?,
        sift(tx, ("messages", "deliveries", "TRUE"), is::<Vec<Delivery>>)?,
        sift(tx, ("memos", "body", "TRUE"), is::<serde::de::IgnoredAny>)?,
        sift(tx, ("memos", "body", "topic = 'fact'"), is::<FactRecord>)?,
        sift(tx, ("memos", "body", "topic = 'pad'"), is::<Pad>)?,
        sift(tx, ("memos", "body", "topic = 'past'"), is::<Past>)?,
        sift(tx, ("revisions", "about", "TRUE"), is::<Revision>)?,
        sift(tx, ("changes", "remains", "remains IS NOT NULL"), is::<Remains>)?,
        change::salvage::unreadable(tx)?,
    ];
    Ok(found.into_iter().flatten().collect())
}

/// Makes salvaged rows agree with each other.
fn mend(tx: &Tx, traces: &Traces) -> Result<Losses> {
    let mut lost = Losses::default();
    let facts = tx.db.all("SELECT key FROM memos WHERE topic = 'fact'", [], |row| row.get(0))?;
    for Rows { table, column, value } in unreadable(tx)? {
        tx.db.execute(&format!("DELETE FROM {table} WHERE {column} IS ?1"), crate::store::params![value])?;
    }
    Record::refile(tx)?;
    Session::refile(tx)?;
    item::salvage::mend(tx, &traces.item_keys, &mut lost)?;
    fact::reindex(tx, facts, &mut lost)?;
    pad::salvage::mend(tx, &mut lost)?;
    change::salvage::mend(tx, &traces.lost_changes, &mut lost)?;
    Ok(lost)
}
