//! Deleting the store.

use std::fs;
use std::path::{Path, PathBuf};

use elbowroom_engine::inventory::Inventory;
use elbowroom_engine::{Error, Result};
use serde::Serialize;

/// How the names of the store's files begin.
const OWN_FILES: [&str; 6] = ["elbow.db", "draft.db", "damaged-2", "hook-failure.json", "originals.json", "wake.bell"];

#[derive(Serialize)]
pub(crate) struct Purge {
    pub(crate) folder: PathBuf,
    /// Whether the user chose the folder, which may then hold other files and serve other repositories.
    pub(crate) is_chosen: bool,
    pub(crate) bytes: u64,
    /// `None` if the store cannot be read.
    pub(crate) contents: Option<Inventory>,
}

impl Purge {
    /// `None` if there is nothing to delete.
    pub(crate) fn of(folder: &Path, is_chosen: bool, contents: Option<Inventory>) -> Option<Self> {
        let mut purge =
            Self { folder: folder.to_owned(), is_chosen: is_chosen || folder.is_symlink(), bytes: 0, contents };
        let entries = purge.entries();
        purge.bytes = entries.iter().map(|path| size(path)).sum();
        (!entries.is_empty() || (!purge.is_chosen && folder.exists())).then_some(purge)
    }

    fn entries(&self) -> Vec<PathBuf> {
        let is_ours = |entry: &fs::DirEntry| {
            !self.is_chosen || OWN_FILES.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name))
        };
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path()).collect()
    }

    pub(crate) fn apply(&self) -> Result<()> {
        if self.is_chosen { self.entries().iter().try_for_each(|path| delete(path)) } else { delete(&self.folder) }
    }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

fn size(path: &Path) -> u64 {
    match is_folder(path) {
        true => fs::read_dir(path).into_iter().flatten().flatten().map(|entry| size(&entry.path())).sum(),
        false => path.symlink_metadata().map_or(0, |file| file.len()),
    }
}

/// A link is removed, and never followed.
fn delete(path: &Path) -> Result<()> {
    if is_folder(path) { fs::remove_dir_all(path) } else { fs::remove_file(path) }
        .map_err(|error| Error::io(path, &error))
}
