//! What each session has seen of each file.

use serde::{Deserialize, Serialize};

use super::Certainty;
use super::author::{Author, Manner};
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
    /// Those of them that have only seemed to. What they certainly wrote has been seen all the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    guessed: Vec<String>,
}

impl Memo for Read {
    const TOPIC: &'static str = "read";
}

fn key(worktree: &Worktree, path: &str) -> String {
    format!("{}//{}", worktree.key, worktree.fold(path))
}

pub(crate) fn note_read(tx: &Tx, me: &Session, worktree: &Worktree, path: &str) -> Result<()> {
    Read { seen: true, ..Read::default() }.put(tx, &key(worktree, path), &me.id)
}

/// Whether a session has seen the file since this change's author last wrote to it.
pub(crate) fn has_read(tx: &Tx, me: &Session, worktree: &Worktree, change: &Row) -> Result<bool> {
    let read = Read::get(tx, &key(worktree, &change.path), &me.id)?;
    let (author, is_certain) = (change.session.clone().unwrap_or_default(), change.certainty == Certainty::Certain);
    Ok(read.is_some_and(|read| {
        read.seen && (!read.changed_by.contains(&author) || is_certain && read.guessed.contains(&author))
    }))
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
pub(super) fn note_write(tx: &Tx, author: &Author, worktree: &Worktree, path: &str) -> Result<Vec<String>> {
    let Some(writer) = &author.session else { return Ok(Vec::new()) };
    let key = key(worktree, path);
    // A call that has yet to report may still make it certain.
    let is_guess = author.certainty != Certainty::Certain && author.call.is_none();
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
            read.memo.guessed.extend(is_guess.then(|| writer.id.clone()));
            read.memo.put_at(tx, &key, &read.session, read.at)?;
        } else if !is_guess && read.memo.guessed.contains(&writer.id) {
            read.memo.guessed.retain(|session| *session != writer.id);
            read.memo.put_at(tx, &key, &read.session, read.at)?;
        }
    }
    if author.manner == Manner::Overwrite {
        own = Read { seen: true, ..Read::default() };
    }
    own.put(tx, &key, &writer.id)?;
    Ok(to_tell)
}
