//! Claims: one table and one liveness rule for every kind of subject.

mod census;
mod contest;
mod ending;
mod lifetime;
mod number;
mod owners;
mod record;
mod release;
mod revoke;
mod subject;
mod take;

pub(crate) use census::{Census, Doubtful};
pub(crate) use contest::{carry_over, lease_for_edit};
pub(crate) use ending::{end_with_session, end_with_turn, release_own, settle_quiet, tell_loss};
pub use lifetime::Lapse;
pub(crate) use lifetime::Lifetime;
pub use number::{IssuedNumber, Numbering};
pub use owners::{ListOwners, Owners};
pub(crate) use owners::{first_few, shortlist};
pub(crate) use record::{BY_HAND_FIRST, Glance, Record};
pub use release::{Release, Released};
pub use revoke::Revoke;
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
pub(crate) use subject::Subject;
pub use subject::Subjects;
pub use take::{Renew, Take, Taken};

use crate::Time;
use crate::session::Who;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Repo,
    Item,
    Resource,
    Area,
    File,
}

impl Kind {
    /// Whether a second claimant is refused. Areas are shared, because locks on them strand work.
    pub(crate) fn is_exclusive(self) -> bool {
        self != Self::Area
    }

    /// Whether the subject is a set of paths, and so belongs to one worktree.
    pub fn is_paths(self) -> bool {
        matches!(self, Self::Area | Self::File)
    }
}

/// A claim, as judged at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub kind: Kind,
    pub subject: String,
    #[serde(flatten)]
    pub holder: Who,
    pub worktree: String,
    pub reason: Option<String>,
    /// Whether an edit took it, rather than a request.
    pub automatic: bool,
    pub live: bool,
    /// Why it is not live.
    pub lapse: Option<Lapse>,
    /// Whether it lasts until its session goes quiet. `expires_at` then moves on with each call.
    pub while_active: bool,
    pub claimed_at: Option<Time>,
    pub expires_at: Option<Time>,
}

impl Claim {
    pub fn is_stale(&self) -> bool {
        is_stale(self.live, self.automatic)
    }
}

/// Whether a claim lapsed without being released. An edit's lease is meant to run out, and does not count.
fn is_stale(live: bool, automatic: bool) -> bool {
    !live && !automatic
}
