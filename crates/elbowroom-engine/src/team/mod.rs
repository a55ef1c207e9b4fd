//! Teams: one board across machines.

mod seat;

pub use seat::Seat;

pub use crate::store::shared::{Database, cryptography};
