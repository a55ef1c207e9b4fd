//! Teams: one board across machines.
//!
//! Items, their claims, messages, facts and pads live on the server, which runs this same engine on a [`Seat`]. A clone
//! sends up a card for each of its sessions, and keeps copies of what the feed brings down: others' cards, and facts.
//! So hooks judge by the clone's store alone.

mod card;
mod clone;
mod origin;
mod protocol;
mod routes;
mod server;

pub use clone::{Connect, Exchange, Join, Joining, Leave, Left, Membership, Network, Standing, save_durably};
pub(crate) use clone::{Line, note_delivery, note_heir, refuse_if_joined, review_touched, touch_all};
pub(crate) use origin::{AFAR, is_afar, local_part, shown_worktree};
pub use origin::{Origin, place_of};
pub(crate) use protocol::Afar;
pub use protocol::{Hello, PROTOCOL, Welcome, mismatch};
pub use routes::is_bulk;
pub(crate) use routes::route;
pub use server::{GetPulse, Guest, Holder, Moved, Pass, Seat, Served, serve};
pub(crate) use server::{Topic, post, prune};

pub use crate::store::shared::{Database, cryptography};
