//! News in a joined clone: fetched into its own store first, and then taken from there like any other.

use super::{Line, receipts};
use crate::news::{News, ReadNews, RunMessages, TakeNews};
use crate::notice::Notice;
use crate::team::server::Pull;
use crate::wake::{Outcome, Summon, Waking};
use crate::{Caller, Request, Result};

/// What is not fetched now waits for the next time.
fn fetch(line: &Line, caller: &Caller, routine: Option<bool>) {
    let nobody = Caller::default();
    let unread = line.attempt(if line.membership.may_write { caller } else { &nobody }, Pull { routine });
    let _ = receipts::take_in(line.engine, caller, unread.unwrap_or_default());
}

/// Tells the server at once of the messages among what has been taken.
fn acknowledge(line: &Line, news: &[Notice]) {
    if news.iter().any(|notice| matches!(notice, Notice::Message(_))) {
        line.refresh();
    }
}

pub(in crate::team) fn take(line: &Line, caller: &Caller, request: TakeNews) -> Result<Vec<Notice>> {
    fetch(line, caller, Some(request.eager));
    request.apply(line.engine, caller).inspect(|news| acknowledge(line, news))
}

pub(in crate::team) fn read(line: &Line, caller: &Caller, request: ReadNews) -> Result<News> {
    request.put_on_record(line.engine, caller)?;
    fetch(line, caller, Some(true));
    request.apply(line.engine, caller).inspect(|news| acknowledge(line, &news.news))
}

pub(in crate::team) fn for_run(line: &Line, caller: &Caller, request: RunMessages) -> Result<Vec<Notice>> {
    if !request.take {
        return Ok(line.attempt(caller, request).unwrap_or_default());
    }
    fetch(line, caller, None);
    request.apply(line.engine, caller)
}

/// A session is woken only for a message that is here for it.
pub(in crate::team) fn summon(line: &Line, caller: &Caller, request: Summon) -> Result<Vec<Waking>> {
    let wakings = request.apply(line.engine, caller)?;
    for waking in wakings.iter().filter(|waking| matches!(waking.outcome, Outcome::Summoned { .. })) {
        fetch(line, &Caller::named(&waking.session), None);
    }
    Ok(wakings)
}
