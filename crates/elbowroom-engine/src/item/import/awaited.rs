//! Links to items that no import has brought yet.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::Tx;
use crate::item::{Fields, Step, Stored, update};
use crate::memo::Memo;
use crate::session::Session;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Link {
    Parent,
    After,
}

/// The items that refer to a missing one, kept under its key.
#[derive(Default, Serialize, Deserialize)]
struct Awaited(Vec<(String, Link)>);

impl Memo for Awaited {
    const TOPIC: &'static str = "awaited";
}

pub(super) fn remember(tx: &Tx, from: &str, link: Link, missing: &str) -> Result<()> {
    let missing = missing.to_lowercase();
    let mut awaited = Awaited::get(tx, &missing, "")?.unwrap_or_default();
    awaited.0.push((from.to_owned(), link));
    awaited.put(tx, &missing, "")
}

/// Makes the links that waited for an item which has now arrived.
pub(super) fn connect(tx: &Tx, me: &Session, key: &str) -> Result<()> {
    let Some(Awaited(links)) = Awaited::get(tx, &key.to_lowercase(), "")? else { return Ok(()) };
    let edit = |key: &str, fields| update::perform(tx, me, Stored::load(tx, key)?, &Step::Edit(fields), None).map(drop);
    for (from, link) in links {
        let (arrived, Some(referrer)) = (Stored::load(tx, key)?.item, Stored::find(tx, &from)?) else { continue };
        // An epic waits on its children in any case, and to come after one as well would make a cycle.
        match link {
            Link::After if arrived.parent.as_ref() == Some(&from) => {}
            Link::After => edit(&from, Fields { after: vec![arrived.key], ..Fields::default() })?,
            Link::Parent if referrer.item.parent.is_some() => {}
            Link::Parent => {
                if arrived.after.contains(&from) {
                    edit(key, Fields { not_after: vec![from.clone()], ..Fields::default() })?;
                }
                edit(&from, Fields { parent: Some(arrived.key), ..Fields::default() })?;
            }
        }
    }
    Awaited::remove(tx, &key.to_lowercase(), "")
}
