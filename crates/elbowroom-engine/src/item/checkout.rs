//! What git and the worktrees have to say about an item.

use std::collections::{BTreeSet, HashMap};

use super::{Assignment, Lacking, Predecessor};
use crate::change::row::Row;
use crate::change::scan;
use crate::git::Statuses;
use crate::git::{self, Git};
use crate::session::Session;
use crate::{Engine, Result, Workspace};

/// Each costs a git process.
const MAX_COMMITS_COMPARED: usize = 8;

/// Completes an assignment. It may start git, so it runs once the store's lock is given up.
pub(crate) fn look_around(engine: &Engine, assignment: &mut Assignment) {
    find_lacking(&engine.workspace, assignment);
    if let Some(former) = &mut assignment.predecessor {
        // The claim has been made, and stands without this.
        former.uncommitted = left_uncommitted(engine, former).unwrap_or_default();
    }
}

fn left_uncommitted(engine: &Engine, former: &Predecessor) -> Result<Vec<String>> {
    let Some(worktree) = engine.workspace.worktree_by_key(&former.worktree) else { return Ok(Vec::new()) };
    scan::scan(engine, &worktree, &Statuses::default(), None)?;
    engine.read(|tx| {
        let (id, mut paths) = (&former.who.session, BTreeSet::new());
        let line = Session::ancestors(tx, Some(id))?;
        for row in Row::select(tx, "worktree = ?1 AND state = 'present'", [&worktree.key])? {
            let is_own = Session::ancestors(tx, row.session.as_deref())?.contains(id);
            // A child's changes pass to its parent when it ends, and those made without hooks are nobody's.
            let may_be_own = row.session.as_ref().is_none_or(|author| line.contains(author));
            paths.extend((is_own || (may_be_own && row.at >= Some(former.since))).then_some(row.path));
        }
        Ok(paths.into_iter().collect())
    })
}

/// HEAD's commit. Git is started only when the branch is not a plain file.
pub(crate) fn head(workspace: &Workspace) -> Option<String> {
    if let Some(afar) = &workspace.afar {
        return afar.head.clone().filter(|id| is_commit_id(id) && id.len() <= 64);
    }
    let (worktree, common) = workspace.worktree.as_ref().zip(workspace.common_dir.as_ref())?;
    let read = |path: std::path::PathBuf| Some(std::fs::read_to_string(path).ok()?.trim().to_owned());
    let head = read(worktree.git_dir.as_ref()?.join("HEAD"))?;
    let id = head.strip_prefix("ref: ").map_or(Some(head.clone()), |branch| read(common.join(branch)));
    id.filter(|id| is_commit_id(id)).or_else(|| git::commit_id(&worktree.root, "HEAD").ok()?)
}

fn is_commit_id(text: &str) -> bool {
    text.len() >= 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn find_lacking(workspace: &Workspace, assignment: &mut Assignment) {
    let ticked = assignment.details.prerequisites.iter().filter_map(|item| Some((&item.key, item.commit.as_ref()?)));
    let mut ticked = ticked.filter(|(_, commit)| is_commit_id(commit)).peekable();
    let Some(worktree) = workspace.worktree.as_ref().filter(|_| ticked.peek().is_some()) else { return };
    let mut has: HashMap<String, bool> = head(workspace).map(|head| (head, true)).into_iter().collect();
    for (key, commit) in ticked {
        if !has.contains_key(commit) && has.len() <= MAX_COMMITS_COMPARED {
            let answer = Git::new(&worktree.root, &["merge-base", "--is-ancestor", commit, "HEAD"]).answer();
            has.insert(commit.clone(), answer != Ok(None));
        }
        if has.get(commit) == Some(&false) {
            assignment.lacking.push(Lacking { key: key.clone(), commit: commit.clone() });
        }
    }
}
