//! Git's own hooks. Only scripts that belong to this clone alone are written; for any other, the user is given the line.

pub(crate) mod inspect;
mod script;

use std::fs;
use std::path::{Path, PathBuf};

use elbowroom_engine::Error;
use elbowroom_engine::git::Git;
use rustix::fs::{Access, access};

use super::report::{Action, Change};
use super::site::spell;
use super::{Plan, Result, Site, unusable};

const STAGES: [Stage; 2] = [Stage::PreCommit, Stage::PrePush];
/// pre-commit and lefthook give these endings to a script that they find in their way.
const ENDINGS: [&str; 3] = ["", ".legacy", ".old"];

#[derive(Clone, Copy, PartialEq, Debug, clap::ValueEnum)]
pub(crate) enum Stage {
    PreCommit,
    PrePush,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrePush => "pre-push",
        }
    }

    pub(crate) fn deed(self) -> &'static str {
        &self.name()["pre-".len()..]
    }
}

/// The script that git runs at one stage.
struct Script {
    stage: Stage,
    /// Where it is, or would be, in the clone's own folder.
    path: PathBuf,
    text: Option<String>,
    /// What the user must do, if our lines in `path` would not run or would not last.
    by_hand: Option<String>,
}

impl Plan {
    /// Brings our lines up to date where they are, and with `is_wanted` adds them where they are not.
    pub(crate) fn with_git_hooks(mut self, site: &Site, is_wanted: bool) -> Result<Self> {
        if is_wanted && site.common_dir.is_none() {
            return Err(Error::bad_input("This folder is not in git, so it can have no git hook."));
        }
        for Script { stage, path, text, by_hand } in scripts(site, is_wanted)? {
            let is_called = inspect::by_hand(site, &hooks_folder(site)?, stage).is_some_and(|(_, runs)| runs);
            if is_called && (by_hand.is_some() || !text.as_deref().is_some_and(script::has_our_lines)) {
                continue;
            }
            if let Some(step) = by_hand {
                self.report.todo.push(step);
                continue;
            }
            let new = script::add(text.as_deref(), stage, spell(&site.binary)?).map_err(|why| unusable(&path, why))?;
            self.change_script(path, text, Some(new));
        }
        Ok(self)
    }

    pub(crate) fn without_git_hooks(mut self, site: &Site) -> Result<Self> {
        for (path, text) in STAGES.into_iter().flat_map(|stage| written(site, stage)) {
            let rest = script::remove(&text).map_err(|why| unusable(&path, why))?;
            self.change_script(path, Some(text), rest);
        }
        Ok(self)
    }

    fn change_script(&mut self, path: PathBuf, before: Option<String>, after: Option<String>) {
        let action = match (&before, &after) {
            _ if before == after => return,
            (None, _) => Action::Create,
            (_, None) => Action::Delete,
            _ => Action::Update,
        };
        if action == Action::Create {
            self.remember_folder_of(&path);
        }
        let (entries, text) = (["git hook"].into(), after.unwrap_or_default());
        self.report.changes.push(Change { path, action, entries, text, is_private: false });
    }
}

/// The files that hold our lines, with their text.
fn written(site: &Site, stage: Stage) -> impl Iterator<Item = (PathBuf, String)> {
    let named = move |dir: &PathBuf| ENDINGS.map(|ending| dir.join(format!("hooks/{}{ending}", stage.name())));
    site.common_dir.iter().flat_map(named).filter(|path| is_own_file(path)).filter_map(|path| {
        let text = fs::read_to_string(&path).ok().filter(|text| script::has_our_lines(text))?;
        Some((path, text))
    })
}

/// Whether no link leads from the git directory to this file.
fn is_own_file(path: &Path) -> bool {
    !path.is_symlink() && !path.parent().is_some_and(Path::is_symlink)
}

fn scripts(site: &Site, also_unwritten: bool) -> Result<Vec<Script>> {
    let stages = STAGES.into_iter().filter(|stage| also_unwritten || written(site, *stage).next().is_some());
    let Some(common_dir) = &site.common_dir else { return Ok(Vec::new()) };
    stages.map(|stage| Script::find(site, &common_dir.join("hooks"), stage)).collect()
}

/// Where git looks for hooks.
fn hooks_folder(site: &Site) -> Result<PathBuf> {
    let question = ["rev-parse", "--path-format=absolute", "--git-path", "hooks"];
    Ok(String::from_utf8_lossy(&Git::new(&site.root, &question).bytes()?).trim_end().into())
}

impl Script {
    fn find(site: &Site, own_folder: &Path, stage: Stage) -> Result<Self> {
        let folder = hooks_folder(site)?;
        let (name, line) = (stage.name(), script::portable_line(stage));
        let is_written = |path: &PathBuf| written(site, stage).any(|(found, _)| found == *path);
        // pre-commit goes on running the script that it has moved aside.
        let path = Some(own_folder.join(format!("{name}.legacy"))).filter(is_written).unwrap_or(own_folder.join(name));
        let text = fs::read_to_string(&path).ok();
        let says = |word: &str| text.as_ref().is_some_and(|text| text.contains(word));
        let add_to = |file: &Path, why: &str| Some(format!("{why}, so add this line to {}: {line}", file.display()));

        let by_hand = if folder.ends_with(".husky/_") || folder.ends_with(".husky") {
            add_to(&Path::new(".husky").join(name), "husky owns the git hooks")
        } else if folder != own_folder || own_folder.is_symlink() {
            add_to(&folder.join(name), "Git takes its hooks from a folder that may be shared")
        } else if is_lefthooks(own_folder) {
            Some(format!("lefthook owns the git hooks, so add this to its `{name}: jobs:` list: - run: '{line}'"))
        } else if says("File generated by pre-commit") {
            Some(format!(
                "pre-commit owns the {name} hook, so add this to `repos:` in .pre-commit-config.yaml: \
                 - {{repo: local, hooks: [{{id: elbow-{name}, name: elbow, language: system, stages: [{name}], \
                 always_run: true, pass_filenames: false, entry: \"sh -c '{line}'\"}}]}}"
            ))
        } else if path.is_symlink() {
            add_to(&path, "The hook is a link to a script that may be shared")
        } else if path.exists() && !text.as_deref().is_some_and(script::is_for_a_shell) {
            let path = path.display();
            Some(format!(
                "{path} is no shell script in UTF-8, so make it run `elbow git-hook {name}` and stop on exit 1."
            ))
        } else if path.exists() && access(&path, Access::EXEC_OK).is_err() {
            let path = path.display();
            Some(format!("Git skips {path}. Make it executable or move it away, and run `elbow init --git-hook`."))
        } else {
            None
        };
        Ok(Self { stage, path, text, by_hand })
    }
}

/// lefthook writes only the stages that it is configured for, and rewrites them when that changes.
fn is_lefthooks(folder: &Path) -> bool {
    let scripts = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    scripts
        .filter(|path| path.is_file())
        .any(|path| fs::read_to_string(path).is_ok_and(|text| text.contains("call_lefthook")))
}
