//! Asking who else is on some paths, before editing, committing or pushing them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};

use crate::git::{self, Git};
use crate::overlap::{self, Assessment, Tier};
use crate::session::{Beat, Session, State};
use crate::text::quote;
use crate::workspace::Scope;
use crate::{Caller, Engine, Error, Request, Result, Workspace};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Check {
    /// Paths or patterns, as typed.
    pub paths: Vec<String>,
    /// Whether this counts as a sign of life.
    pub touch: bool,
}

impl Request for Check {
    type Reply = Assessment;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Assessment> {
        let scopes = typed_scopes(&engine.workspace, &self.paths)?;
        let (assessment, me) = engine.read(|tx| {
            let assessment = overlap::assess(tx, &caller.viewer(tx)?, &scopes)?.with_recent_activity(tx)?;
            Ok((assessment, caller.session(tx)?))
        })?;
        if let Some(me) = me.filter(|me| self.touch && me.state != State::Ended) {
            // The answer stands without the heartbeat, which a sandbox may not be able to write.
            let _ = engine.write(|tx| Session::enter(tx, &me.identity(), Beat::Call));
        }
        Ok(assessment)
    }
}

fn typed_scopes(workspace: &Workspace, paths: &[String]) -> Result<Vec<Scope>> {
    if paths.is_empty() {
        return Err(Error::bad_input("No path was given."));
    }
    paths.iter().map(|typed| workspace.scope(typed)).collect()
}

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FailOn {
    Soft,
    Hard,
    Never,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preflighted {
    pub passed: bool,
    pub paths: Vec<String>,
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Request for Preflight {
    type Reply = Preflighted;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Preflighted> {
        let scopes = self.source.scopes(&engine.workspace)?;
        let assessment =
            engine.read(|tx| overlap::assess(tx, &caller.viewer(tx)?, &scopes)?.with_recent_activity(tx))?;
        let passed = match self.fail_on {
            FailOn::Soft => !assessment.tier.is_contended(),
            FailOn::Hard => assessment.tier != Tier::Hard,
            FailOn::Never => true,
        };
        Ok(Preflighted { passed, paths: scopes.into_iter().map(|scope| scope.subject).collect(), assessment })
    }
}

impl Source {
    fn scopes(&self, workspace: &Workspace) -> Result<Vec<Scope>> {
        let (range, index) = match self {
            Self::Paths(paths) => return typed_scopes(workspace, paths),
            Self::Staged { index } => ("--cached".to_owned(), index.as_deref()),
            Self::Upstream => (commits_since(workspace, "@{upstream}")?, None),
            Self::Base(base) => (commits_since(workspace, base)?, None),
        };
        let worktree = workspace.require_worktree()?;
        // In a submodule, git's paths are relative to that and not to the worktree.
        let top = Git::new(&workspace.cwd, &["rev-parse", "--show-toplevel"]).answer()?;
        let top = PathBuf::from(top.ok_or_else(|| Error::bad_input("This folder is not in git: name the paths."))?);
        // Without rename detection, both sides of a rename are listed.
        let diff = Git::new(&top, &["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &range, "--"]);
        let names = diff.index(index).records()?;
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
