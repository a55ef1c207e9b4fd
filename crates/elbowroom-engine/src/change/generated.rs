//! Files that tools write, and that therefore never stop or notify anyone.

use std::collections::HashSet;

use crate::engine::Tx;
use crate::git::Git;
use crate::{Result, Worktree};

/// Besides every `*.lock`.
const LOCK_FILES: [&str; 12] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "packages.lock.json",
    "gradle.lockfile",
    "Package.resolved",
    "pylock.toml",
    ".terraform.lock.hcl",
    "cabal.project.freeze",
];

/// Whether its name alone says that a file is generated.
pub(super) fn is_listed(tx: &Tx, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.ends_with(".lock") || LOCK_FILES.contains(&name) || tx.config.generated.matches(path)
}

/// The generated ones among `paths`. It starts git, so it is asked only when there is something to say.
pub(crate) fn among(tx: &Tx, worktree: &Worktree, paths: &[&str]) -> Result<HashSet<String>> {
    let (listed, mut others): (Vec<&str>, Vec<&str>) = paths.iter().copied().partition(|path| is_listed(tx, path));
    let mut generated: HashSet<String> = listed.into_iter().map(str::to_owned).collect();
    others.retain(|path| might_be_marked(tx, worktree, path));
    if !others.is_empty() {
        let asked = Git::new(&worktree.root, &["check-attr", "-z", "--stdin", "linguist-generated"]);
        for answer in asked.input(others.join("\0") + "\0").records()?.chunks_exact(3) {
            generated.extend(matches!(&*answer[2], "set" | "true").then(|| answer[0].clone()));
        }
    }
    Ok(generated)
}

/// Whether any of the repository's attribute files that bear on `path` mentions the attribute.
fn might_be_marked(tx: &Tx, worktree: &Worktree, path: &str) -> bool {
    let Some(common_dir) = &tx.workspace.common_dir else { return false };
    let own = std::path::Path::new(path).ancestors().skip(1).map(|dir| worktree.root.join(dir).join(".gitattributes"));
    let mentions =
        |file| std::fs::read(file).is_ok_and(|text| memchr::memmem::find(&text, b"linguist-generated").is_some());
    own.chain([common_dir.join("info/attributes")]).any(mentions)
}
