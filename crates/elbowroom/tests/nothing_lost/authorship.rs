//! Whose lines are whose.

use serde_json::json;

use crate::START;
use crate::common::{Agent, Lab, Ran, Standin};

/// Commits `tool`, a script that no hook can see through.
fn with_script(lab: &Lab, body: &str) {
    lab.write("tool", format!("#!/bin/sh\n{body}\n"));
    lab.sh("chmod +x tool && git add tool && git commit -qm tool");
}

#[test]
fn edits_made_through_the_shell_are_leased_attributed_and_recoverable() {
    for (command, certainty) in [
        ("sed -i s/two/2/ a", "certain"),
        ("printf 'one\\n2\\nthree\\n' > a", "certain"),
        ("cd src && perl -pi -e s/two/2/ ../a", "certain"),
        ("perl - <<'END'\nopen(F, '>a'); print F \"one\\n2\\nthree\\n\";\nEND", "likely"),
    ] {
        let lab = Lab::new();
        let (a, _) = lab.pair();
        a.shell(command).silent();
        assert_eq!(lab.claims(), ["file a A"], "{command}");
        assert_eq!(lab.changes(), [format!("present a A {certainty}")]);
        lab.sh("git restore a");
        a.prompt().told("a (2 lines) by a person or a program");
        a.elbow("restore a").exits(0);
        assert_eq!(lab.read("a"), "one\n2\nthree\n");
    }
}

#[test]
fn a_guess_stops_nobody_even_under_enforce() {
    let lab = Lab::new();
    with_script(&lab, "echo made >> a");
    lab.elbow("config mode enforce").exits(0);
    let (a, b) = lab.pair();
    a.shell("./tool").silent();
    b.edit("a").told("claude#A");
    assert!(!b.shell("git reset --hard").denied);
    a.prompt().told("Your uncommitted work was removed");
}

#[test]
fn a_line_typed_during_an_agents_command_is_listed_once_that_agent_sweeps_it_away() {
    for sweep in ["git reset --hard", "elbow undo --all", "printf 'one\\ntwo\\nthree\\n' > a"] {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.around(Agent::bash("make test"), || drop(lab.sh("echo 'by hand' >> a"))).silent();
        a.shell(sweep).silent();
        a.prompt().silent();
        assert_eq!(lab.changes(), ["lost a A likely"], "{sweep}");
        lab.elbow("restore --lost").exits(0);
        assert_eq!(lab.read("a"), format!("{START}by hand\n"));
    }
}

#[test]
fn so_is_an_agents_work_that_a_person_reverts_during_its_command() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    a.around(Agent::bash("make test"), || drop(lab.sh("git restore a"))).silent();
    assert_eq!(lab.changes(), ["lost a A certain"]);
    a.elbow("restore a").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by A\n"));
}

#[test]
fn what_only_a_tool_would_write_is_not_lost_when_its_agent_discards_it() {
    let lab = Lab::new();
    lab.write("deps.lock", "1\n");
    lab.sh("git add deps.lock");
    with_script(&lab, "sed -i 's/^/  /' a; echo built > out; echo 2 >> deps.lock");
    let a = lab.claude("A");
    a.shell("./tool").silent();
    a.shell("git reset --hard && git clean -f").silent();
    assert!(lab.changes().is_empty());
}

#[test]
fn formatting_committed_lines_does_not_make_them_uncommitted_work() {
    let lab = Lab::new();
    with_script(&lab, "sed -i 's/by A/by  A/' a");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    a.shell("git commit -qam mine").silent();
    lab.sh("./tool");
    b.shell("git commit -qam formatted").silent();
}

#[test]
fn work_reverted_with_no_hook_is_noticed_by_anyones_next_scan() {
    for revert in ["git checkout -q a", "printf 'one\\ntwo\\nthree\\n' > a", "echo other text > a", "rm a"] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.replace("a", "two", "one plus one").silent();
        lab.sh(revert);
        b.shell("sh -c \"$NOTHING\"");
        a.read("b").told("Your uncommitted work was removed: a");
        a.elbow("restore a --print").exits(0).says("one\none plus one\nthree\n");
    }
}

#[test]
fn a_change_of_punctuation_alone_is_owned_and_can_be_lost() {
    let lab = Lab::new();
    lab.write("sum", "x = a + b\nmiddle\nend\n");
    lab.sh("git add sum && git commit -qm sum");
    let (a, b) = lab.pair();
    a.replace("sum", "+", "-").silent();
    b.insist("git restore sum");
    a.elbow("restore sum").exits(0);
    assert_eq!(lab.read("sum"), "x = a - b\nmiddle\nend\n");
}

#[test]
fn a_formatter_takes_nothing_and_raises_no_alarm() {
    let lab = Lab::new();
    let formatted = "use alpha;\nuse beta;\n\nfn call() {\n    run(\n        first,\n        second,\n    );\n}\n";
    with_script(&lab, &format!("printf '{formatted}' > code.rs; date +%N > yarn.lock"));
    let (a, b) = lab.pair();
    a.write("code.rs", "use beta;\nuse alpha;\nfn call(){\n\n\trun(first,second);\n  }").silent();
    a.write("yarn.lock", "old\n").silent();
    b.shell("./tool").silent();
    a.prompt().silent();
    assert!(
        lab.changes().iter().filter(|change| change.contains("code.rs")).all(|change| change.starts_with("present"))
    );
    b.shell("rm code.rs").stopped("claude#A");
    a.elbow("commit -m code code.rs").exits(0);
    assert_eq!(lab.sh("git show HEAD:code.rs").replace("\n\n", "\n"), formatted.replace("\n\n", "\n"));
}

#[test]
fn ones_own_formatter_leaves_ones_lines_certain() {
    let lab = Lab::new();
    with_script(&lab, "sed -i 's/^by/    by/' a");
    let a = lab.claude("A");
    a.edit("a").silent();
    a.prompt().silent();
    a.shell("./tool").silent();
    assert_eq!(lab.changes(), ["present a A certain"]);
    a.elbow("undo").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by A\n"));
}

#[test]
fn a_persons_tweak_to_a_line_is_no_loss() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.change("a", |text| text + "let limit = fetch(user, 10);\n").silent();
    lab.sh("sed -i s/10/20/ a");
    a.prompt().silent();
    assert_eq!(lab.changes(), ["present a A certain"]);
}

#[test]
fn a_lone_agent_that_discards_a_persons_edit_is_told_how_to_restore_it() {
    for command in ["git reset --hard", "rm a", "echo new > a"] {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.prompt().silent();
        lab.sh("echo by hand >> a");
        a.shell(command).told("a (1 line) written by a person").says("elbow restore --id");
        a.elbow("restore a --print").says("by hand");
    }
}

#[test]
fn an_edit_during_anothers_long_command_stays_its_authors() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.around(Agent::bash("make test"), || {
        a.edit("a").silent();
        a.shell("sed -i s/one/1/ b").silent();
        lab.write("coverage.txt", "99%\n");
    });
    assert_eq!(lab.changes(), ["present a A certain", "present b A certain", "present coverage.txt B likely"]);
}

#[test]
fn what_changes_during_two_sessions_commands_is_nobodys() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.around(Agent::bash("make test"), || drop(a.around(Agent::bash("make docs"), || lab.write("out", "x\n"))));
    assert_eq!(lab.changes(), ["present out null unknown"]);
}

#[test]
fn a_killed_sessions_changes_stay_attributed() {
    let lab = Lab::new();
    let process = Standin::start();
    lab.claude("A").with_env("CLAUDE_PID", process.pid()).edit("a").silent();
    drop(process);
    assert_eq!((lab.claims().len(), lab.changes()), (0, vec!["present a A certain".to_owned()]));
}

#[test]
fn lines_keep_their_owner_through_a_rename() {
    let renames: [fn(&Lab, &Agent); 4] = [
        |_, b| drop(b.shell("mv src lib")),
        |_, b| drop(b.shell("mkdir lib && git mv src/a.mjs lib/")),
        |lab, b| {
            drop(b.around(Agent::patch_call("*** Update File: src/a.mjs\n*** Move to: lib/a.mjs"), || {
                drop(lab.sh("mkdir lib && mv src/a.mjs lib && sed -i s/one/1/ lib/a.mjs"))
            }))
        },
        |lab, _| drop(lab.sh("mv src lib")),
    ];
    for (index, rename) in renames.into_iter().enumerate() {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.edit("src/a.mjs").silent();
        rename(&lab, &b);
        let changes = lab.changes();
        assert!(
            changes.contains(&"present lib/a.mjs A certain".to_owned()) && !changes[0].starts_with("lost"),
            "{index}: {changes:?}"
        );
    }
}

#[test]
fn the_four_states() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    for path in ["a", "b", "c", "d"] {
        a.edit(path).silent();
    }
    a.shell("git commit -qm one a").silent();
    b.replace("b", "by A", "something else");
    lab.sh("rm c");
    let states = lab.elbow("changes --of A --json").rows("changes", &["path", "state"]);
    assert_eq!(states, ["c lost", "d present", "b superseded", "a committed"]);
    assert_eq!(b.elbow("changes --mine --json").rows("changes", &["path"]), ["b"]);
    assert_eq!(lab.elbow("changes --lost --json").rows("changes", &["path"]), ["c"]);
}

#[test]
fn work_committed_on_a_branch_that_was_then_left_is_not_lost() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.prompt().silent();
    a.edit("a").silent();
    a.edit("new").silent();
    a.shell("rm b").silent();
    lab.sh("git switch -qc side && git add -A && git commit -qm kept && git switch -q main");
    a.prompt().silent();
    assert_eq!(lab.elbow("changes --json").rows("changes", &["state"]), ["committed"; 3]);
}

#[test]
fn a_rebase_with_autostash_leaves_owners_as_they_were() {
    let lab = Lab::new();
    lab.sh("git switch -qc ahead && sed -i 1izero a && git commit -qam ahead && git switch -q main");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.shell("git rebase --autostash ahead").silent();
    a.prompt().silent();
    assert_eq!(
        lab.elbow("changes --json").rows("changes", &["state", "session", "added", "deleted"]),
        ["present A 1 0"]
    );
}

#[test]
fn lines_that_return_from_a_stash_are_present_again_and_unsent_news_is_withdrawn() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "one\ntwo", "1").silent();
    a.edit("new").silent();
    b.edit("a");
    a.prompt();
    let before = lab.changes();
    for (stash, pop) in [(None, None), (Some(&b), Some(&b))] {
        stash.map_or_else(|| drop(lab.sh("git stash -u")), |b| drop(b.insist("git stash -u")));
        assert!(lab.changes().contains(&"lost a A certain".to_owned()));
        pop.map_or_else(|| drop(lab.sh("git stash pop")), |b| b.shell("git stash pop").silent());
        assert_eq!(lab.changes(), before);
        a.prompt().silent();
    }
}

#[test]
fn a_session_hears_once_when_a_peer_changes_what_it_has_read() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.read("a").silent();
    b.shell("head -2 b").silent();
    b.edit("a").silent();
    a.edit("b").told("Changed since you saw it: a by codex#B");
    b.edit("a").told("Changed since you saw it: b by claude#A");
    a.prompt().silent();
    a.read("a").silent();
    lab.advance("29m");
    a.prompt().silent();
    lab.advance("2m");
    b.edit("a").silent();
    a.prompt().silent();
}

#[test]
fn after_clear_the_work_is_the_new_sessions() {
    let lab = Lab::new();
    let (window, other_window) = (Standin::start(), Standin::start());
    let [old, new] = ["old", "new"].map(|id| lab.claude(id).with_env("CLAUDE_PID", window.pid()));
    old.edit("a").silent();
    old.edit("b").silent();
    let other = lab.claude("other").with_env("CLAUDE_PID", other_window.pid());
    other.edit("c").silent();
    old.fire("SessionEnd", json!({ "reason": "clear" })).silent();
    new.fire("SessionStart", json!({ "source": "clear" }));
    assert_eq!(lab.changes(), ["present a new certain", "present b new certain", "present c other certain"]);
    new.prompt().silent();
    new.elbow("commit -m kept a").exits(0);
    new.shell("git restore b").silent();
}

#[test]
fn adopt_does_by_hand_what_clear_does_where_the_window_is_known() {
    let lab = Lab::new();
    let (old, new) = (lab.codex("old"), lab.codex("new"));
    old.edit("a").silent();
    new.elbow("adopt codex#old").exits(1).says("still at work");
    new.elbow("adopt nobody").exits(2);
    old.event("Stop").silent();
    new.elbow("adopt codex#old").exits(0).says("1 change");
    assert_eq!(lab.changes(), ["present a new certain"]);
    new.elbow("undo").exits(0);
    assert_eq!(lab.read("a"), START);
}

#[test]
fn hooks_never_touch_the_index_and_store_no_command_line() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    lab.sh("touch b && cp .git/index ../index && ls -i .git/index > ../inode");
    for command in ["API_KEY=hunter2 make", "git reset --hard # hunter2", "git add -A"] {
        b.fire("PreToolUse", Agent::bash(command));
    }
    Ran::of(&mut b.shell_command("elbow changes --diff && elbow preflight --staged")).exits(0);
    lab.sh("cmp .git/index ../index && ls -i .git/index | cmp - ../inode && ! grep -r hunter2 .git/elbow");
}

#[test]
fn a_deletion_that_was_lost_does_not_return_when_its_line_is_reformatted() {
    let lab = Lab::new();
    let (a, _) = lab.pair();
    a.replace("a", "two\n", "").silent();
    lab.sh("git checkout -- a");
    assert_eq!(lab.changes(), ["lost a A certain"]);
    lab.write("a", "one\n  two\nthree\n");
    let changes = lab.changes();
    assert!(changes.len() == 2 && changes.contains(&"lost a A certain".to_owned()), "{changes:?}");
}

#[test]
fn a_committed_change_does_not_return_when_a_formatter_repeats_it() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "two", "  two").silent();
    a.shell("git commit -qam indent");
    lab.write("a", START);
    b.shell("git commit -qam back");
    lab.write("a", "one\n  two\nthree\n");
    assert_eq!(lab.changes(), ["present a null unknown"]);
}
