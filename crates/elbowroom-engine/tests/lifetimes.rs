//! Random histories of claims, checked against a small model that shares the engine's injected clock.

mod common;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use elbowroom_engine::claim::{ListOwners, Release, Subjects, Take};
use elbowroom_engine::gc::Collect;
use elbowroom_engine::session::{Conversation, Done};
use elbowroom_engine::time::Ttl;
use elbowroom_engine::verdict::{Event, Hook};
use elbowroom_engine::{Caller, Clock, Engine, Request, Time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HALF_HOUR: u64 = 1800;

#[derive(Debug, Clone)]
enum Step {
    Wait(u64),
    Hook(usize),
    Claim { session: usize, resource: usize, ttl: Option<u64>, steal: bool },
    Release { session: usize, resource: usize },
    Done(usize),
    Collect,
}

#[derive(Default)]
struct Model {
    now: u64,
    seen: [u64; 3],
    hooked: [bool; 3],
    /// For each resource, its live holder and the end of a fixed lifetime.
    holders: BTreeMap<usize, (usize, Option<u64>)>,
}

impl Model {
    /// Returns whether the step is refused.
    fn apply(&mut self, step: &Step) -> bool {
        let held_by_another = |session, resource| self.holders.get(resource).is_some_and(|held| held.0 != session);
        match *step {
            Step::Claim { session, ref resource, steal: false, .. } | Step::Release { session, ref resource }
                if held_by_another(session, resource) =>
            {
                return true;
            }
            Step::Wait(seconds) => self.now += seconds,
            Step::Hook(session) => (self.seen[session], self.hooked[session]) = (self.now, true),
            Step::Claim { session, resource, ttl, .. } => {
                let fixed = ttl.or((!self.hooked[session]).then_some(HALF_HOUR));
                self.holders.insert(resource, (session, fixed.map(|ttl| self.now + ttl)));
                self.seen[session] = self.now;
            }
            Step::Release { session, resource } => {
                self.holders.remove(&resource);
                self.seen[session] = self.now;
            }
            Step::Done(session) => self.holders.retain(|_, held| held.0 != session),
            Step::Collect => {}
        }
        self.holders.retain(|_, (session, end)| self.now < end.unwrap_or(self.seen[*session] + HALF_HOUR));
        false
    }
}

struct Real {
    engine: Engine,
    now: Arc<Mutex<Time>>,
}

impl Real {
    /// Sends the request and its reply through JSON, as a wire would.
    fn run<R: Request>(&self, session: usize, request: R) -> R::Reply {
        let request: R = serde_json::from_value(serde_json::to_value(request).unwrap()).unwrap();
        let reply = self.engine.run(&Caller::named(&session.to_string()), request).unwrap();
        serde_json::from_value(serde_json::to_value(reply).unwrap()).unwrap()
    }

    fn apply(&self, step: &Step) -> bool {
        let subjects = |resource: usize| Subjects { resources: vec![resource.to_string()], ..Subjects::default() };
        match *step {
            Step::Wait(seconds) => {
                let mut now = self.now.lock().unwrap();
                *now = *now + format!("{seconds}s").parse().unwrap();
            }
            Step::Hook(session) => {
                let conversation =
                    Conversation { agent: "a".into(), id: session.to_string(), subagent: None, marks_subagents: true };
                self.run(session, Hook::new(conversation, Event::Prompt));
            }
            Step::Claim { session, resource, ttl, steal } => {
                let ttl = ttl.map(|seconds| format!("{seconds}s").parse().unwrap());
                return self
                    .run(session, Take { subjects: subjects(resource), ttl, steal, ..Take::default() })
                    .is_contended();
            }
            Step::Release { session, resource } => {
                return !self
                    .run(session, Release { subjects: Some(subjects(resource)), steal: false })
                    .held_by_others
                    .is_empty();
            }
            Step::Done(session) => drop(self.run(session, Done)),
            Step::Collect => drop(self.run(0, Collect::default())),
        }
        false
    }
}

fn steps() -> impl Strategy<Value = Step> {
    let seconds = || prop::sample::select(&[1, 59, 60, 600, 1799, 1800, 7200, 604_800][..]);
    prop_oneof![
        8 => seconds().prop_map(Step::Wait),
        5 => (0..3usize).prop_map(Step::Hook),
        10 => (0..3usize, 0..2usize, prop::option::of(seconds()), prop::bool::weighted(0.1))
            .prop_map(|(session, resource, ttl, steal)| Step::Claim { session, resource, ttl, steal }),
        2 => (0..3usize, 0..2usize).prop_map(|(session, resource)| Step::Release { session, resource }),
        1 => (0..3usize).prop_map(Step::Done),
        1 => Just(Step::Collect),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_engine_and_the_model_agree_on_every_live_claim(history in prop::collection::vec(steps(), 50)) {
        let dir = tempfile::tempdir().unwrap();
        let now = Arc::new(Mutex::new("2027-01-01T00:00:00Z".parse().unwrap()));
        let hands = Arc::clone(&now);
        let clock: Clock = Arc::new(move || *hands.lock().unwrap());
        for engine in common::engines(dir.path(), &clock) {
            let (real, mut model) = (Real { engine, now: now.clone() }, Model::default());
            for step in &history {
                prop_assert_eq!(real.apply(step), model.apply(step), "{:?}", step);
                let mut live: Vec<_> = real.run(0, ListOwners::default()).claims.into_iter().map(|claim| (claim.subject, claim.holder.session)).collect();
                let expected: Vec<_> = model.holders.iter().map(|(resource, held)| (resource.to_string(), held.0.to_string())).collect();
                live.sort();
                let counted = real.run(0, ListOwners { limit: Some(0), ..ListOwners::default() }).more;
                prop_assert_eq!((live, counted), (expected, model.holders.len()), "after {:?}", step);
            }
        }
    }

    #[test]
    fn a_lifetime_is_accepted_exactly_when_it_is_within_the_limit(number in 0u64..20_000, unit in 0..5usize) {
        let (suffix, seconds) = [("", 60), ("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)][unit];
        let parsed = format!("{number}{suffix}").parse::<Ttl>().ok();
        let expected = Some(number * seconds).filter(|total| (1..=604_800).contains(total));
        prop_assert_eq!(parsed.map(|ttl| ttl.span().duration().as_secs()), expected);
        prop_assert_eq!(parsed.map(|ttl| ttl.to_string().parse::<Ttl>().unwrap()), parsed);
    }
}
