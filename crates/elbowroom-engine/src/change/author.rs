//! Whom to put a write down to.

use std::rc::Rc;

use elbowroom_shell::Replacement;
use serde::{Deserialize, Serialize};

use super::Certainty;
use super::credit::Account;
use super::row::Row;
use super::text::Words;
use crate::engine::Tx;
use crate::memo::{Kept, Memo};
use crate::session::{Session, State};
use crate::{Result, Span};

/// How a write treats the lines that it removes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Manner {
    /// It picked them out, so they are superseded and not lost.
    Targeted,
    /// It replaced the whole file.
    Overwrite,
    /// It removed the file, or had git reset it.
    Discard,
    Undo,
    Unknown,
}

#[derive(Debug, Clone)]
pub(crate) struct Author {
    pub(crate) session: Option<Rc<Session>>,
    pub(crate) certainty: Certainty,
    pub(crate) manner: Manner,
    /// The call that has yet to [confirm](super::unreported) the write, if there is doubt.
    pub(crate) call: Option<String>,
}

impl Author {
    pub(crate) const NOBODY: Self =
        Self { session: None, certainty: Certainty::Unknown, manner: Manner::Unknown, call: None };

    pub(crate) fn certain(session: Option<Rc<Session>>, manner: Manner) -> Self {
        let certainty = if session.is_some() { Certainty::Certain } else { Certainty::Unknown };
        Self { session, certainty, manner, call: None }
    }

    pub(crate) fn likely(session: Option<Rc<Session>>) -> Self {
        Self { session, certainty: Certainty::Likely, ..Self::NOBODY }
    }

    pub(crate) fn id(&self) -> Option<&str> {
        self.session.as_ref().map(|session| &*session.id)
    }

    /// Whether a change is its own, or that of a session it never conflicts with.
    pub(crate) fn is_one_with(&self, tx: &Tx, change: &Row) -> Result<bool> {
        match (&self.session, &change.session) {
            (Some(writer), Some(owner)) => Ok(!writer.viewer(tx)?.is_peer(tx, owner)?),
            _ => Ok(false),
        }
    }

    pub(crate) fn turn(&self) -> i64 {
        self.session.as_ref().map_or(0, |session| session.turn)
    }
}

/// The name under which a session announces a call.
pub(crate) fn announcement(session: &str, key: &str) -> String {
    format!("{session}\n{key}")
}

pub(crate) fn announcer(announcement: &str) -> &str {
    announcement.lines().next().unwrap_or_default()
}

/// A tool call that may be writing. Its command line is never kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) named: Vec<Named>,
    /// The worktrees in which it may change any file.
    pub(crate) roams: Vec<String>,
    /// The stash as it was before a call that adds to it.
    pub(crate) stashes: Option<Vec<String>>,
    /// Those of a command that changes parts of files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) words: Option<Words>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Named {
    pub(crate) worktree: String,
    pub(crate) path: String,
    /// A folder stands for all beneath it.
    pub(crate) is_folder: bool,
    pub(crate) manner: Manner,
    pub(crate) moves_to: Option<String>,
    /// What an edit that has just reported did there.
    #[serde(skip)]
    pub(crate) edit: Vec<Replacement>,
}

impl Memo for Call {
    const TOPIC: &'static str = "call";
}

impl Call {
    /// The ways in which it treats a file that it names. The more sweeping of two counts.
    pub(crate) fn manners(&self, worktree: &str, path: &str) -> impl Iterator<Item = Manner> {
        self.named.iter().filter(move |named| named.rest_of(worktree, path).is_some()).map(|named| named.manner)
    }

    /// What it says that it does to a part of a file.
    pub(crate) fn account(&self, worktree: &str, path: &str) -> Option<Account<'_>> {
        let named = self.named.iter().find(|named| named.worktree == worktree && named.path == path)?;
        let account =
            if named.edit.is_empty() { Account::Command(self.words.as_ref()?) } else { Account::Edit(&named.edit) };
        (self.manners(worktree, path).max() == Some(Manner::Targeted)).then_some(account)
    }

    pub(crate) fn worktrees(&self) -> impl Iterator<Item = String> {
        self.roams.iter().chain(self.named.iter().map(|named| &named.worktree)).cloned()
    }
}

impl Named {
    /// What is left of `path` beneath this one: empty, or starting with a slash.
    pub(crate) fn rest_of<'a>(&self, worktree: &str, path: &'a str) -> Option<&'a str> {
        let rest = path.strip_prefix(&self.path).filter(|_| self.worktree == worktree)?;
        (self.path.is_empty() || rest.is_empty() || rest.starts_with('/')).then_some(rest)
    }
}

/// The calls that are running, as far as anyone knows.
pub(crate) struct Suspects {
    calls: Vec<Suspect>,
}

struct Suspect {
    session: Rc<Session>,
    call: Call,
    /// Its announcement, unless it has reported back. Until then it may be waiting for approval, or have been refused.
    unreported: Option<String>,
}

/// What a write has left of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Left {
    Nothing,
    AsInHead,
    Changed,
}

impl Manner {
    fn explains(self, left: Left) -> bool {
        match self {
            Self::Discard => left != Left::Changed,
            Self::Targeted | Self::Overwrite => left != Left::AsInHead,
            Self::Undo | Self::Unknown => true,
        }
    }
}

impl Suspects {
    /// `finishing` is a call that has just reported back, and so comes first.
    pub(crate) fn gather(tx: &Tx, finishing: Option<(&str, &Call)>) -> Result<Self> {
        let finished = finishing.map(|(id, call)| (None, id.to_owned(), call.clone()));
        let open = Call::all(tx)?.into_iter().map(|it| (Some(announcement(&it.session, &it.key)), it.session, it.memo));
        let mut calls = Vec::new();
        for (unreported, id, call) in finished.into_iter().chain(open) {
            let active = Session::load(tx, &id)?.filter(|session| session.state == State::Active);
            calls.extend(active.map(|session| Suspect { session, call, unreported }));
        }
        Ok(Self { calls })
    }

    /// The call that names `path` and could have left it so, with its account.
    pub(crate) fn namer(&self, worktree: &str, path: &str, left: Left) -> Option<(Author, Option<Account<'_>>)> {
        self.calls.iter().find_map(|Suspect { session, call, unreported }| {
            let has_run = unreported.is_none();
            let manner = call.manners(worktree, path).filter(|manner| has_run || manner.explains(left)).max()?;
            let account = call.account(worktree, path);
            let author = Author { call: unreported.clone(), ..Author::certain(Some(session.clone()), manner) };
            let has_rival = !has_run && self.roamers(worktree).any(|roamer| roamer.id != session.id);
            let may_be_reverted = left == Left::AsInHead && self.roamers(worktree).next().is_some();
            // What the call seems to have picked out or given up, another program may have swept away.
            let author = match manner {
                Manner::Targeted if has_rival || may_be_reverted => Author { manner: Manner::Unknown, ..author },
                Manner::Discard if has_rival => Author { certainty: Certainty::Likely, ..author },
                _ => author,
            };
            Some((author, account))
        })
    }

    /// The author of a write that no call names, for which a guess is allowed only if `is_recent`.
    pub(crate) fn guess(&self, worktree: &str, announced: Option<&str>, is_recent: bool) -> Author {
        let roamer = self.only_roamer(worktree);
        // A session that has gone on to a command is no longer making the edit that it announced.
        let announced = announced.filter(|call| roamer.as_ref().is_none_or(|session| announcer(call) != session.id));
        match roamer {
            // The edit may be waiting for the user's approval while someone else writes the file.
            _ if announced.is_some() => Author { call: announced.map(str::to_owned), ..Author::NOBODY },
            Some(session) if is_recent => Author::likely(Some(session)),
            _ => Author::NOBODY,
        }
    }

    /// The sessions that are running something that could change anything.
    fn roamers(&self, worktree: &str) -> impl Iterator<Item = &Rc<Session>> {
        self.calls.iter().filter(move |it| it.call.roams.iter().any(|key| key == worktree)).map(|it| &it.session)
    }

    pub(crate) fn only_roamer(&self, worktree: &str) -> Option<Rc<Session>> {
        let mut roamers = self.roamers(worktree);
        let first = roamers.next()?;
        roamers.all(|other| other.id == first.id).then(|| first.clone())
    }

    /// Where a running call says that it moves `path`.
    pub(crate) fn destination(&self, worktree: &str, path: &str) -> Option<String> {
        let mut named = self.calls.iter().flat_map(|suspect| &suspect.call.named);
        named.find_map(|named| Some(format!("{}{}", named.moves_to.as_ref()?, named.rest_of(worktree, path)?)))
    }
}

/// A session's open calls; with `older_than`, only those that were not started together with the current one.
pub(crate) fn open_calls(tx: &Tx, session: &str, older_than: Option<Span>) -> Result<Vec<Kept<Call>>> {
    let mut calls = Call::all(tx)?;
    calls.retain(|call| call.session == session && older_than.is_none_or(|age| call.at < Some(tx.now - age)));
    Ok(calls)
}
