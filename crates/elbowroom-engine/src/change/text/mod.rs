//! Line ownership as pure functions of content: no store, no disk, no git.

mod account;
mod anchor;
mod carry;
mod content;
mod delta;
mod lines;
mod merge;
mod patch;
mod script;

pub(crate) use account::{Account, Support};
pub(crate) use carry::Likeness;
pub(crate) use content::{Content, Form};
pub(crate) use delta::Delta;
pub(crate) use lines::{Hunk, Line, diff, diff_blocks, has_letters, indent, is_header, matched, matched_by_letters};
pub(crate) use merge::{OnConflict, merge};
pub(crate) use patch::Patch;
pub(crate) use script::{Label, Op, Script, Step};
