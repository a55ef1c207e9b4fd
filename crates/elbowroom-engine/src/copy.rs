//! A repository that is copied takes its store along, but its agents stay in the original.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::Session;

/// The store's folder at the last write.
#[derive(Serialize, Deserialize)]
struct Home(String);

impl Memo for Home {
    const TOPIC: &'static str = "home";
}

/// Notes where the store is. Returns whether it has turned out to be a copy, whose sessions have now been ended.
pub(crate) fn notice(tx: &Tx) -> Result<bool> {
    let here = &tx.workspace.store_dir;
    let (name, last) = (here.to_string_lossy(), Home::get(tx, "", "")?);
    if last.as_ref().is_some_and(|last| last.0 == name) {
        return Ok(false);
    }
    Home(name.into_owned()).put(tx, "", "")?;
    // A store that was moved has left nothing behind, and one that is mounted twice has one inode.
    let inode = |dir: &Path| dir.metadata().ok().map(|dir| dir.ino());
    let is_copy = last.and_then(|last| inode(last.0.as_ref())).is_some_and(|original| Some(original) != inode(here));
    if is_copy {
        Session::select(tx, "ended_at IS NULL", [])?.iter().try_for_each(|session| session.end(tx))?;
    }
    Ok(is_copy)
}
