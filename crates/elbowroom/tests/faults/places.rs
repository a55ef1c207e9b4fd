//! Repositories and worktrees that are moved, copied or deleted.

use crate::common::{Lab, Standin};
use crate::{START, lose_work};

#[test]
fn in_a_moved_repository_all_is_as_it_was() {
    for shift in ["mv ../repo ../moved", "cp -R ../repo ../moved && rm -rf ../repo"] {
        let mut lab = Lab::new();
        let (a, _) = lab.pair();
        lose_work(&lab, &a);
        a.edit("b").silent();
        a.elbow("claim --resource db").exits(0);
        lab.sh(shift);
        lab.repo = lab.dir.join("moved");
        let (a, b) = lab.pair();
        b.elbow("claim --resource db").exits(1);
        b.shell("git restore b").stopped("claude#A");
        a.elbow("restore --lost").exits(0);
        assert_eq!(lab.changes(), ["present a A certain", "present b A certain"]);
    }
}

#[test]
fn a_copy_keeps_the_work_and_the_board_but_nobody_is_at_work_in_it() {
    let (mut lab, process) = (Lab::new(), Standin::start());
    let a = lab.claude("A").with_env("CLAUDE_PID", process.pid());
    lose_work(&lab, &a);
    a.edit("b").silent();
    a.elbow("item add Task --key task").exits(0);
    a.elbow("claim task").exits(0);
    lab.sh("cp -R ../repo ../copy");
    let (original, before) = (lab.repo.clone(), lab.dump());

    lab.repo = lab.dir.join("copy");
    lab.advance("1s");
    let b = lab.codex("B");
    b.event("SessionStart");
    b.shell("git switch -c experiment").silent();
    b.shell("git restore b").told("written by claude#A");
    b.elbow("claim task").exits(0);
    b.elbow("restore a").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by A\n"));

    lab.repo = original;
    assert_eq!((lab.dump(), lab.read("a")), (before, START.to_owned()));
    lab.codex("C").shell("git restore b").stopped("claude#A");
}

#[test]
fn a_worktree_that_was_moved_by_hand_has_lost_nothing() {
    for (from, to) in [("../other", "../moved"), (".trees/other", ".trees/moved")] {
        let lab = Lab::new();
        lab.sh(&format!("echo .trees >> .git/info/exclude && git worktree add -q {from}"));
        lab.claude("A").at(from).edit("a").silent();
        lab.sh(&format!("mv {from} {to}"));
        let (a, b) = (lab.claude("A").at(to), lab.codex("B"));
        b.prompt().silent();
        a.prompt().silent();
        b.prompt().silent();
        a.edit("a").silent();
        b.at(to).shell("git restore a").stopped("a (2 lines)");
    }
}

#[test]
fn worktrees_inside_a_moved_repository_are_whole_once_git_has_repaired_them() {
    let mut lab = Lab::new();
    lab.sh("echo .trees >> .git/info/exclude && git worktree add -q .trees/w");
    lab.claude("A").at(".trees/w").edit("a").silent();
    lab.sh("mv ../repo ../moved");
    lab.repo = lab.dir.join("moved");
    let (a, b) = (lab.claude("A").at(".trees/w"), lab.codex("B"));
    b.prompt().silent();
    lab.sh("git worktree repair .trees/w");
    a.prompt().silent();
    b.at(".trees/w").shell("git restore a").stopped("claude#A");
}

#[test]
fn a_deleted_worktrees_work_comes_back_whatever_takes_its_name() {
    for then in ["true", "git worktree prune", "git worktree prune && git worktree add -q ../other other"] {
        let lab = Lab::new();
        lab.sh("git worktree add -q ../other");
        let a = lab.claude("A").at("../other");
        a.edit("a").silent();
        a.write("new", "fresh\n").silent();
        lab.sh(&format!("rm -rf ../other && {then}"));
        let there = if then.contains("add") { "../other" } else { "." };
        lab.sh(&format!("cd {there} && elbow restore --lost"));
        assert_eq!(lab.sh(&format!("cd {there} && cat a new")), format!("{START}by A\nfresh\n"), "{then}");
    }
}

#[test]
fn a_hook_from_a_deleted_worktree_blocks_nothing_and_makes_nothing() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../other");
    let a = lab.claude("A").at("../other");
    a.edit("a").silent();
    lab.sh("rm -rf ../other");
    a.prompt().silent();
    a.announce("a").silent();
    assert!(!lab.dir.join("other").exists());
}
