//! The repository as nested tiles, each with those who hold it or have changed it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::footprint::Footprints;
use super::keep_first;
use crate::git::Git;
use crate::{Caller, Engine, Request, Result};

/// How far beneath the folder asked for tiles go, and how many a folder shows.
const MAX_DEPTH: usize = 3;
const MAX_CHILDREN: usize = 100;
/// A folder that nobody is in is opened only if it holds at least one in so many of the files.
const WORTH_OPENING: usize = 25;

/// Covers the files in git's index, and those that have changed in any worktree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GetMap {
    /// Repo-relative; empty for the whole.
    pub folder: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tile {
    pub path: String,
    pub is_folder: bool,
    pub files: usize,
    /// How many of its files are held or changed.
    pub busy: usize,
    /// Session ids.
    pub held_by: BTreeSet<String>,
    /// `None` is a person, or an author that is not known.
    pub changed_by: BTreeSet<Option<String>>,
    /// Whether peers meet on one of its files.
    pub overlap: bool,
    /// Empty for a folder that is left closed.
    pub children: Vec<Tile>,
    /// How many children were left out. Busy ones are the last to go.
    pub more: usize,
}

impl Request for GetMap {
    type Reply = Tile;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Tile> {
        let checkout = engine.workspace.worktree.as_ref().filter(|worktree| worktree.git_dir.is_some());
        let tracked = checkout.map(|worktree| Git::new(&worktree.root, &["ls-files", "-z"]).records()).transpose()?;
        engine.read(|tx| {
            let prints = Footprints::load(tx)?;
            let prefix = if self.folder.is_empty() { String::new() } else { format!("{}/", self.folder) };
            let all = tracked.iter().flatten().chain(prints.changed.keys());
            let paths: BTreeSet<&String> = all.filter(|path| path.starts_with(&prefix)).collect();
            let files = paths.into_iter().map(|path| file(&prints, path)).collect::<Result<Vec<_>>>()?;
            Ok(folder(&prefix, &files, 0, files.len()))
        })
    }
}

fn file(prints: &Footprints, path: &str) -> Result<Tile> {
    let (holders, authors) = (prints.holders(path), prints.changed.get(path));
    Ok(Tile {
        path: path.to_owned(),
        files: 1,
        busy: usize::from(!holders.is_empty() || authors.is_some()),
        held_by: holders.iter().filter_map(|foot| foot.session.clone()).collect(),
        changed_by: authors.into_iter().flatten().map(|foot| foot.session.clone()).collect(),
        overlap: prints.crowd(path, &holders)?.is_some(),
        ..Tile::default()
    })
}

/// `files` are sorted, and all start with `prefix`, which is empty or ends in a slash.
fn folder(prefix: &str, files: &[Tile], depth: usize, total: usize) -> Tile {
    let mut tile = Tile {
        path: prefix.trim_end_matches('/').to_owned(),
        is_folder: true,
        files: files.len(),
        busy: files.iter().map(|file| file.busy).sum(),
        held_by: files.iter().flat_map(|file| &file.held_by).cloned().collect(),
        changed_by: files.iter().flat_map(|file| &file.changed_by).cloned().collect(),
        overlap: files.iter().any(|file| file.overlap),
        ..Tile::default()
    };
    if depth < MAX_DEPTH && (!tile.changed_by.is_empty() || files.len() * WORTH_OPENING >= total) {
        let subfolder = |file: &Tile| file.path[prefix.len()..].find('/').map(|at| prefix.len() + at + 1);
        let together = |a: &Tile, b: &Tile| subfolder(a).is_some_and(|end| b.path.starts_with(&a.path[..end]));
        let child = |group: &[Tile]| match subfolder(&group[0]) {
            Some(end) => folder(&group[0].path[..end], group, depth + 1, total),
            None => group[0].clone(),
        };
        tile.children = files.chunk_by(together).map(child).collect();
        tile.children
            .sort_by_key(|child| (!child.overlap, child.changed_by.is_empty(), child.busy == 0, !child.is_folder));
        tile.more = keep_first(&mut tile.children, MAX_CHILDREN);
    }
    tile
}
