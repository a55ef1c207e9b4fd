//! What a call would do to peers' uncommitted work, or to the ground under them.

use std::collections::{BTreeMap, BTreeSet};

use elbowroom_shell::{Act, Upheaval};
use serde::{Deserialize, Serialize};
use strum::AsRefStr;

use super::memory::Matter;
use super::plan::{Plan, Target};
use super::{Denial, Judgement};
use crate::change::disk::Look;
use crate::change::ground::{self, Stashed};
use crate::change::row::Row;
use crate::change::stake::{self, Held, Owned};
use crate::change::track::Track;
use crate::change::{Certainty, generated, reads};
use crate::config::Mode;
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::{Session, State, Who};
use crate::{Result, Worktree};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, AsRefStr)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// A whole file is written over changes that the caller has not read.
    Overwrite,
    Discard,
    Hide,
    Stage,
    Commit,
    SwitchBranch {
        to: String,
    },
    RemoveWorktree {
        worktree: String,
    },
    /// `own` is the caller's own newest entry.
    TakeStash {
        own: Option<usize>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    pub effect: Effect,
    pub peers: Vec<Stake>,
    /// Of the files that the call touches, as typed from its directory: those with only the caller's work in them,
    pub own_files: Vec<String>,
    /// and those with the caller's and others'.
    pub shared_files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stake {
    pub who: Who,
    /// Each with how many lines.
    pub files: Vec<(String, u32)>,
    /// Whether it could be the caller's own window before `/clear`, which its client does not reveal.
    pub may_be_predecessor: bool,
}

/// A hazard, with what tells it from another.
pub(super) struct Finding {
    pub(super) hazard: Hazard,
    /// For each file and peer: a topic and its picture.
    matters: Vec<(String, String)>,
}

impl Finding {
    fn matters(&self, purpose: &str) -> impl Iterator<Item = Matter> {
        self.matters.iter().map(move |(topic, picture)| Matter::new(&format!("{purpose}\0{topic}"), picture))
    }

    /// Whether any of it is new to the session, which from now on it is not.
    pub(super) fn is_untold(&self, tx: &Tx, me: &Session) -> Result<bool> {
        self.matters("tell").try_fold(false, |any, matter| Ok(matter.tell_once(tx, &me.id)? || any))
    }
}

pub(super) fn judge(tx: &Tx, me: &Session, mode: Mode, call: Option<&str>, plan: &Plan) -> Result<Judgement<Finding>> {
    let mut judgement = Judgement::default();
    for finding in to_work(tx, me, plan)?.into_iter().chain(to_ground(tx, me, plan)?) {
        let is_anyone_active = finding.hazard.peers.iter().any(|stake| stake.who.session_state == State::Active);
        if mode == Mode::Warn {
            judgement.add(None, finding);
        } else if mode == Mode::Enforce && is_anyone_active {
            judgement.add(Some(Denial::WhileActive), finding);
        } else if finding
            .matters("stop")
            .try_fold(false, |any, matter| matter.stop_once(tx, &me.id, call).map(|stop| stop || any))?
        {
            judgement.add(Some(Denial::Once), finding);
        } else {
            judgement.is_repeat = true;
        }
    }
    Ok(judgement)
}

impl Target {
    fn effect(&self) -> Option<Effect> {
        match self.act {
            Act::Read | Act::Edit | Act::MoveTo(_) => None,
            Act::Overwrite => Some(Effect::Overwrite),
            Act::Remove | Act::Discard { .. } => Some(Effect::Discard),
            Act::Hide => Some(Effect::Hide),
            Act::Stage => Some(Effect::Stage),
            Act::Commit { .. } => Some(Effect::Commit),
        }
    }
}

/// One file that a call touches, and the peers' changes in it.
struct Touched<'a> {
    target: &'a Target,
    path: String,
    peers: Vec<Row>,
    has_own: bool,
    has_others: bool,
}

fn to_work(tx: &Tx, me: &Session, plan: &Plan) -> Result<Vec<Finding>> {
    let mut by_effect = BTreeMap::<(Effect, &str), Vec<Touched>>::new();
    for (target, effect) in plan.targets.iter().filter_map(|target| Some((target, target.effect()?))) {
        let key = &target.worktree.key;
        let beneath = target.is_folder.then(|| Track::outlines(tx, key, &target.path)).transpose()?;
        for path in
            beneath.map_or(vec![target.path.clone()], |tracks| tracks.into_iter().map(|track| track.path).collect())
        {
            let rows = Row::present(tx, key, &path)?;
            let own = rows.iter().filter(|row| row.session.as_ref() == Some(&me.id)).count();
            let (has_own, has_others) = (own > 0, own < rows.len());
            // Writing or removing a file that is not there takes nothing from whoever deleted it.
            let is_void = target.is_edit() && !Look::at(&target.worktree.root.join(&path)).exists();
            let peers = if is_void { Vec::new() } else { peer_changes(tx, me, rows)? };
            by_effect.entry((effect.clone(), key)).or_default().push(Touched {
                target,
                path,
                peers,
                has_own,
                has_others,
            });
        }
    }
    let mut findings = Vec::new();
    for ((effect, _), mut files) in by_effect {
        if files.iter().any(|file| !file.peers.is_empty()) {
            let worktree = &files[0].target.worktree;
            spare(tx, me, worktree, &mut files)?;
            findings.extend(finding(tx, me, effect, worktree, &files)?);
        }
    }
    Ok(findings)
}

/// The changes that are certainly those of a session working beside `me`. A guess never stops anyone.
pub(crate) fn peer_changes(tx: &Tx, me: &Session, rows: Vec<Row>) -> Result<Vec<Row>> {
    let mut peers = Vec::new();
    for row in rows.into_iter().filter(|row| row.certainty == Certainty::Certain) {
        if row.session.as_ref().map(|author| me.has_beside_it(tx, author)).transpose()? == Some(true) {
            peers.push(row);
        }
    }
    Ok(peers)
}

/// Drops the changes that the call leaves unharmed after all.
fn spare(tx: &Tx, me: &Session, worktree: &Worktree, files: &mut [Touched]) -> Result<()> {
    let at_stake = || files.iter().filter(|file| !file.peers.is_empty());
    let generated = generated::among(tx, worktree, &at_stake().map(|file| &*file.path).collect::<Vec<_>>())?;
    let turns_on_index = |act: &Act| {
        matches!(act, Act::Discard { keeps_staged: true } | Act::Stage | Act::Commit { from_worktree: false })
    };
    let indexed: Vec<&str> =
        at_stake().filter(|file| turns_on_index(&file.target.act)).map(|file| &*file.path).collect();
    // If the index cannot be read, everything counts as at stake.
    let staged = stake::staged(worktree, None, &indexed).unwrap_or_default();
    for file in files.iter_mut().filter(|file| !file.peers.is_empty()) {
        let peers = std::mem::take(&mut file.peers);
        match (&file.target.act, staged.get(&file.path)) {
            _ if generated.contains(&file.path) => {}
            (Act::Overwrite, _) => {
                for row in peers {
                    file.peers.extend((!reads::has_read(tx, me, worktree, &row)?).then_some(row));
                }
            }
            (Act::Commit { from_worktree: false }, Some(staged)) => file.peers = stake::in_index(tx, peers, staged)?,
            (act, Some(staged)) if turns_on_index(act) => {
                let owned = Owned::load(tx, &worktree.key, &file.path)?;
                file.peers = peers
                    .into_iter()
                    .filter(|row| owned.as_ref().is_none_or(|owned| owned.held(row.id, staged) != Held::All))
                    .collect();
            }
            _ => file.peers = peers,
        }
    }
    Ok(())
}

fn finding(tx: &Tx, me: &Session, effect: Effect, worktree: &Worktree, files: &[Touched]) -> Result<Option<Finding>> {
    let mut stakes = BTreeMap::<&str, BTreeMap<&str, BTreeSet<(i64, u32)>>>::new();
    for row in files.iter().flat_map(|file| &file.peers) {
        stakes
            .entry(row.session.as_deref().unwrap_or_default())
            .or_default()
            .entry(&row.path)
            .or_default()
            .insert((row.id, row.added + row.deleted));
    }
    let (mut peers, mut matters) = (Vec::new(), Vec::new());
    for (peer, files) in stakes {
        matters.extend(
            files.iter().map(|(path, changes)| {
                (format!("{effect:?}\0{}\0{path}\0{peer}", worktree.key), format!("{changes:?}"))
            }),
        );
        let lines = |(path, changes): (&str, BTreeSet<(i64, u32)>)| {
            (path.to_owned(), changes.iter().map(|change| change.1).sum())
        };
        peers.push(stake_of(tx, me, peer, files.into_iter().map(lines).collect())?);
    }
    let typed = |shared: bool| {
        let paths: BTreeSet<&str> =
            files.iter().filter(|file| file.has_own && file.has_others == shared).map(|file| &*file.path).collect();
        paths.into_iter().map(|path| tx.workspace.typed(worktree, path)).collect()
    };
    let hazard = Hazard { effect, peers, own_files: typed(false), shared_files: typed(true) };
    Ok((!matters.is_empty()).then_some(Finding { hazard, matters }))
}

fn stake_of(tx: &Tx, me: &Session, peer: &str, files: Vec<(String, u32)>) -> Result<Stake> {
    let is_unplaced = |peer: &Session| {
        me.shares_its_process()
            && peer.process == me.process
            && !peer.is_mid_turn()
            && peer.seen_at < me.started_at.map(|start| start + crate::Span::minutes(1))
    };
    Ok(Stake {
        who: Who::of(tx, peer)?,
        files,
        may_be_predecessor: Session::load(tx, peer)?.is_some_and(|peer| is_unplaced(&peer)),
    })
}

fn to_ground(tx: &Tx, me: &Session, plan: &Plan) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (upheaval, worktree) in plan.upheavals.iter().cloned() {
        let residents = || {
            Ok::<_, crate::Error>(
                ground::residents(tx, &worktree.key)?
                    .iter()
                    .map(|session| (session.id.clone(), String::new()))
                    .collect::<Vec<_>>(),
            )
        };
        let (effect, concerned) = match upheaval {
            Upheaval::PushStash { .. } => continue,
            Upheaval::SwitchBranch { to, .. } => (Effect::SwitchBranch { to }, residents()?),
            Upheaval::RemoveWorktree { .. } => {
                (Effect::RemoveWorktree { worktree: worktree.key.clone() }, residents()?)
            }
            Upheaval::TakeStash { dir, entry } => {
                let (stashes, owners) = (ground::stashes(&dir)?, Stashed::all(tx)?);
                let owner =
                    |commit: &String| owners.iter().find(|memo| memo.key == *commit).map(|memo| memo.session.clone());
                let own = stashes.iter().position(|commit| owner(commit).as_ref() == Some(&me.id));
                let taken = stashes.iter().enumerate().filter(|(index, _)| entry.is_none_or(|entry| entry == *index));
                (
                    Effect::TakeStash { own },
                    taken.filter_map(|(_, commit)| Some((owner(commit)?, commit.clone()))).collect(),
                )
            }
        };
        let (mut peers, mut matters) = (Vec::<Stake>::new(), Vec::new());
        for (peer, picture) in concerned {
            if me.has_beside_it(tx, &peer)? {
                matters.push((format!("{}\0{}\0{peer}\0{picture}", effect.as_ref(), worktree.key), picture));
                if peers.iter().all(|stake| stake.who.session != peer) {
                    peers.push(stake_of(tx, me, &peer, Vec::new())?);
                }
            }
        }
        let hazard = Hazard { effect, peers, own_files: Vec::new(), shared_files: Vec::new() };
        findings.extend((!matters.is_empty()).then_some(Finding { hazard, matters }));
    }
    Ok(findings)
}
