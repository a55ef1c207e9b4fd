//! A client that never says which process it is, and dies in mid-turn.

use crate::common::{Agent, Between, Heard, Lab};

/// Whether a session that starts now is stopped from discarding what is in the worktree.
fn stops_a_newcomer(lab: &Lab) -> bool {
    lab.advance("1m");
    let newcomer = lab.claude(&format!("at{}", lab.now().millis()));
    let heard = newcomer.fire("PreToolUse", Agent::call("Bash", serde_json::json!({ "command": "git reset --hard" })));
    newcomer.event("SessionEnd");
    heard.denied
}

#[test]
fn its_work_is_guarded_while_it_thinks_and_stops_nobody_once_it_is_dead() {
    for between in [Between::Nothing, Between::Shell] {
        let lab = Lab::new();
        let a = lab.codex("A").in_new_process(between);
        a.prompt().silent();
        a.edit("a").silent();
        assert!(stops_a_newcomer(&lab), "{between:?}");
        drop(a);
        assert!(!stops_a_newcomer(&lab), "{between:?}");
        assert_eq!(lab.changes(), ["present a A certain"]);
    }
}

#[test]
fn so_is_work_of_an_earlier_turn_and_of_a_subagent() {
    let lab = Lab::new();
    let a = lab.codex("A").in_new_process(Between::Shell);
    a.prompt().silent();
    a.edit("a").silent();
    a.subagent("helper").edit("b").silent();
    a.event("Stop").silent();
    a.prompt().silent();
    assert!(stops_a_newcomer(&lab));
    drop(a);
    assert!(!stops_a_newcomer(&lab));
}

#[test]
fn its_claims_last_but_its_work_can_be_adopted() {
    let lab = Lab::new();
    let a = lab.codex("A").in_new_process(Between::Shell);
    a.prompt().silent();
    a.elbow("claim --resource database").exits(0);
    a.edit("a").silent();
    lab.run("B", "adopt codex#A").exits(1);
    drop(a);
    assert!(lab.claims().contains(&"resource database A".to_owned()));
    lab.run("B", "adopt codex#A").exits(0);
}

#[test]
fn a_helper_that_serves_one_prompt_or_one_call_is_not_taken_for_the_client() {
    let lab = Lab::new();
    let helper = || lab.codex("A").in_new_process(Between::Nothing);
    helper().prompt().silent();
    helper().edit("a").silent();
    assert!(stops_a_newcomer(&lab));
}

#[test]
fn a_turn_that_goes_on_in_another_process_is_guarded_again() {
    let ways: [fn(&Agent) -> Heard; 3] = [|a| a.prompt(), |a| a.read("b"), |a| a.subagent("helper").read("b")];
    for goes_on in ways {
        let lab = Lab::new();
        let first = lab.codex("A").in_new_process(Between::Shell);
        first.prompt().silent();
        first.edit("a").silent();
        drop(first);
        let second = lab.codex("A").in_new_process(Between::Shell);
        goes_on(&second).silent();
        assert!(stops_a_newcomer(&lab));
    }
}
