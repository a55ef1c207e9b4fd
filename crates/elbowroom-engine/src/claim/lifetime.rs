//! The one rule that says whether a claim is live. It reads and never writes, so all readers agree.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::process::Process;
use crate::session::{State, Vitals};
use crate::time::Ttl;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lifetime {
    /// From the last renewal. Silence never cuts it short.
    Fixed {
        from: Time,
        ttl: Ttl,
    },
    WhileActive,
    /// It lasted while its session was active, and that session went quiet then and has since woken.
    WentQuiet(Time),
    Unreadable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lapse {
    Expired,
    SessionQuiet,
    SessionEnded,
    /// The process given by `--pid` is dead.
    ProcessGone,
    Unreadable,
}

impl Lifetime {
    pub(crate) fn ends_at(self, session: Option<Vitals>) -> Option<Time> {
        match self {
            Self::Fixed { from, ttl } => Some(from + ttl.span()),
            Self::WhileActive => session?.quiet_at,
            Self::WentQuiet(at) => Some(at),
            Self::Unreadable => None,
        }
    }

    /// Why a claim with this lifetime is over, or `None` while it is live.
    pub(super) fn lapse(self, session: Option<Vitals>, process: Option<&Process>, now: Time) -> Option<Lapse> {
        match (self, self.ends_at(session)) {
            (Self::Fixed { .. }, Some(end)) if end <= now => Some(Lapse::Expired),
            _ if session.is_none_or(|session| session.state == State::Ended) => Some(Lapse::SessionEnded),
            (_, None) => Some(Lapse::Unreadable),
            (Self::WentQuiet(_), _) => Some(Lapse::SessionQuiet),
            (_, Some(end)) if end <= now => Some(Lapse::SessionQuiet),
            _ => process.is_some_and(Process::is_dead).then_some(Lapse::ProcessGone),
        }
    }
}
