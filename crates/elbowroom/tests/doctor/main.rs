//! Looking after an installation: the git hook, `doctor`, removing the store, and waking.

mod checks;
#[path = "../common/mod.rs"]
mod common;
mod git_hook;
mod purge;
mod repair;
mod wake;
