//! Calling the server: what goes with each request, trying again, and leaving it alone while it is away.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::unanswered::Write;
use super::{Membership, mirror, publish, receipts};
use crate::engine::Tx;
use crate::memo::Memo;
use crate::session::Vouched;
use crate::team::protocol::{Afar, Answer, Envelope};
use crate::team::routes::{Effect, Shared};
use crate::team::server::{MAX_REPORTS, Pull, random, to_json};
use crate::team::{Origin, Pass};
use crate::{Caller, Code, Engine, Error, Result, Span, Time, Workspace, text};

/// How long one try may take: of a request that the caller can do without, of any other, and of a whole board.
const BRIEFLY: Duration = Duration::from_secs(2);
const PATIENTLY: Duration = Duration::from_secs(8);
const FOR_BULK: Duration = Duration::from_secs(600);
/// Before each further try, as long as the earlier ones failed quickly.
const PAUSES_MILLIS: [u64; 3] = [100, 300, 900];
/// The server is left alone for this long after a failure, and twice as long after each further one.
const FIRST_REST: Span = Span::seconds(5);
const LONGEST_REST: Span = Span::minutes(1);

/// How requests reach a server.
pub trait Network: Send + Sync {
    /// Its address, for showing.
    fn server(&self) -> &str;
    /// One try.
    fn post(&self, name: &str, body: &[u8], patience: Duration) -> Result<Vec<u8>>;
    /// The error for an answer that cannot be read.
    fn misunderstanding(&self, cause: &str) -> Error;
    /// Starts an [`Exchange`](super::Exchange) that goes on after this process. Returns whether it ended in time.
    fn aside(&self, workspace: &Workspace, exchange: &super::Exchange, wait: Duration) -> bool;
}

pub type Connect = fn(&Membership, &Workspace) -> Result<Arc<dyn Network>>;

/// A joined clone's engine.
pub(crate) struct Line<'a> {
    pub(super) engine: &'a Engine,
    pub(super) membership: Membership,
    /// While set, requests go out although the membership is not settled.
    pub(super) is_moving: Cell<bool>,
}

/// How the clone stands with its server.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    /// How far the feed has been copied.
    pub(super) position: i64,
    /// The position of the last parcel that was taken in. Unlike `position`, it never starts again.
    pub(super) received: i64,
    /// How far this machine's clock is ahead of the database's, in milliseconds.
    pub(super) skew: i64,
    /// That of the last report.
    pub(super) edition: i64,
    /// Whether an exchange takes longer than a hook should wait.
    pub(super) is_slow: bool,
    pub(super) away: Option<Away>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Away {
    pub(super) error: Error,
    at: Time,
    rest: Span,
}

impl Memo for Link {
    const TOPIC: &'static str = "link";
}

impl Link {
    pub(super) fn load(tx: &Tx) -> Result<Self> {
        Ok(Self::get(tx, "", "")?.unwrap_or_default())
    }

    /// Why the server is being left alone and for how long, if it is.
    pub(super) fn resting(&self, now: Time) -> Option<Error> {
        let Away { error, at, rest } =
            self.away.as_ref().filter(|away| (away.at..away.at + away.rest).contains(&now))?;
        let left = Span::seconds((*at + *rest).seconds_since(now).max(1).cast_signed());
        Some(Error::new(error.code, format!("{} It is left alone for another {left}.", error.message)))
    }

    pub(super) fn failed(&mut self, error: &Error, now: Time) {
        let doubled = self.away.as_ref().and_then(|away| Span::from_millis(2 * away.rest.millis()));
        self.away = Some(Away { error: error.clone(), at: now, rest: doubled.unwrap_or(FIRST_REST).min(LONGEST_REST) });
    }
}

impl<'a> Line<'a> {
    pub(crate) fn of(engine: &'a Engine) -> Option<Self> {
        Some(Self { engine, membership: Membership::of(&engine.workspace.store_dir)?, is_moving: Cell::new(false) })
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.membership.origin
    }

    pub(super) fn network(&self) -> Result<Arc<dyn Network>> {
        let mut known = self.engine.network.borrow_mut();
        if let Some((_, network)) = known.as_ref().filter(|(membership, _)| *membership == self.membership) {
            return Ok(network.clone());
        }
        let no_way = || Error::new(Code::Unavailable, "The team's server cannot be reached from here.");
        let network = self.engine.connect.ok_or_else(no_way)?(&self.membership, &self.engine.workspace)?;
        Ok(known.insert((self.membership.clone(), network)).1.clone())
    }

    /// For a request that fails without the server.
    pub(super) fn demand<R: Shared>(&self, caller: &Caller, request: R) -> Result<R::Reply> {
        self.call(caller, request, Afar::default(), true)
    }

    /// For a request that the caller can do without. A failure is left for the surface to mention.
    pub(super) fn attempt<R: Shared>(&self, caller: &Caller, request: R) -> Option<R::Reply> {
        let resting = self.engine.read(|tx| Ok(Link::load(tx)?.resting(tx.now))).ok().flatten();
        let reply = resting.map_or_else(|| self.call(caller, request, Afar::default(), false), Err);
        self.engine.missed.replace(reply.as_ref().err().cloned());
        reply.ok()
    }

    /// Publishes this clone's cards and fetches the others', if the server is there.
    pub(super) fn refresh(&self) {
        self.attempt(&Caller::default(), Pull { routine: None });
    }

    pub(super) fn call<R: Shared>(&self, caller: &Caller, request: R, afar: Afar, insists: bool) -> Result<R::Reply> {
        if !(self.membership.is_settled || self.is_moving.get()) {
            return Err(Error::new(Code::Unavailable, "This clone is in the middle of joining or leaving its team.")
                .hint("Try again; if that was cut short, run `elbow join` or `elbow leave` again."));
        }
        let writes = R::EFFECT != Effect::Reads;
        if writes && !self.membership.may_write {
            return Err(Pass::read_only());
        }
        let network = self.network()?;
        let mut envelope = self.envelope(caller, request, afar)?;
        let me = envelope.me.as_ref().filter(|_| writes);
        let write = me.map(|me| Write::begin(self.engine, &me.identity.id, &envelope.request)).transpose()?;
        if writes {
            let earlier = write.as_ref().and_then(|write| write.id.clone());
            envelope.is_repeat = earlier.is_some();
            envelope.id = Some(earlier.map_or_else(random::<16>, Ok)?);
        }

        let patience = if R::IS_BULK {
            FOR_BULK
        } else if insists {
            PATIENTLY
        } else {
            BRIEFLY
        };
        let reply = self.converse(&*network, &mut envelope, patience, if insists { &PAUSES_MILLIS } else { &[] });
        let (reply, mut is_behind) =
            reply.map_err(|error| match (error.code, write.as_ref().zip(envelope.id.take())) {
                (Code::Unavailable, Some((write, id))) if write.unanswered(id.clone()).is_ok() => {
                    let hint =
                        "Repeat it first, within 5 minutes, and it is applied once even if this try got through.";
                    Error { hint: Some(error.hint.map_or(hint.to_owned(), |own| format!("{own} {hint}"))), ..error }
                }
                _ => error,
            })?;
        // The request has been answered, whatever becomes of catching up.
        let _ = write.as_ref().map(Write::answered);
        while is_behind {
            let next = self.envelope(&Caller::default(), Pull { routine: None }, Afar::default());
            is_behind =
                next.and_then(|mut next| self.converse(&*network, &mut next, patience, &[])).is_ok_and(|it| it.1);
        }
        Ok(reply)
    }

    fn envelope<R: Shared>(&self, caller: &Caller, request: R, mut afar: Afar) -> Result<Envelope<R>> {
        let (engine, workspace) = (self.engine, &self.engine.workspace);
        for typed in request.typed_paths().into_iter().map(|typed| &**typed).flat_map(|typed| [typed, typed.trim()]) {
            if afar.scopes.contains_key(typed) {
                continue;
            }
            afar.bare_words.extend(workspace.is_bare_word(typed).then(|| typed.to_owned()));
            afar.scopes.insert(typed.to_owned(), workspace.scope(typed));
        }
        let is_by_session = matches!(R::EFFECT, Effect::Writes | Effect::Adds);
        afar.head = is_by_session.then(|| crate::item::head(workspace)).flatten();
        let me = match is_by_session {
            true => Some(engine.write_as(caller, |tx, me| Ok(Vouched::new(tx, caller, me.identity())))?),
            false => engine.read(|tx| Ok(caller.identity(tx)?.map(|me| Vouched::new(tx, caller, me))))?,
        };
        let limit = if R::IS_BULK { usize::MAX } else { MAX_REPORTS };
        let cards = match self.membership.may_write.then(|| publish::due(engine, me.as_ref(), limit)) {
            // A sandbox can still read.
            Some(Err(error)) if R::EFFECT != Effect::Reads || error.code != Code::StoreReadOnly => return Err(error),
            due => due.and_then(Result::ok).unwrap_or_default(),
        };
        let (since, settings, mut receipts) =
            engine.read(|tx| Ok((Some(Link::load(tx)?.position), tx.config.lifetimes(), receipts::due(tx)?)))?;
        receipts.retain(|_| self.membership.may_write);
        let (clone, now) = (self.origin().clone.clone(), engine.now());
        Ok(Envelope { clone, now, request, me, id: None, is_repeat: false, cards, receipts, since, settings, afar })
    }

    /// Returns the reply, and whether there is more to send or to fetch.
    fn converse<R: Shared>(
        &self,
        network: &dyn Network,
        envelope: &mut Envelope<R>,
        patience: Duration,
        pauses: &[u64],
    ) -> Result<(R::Reply, bool)> {
        let (began, mut pauses) = (Instant::now(), pauses.iter());
        let posted = loop {
            let posted = network.post(R::NAME, to_json(envelope)?.get().as_bytes(), patience);
            let is_passing = posted.as_ref().is_err_and(|error| error.code == Code::Unavailable);
            match pauses.next().filter(|_| is_passing && began.elapsed() < PATIENTLY / 2) {
                Some(pause) => std::thread::sleep(Duration::from_millis(*pause)),
                None => break posted,
            }
            (envelope.is_repeat, envelope.now) = (true, self.engine.now());
        };
        let answer = posted.and_then(|bytes| {
            let read = || {
                let mut json: Value = serde_json::from_slice(&bytes)?;
                self.origin().bring_home(&mut json);
                serde_json::from_value::<Answer<R::Reply, _>>(json)
            };
            read().map_err(|error| network.misunderstanding(&text::cut(&error.to_string(), 200)))
        });
        let Answer { now, reply, feed, has_more } = answer.inspect_err(|error| self.note_failure(error))?;
        let taken = mirror::take_in(self.engine, envelope, feed, now, began.elapsed());
        Ok((reply, taken.is_ok_and(|starts_again| starts_again || has_more || envelope.cards.len() == MAX_REPORTS)))
    }

    fn note_failure(&self, error: &Error) {
        if matches!(error.code, Code::Unavailable | Code::Denied | Code::Version) {
            // The token may have been replaced since this process read it.
            self.engine.network.take();
            let _ = self.engine.write(|tx| {
                let mut link = Link::load(tx)?;
                link.failed(error, tx.now);
                link.put(tx, "", "")
            });
        }
    }
}
