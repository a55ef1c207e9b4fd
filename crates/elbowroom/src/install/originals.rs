//! What removing our entries cannot bring back by itself: the layout of a one-line file, a list or a folder that
//! was there but empty, the hooks for a place that the repository has left. Most
//! installations need no such record.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::{Site, file};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Originals {
    pub(super) files: BTreeMap<PathBuf, Layout>,
    pub(super) empty_folders: BTreeSet<PathBuf>,
    /// The git directories that user-wide hooks have been tied to.
    #[serde(default)]
    pub(super) git_dirs: BTreeSet<String>,
}

impl Originals {
    pub(super) fn path(site: &Site) -> PathBuf {
        if site.is_global { site.root.join(".elbowroom-originals.json") } else { site.store_dir.join("originals.json") }
    }

    /// A missing or damaged record costs only layout, so it reads as empty.
    pub(super) fn load(path: &Path) -> Self {
        fs::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub(super) fn save(&self, path: &Path) -> io::Result<()> {
        if self.files.is_empty() && self.empty_folders.is_empty() && self.git_dirs.is_empty() {
            return fs::remove_file(path).or_else(|e| if e.kind() == ErrorKind::NotFound { Ok(()) } else { Err(e) });
        }
        file::stage(path, &serde_json::to_string(self)?, 0o600)?.persist(path)?;
        Ok(())
    }
}
