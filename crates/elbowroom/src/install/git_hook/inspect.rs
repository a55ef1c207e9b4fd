//! Whether git would run our check.

use std::fs;
use std::path::{Path, PathBuf};

use super::{STAGES, Script, Stage, script, written};
use crate::install::inspect::{is_executable, on_path};
use crate::install::{Result, Site};

/// Files in a worktree through which other tools run hooks, and words by which a script that starts the tool is known.
const MANAGED: [(&str, &[&str]); 4] = [
    (".pre-commit-config.yaml", &["hook-impl", "pre-commit run", "prek "]),
    ("lefthook.yml", &["lefthook"]),
    (".lefthook.yml", &["lefthook"]),
    ("lefthook-local.yml", &["lefthook"]),
];

pub(crate) struct GitHook {
    pub(crate) stage: Stage,
    pub(crate) file: PathBuf,
    pub(crate) binary: Option<PathBuf>,
    /// Why it would not run, and the fix.
    pub(crate) obstacle: Option<(String, String)>,
}

/// The stages for which our check has been set up, by `init` or by hand.
pub(crate) fn find(site: &Site) -> Result<Vec<GitHook>> {
    let Some(own_folder) = site.common_dir.as_ref().map(|dir| dir.join("hooks")) else { return Ok(Vec::new()) };
    let (folder, mut found) = (super::hooks_folder(site)?, Vec::new());
    for stage in STAGES {
        let (file, binary, in_vain) = match (by_hand(site, &folder, stage), written(site, stage).next()) {
            (Some((file, true)), _) => (file, on_path("elbow"), None),
            (Some((file, false)), None) => {
                let fix = "Install the hooks with the tool that manages them, such as `pre-commit install`.";
                (file, on_path("elbow"), Some(fix.to_owned()))
            }
            (_, Some((file, text))) => {
                let Script { path, by_hand, .. } = Script::find(site, &own_folder, stage)?;
                let moved_aside = (path != file).then(|| "Run `elbow init --git-hook`.".to_owned());
                (file, script::binary_in(&text), by_hand.or(moved_aside))
            }
            (None, None) => continue,
        };
        let obstacle = match (in_vain, &binary) {
            (Some(fix), _) => Some((format!("Git does not run what is in {}.", file.display()), fix)),
            (_, None) => Some(("It runs `elbow`, which is not on the PATH.".into(), "Put it on the PATH.".into())),
            (_, Some(binary)) if !is_executable(binary) => {
                Some((format!("It runs {}, which is gone.", binary.display()), "Run `elbow init`.".into()))
            }
            _ => None,
        };
        found.push(GitHook { stage, file, binary, obstacle });
    }
    Ok(found)
}

/// The file to which the user has added our check, and whether git gets there from its hooks in `folder`.
pub(super) fn by_hand(site: &Site, folder: &Path, stage: Stage) -> Option<(PathBuf, bool)> {
    let name = stage.name();
    let (first, huskys) = (folder.join(name), site.root.join(".husky").join(name));
    let mut scripts = Vec::new();
    if is_executable(&first) {
        scripts.extend(folder.ends_with(".husky/_").then(|| huskys.clone()));
        scripts.push(first.clone());
    }
    let starts = |words: &[&str]| scripts.iter().any(|script| says(script, words));
    let managed = MANAGED.map(|(file, words)| (site.root.join(file), starts(words)));
    let direct = [huskys, first].map(|file| (file.clone(), scripts.contains(&file)));
    let calls = [&*format!("elbow git-hook {name}"), &*format!("id: elbow-{name}")];
    managed.into_iter().chain(direct).filter(|(file, _)| says(file, &calls)).min_by_key(|(_, runs)| !runs)
}

/// Whether any of `words` is in the file, outside its comments.
fn says(file: &Path, words: &[&str]) -> bool {
    let text = fs::read_to_string(file).unwrap_or_default();
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.any(|line| words.iter().any(|word| line.contains(word)))
}
