//! Hooks in a joined clone. They never talk to the server: another process does, and they wait for it only briefly.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::line::{Line, Link};
use crate::config::Mode;
use crate::memo::Memo;
use crate::session::{Conversation, Session};
use crate::team::server::Pull;
use crate::verdict::{Event, Hook, Verdict};
use crate::{Caller, Engine, Request, Result, Span, Time};

/// The longest that one hook waits, in all.
const WAIT: Duration = Duration::from_millis(120);
/// Hooks stop waiting once exchanges take longer than this, and start again when one is quicker.
pub(super) const WORTH_WAITING: Duration = Duration::from_millis(100);
/// After tool calls, a session exchanges at most this often.
const THROTTLE: Span = Span::seconds(5);

/// Publishes the clone's cards, and fetches the others' and one conversation's news.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub reader: Option<Conversation>,
    /// Whether the news is to include what others have done.
    pub with_routine: bool,
}

impl Request for Exchange {
    type Reply = ();

    fn apply(self, _: &Engine, _: &Caller) -> Result<()> {
        Ok(())
    }
}

/// When a session's hook last started an exchange.
#[derive(Serialize, Deserialize)]
struct Exchanged(Time);

impl Memo for Exchanged {
    const TOPIC: &'static str = "exchanged";
}

pub(in crate::team) fn exchange(line: &Line, _: &Caller, exchange: Exchange) -> Result<()> {
    let reader = exchange.reader.filter(|_| line.membership.may_write);
    let caller = reader.map(Caller::of_hook).unwrap_or_default();
    let unread = line.demand(&caller, Pull { routine: exchange.with_routine.then_some(false) })?;
    super::receipts::take_in(line.engine, &caller, unread)
}

pub(in crate::team) fn hook(line: &Line, caller: &Caller, hook: Hook) -> Result<Verdict> {
    let (fetches, publishes) = match hook.event {
        Event::BeforeTool(_) | Event::SubagentStart => return hook.apply(line.engine, caller),
        Event::AfterTool { .. } => (true, false),
        Event::SessionStart { .. } | Event::Prompt | Event::TurnStop => (true, true),
        Event::End => (false, true),
    };
    // Nothing that goes wrong on the way to the server may keep the hook from its work.
    let Ok(Some(mut left)) = patience(line, &hook, !publishes) else { return hook.apply(line.engine, caller) };
    if fetches {
        let reader = Some(hook.conversation.clone());
        left = aside(line, &Exchange { reader, with_routine: hook.event == Event::Prompt }, left);
    }
    let verdict = hook.apply(line.engine, caller);
    if publishes {
        aside(line, &Exchange { reader: None, with_routine: false }, left);
    }
    verdict
}

/// How long this hook may wait, or `None` if it is to start no exchange.
fn patience(line: &Line, hook: &Hook, is_throttled: bool) -> Result<Option<Duration>> {
    let id = hook.conversation.identity()?.id;
    let patience = line.engine.read(|tx| {
        let is_too_soon = |last: Exchanged| (last.0..last.0 + THROTTLE).contains(&tx.now);
        if hook.mode.unwrap_or(tx.config.mode) == Mode::Off
            || (is_throttled && Exchanged::get(tx, "", &id)?.is_some_and(is_too_soon))
            || (hook.event == Event::End && Session::load(tx, &id)?.is_none())
        {
            return Ok(None);
        }
        let link = Link::load(tx)?;
        let is_waited_for = !link.is_slow && link.away.is_none();
        Ok(link.resting(tx.now).is_none().then_some(if is_waited_for { WAIT } else { Duration::ZERO }))
    })?;
    if patience.is_some() && is_throttled {
        line.engine.write(|tx| {
            tx.db.execute("DELETE FROM memos WHERE topic = ?1 AND at < ?2", (Exchanged::TOPIC, tx.now - THROTTLE))?;
            Exchanged(tx.now).put(tx, "", &id)
        })?;
    }
    Ok(patience)
}

/// Returns what is left of the wait.
fn aside(line: &Line, exchange: &Exchange, wait: Duration) -> Duration {
    let began = Instant::now();
    let is_late = line.network().is_ok_and(|network| !network.aside(&line.engine.workspace, exchange, wait));
    if is_late && !wait.is_zero() {
        let _ = line.engine.write(|tx| Link { is_slow: true, ..Link::load(tx)? }.put(tx, "", ""));
    }
    wait.saturating_sub(began.elapsed())
}
