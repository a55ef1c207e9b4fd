//! What a tool call does, in terms of this repository's worktrees.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elbowroom_shell::{Act, Forecast, Impact, Replacement, Upheaval, forecast};

use super::world::Machine;
use super::{Event, Hook, Tool};
use crate::change::author::{Call, Manner, Named};
use crate::change::text::Words;
use crate::git::Statuses;
use crate::session::shell_record;
use crate::workspace::{MAX_PATH, Scope, real_path};
use crate::{Engine, Workspace, Worktree};

/// A command that names more files than this, as `git clean` may, is remembered as naming the whole worktree.
const MOST_NAMED: usize = 2000;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) targets: Vec<Target>,
    /// Each with the worktree that it concerns.
    pub(super) upheavals: Vec<(Upheaval, Worktree)>,
    /// The worktrees in which it may change files that are not among the targets.
    pub(super) roams: Vec<Worktree>,
    pub(super) is_command: bool,
    pub(super) statuses: Statuses,
    words: Option<Words>,
}

pub(super) struct Target {
    pub(super) worktree: Worktree,
    pub(super) path: String,
    pub(super) act: Act,
    pub(super) is_folder: bool,
    moves_to: Option<String>,
    edit: Vec<Replacement>,
}

impl Plan {
    pub(super) fn new(engine: &Engine, hook: &Hook) -> Self {
        let (tool, is_ahead) = match &hook.event {
            Event::BeforeTool(tool) => (tool, true),
            Event::AfterTool { tool, .. } => (tool, false),
            _ => return Self::default(),
        };
        let (workspace, statuses) = (&engine.workspace, Statuses::default());
        let mut edits = BTreeMap::<&Path, Vec<&Replacement>>::new();
        hook.replacements.iter().for_each(|replacement| edits.entry(&replacement.path).or_default().push(replacement));
        let mut targets = |impacts: &[Impact], places: &Places| {
            let placed = impacts.iter().zip(places.of(impacts));
            let target = |(impact, real): (&Impact, &Option<PathBuf>)| {
                let edit = edits.remove(&*impact.path).into_iter().flatten().cloned().collect();
                Some(Target { edit, ..Target::new(workspace, &impact.act, real.as_ref()?)? })
            };
            placed.filter_map(target).collect::<Vec<_>>()
        };
        let (command, cwd) = match tool {
            Tool::Files(impacts) => return Self { targets: targets(impacts, &hook.places), ..Self::default() },
            Tool::Shell { command, cwd } => (command, cwd),
            Tool::Own | Tool::Asks(_) | Tool::Other => return Self::default(),
        };
        let machine = Machine::new(engine, is_ahead.then_some(&statuses));
        let Forecast { impacts, upheavals, opaque, runs_git, .. } = forecast(command, &real_path(cwd, true), &machine);
        let targets = targets(&impacts, &Places::default());
        let mut upheavals: Vec<_> = upheavals
            .into_iter()
            .filter_map(|upheaval| concerned(workspace, &upheaval).map(|worktree| (upheaval, worktree)))
            .collect();
        for target in targets.iter().filter(|target| target.path.is_empty() && target.act == Act::Remove) {
            upheavals.push((
                Upheaval::RemoveWorktree { dir: cwd.clone(), worktree: String::new() },
                target.worktree.clone(),
            ));
        }
        let mut roams: Vec<Worktree> = Vec::new();
        let elsewhere = targets
            .iter()
            .filter(|target| target.act != Act::Read)
            .map(|target| &target.worktree)
            .chain(upheavals.iter().map(|upheaval| &upheaval.1));
        for worktree in
            workspace.worktree.iter().chain(elsewhere).filter(|_| opaque || runs_git || !upheavals.is_empty())
        {
            roams.extend((!roams.contains(worktree)).then(|| worktree.clone()));
        }
        // An `elbow commit` within the command must find its lines certain.
        let is_checked = targets.iter().any(|target| target.act == Act::Edit) && shell_record::of(command).is_none();
        let words = is_checked.then(|| Words::of(command)).flatten();
        Self { targets, upheavals, roams, is_command: true, statuses, words }
    }

    /// The targets whose content it changes.
    pub(super) fn written(&self) -> impl Iterator<Item = (&Target, Manner)> {
        self.targets.iter().filter_map(|target| Some((target, target.manner()?)))
    }

    pub(super) fn is_harmless(&self) -> bool {
        self.roams.is_empty() && self.targets.iter().all(|target| target.act == Act::Read)
    }

    pub(super) fn call(&self) -> Call {
        let named = |(target, manner): (&Target, Manner)| Named {
            worktree: target.worktree.key.clone(),
            path: target.path.clone(),
            is_folder: target.is_folder,
            manner,
            moves_to: target.moves_to.clone(),
            edit: target.edit.clone(),
        };
        let mut named: Vec<Named> = self.written().map(named).collect();
        if named.len() > MOST_NAMED && self.is_command {
            named.dedup_by(|a, b| (&a.worktree, a.manner) == (&b.worktree, b.manner));
            named.iter_mut().for_each(|all| (all.path, all.is_folder, all.moves_to) = (String::new(), true, None));
        }
        let roams = self.roams.iter().map(|worktree| worktree.key.clone()).collect();
        Call { named, roams, stashes: None, words: self.words.clone() }
    }
}

/// Where one call's files really are, worked out once.
#[derive(Debug, Clone, Default)]
pub struct Places(OnceLock<Vec<Option<PathBuf>>>);

impl Places {
    pub(super) fn of(&self, impacts: &[Impact]) -> &[Option<PathBuf>] {
        self.0.get_or_init(|| impacts.iter().map(|impact| real_place(&impact.path, &impact.act)).collect())
    }
}

/// The real path that an act touches; `None` for one that no system call would take.
fn real_place(path: &Path, act: &Act) -> Option<PathBuf> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let follows_link = matches!(act, Act::Read | Act::Edit | Act::Overwrite);
    (bytes.len() <= MAX_PATH && !bytes.contains(&0)).then(|| real_path(path, follows_link))
}

impl Target {
    fn new(workspace: &Workspace, act: &Act, real: &Path) -> Option<Self> {
        let (worktree, path) = workspace.locate(real, "").ok()?;
        let is_folder = real.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        let mut target = Self { worktree, path, act: act.clone(), is_folder, moves_to: None, edit: Vec::new() };
        if let Act::MoveTo(destination) = act {
            let arrival = real_place(destination, act).and_then(|real| Self::new(workspace, &Act::Remove, &real));
            target.moves_to = arrival.filter(|arrival| arrival.worktree == target.worktree).map(|arrival| arrival.path);
            // Moved out of the worktree, it is as good as removed.
            target.act = if target.moves_to.is_some() { target.act } else { Act::Remove };
        }
        (!is_folder || !matches!(target.act, Act::Read | Act::Edit)).then_some(target)
    }

    fn manner(&self) -> Option<Manner> {
        match self.act {
            Act::Read | Act::Stage | Act::Commit { .. } => None,
            Act::Edit => Some(Manner::Targeted),
            Act::Overwrite => Some(Manner::Overwrite),
            Act::Remove | Act::MoveTo(_) | Act::Discard { .. } | Act::Hide => Some(Manner::Discard),
        }
    }

    /// Whether it is an edit, to which others' claims apply. What git does is judged by the work at stake instead.
    pub(super) fn is_edit(&self) -> bool {
        matches!(self.act, Act::Edit | Act::Overwrite | Act::Remove | Act::MoveTo(_))
    }

    pub(super) fn scope(&self) -> Scope {
        if self.is_folder { self.worktree.folder(&self.path) } else { self.worktree.file(&self.path) }
    }
}

fn concerned(workspace: &Workspace, upheaval: &Upheaval) -> Option<Worktree> {
    let around = |dir: &Path| workspace.locate(&real_path(dir, true), "").ok();
    match upheaval {
        Upheaval::RemoveWorktree { dir, worktree } => {
            around(dir)?;
            let by_path = around(&dir.join(worktree)).filter(|(_, rest)| rest.is_empty()).map(|found| found.0);
            // Git also accepts the last part of a worktree's path.
            by_path.or_else(|| workspace.worktrees().into_iter().find(|known| known.root.ends_with(worktree)))
        }
        Upheaval::SwitchBranch { dir, .. } | Upheaval::TakeStash { dir, .. } | Upheaval::PushStash { dir } => {
            around(dir).map(|found| found.0)
        }
    }
}
