//! For each client and worktree: are the hooks configured, do they work, and has the client been seen to run them?

use std::path::Path;

use clap::ValueEnum;
use elbowroom_engine::checkup::Sighting;
use elbowroom_engine::config::Mode;
use elbowroom_engine::{Time, Worktree};

use super::{Check, Exam, State, trial};
use crate::install::inspect::{self, Origin, Wiring};
use crate::install::{Client, Site};
use crate::render::words::{length, name};

const CONFIGURED: &str = "configured";
const FIRING: &str = "seen firing";

/// One client in one worktree.
struct Seat<'a> {
    exam: &'a Exam<'a>,
    client: Client,
    root: &'a Path,
    wiring: Wiring,
    sighting: Option<&'a Sighting>,
    /// Whether this very call comes from the client, and has passed no hook.
    is_unhooked_caller: bool,
}

pub(super) fn named(name: &str) -> Option<&'static str> {
    Client::value_variants().iter().map(|client| client.name()).find(|known| *known == name)
}

pub(super) fn checks(exam: &Exam) -> Vec<Check> {
    let (site, workspace) = match &exam.site {
        Ok(site) => (site, &exam.engine.workspace),
        Err(error) => return vec![Check::error(CONFIGURED, error.clone())],
    };
    let worktrees = if exam.is_gate() { Vec::from_iter(workspace.worktree.clone()) } else { workspace.worktrees() };
    let (found, mut checks) = (Client::found(site).unwrap_or_default(), Vec::new());
    for &client in Client::value_variants().iter().filter(|client| !exam.is_gate() || exam.required.contains(client)) {
        let seats: Vec<_> = worktrees.iter().map(|worktree| Seat::new(exam, site, client, worktree)).collect();
        if exam.is_gate() || seats.iter().any(|seat| !seat.wiring.is_absent() || seat.is_skipping()) {
            checks.extend(seats.iter().flat_map(|seat| [Some(seat.configured()), seat.firing()]).flatten());
            checks.extend(as_a_whole(exam, site, client, &seats));
        } else if found.contains(&client) {
            let check =
                Check::warn(CONFIGURED, "It is on this machine, and has no hooks here.", init(client, Origin::Project));
            checks.push(Check { client: Some(client.name()), ..check });
        }
    }
    if checks.iter().all(|check| check.worktree.is_none()) {
        checks.push(Check::fail(CONFIGURED, "No client has hooks here.", "Run `elbow init`."));
    }
    checks
}

/// What is the same in every worktree.
fn as_a_whole(exam: &Exam, site: &Site, client: Client, seats: &[Seat]) -> Vec<Check> {
    let mut guards: Vec<_> = seats.iter().filter_map(|seat| Some((seat.wiring.guard()?, seat))).collect();
    guards.sort_by_key(|(guard, _)| &guard.command);
    guards.dedup_by_key(|(guard, _)| &guard.command);
    let tried = guards.iter().filter_map(|(guard, seat)| trial::hook(site, client, guard, seat.dir()));
    // A gate does not pass what could not be tried.
    let strictly = |check: Check| if check.state == State::Warn { check.failing_if(exam.is_gate()) } else { check };
    let mut checks: Vec<_> = tried.map(strictly).collect();
    let is_in_order = seats.iter().all(|seat| seat.configured().state == State::Ok);
    if is_in_order && let Some((guard, _)) = guards.first().filter(|_| !exam.is_gate()) {
        checks.extend(match inspect::outdated(site, client, guard.origin) {
            Ok(files) => files.first().map(|(file, kinds)| {
                let finding = format!("{} is not as this elbow would write it: {}.", file.display(), kinds.join(", "));
                Check::warn("up to date", finding, init(client, guard.origin))
            }),
            Err(error) => Some(Check::error("up to date", error).failing_if(false)),
        });
    }
    checks.into_iter().map(|check| Check { client: Some(client.name()), ..check }).collect()
}

/// A client that has hooks nowhere, or has not been trusted yet, may be one that the user does not run.
pub(super) fn gaps(exam: &Exam) -> Vec<Check> {
    let (Ok(site), Some(worktree), true) = (&exam.site, &exam.engine.workspace.worktree, leaves_traces(exam)) else {
        return Vec::new();
    };
    let gap = |seat: Seat| {
        // An agent has no use for what would happen if another client were started.
        let is_certain = seat.wiring.obstacle.as_ref().is_some_and(|obstacle| !obstacle.is_surmountable)
            && (seat.is_calling() || exam.caller.conversations.is_empty());
        let has_hooks = !seat.wiring.is_absent() || seat.sighting.is_some_and(|seen| seen.fired_at.is_some());
        let checks =
            (is_certain || (has_hooks && seat.is_skipping())).then(|| [Some(seat.configured()), seat.firing()]);
        checks.into_iter().flatten().flatten().find(|check| check.state == State::Fail)
    };
    Client::value_variants().iter().filter_map(|client| gap(Seat::new(exam, site, *client, worktree))).collect()
}

fn leaves_traces(exam: &Exam) -> bool {
    let is_off_here = crate::environment::variable("ELBOW_MODE").is_some_and(|mode| mode.parse() == Ok(Mode::Off));
    !is_off_here && exam.sightings.as_ref().is_some_and(|sightings| sightings.mode != Mode::Off)
}

fn init(client: Client, origin: Origin) -> String {
    format!("Run {}.", inspect::init_for(client, origin))
}

impl<'a> Seat<'a> {
    fn new(exam: &'a Exam, site: &Site, client: Client, worktree: &'a Worktree) -> Self {
        let seen = exam.sightings.as_ref().filter(|_| leaves_traces(exam));
        let is_here = exam.engine.workspace.worktree.as_ref() == Some(worktree);
        let is_its = |sighting: &&Sighting| sighting.agent == client.name() && sighting.worktree == worktree.key;
        let mut seat = Self {
            exam,
            client,
            root: &worktree.root,
            wiring: Wiring::default(),
            sighting: seen.and_then(|seen| seen.sightings.iter().find(is_its)),
            is_unhooked_caller: is_here && seen.and_then(|seen| seen.caller_unhooked.as_deref()) == Some(client.name()),
        };
        seat.wiring = Wiring::of(site, client, seat.root, seat.dir());
        seat
    }

    fn is_calling(&self) -> bool {
        self.exam.caller.conversations.iter().any(|conversation| conversation.agent == self.client.name())
    }

    /// Where the client is taken to start. One whose hooks have passed this call was started somewhere else.
    fn dir(&self) -> &'a Path {
        let (workspace, is_running) = (&self.exam.engine.workspace, !self.exam.is_gate() && self.is_calling());
        let is_here = workspace.worktree.as_ref().is_some_and(|own| own.root == self.root);
        if is_here && (self.is_unhooked_caller || !is_running) { &workspace.cwd } else { self.root }
    }

    /// Whether something happened under the settings as they are now. Files do not follow the engine's clock.
    fn is_since_last_change(&self, at: Option<Time>) -> bool {
        let settled_for = self.wiring.changed_at.map_or(u64::MAX, |at| at.elapsed().unwrap_or_default().as_secs());
        at.is_some_and(|at| self.exam.engine.now().seconds_since(at) <= settled_for)
    }

    fn skipper(&self) -> Option<&str> {
        let (who, since) = self.sighting?.skipped_by.as_ref()?;
        self.is_since_last_change(*since).then_some(who)
    }

    fn is_skipping(&self) -> bool {
        self.is_unhooked_caller || self.skipper().is_some()
    }

    fn configured(&self) -> Check {
        let has_fired = !self.is_skipping() && self.is_since_last_change(self.sighting.and_then(|seen| seen.fired_at));
        let obstacle = self.wiring.obstacle.as_ref().filter(|obstacle| !(obstacle.is_surmountable && has_fired));
        self.about(match (obstacle, self.wiring.guard()) {
            (Some(obstacle), _) => Check::fail(CONFIGURED, &obstacle.why, &obstacle.fix),
            (None, None) => Check::fail(CONFIGURED, "It has no hooks here.", init(self.client, Origin::Project)),
            (None, Some(guard)) => {
                let how = if guard.origin == Origin::Plugin { "By the plugin, enabled in" } else { "In" };
                let file = guard.file.strip_prefix(self.root).unwrap_or(&guard.file);
                Check::ok(CONFIGURED, format!("{how} {}.", file.display()))
            }
        })
    }

    fn firing(&self) -> Option<Check> {
        let restart = "Restart the client, once its settings are in order.";
        let check = match (self.skipper(), self.sighting.and_then(|seen| seen.fired_at)) {
            _ if self.is_unhooked_caller => Check::fail(FIRING, "No hook has fired in this session.", restart),
            (Some(who), _) => Check::fail(FIRING, format!("{} has been working without hooks.", name(who)), restart),
            _ if self.wiring.is_absent() || !leaves_traces(self.exam) => return None,
            (_, Some(at)) => Check::ok(
                FIRING,
                format!("In a turn that began {} ago.", length(self.exam.engine.now().seconds_since(at))),
            ),
            _ => Check::warn(FIRING, "Not yet.", "Start it here and give it a prompt, then run this again.")
                .failing_if(self.exam.must_be_seen),
        };
        Some(self.about(check))
    }

    fn about(&self, check: Check) -> Check {
        Check { client: Some(self.client.name()), worktree: Some(self.root.to_owned()), ..check }
    }
}
