//! Saved contents, addressed by hash and compressed.

use std::borrow::Cow;

use super::text::Content;
use crate::compression::{compress, decompress};
use crate::engine::Tx;
use crate::store::params;
use crate::{Code, Error, Result};

/// The hash covers the path, so that purging one file takes nothing from another. Zero is a missing file.
pub(crate) type VersionId = i64;

/// A version that is at hand, and the whole version that the next one can be compressed against.
#[derive(Debug, Clone, Default)]
pub(crate) struct Version {
    pub(crate) id: VersionId,
    pub(crate) content: Content,
    /// `None` if this version is whole itself.
    basis: Option<(VersionId, Vec<u8>)>,
}

pub(crate) fn id_of(path: &str, content: &Content) -> VersionId {
    let hash = || xxhash_rust::xxh3::xxh3_64_with_seed(&content.0, crate::text::digest(path)).cast_signed();
    if content.0.is_empty() { 0 } else { hash() | 1 }
}

impl Version {
    /// `None` if it has been pruned.
    pub(crate) fn find(tx: &Tx, path: &str, id: VersionId) -> Result<Option<Self>> {
        Self::default().find_other(tx, path, id)
    }

    /// Loads a version of the same file, and decompresses nothing again that this one has at hand.
    pub(crate) fn other(&self, tx: &Tx, path: &str, id: VersionId) -> Result<Cow<'_, Self>> {
        if id == self.id {
            return Ok(Cow::Borrowed(self));
        }
        self.find_other(tx, path, id)?.map(Cow::Owned).ok_or_else(|| damaged(path))
    }

    fn find_other(&self, tx: &Tx, path: &str, id: VersionId) -> Result<Option<Self>> {
        if id == 0 {
            return Ok(Some(Self::default()));
        }
        let (whole_id, whole) = self.whole();
        if id == whole_id {
            return Self::checked(path, id, Some(whole.to_vec()), None).map(Some);
        }
        let Some((size, basis, data)) = row(tx, id)? else { return Ok(None) };
        let basis = match basis {
            Some(id) if id == whole_id => Some((id, whole.to_vec())),
            Some(id) => {
                let bytes = row(tx, id)?.and_then(|(size, _, data)| decompress(&data, size, &[]));
                Some((id, bytes.ok_or_else(|| damaged(path))?))
            }
            None => None,
        };
        let bytes = decompress(&data, size, basis.as_ref().map_or(&[], |basis| &basis.1));
        Self::checked(path, id, bytes, basis).map(Some)
    }

    fn checked(path: &str, id: VersionId, bytes: Option<Vec<u8>>, basis: Option<(VersionId, Vec<u8>)>) -> Result<Self> {
        let content = bytes.map(Content).filter(|content| id_of(path, content) == id);
        Ok(Self { id, content: content.ok_or_else(|| damaged(path))?, basis })
    }

    /// The whole version behind this one.
    fn whole(&self) -> (VersionId, &[u8]) {
        self.basis.as_ref().map_or((self.id, &self.content.0), |(id, whole)| (*id, whole))
    }

    /// Loads a version that something still refers to.
    pub(crate) fn load(tx: &Tx, path: &str, id: VersionId) -> Result<Self> {
        Self::find(tx, path, id)?.ok_or_else(|| damaged(path))
    }

    /// Saves `content`, as a difference from the whole version behind `self` while that stays small.
    pub(crate) fn save_next(&self, tx: &Tx, path: &str, content: &Content) -> Result<VersionId> {
        let id = id_of(path, content);
        if id == 0 || id == self.id {
            return Ok(id);
        }
        if let Some(basis) = tx.db.one("SELECT basis FROM versions WHERE id = ?1", [id], |row| row.get(0))? {
            return super::retention::spare(tx, id, basis).map(|()| id);
        }
        let (basis, whole) = self.whole();
        let difference = (basis != 0).then(|| compress(&content.0, whole)).transpose()?;
        let difference = difference.filter(|data| data.len() <= 64 + content.0.len() / 16);
        let data =
            difference.as_ref().map_or_else(|| compress(&content.0, &[]).map(Cow::Owned), |data| Ok(data.into()))?;
        let row = params![id, path, tx.now, content.0.len() as i64, difference.is_some().then_some(basis), &data[..]];
        tx.db.execute("INSERT INTO versions VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row)?;
        Ok(id)
    }
}

/// Size, basis and data.
type Row = (u32, Option<VersionId>, Vec<u8>);

fn row(tx: &Tx, id: VersionId) -> Result<Option<Row>> {
    tx.db.one("SELECT size, basis, data FROM versions WHERE id = ?1", [id], |row| row.try_into())
}

pub(crate) fn damaged(path: &str) -> Error {
    Error::new(Code::StoreDamaged, format!("what was saved of {path} cannot be read"))
}
