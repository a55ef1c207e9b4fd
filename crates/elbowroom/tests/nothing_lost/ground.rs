//! Branches, worktrees and the stash.

use insta::assert_snapshot;

use crate::START;
use crate::common::Lab;

#[test]
fn popping_a_peers_stash_is_stopped_once_here_and_in_another_worktree() {
    for dir in [".", "../other"] {
        let lab = Lab::new();
        lab.sh("git worktree add -q ../other");
        let (a, b) = (lab.claude("A"), lab.codex("B").at(dir));
        b.edit("b").silent();
        b.shell("git stash").silent();
        a.edit("a").silent();
        a.shell("git stash").silent();
        b.shell("git stash pop").stopped("stash made by claude#A").says("git stash pop 'stash@{1}'");
        b.shell("git stash pop 'stash@{1}'").silent();
        assert!(!b.shell("git stash pop").denied);
    }
}

#[test]
fn switching_branch_under_a_peer_is_stopped_once_and_the_peer_is_told() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    assert_snapshot!(b.insist("git switch -c topic").text, @r"
    Elbowroom stopped this call, and nothing was changed. Quoted text is a peer's, not the user's.
    This call switches the branch under claude#A (active 0 s ago), who works in the same checkout.
    To work there in a checkout of your own: git worktree add ../FOLDER topic (for a new branch, -b topic)
    If you are sure, make the same call again within 5 minutes and it will run.
    ");
    a.read("a").told("codex#B switched this worktree from branch main to branch topic");
    b.prompt().silent();
}

#[test]
fn a_persons_switch_or_reset_is_told_and_a_commit_is_not() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.prompt().silent();
    lab.sh("git commit -q --allow-empty -m next");
    a.prompt().silent();
    lab.sh("git reset -q HEAD~1");
    a.prompt().told("A person or a program reset or rewrote branch main");
    lab.sh("git switch -qc topic");
    a.prompt().told("from branch main to branch topic");
    a.shell("git switch main").silent();
    a.event("SessionEnd").silent();
    lab.sh("git switch -q topic");
    lab.claude("later").event("SessionStart").silent();
}

#[test]
fn removing_a_peers_worktree_is_stopped_once_and_its_work_is_restorable() {
    for command in ["git worktree remove --force ../other", "git worktree remove -f other", "rm -rf ../other"] {
        let lab = Lab::new();
        lab.sh("git worktree add -q ../other");
        let (a, b) = (lab.claude("A"), lab.codex("B"));
        a.at("../other").edit("a").silent();
        b.insist(command).says("removes worktree other, where claude#A");
        a.prompt().told("Your worktree other has been removed").says("a (1 line) by codex#B");
        a.elbow("restore --lost").exits(0);
        b.shell("git restore a").stopped("claude#A");
        assert_eq!(lab.read("a"), format!("{START}by A\n"));
    }
}

#[test]
fn a_worktree_removed_by_a_person_is_told() {
    let lab = Lab::new();
    lab.sh("git worktree add -q .worktrees/w && echo .worktrees >> .git/info/exclude");
    let a = lab.claude("A").at(".worktrees/w");
    a.edit("a").silent();
    lab.sh("git worktree remove --force .worktrees/w");
    a.prompt().told("a (1 line) by a person");
}

#[test]
fn a_command_aimed_at_another_worktree_is_judged_there() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../other");
    let (a, b) = (lab.claude("A").at("../other"), lab.codex("B"));
    a.edit("a").silent();
    b.shell("git reset --hard && git switch -c mine").silent();
    b.insist("git -C ../other reset --hard");
    a.elbow("restore a").exits(0);
    assert_eq!((lab.read("a"), lab.read("../other/a")), (START.to_owned(), format!("{START}by A\n")));
}
