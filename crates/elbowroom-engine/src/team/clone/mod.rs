//! The clone's side: which part of a request is its own, and how the rest reaches the server.

pub(super) mod claims;
pub(super) mod hooks;
mod join;
mod leave;
mod line;
mod membership;
mod mirror;
pub(super) mod news;
mod publish;
pub(super) mod receipts;
mod review;
mod unanswered;
pub(super) mod views;

pub use hooks::Exchange;
pub use join::{Join, Joining};
pub use leave::{Leave, Left};
pub(crate) use line::Line;
pub use line::{Connect, Network};
pub(crate) use membership::refuse_if_joined;
pub use membership::{Membership, save_durably};
pub(crate) use publish::note_heir;
pub(crate) use receipts::note_delivery;
pub(crate) use review::{review_touched, touch_all};
pub use views::Standing;

use super::routes::Shared;
use crate::{Caller, Request, Result};

pub(super) fn forward<R: Shared>(line: &Line, caller: &Caller, request: R) -> Result<R::Reply> {
    line.demand(caller, request)
}

/// For what is answered from the clone's store, copies and all.
pub(super) fn after_refreshing<R: Request>(line: &Line, caller: &Caller, request: R) -> Result<R::Reply> {
    line.refresh();
    request.apply(line.engine, caller)
}

/// For what changes a session's card.
pub(super) fn before_publishing<R: Request>(line: &Line, caller: &Caller, request: R) -> Result<R::Reply> {
    request.apply(line.engine, caller).inspect(|_| line.refresh())
}
