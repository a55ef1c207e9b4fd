//! What each session has seen of each file.

use serde::{Deserialize, Serialize};

use super::author::Manner;
use super::row::Row;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::{Session, State};
use crate::{Result, Span, Worktree};

/// For this long after reading or changing a file, a session hears of others' changes to it.
const LATELY: Span = Span::minutes(30);

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Read {
    /// Whether the session has seen the file, rather than only changed a part of it.
    seen: bool,
    /// The sessions that have changed it since; an empty name stands for a person.
    changed_by: Vec<String>,
}

impl Memo for Read {
    const TOPIC: &'static str = "read";
}

fn key(worktree: &Worktree, path: &str) -> String {
    format!("{}//{}", worktree.key, worktree.fold(path))
}

pub(crate) fn note_read(tx: &Tx, me: &Session, worktree: &Worktree, path: &str) -> Result<()> {
    Read { seen: true, changed_by: Vec::new() }.put(tx, &key(worktree, path), &me.id)
}

/// Whether a session has seen the file since this change's author last wrote to it.
pub(crate) fn has_read(tx: &Tx, me: &Session, worktree: &Worktree, change: &Row) -> Result<bool> {
    let read = Read::get(tx, &key(worktree, &change.path), &me.id)?;
    Ok(read.is_some_and(|read| read.seen && !read.changed_by.contains(&change.session.clone().unwrap_or_default())))
}

pub(super) fn note_unknown_write(tx: &Tx, worktree: &Worktree, path: &str) -> Result<()> {
    let key = key(worktree, path);
    for mut read in Read::under(tx, &key)?.into_iter().filter(|read| !read.memo.changed_by.contains(&String::new())) {
        read.memo.changed_by.push(String::new());
        read.memo.put_at(tx, &key, &read.session, read.at)?;
    }
    Ok(())
}

/// Records a write, and returns the sessions that should be told of it: once, until they read the file again.
pub(super) fn note_write(
    tx: &Tx,
    writer: &Session,
    worktree: &Worktree,
    path: &str,
    manner: Manner,
) -> Result<Vec<String>> {
    let key = key(worktree, path);
    let (mut own, mut to_tell) = (Read::default(), Vec::new());
    for mut read in Read::under(tx, &key)? {
        if read.session == writer.id {
            own = read.memo;
        } else if !read.memo.changed_by.contains(&writer.id) {
            let is_active = Session::load(tx, &read.session)?.is_some_and(|reader| reader.state == State::Active);
            if is_active && read.at > Some(tx.now - LATELY) && writer.viewer(tx)?.is_peer(tx, &read.session)? {
                to_tell.push(read.session.clone());
            }
            read.memo.changed_by.push(writer.id.clone());
            read.memo.put_at(tx, &key, &read.session, read.at)?;
        }
    }
    if manner == Manner::Overwrite {
        own = Read { seen: true, changed_by: Vec::new() };
    }
    own.put(tx, &key, &writer.id)?;
    Ok(to_tell)
}
