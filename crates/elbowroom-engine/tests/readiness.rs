//! Random histories of a board. What the engine keeps up to date must equal what the rules give from scratch.

mod common;

use std::sync::Arc;

use elbowroom_engine::item::{AddItem, Fields, Filter, Item, ListItems, Step, UpdateItem};
use elbowroom_engine::{Caller, Clock, Engine, Time};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ITEMS: usize = 6;

fn step(choice: usize, other: usize) -> Step {
    let (key, fields) = (other.to_string(), Fields::default());
    match choice {
        0 | 1 => Step::Edit(Fields { after: vec![key], ..fields }),
        2 | 3 => Step::Edit(Fields { parent: Some(key), ..fields }),
        4 => Step::Edit(Fields { not_after: vec![key], ..fields }),
        5 => Step::Edit(Fields { parent: Some(String::new()), ..fields }),
        6 => Step::Tick,
        7 => Step::Archive,
        _ => Step::Reopen,
    }
}

/// Everything that an item waits on, finished or not, or `None` if its parents go round.
fn needs(items: &[Item], own: usize) -> Option<Vec<usize>> {
    let index = |key: &String| key.parse::<usize>().unwrap();
    let line = std::iter::successors(Some(own), |item| items[*item].parent.as_ref().map(index));
    let line: Vec<usize> = line.take(ITEMS + 1).collect();
    let children = (0..ITEMS).filter(|other| items[*other].parent.as_ref().map(index) == Some(own));
    (line.len() <= ITEMS)
        .then(|| line.iter().flat_map(|item| items[*item].after.iter().map(index)).chain(children).collect())
}

fn can_be_finished(items: &[Item]) -> bool {
    let mut finished = [false; ITEMS];
    for own in (0..ITEMS).cycle().take(ITEMS * ITEMS) {
        finished[own] = needs(items, own).is_some_and(|needs| needs.iter().all(|other| finished[*other]));
    }
    !finished.contains(&false)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn readiness_and_cycles_follow_the_rules(history in prop::collection::vec((0..ITEMS, 0..9_usize, 0..ITEMS), 40)) {
        let dir = tempfile::tempdir().unwrap();
        for engine in common::engines(dir.path(), &(Arc::new(Time::now) as Clock)) {
            follow(&engine, history.clone())?;
        }
    }
}

fn follow(engine: &Engine, history: Vec<(usize, usize, usize)>) -> Result<(), TestCaseError> {
    let caller = Caller::named("A");
    for key in (0..ITEMS).map(|key| Some(key.to_string())) {
        let fields = Fields { title: key.clone(), ..Fields::default() };
        engine.run(&caller, AddItem { key, fields, ..AddItem::default() }).unwrap();
    }
    let list = || engine.run(&caller, ListItems { status: Some(Filter::All), ..ListItems::default() }).unwrap().items;
    let board = || list().into_iter().map(|entry| entry.item).collect::<Vec<_>>();

    for (own, choice, other) in history {
        let (step, mut wished) = (step(choice, other), board());
        if let Step::Edit(Fields { after, parent, .. }) = step.clone() {
            wished[own].after.extend(after);
            wished[own].parent = parent.or(wished[own].parent.take()).filter(|key| !key.is_empty());
        }
        let request = UpdateItem { key: own.to_string(), step, note: None, revision: None, if_held: false };
        let is_cycle = engine.run(&caller, request).is_err_and(|error| error.message.contains("cycle"));
        prop_assert_eq!(is_cycle, !can_be_finished(&wished));

        let items = board();
        for (own, entry) in list().iter().enumerate() {
            let is_free = needs(&items, own).unwrap().iter().all(|other| items[*other].is_closed());
            prop_assert_eq!(entry.ready, is_free && !entry.item.is_closed());
        }
        for status in [Filter::Ready, Filter::Blocked, Filter::Done, Filter::All].map(Some) {
            let first = |limit| engine.run(&caller, ListItems { status, limit, ..ListItems::default() }).unwrap();
            prop_assert_eq!(first(Some(0)).more, first(None).items.len(), "the count of {:?}", status);
        }
    }
    Ok(())
}
