//! `--wait`: trying again until a deadline.

use std::time::{Duration, Instant};

use elbowroom_engine::claim::{Take, Taken};
use elbowroom_engine::time::Ttl;
use elbowroom_engine::{Code, Error, Result};

const RETRY: Duration = Duration::from_millis(100);
/// Where each try is a request to a team's server.
const RETRY_JOINED: Duration = Duration::from_millis(500);

pub(super) struct Patience {
    deadline: Instant,
    retry: Duration,
}

impl Patience {
    pub(super) fn new(context: &super::Context, wait: Option<Ttl>) -> Self {
        let retry = if wait.is_some() && context.is_joined() { RETRY_JOINED } else { RETRY };
        Self { deadline: Instant::now() + wait.map_or(Duration::ZERO, |wait| wait.span().duration()), retry }
    }

    /// How long to sleep before the next try, or `None` once the time is up.
    pub(super) fn pause(&self) -> Option<Duration> {
        Some(self.retry.min(self.deadline.saturating_duration_since(Instant::now()))).filter(|pause| !pause.is_zero())
    }

    /// Tries a request again for as long as a team's server is away.
    pub(super) fn outlast<T>(&self, run: impl Fn() -> Result<T>, mut sleep: impl FnMut(Duration) -> bool) -> Result<T> {
        loop {
            match run() {
                Err(error) if is_passing(&error) && self.pause().is_some_and(&mut sleep) => {}
                outcome => return outcome,
            }
        }
    }

    /// Tries a claim until it is had, or waiting is of no use. `sleep` says whether to go on.
    pub(super) fn take(
        &self,
        request: &Take,
        run: impl Fn(Take) -> Result<Taken>,
        mut sleep: impl FnMut(Duration) -> bool,
    ) -> Result<Taken> {
        loop {
            let pause = self.pause();
            let taken = run(Take { only_if_clear: pause.is_some(), ..request.clone() });
            if !(taken.as_ref().map_or_else(is_passing, Taken::is_worth_waiting) && pause.is_some_and(&mut sleep)) {
                return taken;
            }
        }
    }
}

fn is_passing(error: &Error) -> bool {
    error.code == Code::Unavailable
}
