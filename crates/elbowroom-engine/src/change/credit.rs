//! How much of a write to a file that a call names is put down to that call.

use elbowroom_shell::Replacement;

use super::Certainty;
use super::author::{Author, Manner, announcer};
use super::text::{Content, Delta, Support, Words, replay};
use super::track::Track;
use super::version::{Version, id_of};
use crate::engine::Tx;
use crate::{Result, Span, Time};

/// A call that takes longer leaves a person time to get at its file.
const QUICK: Span = Span::seconds(3);
/// Stands for a call that will never confirm a change, which may therefore hold a person's lines.
pub(super) const UNCONFIRMED: &str = "-";

pub(crate) fn is_quick(began: Time, now: Time) -> bool {
    now < began + QUICK
}

/// What a call says that it does to a file.
#[derive(Clone, Copy)]
pub(crate) enum Account<'a> {
    Edit(&'a [Replacement]),
    Command(&'a Words),
}

pub(super) struct Credit {
    /// What somebody else did to the file first.
    pub(super) earlier: Option<(Author, Content)>,
    pub(super) author: Author,
    /// Whether the write shows that the call has run.
    pub(super) is_proven: bool,
}

impl Credit {
    pub(super) fn whole(author: Author) -> Self {
        Self { earlier: None, author, is_proven: false }
    }

    /// Checks the `author` that a call would be against that call's account.
    pub(super) fn weigh(
        tx: &Tx,
        track: &Track,
        content: &Content,
        author: Author,
        account: Option<Account>,
    ) -> Result<Self> {
        let Some(account) = account.filter(|_| id_of(&track.path, content) != track.content) else {
            return Ok(Self::whole(author));
        };
        let Support { has_run, may_hold_more, earlier } = account.support(tx, track, content)?;
        if !has_run && author.call.is_some() {
            return Ok(Self::whole(Author { certainty: Certainty::Likely, ..author }));
        }
        let stranger = match account {
            Account::Edit(_) => {
                let other_edit = track.expected(tx.now).filter(|call| Some(announcer(call)) != author.id());
                Author { call: other_edit.map(str::to_owned), ..Author::NOBODY }
            }
            Account::Command(_) => Author { manner: Manner::Discard, ..Author::likely(author.session.clone()) },
        };
        Ok(Self {
            earlier: earlier.map(|content| (stranger, content)),
            author: Author { call: may_hold_more.then(|| UNCONFIRMED.to_owned()), ..author },
            is_proven: has_run,
        })
    }
}

impl Account<'_> {
    fn support(self, tx: &Tx, track: &Track, content: &Content) -> Result<Support> {
        let old = Version::load(tx, &track.path, track.content)?;
        match self {
            Self::Edit(edit) => Ok(replay(edit, &old.content, content)),
            Self::Command(words) => {
                let base = old.other(tx, &track.path, track.base)?;
                let (base, old, new) = (base.content.lines(), old.content.lines(), content.lines());
                let script = track.script(Some(base.len()), old.len())?;
                Ok(words.support(&Delta::new(&old, &new, &script.hunks_to(&old, &new)), &script, &base))
            }
        }
    }
}
