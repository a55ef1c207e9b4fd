//! Real processes, let loose at the same instant.

use std::io::Write;
use std::process::Stdio;

use crate::common::{Heard, Lab, Ran};

const RACERS: usize = 64;

fn race(lab: &Lab, count: usize, line: impl Fn(usize) -> String) -> Vec<Ran> {
    let children = lab.start_together((0..count).map(|racer| format!("exec elbow {}", line(racer))));
    children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect()
}

#[test]
fn exactly_one_of_64_wins_on_a_new_store_and_again_after_each_expiry() {
    for subject in ["--file a", "--repo", "--resource db"] {
        let lab = Lab::new();
        for round in 0..3 {
            let ran = race(&lab, RACERS, |racer| format!("claim {subject} --ttl 1m --session r{round}-{racer}"));
            let winners: Vec<usize> = (0..RACERS).filter(|&racer| ran[racer].code == 0).collect();
            assert!(winners.len() == 1 && ran.iter().all(|ran| ran.code <= 1), "{ran:#?}");
            assert_eq!(
                lab.elbow("owners --stale --json").rows("claims", &["session"]),
                [format!("r{round}-{}", winners[0])]
            );
            lab.advance("1m");
        }
    }
}

#[test]
fn of_64_edit_hooks_on_a_new_store_exactly_one_takes_the_lease() {
    let lab = Lab::new();
    let agents: Vec<_> = (0..RACERS).map(|racer| lab.claude(&format!("r{racer}"))).collect();
    let payloads: Vec<_> = agents.iter().map(|agent| agent.payload("PreToolUse", agent.edit_call("a"))).collect();
    let scripts = payloads.iter().map(|payload| format!("echo '{payload}' | ELBOW_MODE=enforce elbow hook claude"));
    let ran: Vec<Ran> =
        lab.start_together(scripts).into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    assert_eq!(lab.claims().len(), 1);
    // On a machine too busy for the deadline a hook lets its call through, and says so.
    if lab.elbow("status --json").json()["hook_failure"].is_null() {
        assert_eq!(ran.into_iter().map(Heard::from).filter(|heard| !heard.denied).count(), 1);
    }
}

#[test]
fn of_overlapping_areas_claimed_at_once_only_one_claimant_sees_nobody() {
    let lab = Lab::new();
    let ran =
        race(&lab, RACERS, |racer| format!("claim '{}' --session r{racer}", ["src/**/*.ts", "src/auth/**"][racer % 2]));
    assert_eq!(ran.iter().filter(|ran| ran.code == 0).count(), 1);
    assert_eq!(lab.claims().len(), RACERS);
}

#[test]
fn writers_killed_at_random_leave_a_sound_store_with_every_acknowledged_write() {
    let lab = Lab::new();
    let mut acknowledged = Vec::new();
    for round in 0..4 {
        let lines = (0..32).map(|writer| format!("exec elbow claim --resource n{round}-{writer} --session w{writer}"));
        let mut writers = lab.start_together(lines);
        // Each writer that is waited for gives the others time to reach some other point of their work.
        for pair in writers.chunks_mut(2) {
            pair[0].kill().unwrap();
            pair[1].wait().unwrap();
        }
        let outputs = writers.into_iter().map(|writer| Ran::from(writer.wait_with_output().unwrap())).enumerate();
        let claimed = outputs.filter(|(_, ran)| ran.out.contains("Claimed"));
        acknowledged.extend(claimed.map(|(writer, _)| format!("resource n{round}-{writer} w{writer}")));
    }
    lab.elbow("integrity").exits(0);
    let claims = lab.claims();
    assert!(acknowledged.len() >= 64 && acknowledged.iter().all(|claim| claims.contains(claim)));
}

#[test]
fn a_hook_answers_while_its_input_is_still_open() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    let b = lab.claude("B");
    let mut hook = b.hook_command().stdin(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(b.payload("PreToolUse", b.edit_call("a")).to_string().as_bytes()).unwrap();
    Heard::from(Ran::from(hook.wait_with_output().unwrap())).told("claimed by A");
}
