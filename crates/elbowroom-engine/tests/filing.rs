//! A look-up passes over most claims and facts. It must still find all that comparing each of them would.

mod common;

use std::collections::BTreeSet;
use std::sync::Arc;

use elbowroom_engine::check::Check;
use elbowroom_engine::claim::{Subjects, Take};
use elbowroom_engine::fact::{AddFact, FactFields};
use elbowroom_engine::{Caller, Clock, Time};
use elbowroom_pattern::Pattern;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Names that sort around the anchors of wildcards, and are pieces of one another.
const NAMES: &str = "(a|b|ab|é|-|\\.0|\\.a){1,3}";

fn path() -> impl Strategy<Value = String> {
    prop::collection::vec(NAMES, 1..4).prop_map(|names| names.join("/") + ".a")
}

fn pattern() -> impl Strategy<Value = String> {
    let segment = prop_oneof![NAMES, Just("**".to_owned()), "(a|ab|é|)\\*(a|b|ab|é|\\.a|b\\.a|)"];
    let last = "(a|b|é|)(\\*|\\?)(a|ab|é|\\.a|b\\.a|\\.0|\\[ab\\]|\\{a,b\\}|)";
    (prop::collection::vec(segment, 0..3), last).prop_map(|(above, last)| [above, vec![last]].concat().join("/"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn all_that_overlaps_is_found_once(
        filed in prop::collection::btree_set(prop_oneof![4 => pattern(), 1 => path()], 40),
        asked in prop::collection::vec(prop_oneof![pattern(), path()], 40),
    ) {
        let (dir, clock): (_, Clock) = (tempfile::tempdir().unwrap(), Arc::new(Time::now));
        for engine in common::engines(dir.path(), &clock) {
            for (n, typed) in filed.iter().enumerate() {
                let (holder, subjects) = (Caller::named(&n.to_string()), Subjects { areas: vec![format!("./{typed}")], ..Subjects::default() });
                engine.run(&holder, Take { subjects, ..Take::default() }).unwrap();
                let fields = FactFields { text: Some(n.to_string()), path: Some(typed.clone()), ..FactFields::default() };
                engine.run(&holder, AddFact { fields }).unwrap();
            }
            for typed in &asked {
                let meets = |own: &String| Pattern::parse(own).unwrap().overlap(&Pattern::parse(typed).unwrap()).is_some();
                let expected: BTreeSet<String> = filed.iter().enumerate().filter(|it| meets(it.1)).map(|it| it.0.to_string()).collect();
                let found = engine.run(&Caller::named("me"), Check { paths: vec![typed.clone()], touch: false }).unwrap();
                prop_assert_eq!(found.overlaps.len(), expected.len(), "{}", typed);
                prop_assert_eq!(&found.overlaps.into_iter().map(|it| it.holder.session).collect::<BTreeSet<_>>(), &expected);
                prop_assert_eq!(&found.facts.into_iter().map(|fact| fact.text).collect::<BTreeSet<_>>(), &expected);
            }
        }
    }
}
