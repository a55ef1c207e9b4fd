//! Calls that a scan overtakes, and those that never report back because they were refused or cut short.

use serde_json::json;

use crate::START;
use crate::common::{Agent, Lab};

#[test]
fn a_call_that_never_ran_owns_nothing() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.announce("a").silent();
    a.fire("PreToolUse", Agent::bash("sed -i s/x/y/ b; make")).silent();
    a.event("Stop").silent();
    lab.sh("echo by hand | tee -a a b");
    assert_eq!(lab.changes(), ["present a null unknown", "present b null unknown"]);
}

#[test]
fn what_a_command_seems_to_have_written_is_a_guess_once_its_session_has_moved_on() {
    let moves: [fn(&Agent); 5] = [
        |a| drop(a.event("Stop")),
        |a| drop(a.prompt()),
        |a| drop(a.event("SessionEnd")),
        |a| drop(a.shell("cat b")),
        |a| drop(a.shell("make")),
    ];
    for (index, move_on) in moves.into_iter().enumerate() {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.edit("a").silent();
        a.fire("PreToolUse", Agent::bash("cp b a")).silent();
        lab.advance("1m");
        lab.sh("echo by hand >> a");
        assert_eq!(lab.changes(), ["present a A certain"]);
        move_on(&a);
        assert_eq!(lab.changes(), ["present a A certain", "present a A likely"], "{index}");
    }
}

#[test]
fn a_command_whose_end_is_never_reported_is_accounted_for_at_the_stop() {
    let lab = Lab::new();
    let b = lab.codex("B");
    b.fire("PreToolUse", Agent::bash("sed -i s/one/1/ a; make")).silent();
    lab.sh("sed -i s/one/1/ a b");
    b.event("Stop").silent();
    assert_eq!(lab.changes(), ["present a B certain", "present b B likely"]);
}

#[test]
fn a_persons_line_in_the_file_of_a_refused_command_is_not_committed() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("b").silent();
    a.fire("PreToolUse", Agent::bash("sed -i s/one/1/ a")).silent();
    lab.advance("1m");
    lab.sh("echo by hand >> a");
    a.elbow("commit -m mine").exits(0);
    assert_eq!(lab.sh("git status --short"), " M a\n");
}

#[test]
fn nor_is_it_swept_away_unlisted() {
    for (file, before) in [("a", START), ("new", "")] {
        for (pause, sweep) in [("1s", "elbow undo"), ("1m", "elbow undo"), ("1m", "git reset --hard && git clean -f")] {
            let lab = Lab::new();
            let a = lab.claude("A");
            a.fire("PreToolUse", Agent::bash(&format!("echo mine >> {file}"))).silent();
            lab.advance(pause);
            lab.sh(&format!("echo by hand >> {file}"));
            a.shell(sweep).silent();
            assert_eq!(lab.sh("git status --short"), "");
            lab.elbow("restore --lost").exits(0);
            assert_eq!(lab.read(file), format!("{before}by hand\n"), "{sweep} after {pause}");
        }
    }
}

#[test]
fn work_that_a_person_saves_over_is_listed_although_a_refused_call_named_its_file() {
    for (is_command, is_own) in [(true, true), (true, false), (false, true), (false, false)] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.edit("a").silent();
        let refused = if is_own { &a } else { &b };
        refused.fire("PreToolUse", if is_command { Agent::bash("sed -i s/one/1/ a") } else { refused.edit_call("a") });
        lab.write("a", "one\nsaved from an old buffer\ntwo\nthree\n");
        lab.changes();
        refused.event("Stop");
        assert_eq!(lab.changes()[0], "lost a A certain", "{is_command} {is_own}");
        lab.elbow("restore --lost").exits(0);
        assert_eq!(lab.read("a"), "one\nsaved from an old buffer\ntwo\nthree\nby A\n");
    }
}

#[test]
fn a_running_commands_lines_are_guarded_and_stay_certain_once_it_reports() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    a.around(Agent::bash("sed -i 's/by A/rewritten/' a && make"), || {
        lab.sh("sed -i 's/by A/rewritten/' a");
        b.shell("git reset --hard").stopped("claude#A");
        assert_eq!(lab.changes(), ["present a A certain"]);
    });
    a.event("Stop").silent();
    assert_eq!(lab.changes(), ["present a A certain"]);
    a.shell("git restore a").silent();
    assert!(lab.changes().is_empty());
}

#[test]
fn a_command_that_reports_late_is_believed_after_all() {
    let lab = Lab::new();
    let b = lab.codex("B");
    b.edit("a").silent();
    b.around(Agent::bash("sed -i -f script a && make"), || {
        lab.sh("sed -i 's/by B/rewritten/' a");
        lab.advance("1m");
        b.shell("cat b").silent();
        assert_eq!(lab.changes(), ["lost a B certain", "present a B likely"]);
    })
    .silent();
    assert_eq!(lab.changes(), ["present a B certain"]);
}

#[test]
fn a_refused_command_is_not_confirmed_by_its_repeat_where_calls_have_no_ids() {
    let lab = Lab::new();
    let a = lab.claude("A");
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "echo mine >> a" } });
    a.fire("PreToolUse", call.clone()).silent();
    lab.advance("1m");
    lab.sh("echo by hand >> a");
    a.around(call, || {
        lab.advance("1s");
        lab.sh("echo mine >> a");
    })
    .silent();
    assert_eq!(lab.changes(), ["present a A likely", "present a A certain"]);
}

#[test]
fn a_scan_between_an_edit_and_its_report_takes_nothing_from_its_author() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.around(Agent::bash("make test"), || {
        a.around(a.edit_call("a"), || {
            lab.sh("echo mine >> a");
            assert_eq!(lab.changes(), ["present a null unknown"]);
        });
    });
    assert_eq!(lab.changes(), ["present a A certain"]);
}

#[test]
fn nor_does_it_change_the_fate_of_what_the_edit_removed() {
    for (tool, expected) in [("Edit", "superseded"), ("Write", "lost")] {
        let lab = Lab::new();
        lab.elbow("config mode warn").exits(0);
        let (a, b) = lab.pair();
        b.edit("a").silent();
        a.around(Agent::call(tool, json!({ "file_path": lab.repo.join("a") })), || {
            lab.write("a", format!("{START}something else\n"));
            lab.changes();
        });
        let removed = lab.elbow("changes --of B --json").rows("changes", &["state", "removed_by"]);
        assert_eq!(removed, [format!("{expected} claude#A")]);
        assert_eq!(b.prompt().text.contains("was removed"), expected == "lost");
    }
}

#[test]
fn an_edit_that_awaits_approval_does_not_hide_that_its_file_was_reverted() {
    for reverts_by_hand in [false, true] {
        let lab = Lab::new();
        let ((a, b), c, d) = (lab.pair(), lab.claude("C"), lab.claude("D"));
        a.edit("a").silent();
        b.fire("PreToolUse", Agent::bash("sed -i s/one/uno/ a"));
        d.fire("PreToolUse", Agent::bash("make"));
        match reverts_by_hand {
            true => drop(lab.sh("git checkout -- a")),
            false => drop(c.around(Agent::bash("./generate"), || lab.write("a", START))),
        }
        assert_eq!(lab.changes(), ["lost a A certain"]);
        assert!(!a.read("b").told("Your uncommitted work was removed").text.contains("removed: a (1 line) by codex#B"));
    }
}

#[test]
fn a_discard_that_awaits_approval_is_not_credited_with_what_others_write() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    lab.write("a", "by hand\n");
    a.fire("PreToolUse", Agent::bash("git checkout -- ."));
    b.around(Agent::bash("./generate"), || lab.write("a", "by hand\ngenerated\n"));
    assert_eq!(lab.changes(), ["present a null unknown"]);
}

#[test]
fn work_that_a_peers_script_reverts_while_its_authors_stash_awaits_approval_is_listed() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    a.around(Agent::bash("git stash"), || {
        b.around(Agent::bash("./generate"), || lab.write("a", START));
        lab.advance("1m");
        lab.sh("git stash");
    });
    assert_eq!(lab.changes(), ["lost a A certain"]);
}

#[test]
fn a_removal_that_runs_beside_a_peers_command_is_certain_once_it_reports() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.around(Agent::bash("rm a && make"), || {
        lab.sh("rm a");
        b.around(Agent::bash("make"), || {});
        lab.advance("1m");
    });
    assert_eq!(lab.changes(), ["present a A certain"]);
}

#[test]
fn an_interrupted_command_owns_only_what_it_spells_out() {
    for (written, certainty) in [("sed -i s/one/uno/ a", "certain"), ("echo by hand >> a", "likely")] {
        let lab = Lab::new();
        let (a, mut call) = (lab.claude("A"), Agent::bash("make; sed -i s/one/uno/ a; make"));
        a.fire("PreToolUse", call.clone()).silent();
        lab.advance("1m");
        lab.sh(written);
        call["is_interrupt"] = true.into();
        a.fire("PostToolUseFailure", call).silent();
        a.prompt().silent();
        assert_eq!(lab.changes(), [format!("present a A {certainty}")]);
    }
}

#[test]
fn a_persons_line_in_the_file_of_a_waiting_command_stops_nobody() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.fire("PreToolUse", Agent::bash("sed -i s/one/uno/ a")).silent();
    lab.sh("echo by hand >> a");
    assert!(!b.shell("git commit -qam all").denied);
}
