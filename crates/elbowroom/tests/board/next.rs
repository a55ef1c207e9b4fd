use insta::assert_snapshot;

use crate::common::{Lab, Ran, Standin};
use crate::{board, item, keys};

#[track_caller]
fn next(lab: &Lab, session: &str) -> String {
    lab.run(session, "claim --next --json").exits(0).rows("items", &["key"]).join(" ")
}

#[test]
fn by_priority_then_clear_of_others_areas_then_the_oldest() {
    let lab = board(&["late --priority 3", "busy --paths src/auth", "old", "new", "urgent --priority 0 --paths src"]);
    lab.run("other", "claim 'src/**/*.ts'").exits(0);
    let order = ["A", "B", "C", "D", "E"].map(|session| next(&lab, session));
    assert_eq!(order, ["urgent", "old", "new", "busy", "late"]);
}

#[test]
fn only_what_is_for_the_caller_and_in_its_list() {
    let lab = board(&["theirs --for Codex", "mine --for claude", "docs --list docs", "ask --kind question"]);
    lab.claude("A").elbow("claim --next --list docs").exits(0).says("Claimed docs");
    lab.claude("A").elbow("claim --next").exits(0).says("Claimed mine \"Do mine\" for as long as you are active");
    lab.claude("A").elbow("claim --next").exits(1);
    lab.codex("B").elbow("claim --next").exits(0).says("Claimed theirs");
    lab.run("C", "claim --next --list dosc").exits(2).says("No item is in a list `dosc`");
}

#[test]
fn with_nothing_ready_it_says_waiting_stuck_or_drained_and_waits_only_for_the_first() {
    let lab = board(&["e1", "e2 --after e1", "q --kind question --blocks e2"]);
    next(&lab, "A");
    let before = lab.dump();
    assert_snapshot!(lab.run("B", "claim --next").exits(1).out, @r#"
    Nothing is ready: waiting on work in hand, with 3 items left.
    - e1 "Do e1": held by A
    Do other work, and try again later.
    "#);
    lab.run("A", "claim --next --wait 1h").exits(1).says("Finish what you hold first");
    assert_eq!(lab.dump(), before);
    lab.run("A", "item tick e1").exits(0);
    assert_snapshot!(lab.run("B", "claim --next --wait 1h").exits(1).out, @r#"
    Nothing is ready: stuck, with 2 items left and none in hand.
    - q "Do q": question for the human
    Tell the user.
    "#);
    lab.run("A", "item archive q").exits(0);
    lab.run("A", "item archive e2").exits(0);
    assert_snapshot!(lab.run("B", "claim --next --wait 1h").exits(1).out, @r"Nothing is ready: drained. All is done.");
    assert_eq!(lab.run("B", "claim --next --json").json()["idle"]["outlook"], "drained");
}

#[test]
fn a_wait_ends_when_the_work_in_hand_frees_an_item() {
    let lab = board(&["e1", "e2 --after e1"]);
    next(&lab, "A");
    let waiter = lab.elbow_command("claim --next --wait 1h --session B").spawn().unwrap();
    lab.run("A", "item tick e1").exits(0);
    Ran::from(waiter.wait_with_output().unwrap()).exits(0).says("Claimed e2");
}

#[test]
fn the_third_failure_parks_an_item_until_it_is_reopened() {
    let lab = board(&["e1"]);
    for reason in ["no network", "again", "still none"] {
        next(&lab, "A");
        lab.run("A", &format!("item fail e1 --note '{reason}'")).exits(0);
    }
    lab.run("A", "claim --next").exits(1).says("stuck").says("parked after 3 failures");
    lab.elbow("status").says("For the human\n  e1");
    lab.run("human", "item reopen e1").exits(0);
    lab.run("B", "claim --next").exits(0).says("Note by A 0 s ago: \"no network\"");
}

#[test]
fn a_worker_that_dies_counts_as_a_failure_but_one_that_runs_out_of_time_does_not() {
    let lab = board(&["e1"]);
    next(&lab, "slow");
    lab.advance("2h");
    for worker in ["A", "B", "C"] {
        let process = Standin::start();
        lab.run(worker, &format!("claim --next --pid {}", process.pid())).exits(0);
    }
    lab.run("D", "claim --next").exits(1).says("stuck");
    assert_eq!((keys(&lab, "--status parked"), item(&lab, "e1")["attempts"].as_u64()), ("e1".to_owned(), Some(3)));
}

#[test]
fn a_long_command_keeps_its_task_and_silence_frees_it() {
    let lab = board(&["e1"]);
    let a = lab.claude("A");
    a.elbow("claim e1").exits(0);
    a.around(crate::common::Agent::call("Bash", serde_json::json!({ "command": "make" })), || {
        lab.advance("40m");
        lab.run("B", "claim --next").exits(1).says("waiting");
    });
    lab.advance("31m");
    lab.run("B", "claim --next").exits(0).says("Took over item e1 from claude#A");
    a.event("UserPromptSubmit").told("Your claim on item e1 lapsed, and was taken over by B");
}

#[test]
fn reading_and_finding_nothing_make_no_store() {
    let lab = Lab::new();
    lab.run("A", "claim --next").exits(1).says("drained. The board has no items yet.");
    lab.run("A", "item list").exits(0);
    lab.run("A", "news").exits(0).says("No news");
    lab.run("A", "item tick e1").exits(2);
    lab.run("A", "message all hello").exits(1);
    assert!(!lab.store().exists());
}

#[test]
fn a_stuck_list_is_explained_by_its_own_items() {
    let lab = board(&["other --for human", "gate --for human", "mine --list ui --after gate"]);
    let ran = lab.run("A", "claim --next --list ui").exits(1).says("stuck").says("waits on gate");
    assert!(!ran.out.contains("Do other"), "{}", ran.out);
}
