//! Concurrent histories in a clone's store, and faults put into the store on purpose to show that the checks find them.

mod check;
#[path = "../common/mod.rs"]
mod common;
mod team;

use check::{Fault, Workload};
use common::Lab;

fn faults_with(lab: &Lab, trigger: &str) -> Vec<Fault> {
    let stage = Workload { operations: 400, ..Workload::short() }.prepare(&[lab]);
    lab.database().execute_batch(trigger).unwrap();
    stage.record().faults()
}

/// `OPERATIONS` and `SEED` choose another run.
#[test]
fn processes_killed_at_random_break_no_promise() {
    let lab = Lab::new();
    Workload::from_environment().prepare(&[&lab]).record().assert_sound();
    assert!(lab.elbow("integrity --json").rows("findings", &["problem"]).iter().all(|problem| problem == "stale"));
}

#[test]
fn a_store_that_forgets_claims_is_caught() {
    // Half of the workers, since on a busy machine a single one may win no claim.
    let trigger = "CREATE TRIGGER fault AFTER INSERT ON claims WHEN NEW.session < 'w4' \
                   BEGIN DELETE FROM claims WHERE session = NEW.session; END";
    let faults = faults_with(&Lab::new(), trigger);
    assert!(faults.iter().any(|fault| matches!(fault, Fault::TwoHolders(_))), "{faults:#?}");
}

#[test]
fn a_store_that_drops_acknowledged_writes_is_caught() {
    let trigger = "CREATE TRIGGER fault AFTER INSERT ON items \
                   BEGIN DELETE FROM items WHERE id = NEW.id - 1 AND key LIKE 'note%' AND id % 3 = 0; END";
    let faults = faults_with(&Lab::new(), trigger);
    assert!(faults.iter().any(|fault| matches!(fault, Fault::WriteMissing(_))), "{faults:#?}");
}

#[test]
fn a_store_that_drops_news_is_caught() {
    let trigger = "CREATE TRIGGER fault BEFORE INSERT ON notices WHEN NEW.id = 2 BEGIN SELECT RAISE(IGNORE); END";
    let faults = faults_with(&Lab::new(), trigger);
    assert!(faults.iter().any(|fault| matches!(fault, Fault::NewsLost(_))), "{faults:#?}");
}
