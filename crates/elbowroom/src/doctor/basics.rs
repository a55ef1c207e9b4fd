//! The checks that concern no one client.

use elbowroom_engine::checkup::{TryWriting, WhoAmI};
use elbowroom_engine::config::Mode;
use elbowroom_engine::repair::Examine;
use elbowroom_engine::team::{Hello, Membership, Welcome};
use elbowroom_engine::{Code, Result};

use super::{Check, Exam};
use crate::environment::variable;
use crate::hook::Failure;
use crate::install::inspect::on_path;
use crate::render::words::{length, name};

pub(super) fn store(Exam { engine, caller, .. }: &Exam) -> Vec<Check> {
    let folder = engine.workspace.store_dir.display();
    vec![match engine.run(caller, Examine).and_then(|_| engine.run(caller, TryWriting)) {
        Ok(true) => Check::ok("store", format!("The store in {folder} is sound, and can be written.")),
        Ok(false) => Check::ok("store", format!("The first write will make the store, in {folder}.")),
        Err(error) => {
            // Hooks run outside the sandbox that this command may be in.
            let fails = error.code != Code::StoreReadOnly;
            Check::error("store", error).failing_if(fails)
        }
    }]
}

pub(super) fn identity(exam: &Exam) -> Vec<Check> {
    Vec::from_iter(exam.sightings.as_ref().map(|_| match exam.engine.run(exam.caller, WhoAmI) {
        Ok(who) => Check::ok("identity", format!("You are {}.", name(&who))),
        Err(error) => Check::error("identity", error).failing_if(false),
    }))
}

pub(super) fn mode(exam: &Exam) -> Vec<Check> {
    let Some(configured) = exam.sightings.as_ref().map(|sightings| sightings.mode) else { return Vec::new() };
    let off = |fix| Check::warn("mode", "The mode is off, so hooks do nothing.", fix).failing_if(exam.is_gate());
    let chosen: Option<Result<Mode>> = variable("ELBOW_MODE").map(|mode| mode.parse());
    vec![match chosen {
        Some(Ok(Mode::Off)) => off("Unset ELBOW_MODE."),
        Some(Ok(mode)) => Check::ok("mode", format!("The mode is {mode}, from ELBOW_MODE.")),
        _ if configured == Mode::Off => off("Run `elbow config mode guard`."),
        Some(Err(error)) => Check::warn("mode", format!("ELBOW_MODE: {error}"), "Correct it, or unset it."),
        None => Check::ok("mode", format!("The mode is {configured}.")),
    }]
}

/// A clone is protected without its server, so a gate does not fail for it.
pub(super) fn team(exam: &Exam) -> Vec<Check> {
    let check = |_| match exam.engine.run(exam.caller, Hello) {
        Ok(Welcome { person, project, .. }) => Check::ok(
            "team",
            format!("The team's server answers, and knows you as @{} in {}.", name(&person), name(&project)),
        ),
        Err(error) => Check::error("team", error).failing_if(!exam.is_gate()),
    };
    Vec::from_iter(Membership::of(&exam.engine.workspace.store_dir).map(check))
}

pub(super) fn path(_: &Exam) -> Vec<Check> {
    let own = std::env::current_exe().unwrap_or_default();
    vec![match on_path("elbow") {
        Some(found) => Check::ok("path", format!("Agents find `elbow` at {}.", found.display())),
        None => Check::warn("path", "Agents will not find `elbow`.", format!("Put {} on the PATH.", own.display())),
    }]
}

pub(super) fn failure(Exam { engine, .. }: &Exam) -> Vec<Check> {
    let failures = Failure::each_recent(&engine.workspace.store_dir, engine.now());
    if failures.is_empty() {
        return vec![Check::ok("last failure", "No hook has failed in the last day.")];
    }
    let check = |failure: Failure| {
        let ago = length(engine.now().seconds_since(failure.at));
        let fix = match failure.code {
            Code::StoreBusy => "If it happens often, look for a stopped process that has the store open.",
            Code::BadInput => "If it happens again, upgrade elbow: the client may have changed what it sends.",
            _ => "If the store's check passes, this is over. It is forgotten after a day.",
        };
        let finding = format!("A hook failed {ago} ago, and its call ran unchecked: {}", failure.message);
        let client = failure.client.and_then(|client| super::clients::named(&client));
        Check { client, worktree: failure.worktree, ..Check::warn("last failure", finding, fix) }
    };
    failures.into_iter().map(check).collect()
}
