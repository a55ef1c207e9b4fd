//! Where each session stands in the repository: the paths that it holds, and the files that it has changed.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;
use std::rc::Rc;

use elbowroom_pattern::Pattern;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::claim::Record;
use crate::engine::Tx;
use crate::filing::heads_along;
use crate::session::{Session, State, Who};

/// Comparing two patterns is dear, and thousands of areas can share a folder.
const MAX_PAIRS: usize = 1_000_000;
const MAX_COMPARISONS: usize = 5000;

/// A path on which sessions meet that are each other's peers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Meeting {
    /// A changed file, or an example of what two claims both cover.
    pub path: String,
    pub sessions: Vec<Who>,
    /// Across worktrees, the worst that can come of it is a merge conflict.
    pub same_worktree: bool,
}

/// The peers among those who stand on one path.
#[derive(Default)]
pub(super) struct Crowd {
    sessions: Vec<Who>,
    same_worktree: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Foot {
    /// `None` for a person's change, or one whose author is not known.
    pub(super) session: Option<String>,
    worktree: String,
}

/// The claims that share a head, by their patterns' needles.
#[derive(Default)]
struct Filed {
    claims: BTreeMap<Vec<u8>, Vec<(Pattern, Foot)>>,
    needle_lengths: BTreeSet<usize>,
}

impl Filed {
    fn all(&self) -> impl Iterator<Item = &(Pattern, Foot)> {
        self.claims.values().flatten()
    }

    /// Those whose needles are in `path`, perhaps more than once. Hundreds can share the root as their head.
    fn near<'a>(&'a self, path: &[u8]) -> impl Iterator<Item = &'a (Pattern, Foot)> {
        let pieces = self.needle_lengths.range(1..).flat_map(|length| path.windows(*length)).chain([&[][..]]);
        pieces.filter_map(|piece| self.claims.get(piece)).flatten()
    }
}

pub(super) struct Footprints<'a> {
    tx: &'a Tx<'a>,
    /// Live claims, by their patterns' heads.
    held: BTreeMap<String, Filed>,
    /// Present changes, by path.
    pub(super) changed: BTreeMap<String, Vec<Foot>>,
    /// By a hash of their feet: the same sessions stand on every file of an area that they share.
    crowds: RefCell<HashMap<u64, Option<Rc<Crowd>>>>,
}

impl<'a> Footprints<'a> {
    pub(super) fn load(tx: &'a Tx<'a>) -> Result<Self> {
        let mut prints = Self { tx, held: BTreeMap::new(), changed: BTreeMap::new(), crowds: RefCell::default() };
        for record in Record::select(tx, "kind IN ('area', 'file')", [])? {
            if record.judge(tx)?.live
                && let Ok(pattern) = Pattern::decode(&record.subject.key)
            {
                let foot = Foot { session: Some(record.session), worktree: record.subject.worktree };
                let filed = prints.held.entry(pattern.head()).or_default();
                filed.needle_lengths.insert(record.subject.needle.len());
                filed.claims.entry(record.subject.needle.into()).or_default().push((pattern, foot));
            }
        }
        tx.db.each("SELECT DISTINCT path, session, worktree FROM changes WHERE state = 'present'", [], |row| {
            prints.changed.entry(row.get(0)?).or_default().push(Foot { session: row.get(1)?, worktree: row.get(2)? });
            Ok(())
        })?;
        Ok(prints)
    }

    /// The claims whose head is `path` or a folder above it.
    fn along(&self, path: &str) -> impl Iterator<Item = &Filed> {
        heads_along(path).filter_map(|head| self.held.get(head))
    }

    pub(super) fn holders(&self, path: &str) -> Vec<&Foot> {
        let path = self.tx.workspace.worktree.as_ref().map_or(path.into(), |worktree| worktree.fold(path));
        let near = self.along(&path).flat_map(|filed| filed.near(path.as_bytes()));
        near.filter(|(pattern, _)| pattern.matches(&path)).map(|(_, foot)| foot).collect()
    }

    /// Those who hold or have changed `path` and have a peer there, if there are any.
    pub(super) fn crowd(&self, path: &str, holders: &[&Foot]) -> Result<Option<Rc<Crowd>>> {
        let feet: BTreeSet<&Foot> =
            holders.iter().copied().chain(self.changed.get(path).into_iter().flatten()).collect();
        if feet.len() < 2 {
            return Ok(None);
        }
        let mut crowds = self.crowds.borrow_mut();
        let key = crowds.hasher().hash_one(&feet);
        if let Some(known) = crowds.get(&key) {
            return Ok(known.clone());
        }
        Ok(crowds.entry(key).or_insert(self.peers_among(feet)?.map(Rc::new)).clone())
    }

    fn peers_among(&self, feet: BTreeSet<&Foot>) -> Result<Option<Crowd>> {
        let mut here = Vec::new();
        for foot in feet {
            let session = foot.session.as_deref().map(|id| Session::load(self.tx, id)).transpose()?.flatten();
            here.extend(session.filter(|session| session.state != State::Ended).map(|it| (it, &foot.worktree)));
        }
        let mut crowd = Crowd::default();
        for (session, worktree) in &here {
            let (viewer, mut has_peer) = (session.viewer(self.tx)?, false);
            for (other, others_worktree) in &here {
                if viewer.is_peer(self.tx, &other.id)? {
                    has_peer = true;
                    crowd.same_worktree |= worktree == others_worktree;
                }
            }
            crowd.sessions.extend(has_peer.then(|| session.who()));
        }
        crowd.sessions.dedup();
        Ok((!crowd.sessions.is_empty()).then_some(crowd))
    }

    /// The changed files that are shared, and one path for each group of sessions whose claims meet only elsewhere.
    pub(super) fn meetings(&self) -> Result<Vec<Meeting>> {
        let pairs = self.held.iter().flat_map(|(head, here)| {
            let others = || self.along(head).flat_map(Filed::all);
            here.all().flat_map(move |claim| others().map(move |other| (claim, other)))
        });
        let examples: BTreeSet<String> = pairs
            .take(MAX_PAIRS)
            .filter(|((_, one), (_, other))| one.session != other.session)
            .take(MAX_COMPARISONS)
            .filter_map(|((one, _), (other, _))| one.overlap(other))
            .collect();
        let (mut meetings, mut met) = (Vec::new(), BTreeSet::new());
        let changed = self.changed.keys().map(|path| (path, true));
        for (path, is_changed) in changed.chain(examples.iter().map(|path| (path, false))) {
            let Some(crowd) = self.crowd(path, &self.holders(path))? else { continue };
            let Crowd { sessions, same_worktree } = &*crowd;
            if met.insert(sessions.iter().map(|who| who.session.clone()).collect::<Vec<_>>()) || is_changed {
                meetings.push(Meeting {
                    path: path.clone(),
                    sessions: sessions.clone(),
                    same_worktree: *same_worktree,
                });
            }
        }
        meetings.sort_by_key(|meeting| !meeting.same_worktree);
        Ok(meetings)
    }
}
