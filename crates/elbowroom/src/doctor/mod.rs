//! Whether protection is really there. Each subject in [`SUBJECTS`] adds its checks to one plain list.

mod basics;
mod clients;
mod git_hook;
mod trial;

use std::path::PathBuf;

use elbowroom_engine::checkup::{GetSightings, Sightings};
use elbowroom_engine::{Caller, Engine, Result};
use serde::Serialize;

use crate::install::{Client, Site};

const SUBJECTS: &[fn(&Exam) -> Vec<Check>] = &[
    basics::store,
    basics::identity,
    basics::mode,
    basics::path,
    basics::team,
    clients::checks,
    git_hook::checks,
    basics::failure,
];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Ok,
    /// Unproven, or short of the best.
    Warn,
    /// Work is going unprotected, or would.
    Fail,
}

#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) name: &'static str,
    pub(crate) client: Option<&'static str>,
    pub(crate) worktree: Option<PathBuf>,
    pub(crate) state: State,
    pub(crate) finding: String,
    pub(crate) fix: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Diagnosis {
    pub(crate) passed: bool,
    pub(crate) checks: Vec<Check>,
}

pub(crate) struct Exam<'a> {
    engine: &'a Engine,
    caller: &'a Caller,
    site: Result<Site>,
    /// `None` if the store cannot be read.
    sightings: Option<Sightings>,
    /// With any, only these clients are looked at, and only in this folder.
    required: &'a [Client],
    /// Whether a required client must also have been seen to fire here.
    must_be_seen: bool,
}

impl<'a> Exam<'a> {
    pub(crate) fn new(engine: &'a Engine, caller: &'a Caller) -> Self {
        let (site, sightings) = (Site::of(&engine.workspace), engine.run(caller, GetSightings).ok());
        Self { engine, caller, site, sightings, required: &[], must_be_seen: false }
    }

    pub(crate) fn requiring(self, required: &'a [Client], must_be_seen: bool) -> Self {
        Self { required, must_be_seen, ..self }
    }

    pub(crate) fn diagnose(&self) -> Diagnosis {
        let checks: Vec<_> = SUBJECTS.iter().flat_map(|subject| subject(self)).collect();
        Diagnosis { passed: checks.iter().all(|check| check.state != State::Fail), checks }
    }

    /// For `status`: the clients that are known to go without hooks here. It starts no process.
    pub(crate) fn gaps(&self) -> Vec<Check> {
        clients::gaps(self)
    }

    fn is_gate(&self) -> bool {
        !self.required.is_empty()
    }
}

impl Check {
    fn ok(name: &'static str, finding: impl Into<String>) -> Self {
        Self { name, client: None, worktree: None, state: State::Ok, finding: finding.into(), fix: None }
    }

    fn warn(name: &'static str, finding: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: State::Warn, fix: Some(fix.into()), ..Self::ok(name, finding) }
    }

    fn fail(name: &'static str, finding: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::warn(name, finding, fix).failing_if(true)
    }

    fn error(name: &'static str, error: elbowroom_engine::Error) -> Self {
        Self { state: State::Fail, fix: error.hint, ..Self::ok(name, error.message) }
    }

    fn failing_if(self, fails: bool) -> Self {
        Self { state: if fails { State::Fail } else { State::Warn }, ..self }
    }
}
