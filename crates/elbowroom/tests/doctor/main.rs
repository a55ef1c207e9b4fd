//! Looking after an installation: the git hook, `doctor`, removing the store, and waking.

#[path = "../common/mod.rs"]
mod common;
mod git_hook;
mod purge;
mod wake;
