//! News in a joined clone: fetched into its own store first, and then taken from there like any other.

use super::Line;
use crate::news::{News, ReadNews, RunMessages, TakeNews};
use crate::notice::Notice;
use crate::team::server::Pull;
use crate::wake::{Outcome, Summon, Waking};
use crate::{Caller, Request, Result};

fn fetch(line: &Line, caller: &Caller, routine: Option<bool>) {
    let nobody = Caller::default();
    line.attempt(if line.membership.may_write { caller } else { &nobody }, Pull { routine });
}

pub(in crate::team) fn take(line: &Line, caller: &Caller, request: TakeNews) -> Result<Vec<Notice>> {
    fetch(line, caller, Some(request.eager));
    request.apply(line.engine, caller)
}

pub(in crate::team) fn read(line: &Line, caller: &Caller, request: ReadNews) -> Result<News> {
    request.put_on_record(line.engine, caller)?;
    fetch(line, caller, Some(true));
    request.apply(line.engine, caller)
}

pub(in crate::team) fn for_run(line: &Line, caller: &Caller, request: RunMessages) -> Result<Vec<Notice>> {
    match request.take {
        true => line.attempt(caller, Pull { routine: None }).map(|()| request.apply(line.engine, caller)),
        // They stay on the server, from where they pass to the item's next holder if nobody takes them.
        false => line.attempt(caller, request).map(Ok),
    }
    .unwrap_or_else(|| Ok(Vec::new()))
}

/// A session is woken only for a message that is here for it.
pub(in crate::team) fn summon(line: &Line, caller: &Caller, request: Summon) -> Result<Vec<Waking>> {
    let wakings = request.apply(line.engine, caller)?;
    for waking in wakings.iter().filter(|waking| matches!(waking.outcome, Outcome::Summoned { .. })) {
        fetch(line, &Caller::named(&waking.session), None);
    }
    Ok(wakings)
}
