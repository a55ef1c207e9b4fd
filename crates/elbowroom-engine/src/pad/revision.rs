//! Revisions as they are stored. The newest is whole, and an older one is a difference from the one after it.

use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use super::Pad;
use crate::compression::{compress, decompress};
use crate::engine::Tx;
use crate::store::{Json, params};
use crate::{Code, Error, Result, Time};

/// One revision in this many stays whole, which bounds the work of reading an old one.
const WHOLE_EVERY: u32 = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Created,
    Appended,
    Replaced,
    /// One section was replaced.
    Edited,
    Renamed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub revision: u32,
    pub action: Action,
    /// The pad's title from then on.
    pub title: String,
    pub section: Option<String>,
    /// The author's shown name.
    pub by: String,
    pub at: Time,
    /// Lines, against the revision before.
    pub added: usize,
    pub deleted: usize,
    /// A unified diff from the revision before, when asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

pub(super) fn lines(text: &str) -> Vec<&[u8]> {
    text.split_inclusive('\n').map(str::as_bytes).collect()
}

/// A revision's text as it is stored.
pub(super) struct Packed {
    size: i64,
    is_whole: bool,
    data: Vec<u8>,
}

impl Packed {
    /// `next` is the text of the revision after it, if there is one.
    pub(super) fn new(number: u32, body: &str, next: Option<&str>) -> Result<Self> {
        let basis = next.filter(|_| !number.is_multiple_of(WHOLE_EVERY));
        let data = compress(body.as_bytes(), basis.unwrap_or_default().as_bytes())?;
        Ok(Self { size: body.len() as i64, is_whole: basis.is_none(), data })
    }
}

impl Pad {
    pub(super) fn insert_revision(&self, tx: &Tx, about: &Revision, text: &Packed) -> Result<()> {
        let row = params![self.id, about.revision, Json(about), text.size, text.is_whole, text.data];
        tx.db.execute("INSERT INTO revisions VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row).map(drop)
    }

    /// Shrinks the newest revision, now that `next` is to follow it.
    pub(super) fn supersede(&self, tx: &Tx, body: &str, next: &str) -> Result<()> {
        let Packed { is_whole, data, .. } = Packed::new(self.revision, body, Some(next))?;
        let sql = "UPDATE revisions SET whole = ?3, data = ?4 WHERE pad = ?1 AND number = ?2";
        tx.db.execute(sql, params![self.id, self.revision, is_whole, data]).map(drop)
    }

    /// Visits the texts from revision `newest` back, for as long as `visit` says to go on.
    pub(super) fn walk_back(
        &self,
        tx: &Tx,
        newest: u32,
        mut visit: impl FnMut(u32, &str) -> Result<bool>,
    ) -> Result<()> {
        self.require_revision(newest)?;
        let sql = "SELECT number, size, whole, data FROM revisions \
                   WHERE pad = ?1 AND number > ?2 AND number <= ?3 ORDER BY number DESC";
        let (mut body, mut goes_on) = (String::new(), true);
        let mut top = newest.next_multiple_of(WHOLE_EVERY);
        while goes_on && top > 0 {
            tx.db.each_while(sql, params![self.id, top - WHOLE_EVERY, top], |row| {
                let (number, size, is_whole, data): (u32, u32, bool, Vec<u8>) = row.try_into()?;
                let bytes = decompress(&data, size, if is_whole { &[] } else { body.as_bytes() });
                body = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(|| self.damaged())?;
                goes_on = number > newest || visit(number, &body)?;
                Ok(goes_on)
            })?;
            top -= WHOLE_EVERY;
        }
        Ok(())
    }

    pub(super) fn body_at(&self, tx: &Tx, revision: u32) -> Result<String> {
        let mut found = None;
        self.walk_back(tx, revision, |number, body| {
            found = (number == revision).then(|| body.to_owned());
            Ok(false)
        })?;
        found.ok_or_else(|| self.damaged())
    }

    /// From revision `newest` back.
    pub(super) fn revisions(&self, tx: &Tx, newest: u32, limit: Option<usize>) -> Result<Vec<Revision>> {
        self.require_revision(newest)?;
        let sql = "SELECT about FROM revisions WHERE pad = ?1 AND number <= ?2 ORDER BY number DESC LIMIT ?3";
        let limit = limit.and_then(|limit| u32::try_from(limit).ok()).unwrap_or(newest);
        tx.db.all(sql, params![self.id, newest, limit], |row| Ok(row.get::<Json<Revision>>(0)?.0))
    }

    fn require_revision(&self, number: u32) -> Result<()> {
        if (1..=self.revision).contains(&number) {
            return Ok(());
        }
        Err(Error::bad_input(format!("Pad {} has revisions 1 to {}, and no {number}.", self.id, self.revision)))
    }

    fn damaged(&self) -> Error {
        Error::new(Code::StoreDamaged, format!("the text of pad {} cannot be read", self.id))
    }
}
