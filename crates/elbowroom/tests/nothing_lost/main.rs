//! Line ownership, the guard and recovery, through the real binary and real git.

mod authorship;
mod bytes;
mod command_table;
mod commit;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod ground;
mod guard;
mod limits;
mod meanwhile;
mod merge_prediction;
mod random_histories;
mod restore;
mod undo;
mod unreported;
mod whole_blocks;

/// What each of the committed files starts with.
const START: &str = "one\ntwo\nthree\n";
