//! Clients that die in mid-turn, most of them never having said which process they are.

use crate::common::{Agent, Between, Heard, Lab, Standin};

/// Whether a session that starts now is stopped from discarding what is in the worktree.
fn stops_a_newcomer(lab: &Lab) -> bool {
    lab.advance("10s");
    let newcomer = lab.claude(&format!("at{}", lab.now().millis()));
    let heard = newcomer.fire("PreToolUse", Agent::bash("git reset --hard"));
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
fn its_claims_and_its_open_call_end_with_it_and_its_messages_go_to_the_next() {
    let lab = Lab::new();
    let a = lab.codex("A").in_new_process(Between::Shell);
    a.prompt().silent();
    a.elbow("claim --resource database").exits(0);
    a.edit("a").silent();
    a.fire("PreToolUse", Agent::bash("make")).silent();
    drop(a);
    assert_eq!(lab.claims(), [""; 0]);
    lab.write("b", "by hand\n");
    assert_eq!(lab.changes(), ["present b null unknown", "present a A certain"]);
    lab.run("human", "message codex Hello").exits(0);
    lab.codex("B").prompt().told("Hello");
}

#[test]
fn between_turns_no_process_stands_for_the_client() {
    let lab = Lab::new();
    let a = lab.codex("A").in_new_process(Between::Nothing);
    a.prompt().silent();
    a.elbow("claim --resource database").exits(0);
    a.edit("a").silent();
    a.event("Stop").silent();
    assert!(!stops_a_newcomer(&lab));
    drop(a);
    assert_eq!(lab.claims(), ["resource database A"]);
}

#[test]
fn a_conversation_that_is_open_twice_lasts_as_long_as_either_window() {
    for (is_named, says_goodbye, first_goes) in (0..8).map(|case| (case & 1 > 0, case & 2 > 0, case & 4 > 0)) {
        let lab = Lab::new();
        let open = |path| {
            let process = Standin::start();
            let agent = match is_named {
                true => lab.claude("A").with_env("CLAUDE_PID", process.pid()),
                false => lab.codex("A").in_new_process(Between::Shell),
            };
            agent.prompt().silent();
            agent.edit(path).silent();
            (agent, process)
        };
        let mut windows = vec![open("a"), open("b")];
        windows[1].0.elbow("claim --resource database").exits(0);
        for is_last in [false, true] {
            let (agent, process) = windows.remove(usize::from(!first_goes && !is_last));
            says_goodbye.then(|| agent.event("SessionEnd"));
            drop((agent, process));
            let is_held = lab.claims().contains(&"resource database A".to_owned());
            assert_eq!([is_held, stops_a_newcomer(&lab)], [!is_last; 2], "{is_named} {says_goodbye} {first_goes}");
        }
    }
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

#[test]
fn a_second_window_that_finishes_its_turn_and_closes_leaves_the_first_at_work() {
    let lab = Lab::new();
    let [first, second] = ["a", "b"].map(|path| {
        let agent = lab.codex("A").in_new_process(Between::Shell);
        agent.prompt().silent();
        agent.edit(path).silent();
        agent
    });
    first.elbow("claim --resource database").exits(0);
    second.event("Stop").silent();
    second.event("SessionEnd").silent();
    drop(second);
    assert!(lab.claims().contains(&"resource database A".to_owned()) && stops_a_newcomer(&lab));
    first.event("Stop").silent();
    assert!(!stops_a_newcomer(&lab));
    first.event("SessionEnd").silent();
    assert!(lab.claims().is_empty());
}
