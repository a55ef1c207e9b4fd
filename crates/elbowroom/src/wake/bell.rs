//! The file that idle clients watch. It is empty: a change says only that somebody may have been summoned.

use std::path::{Path, PathBuf};

use elbowroom_engine::{Error, Result};

pub(super) fn path(store_dir: &Path) -> PathBuf {
    store_dir.join("wake.bell")
}

/// It is replaced and never opened, since whoever can write the folder could leave a link there.
pub(super) fn ring(store_dir: &Path) -> Result<()> {
    let bell = path(store_dir);
    let replaced = tempfile::NamedTempFile::new_in(store_dir).and_then(|new| Ok(new.persist(&bell)?));
    replaced.map(drop).map_err(|error| Error::io(&bell, &error))
}
