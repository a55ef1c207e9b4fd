//! Checking once, before a commit or a push, what it would run into.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};

use crate::change::row::Row;
use crate::change::{Certainty, Change, generated, stake};
use crate::check::typed_scopes;
use crate::engine::Tx;
use crate::git::{self, Git, Rehearsal, Uncommitted};
use crate::overlap::{self, Assessment, Tier};
use crate::session::{Session, State};
use crate::text::quote;
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, Workspace, verdict};

/// Checks what is about to be committed or pushed. It writes nothing and never waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preflight {
    pub source: Source,
    pub fail_on: FailOn,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Source {
    Paths(Vec<String>),
    /// In a pre-commit hook, git may name a temporary index that holds what is really being committed.
    Staged {
        index: Option<PathBuf>,
    },
    /// The commits that the upstream branch lacks.
    Upstream,
    /// The commits since this revision's common ancestor with HEAD.
    Base(String),
    /// The commits that lead to `tips` and are neither on a remote branch nor behind `known`.
    Pushed {
        tips: Vec<String>,
        known: Vec<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailOn {
    /// Soft, or a predicted merge conflict with another worktree's work.
    Merge,
    Soft,
    Hard,
    Never,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preflighted {
    pub passed: bool,
    pub paths: Vec<String>,
    /// Peers' changes in what is staged.
    pub peer_changes: Vec<Change>,
    /// Predicted only under [`FailOn::Merge`].
    pub conflicts: Vec<Conflict>,
    #[serde(flatten)]
    pub assessment: Assessment,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conflict {
    pub path: String,
    pub worktree: String,
}

impl Request for Preflight {
    type Reply = Preflighted;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Preflighted> {
        let scopes = self.source.scopes(&engine.workspace)?;
        let assessment =
            engine.read(|tx| overlap::assess(tx, &caller.viewer(tx)?, &scopes)?.with_recent_activity(tx))?;
        let peer_changes = engine.read(|tx| self.source.peer_changes(tx, caller, &scopes))?;
        let conflicts =
            if self.fail_on == FailOn::Merge { self.source.conflicts(&engine.workspace, &scopes)? } else { Vec::new() };
        let passed = match self.fail_on {
            FailOn::Merge | FailOn::Soft => {
                !assessment.tier.is_contended() && peer_changes.is_empty() && conflicts.is_empty()
            }
            FailOn::Hard => assessment.tier != Tier::Hard,
            FailOn::Never => true,
        };
        let paths = scopes.into_iter().map(|scope| scope.subject).collect();
        Ok(Preflighted { passed, paths, peer_changes, conflicts, assessment })
    }
}

impl Source {
    /// Judged by what is on record, since a preflight writes nothing and so cannot scan.
    fn peer_changes(&self, tx: &Tx, caller: &Caller, scopes: &[Scope]) -> Result<Vec<Change>> {
        let (Self::Staged { index }, Some(worktree)) = (self, &tx.workspace.worktree) else { return Ok(Vec::new()) };
        let me = caller.session(tx)?;
        let mut files = Vec::new();
        for scope in scopes {
            let mut rows = Row::present(tx, &worktree.key, &scope.subject)?;
            match &me {
                Some(me) => rows = verdict::peer_changes(tx, me, rows)?,
                // To somebody with no session, the work of any agent that is still around is another's.
                None => {
                    let is_around = |id: &String| {
                        Session::load(tx, id)
                            .is_ok_and(|session| session.is_some_and(|session| session.state != State::Ended))
                    };
                    rows.retain(|row| {
                        row.certainty == Certainty::Certain && row.session.as_ref().is_some_and(is_around)
                    });
                }
            }
            files.extend((!rows.is_empty()).then_some((&*scope.subject, rows)));
        }
        let paths: Vec<&str> = files.iter().map(|file| file.0).collect();
        let (generated, staged) =
            (generated::among(tx, worktree, &paths)?, stake::staged(worktree, index.as_deref(), &paths)?);
        let committed = stake::committed(worktree, &paths)?;
        let mut changes = Vec::new();
        for (path, mut rows) in files.into_iter().filter(|file| !generated.contains(file.0)) {
            if let Some(file) = stake::Owned::load(tx, &worktree.key, path)? {
                rows.retain(|row| file.held(row.id, &committed[path]) != stake::Held::All);
            }
            for row in stake::in_index(tx, rows, &staged[path])? {
                changes.push(row.shown(tx)?);
            }
        }
        Ok(changes)
    }

    fn conflicts(&self, workspace: &Workspace, scopes: &[Scope]) -> Result<Vec<Conflict>> {
        let here = workspace.require_worktree()?;
        let others: Vec<_> = workspace.worktrees().into_iter().filter(|other| other.key != here.key).collect();
        let Some(common_dir) = workspace.common_dir.as_ref().filter(|_| !others.is_empty()) else {
            return Ok(Vec::new());
        };
        let rehearsal = Rehearsal::new(common_dir)?;
        let uncommitted = match self {
            Self::Paths(_) => Uncommitted::Everything,
            Self::Staged { index } => Uncommitted::Staged(index.as_deref()),
            Self::Upstream | Self::Base(_) | Self::Pushed { .. } => Uncommitted::Nothing,
        };
        let Some(ours) = rehearsal.commit(here, uncommitted)? else { return Ok(Vec::new()) };
        let mut conflicts = Vec::new();
        for other in others {
            let Some(theirs) = rehearsal.commit(&other, Uncommitted::Everything)? else { continue };
            // A rename reports its conflict under the other side's name, which is in none of our scopes.
            let is_ours = |path: &String| {
                scopes.iter().any(|scope| scope.pattern.matches(&here.fold(path))) || !here.root.join(path).exists()
            };
            let paths = rehearsal.conflicts(&here.root, &ours, &theirs)?.into_iter().filter(is_ours);
            conflicts.extend(paths.map(|path| Conflict { path, worktree: other.key.clone() }));
        }
        Ok(conflicts)
    }

    fn scopes(&self, workspace: &Workspace) -> Result<Vec<Scope>> {
        if let Self::Paths(paths) = self {
            return typed_scopes(workspace, paths);
        }
        let worktree = workspace.require_worktree()?;
        // In a submodule, git's paths are relative to that and not to the worktree.
        let top = Git::new(&workspace.cwd, &["rev-parse", "--show-toplevel"]).answer()?;
        let top = PathBuf::from(top.ok_or_else(|| Error::bad_input("This folder is not in git: name the paths."))?);
        // Without rename detection, both sides of a rename are listed.
        let git = |command| Git::new(&top, &[command, "--name-only", "--no-renames", "--no-ext-diff", "-z"]);
        let listing = match self {
            Self::Paths(_) => unreachable!("typed paths need no git"),
            Self::Staged { index } => git("diff").args(["--cached"]).index(index.as_deref()),
            Self::Upstream => git("diff").args([commits_since(workspace, "@{upstream}")?]),
            Self::Base(base) => git("diff").args([commits_since(workspace, base)?]),
            Self::Pushed { tips, known } => {
                // A deleted or new ref has an id of zeros, and the remote's tip may not have been fetched.
                let options = ["--format=", "--no-show-signature", "--ignore-missing", "--not", "--remotes", "--not"];
                let revisions = tips.iter().cloned().chain(known.iter().map(|id| format!("^{id}")));
                git("log").args(options).args(["--end-of-options"]).args(revisions)
            }
        };
        let mut names = listing.args(["--"]).records()?;
        names.sort();
        names.dedup();
        Ok(names
            .iter()
            .filter_map(|name| worktree.relative(&top.join(name)))
            .map(|name| worktree.file(&name))
            .collect())
    }
}

fn commits_since(workspace: &Workspace, base: &str) -> Result<String> {
    let dir = &workspace.cwd;
    let base_id = git::commit_id(dir, base)?.ok_or_else(|| match base {
        "@{upstream}" => Error::bad_input("This branch has no upstream.").hint("Use --base REF, such as --base main."),
        _ => Error::bad_input(format!("{} is not a commit.", quote(base))),
    })?;
    let ancestor = Git::new(dir, &["merge-base", &base_id, "HEAD"]).answer()?;
    let ancestor = ancestor.ok_or_else(|| Error::bad_input(format!("{} shares no history with HEAD.", quote(base))))?;
    Ok(format!("{ancestor}..HEAD"))
}
