//! What passes between a clone and its server: `POST /v1/NAME` with an [`Envelope`], and an [`Answer`] back.
//!
//! Within one protocol, a release may add requests, and fields that are safe to leave out or ignore.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::card::{Card, Report};
use crate::fact::Wording;
use crate::message::Message;
use crate::notice::Notice;
use crate::process::Process;
use crate::session::{Identity, Vouched};
use crate::workspace::Scope;
use crate::{Caller, Code, Engine, Error, Request, Result, Time};

pub const PROTOCOL: &str = "v1";
/// Clocks that differ by less are taken to agree, since a request's journey cannot be told from a skew.
pub(super) const CLOCKS_AGREE_MILLIS: i64 = 2000;

/// What to add to a clone's times to get the database's, in milliseconds.
pub(super) fn skew(sent_at: Time, now: Time) -> i64 {
    Some(now.millis() - sent_at.millis()).filter(|skew| skew.abs() > CLOCKS_AGREE_MILLIS).unwrap_or(0)
}

#[derive(Serialize, Deserialize)]
pub(super) struct Envelope<R> {
    pub(super) clone: String,
    /// By the clone's clock, as are all the times in `cards`.
    pub(super) now: Time,
    pub(super) request: R,
    #[serde(default)]
    pub(super) me: Option<Vouched>,
    /// For a write, which is applied once however often it is sent.
    #[serde(default)]
    pub(super) id: Option<String>,
    #[serde(default)]
    pub(super) is_repeat: bool,
    #[serde(default)]
    pub(super) cards: Vec<Report>,
    #[serde(default)]
    pub(super) receipts: Vec<Receipt>,
    /// How far the clone has read the feed. `None` asks for none of it.
    #[serde(default)]
    pub(super) since: Option<i64>,
    /// The clone's default lifetimes.
    #[serde(default)]
    pub(super) settings: Vec<(String, String)>,
    #[serde(default)]
    pub(super) afar: Afar,
}

impl<R> Envelope<R> {
    /// With no caller and no cards, asking for none of the feed.
    pub(super) fn bare(clone: String, now: Time, request: R) -> Self {
        let (me, id, is_repeat, cards, receipts, since, settings, afar) = Default::default();
        Self { clone, now, request, me, id, is_repeat, cards, receipts, since, settings, afar }
    }
}

/// That a session has had a message.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Receipt {
    pub(super) reader: Identity,
    pub(super) message: Message,
}

/// What only the caller's machine can tell about a request.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Afar {
    /// What each path that was typed covers there.
    pub(crate) scopes: BTreeMap<String, Result<Scope>>,
    /// Those that name nothing there.
    pub(crate) bare_words: Vec<String>,
    pub(crate) head: Option<String>,
    /// The one that the request names by its pid.
    pub(crate) process: Option<Process>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Answer<R, E> {
    /// By the database's clock, as are all the times in `reply` and `feed`.
    pub(super) now: Time,
    pub(super) reply: R,
    /// Each with its position.
    pub(super) feed: Vec<(i64, E)>,
    pub(super) has_more: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Card(Box<Card>),
    Fact(Box<Wording>),
    /// Notices that have left the server for one of the reading clone's sessions.
    Parcel {
        session: String,
        notices: Vec<Notice>,
    },
}

/// Asks whose token this is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hello;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Welcome {
    pub person: String,
    pub project: String,
    pub may_write: bool,
}

impl Request for Hello {
    type Reply = Welcome;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<Welcome> {
        let pass = engine.seat.as_ref().and_then(|seat| seat.pass());
        let pass = pass.ok_or_else(|| Error::bad_input("This clone has joined no team."))?;
        Ok(Welcome { person: pass.person.clone(), project: pass.project.clone(), may_write: pass.may_write })
    }
}

/// For a request or a reply that cannot be understood: which side to upgrade, unless they are of one version.
pub fn mismatch(client: &str, server: &str) -> Option<Error> {
    let numbers =
        |version: &str| version.split(['.', '-']).take(3).map(|part| part.parse().ok()).collect::<Option<_>>();
    let (ours, theirs): (Vec<u32>, Vec<u32>) = (numbers(client)?, numbers(server)?);
    let place = if ours < theirs { "this machine" } else { "the server" };
    let (client, server) = (crate::text::cut(client, 20), crate::text::cut(server, 20));
    let message = format!("This elbow ({client}) and the team's server ({server}) do not understand each other.");
    (ours != theirs).then(|| Error::new(Code::Version, message).hint(format!("Upgrade elbow on {place}.")))
}
