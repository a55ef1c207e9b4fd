//! One event that arrives by several routes: a user-wide hook beside a project's, or another client's hooks beside a
//! client's own. Whichever route reports it first handles it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Event, Hook};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::text::digest;
use crate::{Result, Span, Time};

/// Longer than a hook may take, since a client may run one event's hooks in turn.
const TOGETHER: Span = Span::seconds(15);
/// More than the calls that a client makes side by side.
const MOST_KEPT: usize = 32;

/// The routes by which a session's events have come, and its latest events, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Arrivals {
    routes: BTreeSet<String>,
    recent: Vec<Arrival>,
}

/// Events that look alike are told apart by counting: a route that lags behind another is repeating it.
#[derive(Serialize, Deserialize)]
struct Arrival {
    event: u64,
    at: Time,
    counts: BTreeMap<String, u32>,
}

impl Memo for Arrivals {
    const TOPIC: &'static str = "arrivals";
}

/// Whether another route has already reported this event.
pub(super) fn is_echo(tx: &Tx, hook: &Hook) -> Result<bool> {
    let session = hook.conversation.identity()?.id;
    let mut arrivals = Arrivals::get(tx, "", &session)?.unwrap_or_default();
    let is_known = !arrivals.routes.insert(hook.route.clone());
    // Around tool calls, the usual session with one route is spared the write.
    if is_known && arrivals.routes.len() == 1 && matches!(hook.event, Event::BeforeTool(_) | Event::AfterTool { .. }) {
        return Ok(false);
    }
    let (event, recent) = (digest(&format!("{:?} {:?}", hook.call, hook.event)), &mut arrivals.recent);
    recent.retain(|arrival| tx.now < arrival.at + TOGETHER && arrival.at < tx.now + TOGETHER);
    let earlier = recent.iter().position(|arrival| arrival.event == event);
    let mut counts = earlier.map(|position| recent.remove(position).counts).unwrap_or_default();
    let handled = counts.values().copied().max().unwrap_or(0);
    let own = counts.entry(hook.route.clone()).or_default();
    let is_echo = *own < handled;
    *own = own.saturating_add(1);
    recent.push(Arrival { event, at: tx.now, counts });
    recent.drain(..recent.len().saturating_sub(MOST_KEPT));
    arrivals.put(tx, "", &session).map(|()| is_echo)
}
