//! What others do to a file while a call that names it waits for approval, or runs.

use Kind::{Command, Edit, Patch};

use crate::START;
use crate::common::{Agent, Lab, Ran};

const SED: &str = "sed -i s/one/uno/ a";

/// The calls that turn `one` into `uno`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Edit,
    Patch,
    Command,
}

/// With and without a scan during the wait. In the last, nothing tells a stranger's new line from the command's.
const CASES: [(Kind, bool); 6] =
    [(Edit, true), (Edit, false), (Patch, true), (Patch, false), (Command, true), (Command, false)];

/// `case` is given the caller, its peer, and a way to make that call after a minute in which something else happens.
fn each_call(case: impl Fn(&Lab, &Agent, &Agent, &dyn Fn(&dyn Fn()))) {
    each_of(&CASES, case);
}

fn each_of(cases: &[(Kind, bool)], case: impl Fn(&Lab, &Agent, &Agent, &dyn Fn(&dyn Fn()))) {
    for &(kind, is_scanned) in cases {
        println!("{kind:?}, scanned: {is_scanned}");
        let lab = Lab::new();
        let (claude, codex) = lab.pair();
        let (me, peer) = if kind == Patch { (&codex, &claude) } else { (&claude, &codex) };
        let call_after = |meanwhile: &dyn Fn()| {
            let call = if kind == Command { Agent::bash(SED) } else { me.replace_call("a", "one", "uno") };
            me.around(call, || {
                lab.advance("30s");
                meanwhile();
                is_scanned.then(|| lab.changes());
                lab.advance("30s");
                lab.sh(SED);
            });
        };
        case(&lab, me, peer, &call_after);
    }
}

#[test]
fn a_peers_work_that_is_reverted_is_lost_and_not_superseded() {
    each_call(|lab, _, peer, call_after| {
        peer.replace("a", "three", "the peer's").silent();
        peer.edit("a").silent();
        call_after(&|| drop(lab.sh("git restore a")));
        assert!(lab.changes()[0].starts_with("lost a"), "{:?}", lab.changes());
        peer.elbow("restore --lost").exits(0);
        assert!(lab.read("a").starts_with("uno\ntwo\nthe peer's\nby "));
    });
}

#[test]
fn so_is_the_callers_own() {
    each_call(|lab, me, _, call_after| {
        me.replace("a", "three", "earlier work").silent();
        call_after(&|| drop(lab.sh("git restore a")));
        me.elbow("restore a").exits(0);
        assert_eq!(lab.read("a"), "uno\ntwo\nearlier work\n");
    });
}

#[test]
fn a_persons_lines_are_not_committed_even_beside_the_calls() {
    for by_hand in ["echo typed >> a", "sed -i 1aпозже a", "sed -i s/two/two-1/ a", "sed -i /three/d a"] {
        each_of(&CASES[..5], |lab, me, _, call_after| {
            call_after(&|| drop(lab.sh(by_hand)));
            let written = lab.read("a");
            me.elbow("commit -m mine").exits(0);
            assert_eq!([lab.sh("git show HEAD:a"), lab.read("a")], [START.replace("one", "uno"), written], "{by_hand}");
        });
    }
}

#[test]
fn nor_are_they_swept_away_unlisted() {
    each_call(|lab, me, _, call_after| {
        call_after(&|| drop(lab.sh("echo typed >> a")));
        me.shell("git restore a");
        lab.elbow("restore --lost").exits(0);
        assert!(lab.read("a").ends_with("typed\n"));
    });
}

#[test]
fn work_that_is_reverted_after_a_command_has_made_its_change_is_listed() {
    for is_scanned in [false, true] {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.edit("a").silent();
        a.around(Agent::bash(&format!("{SED} && make")), || {
            lab.sh(SED);
            is_scanned.then(|| lab.changes());
            lab.advance("1m");
            lab.sh("git restore a");
        })
        .silent();
        a.elbow("restore a").exits(0);
        assert_eq!(lab.read("a"), format!("{START}by A\n"));
    }
}

#[test]
fn what_a_peers_script_writes_is_not_the_calls() {
    each_call(|lab, me, peer, call_after| {
        call_after(&|| drop(peer.around(Agent::bash("make"), || drop(lab.sh("echo generated >> a")))));
        me.elbow("commit -m mine").exits(0);
        assert_eq!(lab.sh("git show HEAD:a"), START.replace("one", "uno"));
    });
}

#[test]
fn a_wait_alone_changes_nothing() {
    each_call(|lab, me, _, call_after| {
        me.replace("a", "one", "one draft").silent();
        call_after(&|| {});
        let changes = lab.changes();
        assert!(changes.len() == 1 && changes[0].starts_with("present") && changes[0].ends_with("certain"));
    });
}

#[test]
fn an_edit_that_waited_long_does_not_claim_what_a_scan_found_early_on() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.around(a.replace_call("a", "one", "uno"), || {
        lab.sh("echo typed >> a");
        lab.changes();
        lab.advance("10m");
        b.announce("a");
        lab.sh(SED);
    });
    assert_eq!(lab.changes(), ["present a null unknown", "present a A certain"]);
}

#[test]
fn a_slow_command_owns_what_it_does_not_spell_out_too() {
    for (command, is_scanned) in [
        "cat b >> a",
        "echo more >> a && cat b >> a",
        r"sed -i -E 's/(two)/\U\1/' a",
        "sed -i s/e/3/ a",
        "cat >> a <<END\nfn home() {\n  $HOME\n}\nEND",
    ]
    .into_iter()
    .flat_map(|command| [(command, false), (command, true)])
    {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.around(Agent::bash(&format!("{command}\nmake")), || {
            lab.advance("1m");
            lab.sh(command);
            is_scanned.then(|| lab.changes());
            lab.advance("1m");
        });
        a.elbow("commit -m mine").exits(0);
        assert_eq!(lab.sh("git status --short"), "", "{command}");
    }
}

#[test]
fn a_slow_command_can_commit_its_own_work() {
    for commit in ["elbow commit -m mine", "git commit -qam mine"] {
        let lab = Lab::new();
        let (a, command) = (lab.claude("A"), format!("{SED} && cat b >> a && {commit}"));
        a.around(Agent::bash(&command), || {
            lab.advance("1m");
            Ran::of(&mut a.shell_command(&command)).exits(0);
        })
        .silent();
        assert_eq!(lab.sh("git status --short"), "");
        assert!(lab.changes().is_empty());
    }
}
