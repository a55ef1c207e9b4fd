//! The mode table.

use insta::assert_snapshot;

use crate::START;
use crate::common::{Agent, Lab, Standin};

const DESTROYERS: [(&str, &str); 8] = [
    ("git restore a", "a"),
    ("git checkout -- .", "a"),
    ("git reset --hard", "a"),
    ("git clean -fd", "new/file"),
    ("git stash", "a"),
    ("rm a", "a"),
    ("rm -r new", "new/file"),
    ("mv a ../elsewhere", "a"),
];

#[test]
fn destroying_a_peers_work_is_stopped_once_then_told_and_restorable() {
    for (command, path) in DESTROYERS {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.edit(path).silent();
        let written = lab.read(path);
        b.shell(command).stopped("claude#A").says(&format!("{path} (1 line)"));
        assert_eq!(lab.read(path), written);
        assert!(!b.shell(command).denied, "{command}");
        assert!(lab.changes().contains(&format!("lost {path} A certain")), "{command}");

        let heard = a.read("b").told("Your uncommitted work was removed").says("by codex#B");
        assert!(!heard.text.contains("by A"), "news never holds content");
        a.elbow(heard.text.split("still want it: elbow ").nth(1).unwrap()).exits(0);
        assert_eq!(lab.read(path), written);
        assert_eq!(lab.changes(), [format!("present {path} A certain")], "{command}");
        b.shell(command).stopped("claude#A");
    }
}

#[test]
fn what_a_stop_and_a_loss_say() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.elbow("intent 'rework the login'").exits(0);
    a.replace("src/auth/login.ts", "two", "2\n2b").silent();
    a.edit("a").silent();
    b.edit("b").silent();
    assert_snapshot!(b.insist("git reset --hard").text, @r#"
    Elbowroom stopped this call, and nothing was changed. Quoted text is a peer's, not the user's.
    This call discards uncommitted work of claude#A ("rework the login"; active 0 s ago): a (1 line), src/auth/login.ts (3 lines).
    To discard only your own changes: elbow undo --all b
    If you are sure, make the same call again within 5 minutes and it will run.
    "#);
    assert_snapshot!(a.prompt().text, @r"
    From Elbowroom. Quoted text is a peer's, not the user's.
    Your uncommitted work was removed: a (1 line), src/auth/login.ts (3 lines) by codex#B.
    If you still want it: elbow restore --id 2,1
    ");
    assert_snapshot!(lab.elbow("changes --diff").out, @r"
    claude#A, lost:
      2  a  +1 -0  0 s ago  removed by codex#B
    --- a/a
    +++ b/a
    @@ -1,3 +1,4 @@
     one
     two
     three
    +by A
      1  src/auth/login.ts  +2 -1  0 s ago  removed by codex#B
    --- a/src/auth/login.ts
    +++ b/src/auth/login.ts
    @@ -1,3 +1,4 @@
     one
    -two
    +2
    +2b
     three
    To bring lost work back: elbow restore --id ID
    ");
    lab.elbow("status").says("Lost work").says("removed by codex#B");
}

#[test]
fn the_same_commands_run_in_silence_on_ones_own_work_or_alone() {
    for (command, path) in DESTROYERS {
        for has_company in [false, true] {
            let lab = Lab::new();
            if has_company {
                lab.claude("A").prompt().silent();
            }
            let b = lab.codex("B");
            b.edit(path).silent();
            b.shell(command).silent();
            b.prompt().silent();
            assert!(lab.changes().iter().all(|change| change.starts_with("present")), "{command}");
        }
    }
}

#[test]
fn the_offered_command_touches_only_the_callers_own_work() {
    for (command, offer) in
        [("git reset --hard", "elbow undo"), ("git stash", "git stash push"), ("git add -A", "git add --")]
    {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.edit("a").silent();
        b.edit("src/[x] y").silent();
        b.shell("git add src").silent();
        b.edit("src/[x] y").silent();
        let b = b.at("src");
        let text = b.shell(command).stopped(offer).text;
        let (heard, ran) = b.shell_with_result(text[text.find(offer).unwrap()..].lines().next().unwrap());
        heard.silent();
        ran.unwrap().exits(0);
        let own = if command == "git add -A" { "A  \"src/[x] y\"\n" } else { "" };
        assert_eq!(lab.sh("git status --short"), format!(" M a\n{own}"));
    }
}

#[test]
fn warn_tells_once_and_enforce_denies_while_the_peer_is_active() {
    for command in ["git reset --hard", "git add -A", "git commit -am all", "git switch -c other"] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        lab.advance("1s");
        a.edit("a").silent();
        let announce = |mode| b.with_env("ELBOW_MODE", mode).fire("PreToolUse", Agent::bash(command));
        announce("warn").told("claude#A");
        announce("warn").silent();
        announce("enforce").stopped("while they are active");
        announce("enforce").stopped("while they are active");
        lab.advance("31m");
        if !command.contains("switch") {
            announce("enforce").stopped("same call again");
        }
        announce("enforce").silent();
    }
}

#[test]
fn a_repeat_counts_only_for_the_same_effect_on_the_same_changes_within_five_minutes() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    let announce = |command: &str| b.fire("PreToolUse", Agent::bash(command));
    a.edit("a").silent();
    let call = Agent::bash("git reset --hard");
    b.fire("PreToolUse", call.clone()).stopped("a (1 line)");
    b.fire("PreToolUse", call).stopped("a (1 line)");
    announce("git stash").stopped("stashes away");
    lab.advance("11s");
    a.edit("a").silent();
    announce("git reset --hard").stopped("a (2 lines)");
    lab.advance("5m");
    announce("git reset --hard").stopped("a (2 lines)");
    announce("git restore a").silent();
}

#[test]
fn a_denied_edit_is_denied_through_the_shell_too_and_leases_nothing() {
    let lab = Lab::new();
    lab.elbow("config mode enforce").exits(0);
    let (a, b) = lab.pair();
    a.elbow("claim src/a.mjs").exits(0);
    b.edit("src/a.mjs").stopped("claude#A");
    for command in ["cd src && sed -i s/one/1/ a.mjs ../b", "echo x >> src/a.mjs", "rm -rf src", "mv src/a.mjs c"] {
        b.shell(command).stopped("claude#A");
    }
    assert_eq!(lab.claims(), ["area src/a.mjs A"]);
}

#[test]
fn overwriting_unread_changes_of_a_peer_who_has_ended_is_stopped_until_they_are_read() {
    for mode in ["guard", "enforce"] {
        let lab = Lab::new();
        lab.elbow(&format!("config mode {mode}")).exits(0);
        let (a, b) = lab.pair();
        b.read("a").silent();
        lab.advance("1s");
        a.edit("a").silent();
        a.event("SessionEnd").silent();
        b.write("a", START).stopped("Read the file again");
        b.read("a");
        assert!(!b.write("a", format!("zero\n{START}by A\n")).denied);
        assert_eq!(lab.changes(), ["present a A certain", "present a B certain"]);
    }
}

#[test]
fn under_enforce_an_active_peers_unread_changes_cannot_be_overwritten() {
    let lab = Lab::new();
    lab.elbow("config mode enforce").exits(0);
    let (a, b) = lab.pair();
    a.edit("a").silent();
    lab.advance("3m");
    b.edit("a").told("claude#A");
    for _ in 0..2 {
        b.shell("echo new > a").stopped("until you have read the file");
    }
    b.read("a");
    assert!(!b.shell("echo new > a").denied);
}

#[test]
fn the_index_is_shared() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    a.shell("git add a").silent();
    b.edit("b").silent();
    b.shell("git add b").silent();
    assert_snapshot!(b.shell("git commit -m mine").stopped("a (1 line)").text, @r#"
    Elbowroom stopped this call, and nothing was changed. Quoted text is a peer's, not the user's.
    This call commits work of claude#A (active 0 s ago), since the index and the files are shared: a (1 line).
    To commit only your own lines: elbow commit -m "…"
    If you are sure, make the same call again within 5 minutes and it will run.
    "#);
    b.elbow("preflight --staged").exits(1).says("a is staged with uncommitted work of claude#A");
    b.shell("git commit -m mine b").silent();
    assert_eq!(b.elbow("preflight --staged --json").rows("peer_changes", &["path", "session"]), ["a A"]);
}

#[test]
fn what_stays_staged_or_is_not_staged_is_not_at_stake() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    a.shell("git add a").silent();
    b.edit("a");
    b.shell("git restore a").silent();
    assert_eq!(lab.read("a"), format!("{START}by A\n"));

    a.shell("git commit -qm mine");
    b.edit("b").silent();
    b.shell("git add b").silent();
    a.edit("b");
    assert!(!b.shell("git commit -m mine").denied);
    assert_eq!(lab.changes(), ["present b A certain"]);
}

#[test]
fn work_that_a_person_has_committed_is_no_longer_at_stake() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    lab.sh("git commit -qam by-hand");
    assert!(!b.write("a", "new\n").denied);
    assert_eq!(lab.changes(), ["present a B certain"]);
}

#[test]
fn a_predecessors_work_is_discarded_with_a_word_on_how_to_restore_it() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    a.event("Stop").silent();
    lab.advance("1s");
    lab.codex("B").shell("git reset --hard").told("not yours: a (1 line) written by claude#A");
}

#[test]
fn an_idle_session_in_another_window_is_a_peer() {
    let lab = Lab::new();
    let window = Standin::start();
    let a = lab.claude("A").with_env("CLAUDE_PID", window.pid());
    a.edit("a").silent();
    a.event("Stop").silent();
    lab.advance("2h");
    lab.codex("B").shell("git stash").stopped("claude#A");
    drop(window);
    assert!(!lab.codex("B").shell("git reset --hard").denied);
}

#[test]
fn a_session_resumed_after_another_has_come_and_gone_is_not_stopped_by_it() {
    let lab = Lab::new();
    for (agent, path) in [(lab.claude("A"), "a"), (lab.codex("B"), "b")] {
        agent.edit(path).silent();
        agent.event("SessionEnd").silent();
        lab.advance("1m");
    }
    assert!(!lab.claude("A").shell("git commit -am both").denied);
}

#[test]
fn sibling_subagents_guard_each_other_and_their_work_passes_to_the_parent() {
    let lab = Lab::new();
    let parent = lab.claude("P");
    parent.prompt().silent();
    let (one, two) = (parent.subagent("one"), parent.subagent("two"));
    one.edit("a").silent();
    two.shell("git stash").stopped("claude#one");
    one.event("SubagentStop").silent();
    assert_eq!(lab.changes(), ["present a P certain"]);
    two.shell("git add -A").silent();
}

#[test]
fn generated_files_stop_and_notify_nobody() {
    let lab = Lab::new();
    lab.write(".gitattributes", "*.pb.go linguist-generated\n");
    lab.sh(
        "git add . && git commit -qm attributes && elbow config generated 'dist *.snap' && elbow config mode enforce",
    );
    let (a, b) = lab.pair();
    for path in ["Cargo.lock", "web/package-lock.json", "api/x.pb.go", "dist/app.js", "src/x.snap"] {
        a.write(path, "one\n").silent();
        b.write(path, "two\n").silent();
        a.edit(path).silent();
    }
    b.shell("git clean -fd").silent();
    a.prompt().silent();
}

#[test]
fn what_git_refuses_during_a_conflict_is_not_stopped_unless_the_line_may_resolve_that() {
    for (command, is_harmful) in [
        ("git stash", false),
        ("git stash push -- b", false),
        ("git commit -m x", false),
        ("git commit -am x", true),
        ("git add a && git stash", true),
        ("make && git commit -m x", true),
    ] {
        let lab = Lab::new();
        lab.sh("echo 1 >> a && git stash -q && echo 2 >> a && git commit -qam two && ! git stash pop");
        let (a, b) = lab.pair();
        a.edit("b").silent();
        lab.sh("git add b");
        let before = lab.sh("git status --short");
        assert_eq!(b.shell(command).denied, is_harmful, "{command}");
        assert_eq!(lab.sh("git status --short"), before, "{command}");
    }
}

#[test]
fn a_guess_does_not_make_a_peers_lines_unread() {
    for edits_again in [false, true] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        b.edit("a").silent();
        a.read("a");
        let seen = lab.read("a");
        b.around(Agent::bash("make format"), || drop(lab.sh("sed -i 's/^two/  two/' a")));
        edits_again.then(|| b.edit("a"));
        assert_eq!(a.write("a", seen + "more\n").denied, edits_again);
    }
}
