//! Whether git would run our check.

use std::fs;
use std::path::PathBuf;

use super::{STAGES, Script, Stage, script, written};
use crate::install::inspect::{is_executable, on_path};
use crate::install::{Result, Site};

/// Files in a worktree through which other tools run hooks.
const MANAGED: [&str; 4] = [".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", "lefthook-local.yml"];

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
        let (name, runs) = (stage.name(), folder.join(stage.name()));
        let managed = MANAGED.iter().map(PathBuf::from).chain([format!(".husky/{name}").into()]);
        let calls_ours = |file: &PathBuf| {
            let text = fs::read_to_string(file).unwrap_or_default();
            [format!("elbow git-hook {name}"), format!("id: elbow-{name}")].iter().any(|call| text.contains(call))
        };
        let by_hand = managed.map(|file| site.root.join(file)).chain([runs.clone()]).find(calls_ours);
        let (file, binary, in_vain) = match (by_hand, written(site, stage).next()) {
            (Some(file), _) => {
                let fix = "Install the hooks with the tool that manages them, such as `pre-commit install`.";
                (file, on_path("elbow"), (!is_executable(&runs)).then(|| fix.to_owned()))
            }
            (None, Some((file, text))) => {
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
