//! Line ownership as pure functions of content: no store, no disk, no git.

mod anchor;
mod carry;
mod content;
mod delta;
mod lines;
mod merge;
mod patch;
mod replay;
mod script;
mod words;

pub(crate) use carry::Likeness;
pub(crate) use content::{Content, Form};
pub(crate) use delta::Delta;
pub(crate) use lines::{Hunk, Line, diff, diff_blocks, has_letters, indent, is_header, matched, matched_by_letters};
pub(crate) use merge::{OnConflict, merge};
pub(crate) use patch::Patch;
pub(crate) use replay::replay;
pub(crate) use script::{Label, Op, Script, Step};
pub(crate) use words::Words;

/// How far what a call says of itself explains a write.
#[derive(Debug, Default)]
pub(crate) struct Support {
    pub(crate) has_run: bool,
    /// Whether it adds lines that may or may not be the call's.
    pub(crate) may_hold_more: bool,
    /// The file with only what somebody else did to it.
    pub(crate) earlier: Option<Content>,
}
