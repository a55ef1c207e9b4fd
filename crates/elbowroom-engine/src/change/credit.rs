//! How much of a write to a file that a call names is put down to that call.

use super::Certainty;
use super::author::{Author, announcer};
use super::text::{Account, Content, Delta, Support};
use super::track::Track;
use super::version::{Version, id_of};
use crate::engine::Tx;
use crate::{Result, Span, Time};

/// A call that takes longer leaves a person time to get at its file.
const QUICK: Span = Span::seconds(3);

pub(crate) fn is_quick(began: Time, now: Time) -> bool {
    now < began + QUICK
}

pub(super) struct Credit {
    /// What somebody else did to the file first.
    pub(super) earlier: Option<(Author, Content)>,
    pub(super) author: Author,
}

impl Credit {
    /// Checks the `author` that a call would be against that call's account.
    pub(super) fn weigh(
        tx: &Tx,
        track: &Track,
        content: &Content,
        author: Author,
        account: Option<&Account>,
    ) -> Result<Self> {
        let Some(account) = account.filter(|_| id_of(&track.path, content) != track.content) else {
            return Ok(Self { earlier: None, author });
        };
        let rest = match support(tx, track, content, account)? {
            Support::Nothing => {
                let certainty = if author.call.is_some() { Certainty::Likely } else { author.certainty };
                return Ok(Self { earlier: None, author: Author { certainty, ..author } });
            }
            Support::Part(rest) => Some(rest),
            Support::All => None,
        };
        let stranger = if account.is_complete {
            let other_edit = track.expected(tx.now).filter(|call| Some(announcer(call)) != author.id());
            Author { call: other_edit.map(str::to_owned), ..Author::NOBODY }
        } else {
            // A command may do more than it spells out.
            Author::likely(author.session.clone())
        };
        // It has run, whether or not it ever reports.
        Ok(Self { earlier: rest.map(|rest| (stranger, rest)), author: Author { call: None, ..author } })
    }
}

/// How much of the way from what is on record to `content` an account bears out.
pub(super) fn support(tx: &Tx, track: &Track, content: &Content, account: &Account) -> Result<Support> {
    let old = Version::load(tx, &track.path, track.content)?.content;
    let (old, new) = (old.lines(), content.lines());
    let script = track.script(None, old.len())?;
    Ok(account.support(&Delta::new(&old, &new, &script.hunks_to(&old, &new)), &script.owners()))
}
