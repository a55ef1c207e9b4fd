use std::time::{Duration, Instant};

use elbowroom_engine::claim::Take;
use elbowroom_engine::time::Ttl;
use elbowroom_engine::{Error, Result};

use super::{Context, Exit, subjects};

const RETRY: Duration = Duration::from_millis(100);

/// Claim an area, files, a resource or the repo marker. Claiming again renews
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    subjects: subjects::Args,
    /// What it is for; others see this
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// A fixed lifetime: 90s, 30m, 2h, 1d or minutes; at most 7d
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    ttl: Option<Ttl>,
    /// End the claim early if this process dies
    #[arg(long)]
    pid: Option<u32>,
    /// Take it from its live holder, who is told
    #[arg(long)]
    steal: bool,
    /// Keep trying for this long
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    wait: Option<Ttl>,
    /// Refuse if the subject has changed since this revision
    #[arg(long, value_name = "N")]
    revision: Option<u32>,
    /// Skip the revision guard. This never takes a live claim
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        if self.revision.is_some() && !self.force {
            return Err(Error::bad_input("Areas, files, resources and the repo marker have no revision.")
                .hint("Leave out --revision."));
        }
        let Self { reason, ttl, pid, steal, .. } = self;
        let request = Take { subjects: self.subjects.into(), reason, ttl, pid, steal, only_if_clear: false };
        let deadline = Instant::now() + self.wait.map_or(Duration::ZERO, |wait| wait.span().duration());
        let taken = loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let taken = context.run(Take { only_if_clear: !left.is_zero(), ..request.clone() })?;
            if left.is_zero() || !taken.is_contended() {
                break taken;
            }
            std::thread::sleep(RETRY.min(left));
        };
        context.report_with_news(&taken, |page, taken| page.taken(taken, self.force))?;
        Ok(Exit::contended_if(taken.is_contended()))
    }
}
