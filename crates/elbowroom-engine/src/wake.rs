//! Waking: which idle sessions may be made to start a turn for a message, and how often.
//!
//! The sender leaves a summons. Whatever can start the session's turn takes it, so that one summons is one turn.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::engine::Tx;
use crate::memo::Memo;
use crate::message::Recipient;
use crate::notice::{self, Notice};
use crate::session::{Session, State, is_run};
use crate::store::params;
use crate::{Caller, Engine, Request, Result, Span, Time, activity};

const WAKEABLE: [&str; 3] = ["claude", "codex", "opencode"];
/// A turn costs the user money, and two agents could wake each other for ever. Each is so many wakings in so long.
const LIMITS: [(usize, Span); 2] = [(1, Span::minutes(1)), (5, LONGEST_LIMIT)];
const LONGEST_LIMIT: Span = Span::minutes(60);
/// A summons that nothing has taken by then must not wake the session when somebody else is summoned.
const VALID_FOR: Span = Span::seconds(30);

#[derive(Default, Serialize, Deserialize)]
struct Wakings {
    summoned_at: Option<Time>,
    /// When a summons was taken, the newest first.
    taken_at: Vec<Time>,
}

impl Memo for Wakings {
    const TOPIC: &'static str = "wake";
}

impl Wakings {
    fn of(tx: &Tx, session: &str) -> Result<Self> {
        let mut wakings = Self::get(tx, "", session)?.unwrap_or_default();
        // A time to come is left by a clock that was wrong.
        wakings.taken_at.retain(|at| (tx.now - LONGEST_LIMIT..=tx.now).contains(at));
        Ok(wakings)
    }

    fn barred_until(&self, now: Time) -> Option<Time> {
        let ends = LIMITS.iter().filter_map(|(count, span)| Some(*self.taken_at.get(count - 1)? + *span));
        ends.max().filter(|end| *end > now)
    }
}

/// What became of the wish to wake one session. Whatever it is, the message waits.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Waking {
    pub session: String,
    pub name: String,
    pub agent: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Woken,
    /// It has been summoned, and has not begun a turn after this one.
    Summoned {
        turn: i64,
    },
    /// It is in mid-turn, and hears at its next step.
    Busy,
    TooSoon {
        until: Time,
    },
    /// Its client has no way to be woken, or is on another machine.
    Unsupported,
    Failed {
        reason: String,
    },
}

/// Summons those recipients of a message that are idle. Any that are no open session are passed over.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summon {
    pub recipients: Vec<Recipient>,
}

impl Request for Summon {
    type Reply = Vec<Waking>;

    fn apply(self, engine: &Engine, caller: &Caller) -> Result<Vec<Waking>> {
        engine.write_as(caller, |tx, me| {
            tx.db.execute(
                "DELETE FROM memos WHERE topic = ?1 AND at < ?2",
                params![Wakings::TOPIC, tx.now - LONGEST_LIMIT],
            )?;
            let mut all = Vec::new();
            for recipient in &self.recipients {
                let Some(sleeper) = sleeper(tx, me, recipient)? else { continue };
                let wakings = Wakings::of(tx, &sleeper.id)?;
                let outcome = match wakings.barred_until(tx.now) {
                    _ if sleeper.is_mid_turn() => Outcome::Busy,
                    _ if !can_wake(&sleeper) => Outcome::Unsupported,
                    Some(until) => Outcome::TooSoon { until },
                    None => {
                        Wakings { summoned_at: Some(tx.now), ..wakings }.put(tx, "", &sleeper.id)?;
                        activity::record(tx, Some(&me.id), "wake", None, &sleeper.name)?;
                        Outcome::Summoned { turn: sleeper.turn }
                    }
                };
                let (session, name, agent) = (sleeper.id.clone(), sleeper.name.clone(), sleeper.agent.clone());
                all.push(Waking { session, name, agent, outcome });
            }
            Ok(all)
        })
    }
}

/// What waits for an agent's next session goes to whichever of them looks first, so the latest one is woken for it.
fn sleeper(tx: &Tx, me: &Session, recipient: &Recipient) -> Result<Option<Rc<Session>>> {
    let candidates = match recipient {
        Recipient::Session(who) => Vec::from_iter(Session::load(tx, &who.session)?),
        Recipient::NextSession { agent } => {
            let mut quiet = Session::select(tx, "agent = ?1 AND ended_at IS NULL", [agent])?;
            quiet.retain(|session| can_wake(session));
            quiet
        }
        _ => Vec::new(),
    };
    Ok(candidates.into_iter().find(|session| session.state != State::Ended && session.id != me.id))
}

fn can_wake(session: &Session) -> bool {
    let is_here = !crate::team::is_afar(&session.id);
    WAKEABLE.contains(&&*session.agent) && is_here && session.hooked && !session.is_subagent() && !is_run(&session.id)
}

/// Takes a session's summons. The reply says whether to start a turn.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TakeSummons {
    pub session: String,
}

impl Request for TakeSummons {
    type Reply = bool;

    fn apply(self, engine: &Engine, _: &Caller) -> Result<bool> {
        // Every listening session asks when one is summoned, and the others need no write lock.
        if !engine.read(|tx| self.is_due(tx))? {
            return Ok(false);
        }
        engine.write(|tx| {
            let is_due = self.is_due(tx)?;
            if is_due {
                let taken_at = [vec![tx.now], Wakings::of(tx, &self.session)?.taken_at].concat();
                Wakings { summoned_at: None, taken_at }.put(tx, "", &self.session)?;
            }
            Ok(is_due)
        })
    }
}

impl TakeSummons {
    fn is_due(&self, tx: &Tx) -> Result<bool> {
        let is_summoned = Wakings::of(tx, &self.session)?.summoned_at.is_some_and(|at| tx.now < at + VALID_FOR);
        match Session::load(tx, &self.session)? {
            Some(session) if is_summoned && !session.is_mid_turn() => {
                Ok(notice::peek(tx, &session.identity())?.iter().any(Notice::keeps_turn_going))
            }
            _ => Ok(false),
        }
    }
}

/// Says that a summons which was taken started no turn, so that it counts against no limit.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReturnSummons {
    pub session: String,
}

impl Request for ReturnSummons {
    type Reply = ();

    fn apply(self, engine: &Engine, _: &Caller) -> Result<()> {
        engine.write(|tx| {
            let taken_at = Wakings::of(tx, &self.session)?.taken_at.into_iter().skip(1).collect();
            Wakings { summoned_at: None, taken_at }.put(tx, "", &self.session)
        })
    }
}

/// Marks as woken the summoned sessions whose hooks have reported a new turn.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CheckWakings(pub Vec<Waking>);

impl Request for CheckWakings {
    type Reply = Vec<Waking>;

    fn apply(mut self, engine: &Engine, _: &Caller) -> Result<Vec<Waking>> {
        engine.read(|tx| {
            for waking in &mut self.0 {
                if let Outcome::Summoned { turn } = waking.outcome
                    && Session::load(tx, &waking.session)?.is_some_and(|session| session.turn > turn)
                {
                    waking.outcome = Outcome::Woken;
                }
            }
            Ok(self.0)
        })
    }
}
