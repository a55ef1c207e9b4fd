//! The machine lets the product down: its disk, its clock, its folders, or the version that came before or after.

mod clock;
#[path = "../common/mod.rs"]
mod common;
mod disk;
mod fixture;
mod news;
mod places;
mod team_fixture;
mod versions;

use std::process::Command;

use common::{Agent, Lab, Ran};

const START: &str = "one\ntwo\nthree\n";

/// Leaves a line by A in `a` lost.
fn lose_work(lab: &Lab, a: &Agent) {
    a.edit("a").silent();
    lab.sh("git restore a");
    a.prompt().told("Your uncommitted work was removed");
}

/// Announces a `git reset --hard` through `hook`, which must let it run. Returns what the user is told.
#[track_caller]
fn fails_open(agent: &Agent, hook: &mut Command) -> String {
    let payload = agent.payload("PreToolUse", Agent::bash("git reset --hard"));
    let ran = Ran::with_input(hook, payload.to_string()).exits(0);
    let reply = ran.json();
    assert_eq!((&*ran.err, reply.as_object().unwrap().len()), ("", 1), "{ran:#?}");
    reply["systemMessage"].as_str().unwrap().to_owned()
}
