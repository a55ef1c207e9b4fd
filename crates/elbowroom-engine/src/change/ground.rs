//! What sessions stand on: the branch, the worktree itself, and the stash.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::author::{Author, Call, Manner, Suspects};
use super::disk::Look;
use super::news::{Aftermath, ChangeNotice};
use super::pruning;
use super::record::Write;
use super::survey::Survey;
use super::track::Track;
use super::version::Version;
use crate::engine::Tx;
use crate::git::{self, Git};
use crate::memo::Memo;
use crate::notice::{self, Notice};
use crate::session::{Session, State};
use crate::{Engine, Result, Worktree};

/// The last scan of a worktree.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Scanned {
    /// By the clock that file times follow, which is not the engine's.
    pub(crate) began: SystemTime,
    /// Whether it got through every dirty file.
    pub(crate) complete: bool,
    pub(crate) reflog_length: u64,
    head: Option<String>,
    branch: Option<String>,
    /// Where the worktree was. Git does not know, if it has been moved by hand.
    #[serde(default)]
    root: Option<String>,
}

impl Scanned {
    /// Whether a file is as this scan found it. File times say nothing once the clock has gone back past the scan.
    pub(crate) fn vouches_for(&self, look: &Look) -> bool {
        self.complete && look.predates(self.began) && self.began <= SystemTime::now()
    }
}

impl Memo for Scanned {
    const TOPIC: &'static str = "scan";
}

/// Where the user's own ignore file is. Only git knows, so it is asked as sessions start and not in every hook.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct GlobalExcludes(pub(crate) PathBuf);

impl Memo for GlobalExcludes {
    const TOPIC: &'static str = "excludes";
}

/// Kept under a stash entry's commit and the session that made it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Stashed;

impl Memo for Stashed {
    const TOPIC: &'static str = "stash";
}

/// The stash's commits, newest first.
pub(crate) fn stashes(dir: &std::path::Path) -> Result<Vec<String>> {
    let list = Git::new(dir, &["stash", "list", "--format=%H"]).answer()?;
    Ok(list.unwrap_or_default().lines().map(str::to_owned).collect())
}

/// The sessions that are at work in a worktree, a conversation and its subagents counting as one.
pub(crate) fn residents(tx: &Tx, worktree: &str) -> Result<Vec<std::rc::Rc<Session>>> {
    let mut sessions = Session::select(
        tx,
        "worktree = ?1 AND ended_at IS NULL AND quiet_at > ?2",
        crate::store::params![worktree, tx.now],
    )?;
    sessions.retain(|session| session.state == State::Active);
    let ids: Vec<String> = sessions.iter().map(|session| session.id.clone()).collect();
    sessions.retain(|session| {
        !(session.is_subagent() && session.parent.as_ref().is_some_and(|parent| ids.contains(parent)))
    });
    Ok(sessions)
}

pub(super) fn conclude_scan(
    engine: &Engine,
    worktree: &Worktree,
    survey: &Survey,
    previous: Option<&Scanned>,
    finishing: Option<(&str, &Call)>,
    complete: bool,
) -> Result<()> {
    let (head, branch) =
        survey.top.as_ref().map(|status| (status.head.clone(), status.branch.clone())).unwrap_or_default();
    let root = worktree.root.to_str().map(str::to_owned);
    let now = Scanned { began: survey.began, complete, reflog_length: survey.reflog_length, head, branch, root };
    let has_moved = previous.map(|previous| has_moved(worktree, previous, &now)).transpose()?;
    let is_to_prune = engine.write(|tx| {
        if GlobalExcludes::get(tx, &worktree.key, "")?.is_none() && worktree.git_dir.is_some() {
            GlobalExcludes(git::global_excludes(&worktree.root)?).put(tx, &worktree.key, "")?;
        }
        let all = Scanned::all(tx)?;
        let latest = all.iter().find(|scan| scan.key == worktree.key).map(|scan| &scan.memo);
        if latest.is_some_and(|latest| latest.began > now.began && latest.began < SystemTime::now()) {
            return Ok(false);
        }
        // Another scan may have told of this very move already.
        if let Some(latest) = latest
            .filter(|latest| has_moved == Some(true) && (&latest.head, &latest.branch) != (&now.head, &now.branch))
        {
            let mover = Suspects::gather(tx, finishing)?.only_roamer(&worktree.key);
            let notice = ChangeNotice::HeadMoved {
                from: latest.branch.clone(),
                to: now.branch.clone(),
                by: mover.as_ref().map(|mover| mover.who()),
            };
            tell_residents(tx, &worktree.key, mover.as_deref(), HEAD_TOPIC, notice)?;
        }
        if latest.is_none() {
            // It may have been given up for lost while it was being moved.
            residents(tx, &worktree.key)?.iter().try_for_each(|it| notice::withdraw(tx, &it.id, REMOVAL_TOPIC))?;
        }
        now.put(tx, &worktree.key, "")?;
        for other in all.iter().filter(|scan| scan.key != worktree.key && tx.workspace.has_lost(&scan.key)) {
            if !other.memo.root.as_ref().is_some_and(|root| tx.workspace.finds(&other.key, root.as_ref())) {
                mourn(tx, &other.key, worktree, finishing)?;
            }
        }
        pruning::take_turn(tx)
    })?;
    if is_to_prune { pruning::start(engine) } else { Ok(()) }
}

/// Commits on top of one's own are everyday life; another branch, or a rewound one, is news.
fn has_moved(worktree: &Worktree, previous: &Scanned, now: &Scanned) -> Result<bool> {
    let is_id = |id: &&String| id.bytes().all(|byte| byte.is_ascii_hexdigit());
    match previous.head.as_ref().filter(is_id).zip(now.head.as_ref()) {
        _ if previous.branch != now.branch => Ok(true),
        Some((old, new)) if old != new => {
            Ok(Git::new(&worktree.root, &["merge-base", "--is-ancestor", old, new]).answer()?.is_none())
        }
        _ => Ok(false),
    }
}

fn tell_residents(tx: &Tx, worktree: &str, actor: Option<&Session>, topic: &str, notice: ChangeNotice) -> Result<()> {
    let (viewer, notice) =
        (actor.map(|actor| actor.viewer(tx)).transpose()?.unwrap_or_default(), Notice::Change(notice));
    for resident in residents(tx, worktree)? {
        if viewer.is_peer(tx, &resident.id)? {
            notice::queue_about(tx, &resident.id, Some(topic), &notice)?;
        }
    }
    Ok(())
}

/// A session that is only starting withdraws this, since the move came before its time.
pub(crate) const HEAD_TOPIC: &str = "change:head";
const REMOVAL_TOPIC: &str = "change:removal";

/// Records that everything uncommitted in a worktree that no longer exists is lost.
fn mourn(tx: &Tx, key: &str, here: &Worktree, finishing: Option<(&str, &Call)>) -> Result<()> {
    let remover = Suspects::gather(tx, finishing)?.only_roamer(key);
    let (author, mut aftermath) = (Author::certain(remover.clone(), Manner::Discard), Aftermath::default());
    for outline in Track::outlines(tx, key, "")? {
        let Some(mut track) = Track::load(tx, key, &outline.path)? else { continue };
        let base = Version::load(tx, &track.path, track.base)?.content;
        Write { head: Some(&base), ..Write::new(&base, &author) }.record(tx, &mut track, &mut aftermath)?;
        track.delete(tx)?;
    }
    aftermath.conclude(tx, here)?;
    let notice = ChangeNotice::WorktreeRemoved { worktree: key.to_owned() };
    tell_residents(tx, key, remover.as_deref(), REMOVAL_TOPIC, notice)?;
    Scanned::remove(tx, key, "")
}
