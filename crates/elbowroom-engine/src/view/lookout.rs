//! Telling when the picture may have changed, at next to no cost while it has not.

use std::time::Duration;

use crate::claim::Census;
use crate::team::GetPulse;
use crate::{Caller, Engine, Result, Span, Time};

/// A process that dies, a session that goes quiet and a store that is replaced write nothing.
pub(crate) const LONGEST_WAIT: Span = Span::seconds(15);
/// A team's server is asked at one look in so many.
const LOOKS_PER_CALL: u32 = 10;

/// It has an engine of its own, since a connection is not told of its own writes.
pub struct Lookout {
    engine: Engine,
    /// `None` while there is no store, or it cannot be read.
    pulse: Option<i64>,
    due: Time,
    looks: u32,
    team_pulse: Option<u64>,
}

impl Lookout {
    /// How long to rest between looks.
    pub const PACE: Duration = Duration::from_millis(100);

    pub fn new(engine: Engine) -> Self {
        Self { due: engine.now(), engine, pulse: None, looks: 0, team_pulse: None }
    }

    /// Whether anything has been written, or has run out, since the last call. The first call says yes.
    pub fn has_news(&mut self) -> bool {
        let now = self.engine.now();
        if now >= self.due {
            self.engine.turn_to(self.engine.workspace.clone());
        }
        let before = self.team_pulse;
        if self.looks.is_multiple_of(LOOKS_PER_CALL) {
            self.team_pulse = self.engine.run(&Caller::default(), GetPulse).ok();
        }
        self.looks = self.looks.wrapping_add(1);
        // Trouble with the store is news once; whoever then asks for the picture is told what it is.
        let pulse = self.engine.existing_store().ok().flatten().and_then(|store| store.pulse().ok());
        if pulse == self.pulse && before == self.team_pulse && now < self.due {
            return false;
        }
        self.pulse = pulse;
        self.due = self.first_expiry(now + LONGEST_WAIT).unwrap_or(now + LONGEST_WAIT);
        true
    }

    fn first_expiry(&self, mut first: Time) -> Result<Time> {
        self.engine.read(|tx| {
            Census::take(tx, first, |claim| {
                first = claim.ends_at.filter(|end| claim.live && *end < first).unwrap_or(first);
            })
        })?;
        Ok(first)
    }
}
