//! News: the notices that wait for a session, and what others have done since it last looked.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::broom::Broom;
use crate::claim::Kind;
use crate::engine::Tx;
use crate::item::{Brief, Entry, ItemStatus, Stored};
use crate::memo::Memo;
use crate::notice::{self, Notice, Ticket};
use crate::session::{Announced, Identity, McpCall, Session, Who};
use crate::store::borrowed_text;
use crate::underway::{self, Underway};
use crate::verdict::{Arrivals, Event, Hook, Tool};
use crate::{Caller, Engine, Request, Result, Span, Time, activity};

/// How many times running a turn is kept going, so that agents who thank each other come to rest.
const MAX_CONTINUATIONS: u32 = 3;
/// Only so many of the newest events are read, and so many subjects looked up, so that the cost is flat.
const MAX_EVENTS: i64 = 1000;
const MAX_SUBJECTS: usize = 24;
/// The cursor is moved past this many events even with nothing to tell, to spare reading them again.
const WORTH_SKIPPING: i64 = 64;

/// The last event that a session's news has covered.
#[derive(Serialize, Deserialize)]
struct Cursor(i64);

impl Memo for Cursor {
    const TOPIC: &'static str = "cursor";
}

/// How many times running a session's turn has been kept going.
#[derive(Serialize, Deserialize)]
struct Continued(u32);

impl Memo for Continued {
    const TOPIC: &'static str = "continued";
}

pub(crate) fn prune(broom: &mut Broom, now: Time, cutoff: Time) -> Result<()> {
    let yesterday = now - Span::days(1);
    let brief = [Continued::TOPIC, McpCall::TOPIC, Announced::TOPIC, Arrivals::TOPIC].map(|topic| (topic, yesterday));
    for (topic, before) in brief.into_iter().chain([(Cursor::TOPIC, cutoff), (Underway::TOPIC, cutoff)]) {
        broom.memos(topic, before)?;
    }
    Ok(())
}

/// Routine events folded together, each as things stand now.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub ready: Vec<Brief>,
    /// The claimant's name, and what it claimed.
    pub claimed: Vec<(String, Kind, String)>,
    pub done: Vec<Brief>,
    /// Whether more has happened than was looked at.
    pub is_partial: bool,
}

/// Takes the caller's news, most urgent first. With none, it as a rule writes nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeNews {
    /// Whether others' claims are worth telling when the board has not changed. Hooks tell of them where they matter.
    pub eager: bool,
    /// What is over the limit keeps waiting.
    pub limit: Option<usize>,
    /// Whether the reply may go to a program. What hooks can deliver is then left to them.
    pub may_go_unread: bool,
    /// For the [`Delivered`](notice::Delivered) that is to follow. If this process dies first, the news waits again.
    pub ticket: Ticket,
}

impl Request for TakeNews {
    type Reply = Vec<Notice>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Vec<Notice>> {
        // The digest is made before the lock is taken, so that other writers need not wait for it.
        let due = engine.read(|tx| {
            let Some(me) = caller.identity(tx)? else { return Ok(None) };
            let waiting = notice::peek(tx, &me)?;
            let routine = Routine::of(tx, &me, self.eager, &waiting)?;
            Ok((!waiting.is_empty() || routine.is_some()).then_some((me, routine)))
        })?;
        let Some((me, routine)) = due else { return Ok(Vec::new()) };
        engine.write(|tx| {
            let is_for_hooks = self.may_go_unread && has_hooks(tx, caller, &me)?;
            let mut news = notice::take(tx, &me, if is_for_hooks { 0 } else { self.limit.unwrap_or(usize::MAX) })?;
            add_routine(tx, &me, routine, &mut news)?;
            underway::carry(tx, &me, self.ticket, &news).map(|()| news)
        })
    }
}

/// Whether the session has hooks, or is a run whose client has.
fn has_hooks(tx: &Tx, caller: &Caller, me: &Identity) -> Result<bool> {
    for id in caller.conversations.iter().map(|conversation| &conversation.id).chain([&me.id]) {
        let hears = |session: &Session| session.id == me.id || session.identity().run() == Some(&me.id);
        if Session::load(tx, id)?.is_some_and(|session| session.hooked && hears(&session)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reads the messages that wait for a run. They keep waiting, for a client that it starts, unless `take` is set.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunMessages {
    pub take: bool,
}

impl Request for RunMessages {
    type Reply = Vec<Notice>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Vec<Notice>> {
        let mut news = match self.take {
            true => engine.write(|tx| notice::take(tx, &caller.identify(tx)?, usize::MAX)),
            false => engine.read(|tx| notice::peek(tx, &caller.identify(tx)?)),
        }?;
        news.retain(|notice| matches!(notice, Notice::Message(_)));
        Ok(news)
    }
}

/// Asks for all the news. Unlike [`TakeNews`], which rides on other replies, it needs an identity.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReadNews {
    /// Puts the caller on record as active, so that others can write to it while it waits.
    pub joins: bool,
    /// As in [`TakeNews`].
    #[serde(default)]
    pub ticket: Ticket,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct News {
    pub news: Vec<Notice>,
}

impl ReadNews {
    pub(crate) fn put_on_record(&self, engine: &Engine, caller: &Caller) -> Result<()> {
        let known = engine.read(|tx| Session::load(tx, &caller.identify(tx)?.id))?;
        let is_due = self.joins && known.is_none_or(|me| me.is_due_a_beat(engine.now()));
        if is_due { engine.write_as(caller, |_, _| Ok(())) } else { Ok(()) }
    }
}

impl Request for ReadNews {
    type Reply = News;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<News> {
        self.put_on_record(engine, caller)?;
        let take = TakeNews { eager: true, limit: None, may_go_unread: false, ticket: self.ticket };
        let news = match take.apply(engine, caller) {
            // A sandbox can still read what waits, though it will then be told again.
            Err(error) if error.code.bars_only_writing() => engine.read(|tx| notice::peek(tx, &caller.identify(tx)?)),
            taken => taken,
        };
        Ok(News { news: news? })
    }
}

/// Adds what others have done since the session last looked, as one digest with any that a team's server has sent.
pub(crate) fn add_routine(tx: &Tx, me: &Identity, routine: Option<Routine>, news: &mut Vec<Notice>) -> Result<()> {
    let mut digests: Vec<Notice> = news.extract_if(.., |notice| matches!(notice, Notice::Digest(_))).collect();
    // Another call of this session may have been told meanwhile.
    if let Some(Routine { from, to, digest }) = routine
        && Cursor::get(tx, "", &me.id)?.map(|cursor| cursor.0) == from
    {
        Cursor(to).put(tx, "", &me.id)?;
        digests.extend(digest.map(Notice::Digest));
    }
    news.extend(digests.into_iter().reduce(|mut all, next| {
        if let (Notice::Digest(all), Notice::Digest(next)) = (&mut all, next) {
            all.ready.extend(next.ready);
            all.claimed.extend(next.claimed);
            all.done.extend(next.done);
            all.is_partial |= next.is_partial;
        }
        all
    }));
    Ok(())
}

/// A move of a session's cursor, and what that passes over.
pub(crate) struct Routine {
    from: Option<i64>,
    to: i64,
    digest: Option<Digest>,
}

impl Routine {
    /// `None` if the cursor may as well stay. A digest among the `waiting` makes the rest worth telling too.
    pub(crate) fn of(tx: &Tx, me: &Identity, eager: bool, waiting: &[Notice]) -> Result<Option<Self>> {
        let eager = eager || waiting.iter().any(|notice| matches!(notice, Notice::Digest(_)));
        let Some(session) = Session::load(tx, &me.id)? else { return Ok(None) };
        let newest = tx.db.one("SELECT coalesce(max(id), 0) FROM events", [], |row| row.get(0))?.unwrap_or(0_i64);
        let from = Cursor::get(tx, "", &me.id)?.map(|cursor| cursor.0);
        let cursor = from.filter(|cursor| *cursor <= newest).unwrap_or(0);
        let (viewer, mut digest, mut seen, mut began) = (session.viewer(tx)?, Digest::default(), HashSet::new(), 0);
        // A team's database sends every row, however few are looked at.
        let (mut keys, most) = (Vec::new(), if tx.seat.is_some() { MAX_EVENTS / 5 } else { MAX_EVENTS });
        let sql = "SELECT id, session, kind, path, summary FROM events WHERE id > ?1 AND session IS NOT NULL \
               AND kind IN ('start', 'claim', 'release', 'add', 'ready', 'tick', 'fail', 'reopen') ORDER BY id DESC LIMIT ?2";
        tx.db.each_while(sql, [cursor.max(newest - MAX_EVENTS), most], |row| {
            let (by, verb) = (borrowed_text(row, 1)?, borrowed_text(row, 2)?);
            if verb == "start" {
                began = if by == me.id { row.get(0)? } else { 0 };
                return Ok(began == 0);
            }
            let claimed = activity::claimed_subject(row.get(3)?, borrowed_text(row, 4)?);
            // The newest event of a subject stands for it, even when it is the reader's own.
            let Some((kind, subject)) = claimed.filter(|subject| seen.insert(subject.clone())) else { return Ok(true) };
            if viewer.is_peer(tx, by)? {
                digest.is_partial = seen.len() > MAX_SUBJECTS;
                match kind {
                    _ if digest.is_partial => {}
                    Kind::Item => keys.push(subject.to_lowercase()),
                    _ if verb == "claim" => digest.claimed.push((Who::of(tx, by)?.name, kind, subject)),
                    _ => {}
                }
            }
            Ok(!digest.is_partial)
        })?;
        keys.reverse();
        let others = std::mem::take(&mut digest.claimed);
        Stored::entries(tx, &keys, Some(me))?.into_iter().for_each(|entry| digest.add_item(me, entry));
        digest.claimed.extend(others.into_iter().rev());
        let tells = |(_, kind, _): &(String, Kind, String)| eager || *kind == Kind::Item;
        let is_news = !digest.ready.is_empty() || !digest.done.is_empty() || digest.claimed.iter().any(tells);
        let is_worth_skipping = digest.claimed.is_empty() && newest - cursor.max(began) > WORTH_SKIPPING;
        Ok((is_news || is_worth_skipping).then(|| Self { from, to: newest, digest: is_news.then_some(digest) }))
    }
}

impl Digest {
    fn add_item(&mut self, me: &Identity, entry: Entry) {
        match entry.holder {
            Some(claim) if claim.holder.session == me.id => {}
            Some(claim) => self.claimed.push((claim.holder.name, Kind::Item, entry.item.key)),
            None if entry.ready => self.ready.push(entry.item.brief()),
            None if entry.item.status == ItemStatus::Done => self.done.push(entry.item.brief()),
            None => {}
        }
    }
}

/// What a hook's reply is to carry. Around tool calls it leaves routine events out, which would cost time and attention.
pub(crate) fn for_hook(tx: &Tx, me: &Session, hook: &Hook) -> Result<Vec<Notice>> {
    match &hook.event {
        Event::TurnStop if hook.may_continue => return at_stop(tx, me),
        Event::TurnStop => return Continued::remove(tx, "", &me.id).map(|()| Vec::new()),
        Event::End => return Ok(Vec::new()),
        Event::BeforeTool(Tool::Asks(request)) => Announced::record(tx, &me.id, request)?,
        Event::BeforeTool(Tool::Own) => {
            hook.call.iter().try_for_each(|call| McpCall(me.id.clone()).put(tx, call, ""))?
        }
        _ => {}
    }
    let mut news = notice::take(tx, &me.identity(), usize::MAX)?;
    if hook.event == Event::Prompt {
        let me = me.identity();
        add_routine(tx, &me, Routine::of(tx, &me, false, &news)?, &mut news)?;
    }
    underway::carry(tx, &me.identity(), Ticket::default(), &news).map(|()| news)
}

/// What keeps a turn going that is about to stop: nothing, unless a message or an answer is waiting.
fn at_stop(tx: &Tx, me: &Session) -> Result<Vec<Notice>> {
    let me = me.identity();
    let count = match notice::peek(tx, &me)?.iter().any(Notice::keeps_turn_going) {
        true => Continued::get(tx, "", &me.id)?.map_or(0, |count| count.0),
        false => MAX_CONTINUATIONS,
    };
    if count >= MAX_CONTINUATIONS {
        return Continued::remove(tx, "", &me.id).map(|()| Vec::new());
    }
    Continued(count + 1).put(tx, "", &me.id)?;
    let news = notice::take(tx, &me, usize::MAX)?;
    underway::carry(tx, &me, Ticket::default(), &news).map(|()| news)
}
