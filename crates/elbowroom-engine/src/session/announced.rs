//! Whose MCP call it is, where the client gives a call no id: the hook that saw it coming recorded what it asks.

use serde::{Deserialize, Serialize};

use super::{Session, State};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::text::digest;
use crate::{Caller, Engine, Request, Result, Span, Time};

/// Records that are this close together are of calls made side by side. An older one is of a call that was refused.
const TOGETHER: Span = Span::seconds(2);

/// How many such calls a session has announced and not yet made.
#[derive(Serialize, Deserialize)]
pub(crate) struct Announced(u32);

impl Memo for Announced {
    const TOPIC: &'static str = "announced";
}

impl Announced {
    pub(crate) fn record(tx: &Tx, session: &str, request: &str) -> Result<()> {
        let key = key(request);
        let is_open = |at: Option<Time>| at > Some(tx.now - TOGETHER);
        let earlier = Self::under(tx, &key)?.into_iter().find(|kept| kept.session == session && is_open(kept.at));
        Self(earlier.map_or(0, |kept| kept.memo.0).saturating_add(1)).put(tx, &key, session)
    }
}

fn key(request: &str) -> String {
    format!("{:016x}", digest(request))
}

/// Uses up the record of a call, and gives the id of the session that announced it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeAnnounced {
    /// The tool and its arguments, spelled as in [`Tool::Asks`](crate::verdict::Tool::Asks).
    pub request: String,
    /// The process that started the server.
    pub client_pid: u32,
}

impl TakeAnnounced {
    fn announcer(&self, tx: &Tx, caller: &Caller) -> Result<Option<(String, Announced, Option<Time>)>> {
        let agent = caller.host.as_ref().map(|host| host.agent());
        let mut found = Vec::new();
        for kept in Announced::under(tx, &key(&self.request))? {
            if let Some(session) = Session::load(tx, &kept.session)?.filter(|session| session.state != State::Ended) {
                let is_our_window = session.pid() == Some(self.client_pid);
                found.extend((is_our_window || agent == Some(&session.agent)).then_some((is_our_window, kept)));
            }
        }
        let Some((window, newest)) = found.iter().map(|(window, kept)| (*window, kept.at)).max() else {
            return Ok(None);
        };
        found.retain(|(other, kept)| *other == window && kept.at.map(|at| at + TOGETHER) > newest);
        let first = found.into_iter().map(|(_, kept)| kept).min_by_key(|kept| kept.at);
        Ok(first.map(|kept| (kept.session, kept.memo, kept.at)))
    }
}

impl Request for TakeAnnounced {
    type Reply = Option<String>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Option<String>> {
        // A client without hooks announces nothing, and its reads write nothing.
        if engine.read(|tx| self.announcer(tx, caller))?.is_none() {
            return Ok(None);
        }
        engine.write(|tx| {
            let Some((session, Announced(count), at)) = self.announcer(tx, caller)? else { return Ok(None) };
            match count {
                ..=1 => Announced::remove(tx, &key(&self.request), &session)?,
                _ => Announced(count - 1).put_at(tx, &key(&self.request), &session, at)?,
            }
            Ok(Some(session))
        })
    }
}
