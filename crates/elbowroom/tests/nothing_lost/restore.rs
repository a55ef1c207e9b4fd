use insta::assert_snapshot;

use crate::START;
use crate::common::Lab;

#[test]
fn lost_lines_are_merged_into_what_has_been_written_since() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.read("a").silent();
    a.replace("a", "one", "first").silent();
    a.edit("a").silent();
    b.write("a", "one\nsecond\nthree\nby B\n").stopped("claude#A");
    b.write("a", "one\nsecond\nthree\nby B\n");
    a.elbow("restore a").exits(0);
    assert_eq!(lab.read("a"), "first\nsecond\nthree\nby B\nby A\n");
    assert_eq!(lab.changes(), ["present a A certain", "present a B certain"]);
}

#[test]
fn a_conflict_writes_nothing_and_offers_print() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "two", "mine").silent();
    a.edit("b").silent();
    b.insist("git reset --hard");
    b.replace("a", "two", "theirs");
    a.prompt();
    assert_snapshot!(a.elbow("restore --lost").exits(1).out, @r"
    a (+1 -1, by claude#A) conflicts with what is there now. To see the file as it was: elbow restore --id 1 --print
    Nothing was written. Merge those lines by hand, or restore other changes with --id.
    ");
    assert_eq!((lab.read("a"), lab.read("b")), ("one\ntheirs\nthree\n".to_owned(), START.to_owned()));
    assert_eq!(a.elbow("restore a --print").exits(0).out, "one\nmine\nthree\n");
}

#[test]
fn only_the_victims_lines_come_back_and_not_what_the_remover_gave_up() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    let c = lab.claude("C");
    for agent in [&a, &b, &c] {
        agent.edit("a");
    }
    b.insist("git restore a");
    c.elbow("restore --lost").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by C\n"));
    lab.elbow("restore --lost").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by A\nby C\n"));
    b.elbow("restore a").exits(0);
    assert!(lab.read("a").contains("by B"));
}

#[test]
fn several_turns_and_a_deletion_come_back_together() {
    let lab = Lab::new();
    let a = lab.claude("A");
    for (from, to) in [("one\n", "one\nfn f() {\n  draft\n}\n"), ("  draft\n", "  final\n  more\n"), ("three\n", "")] {
        a.prompt().silent();
        a.replace("a", from, to).silent();
    }
    a.shell("rm b").silent();
    let written = lab.read("a");
    lab.sh("git reset -q --hard");
    a.elbow("restore --lost").exits(0);
    assert_eq!((lab.read("a"), lab.sh("git status --short")), (written, " M a\n D b\n".to_owned()));
}

#[test]
fn an_earlier_draft_can_be_had_by_its_id() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.replace("a", "two", "draft").silent();
    a.replace("a", "draft", "final").silent();
    let id = &lab.elbow("changes --json").rows("changes", &["id"])[1];
    a.elbow(&format!("restore --id {id}")).exits(0);
    assert_eq!(lab.read("a"), "one\ndraft\nthree\n");
    a.elbow("restore b").exits(1).says("nothing to restore");
    a.elbow("restore --id 999").exits(2).says("no change 999");
}

#[test]
fn reversing_a_peers_edit_says_what_that_takes_back_and_how_to_have_it_again() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "one", "mine").silent();
    b.change("a", |_| "theirs\ntwo\nthree\nand more\n".to_owned());
    let said = a.elbow("restore --id 1").exits(0).says("That took back a (+2 -1, by codex#B)").out;
    assert_eq!(lab.read("a"), "mine\ntwo\nthree\n");
    a.elbow(said.split("again: elbow ").nth(1).unwrap().lines().next().unwrap()).exits(0);
    assert_eq!(lab.read("a"), "theirs\ntwo\nthree\nand more\n");
}

#[test]
fn work_redone_by_hand_is_no_longer_lost() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    lab.sh("git restore a");
    a.prompt().told("removed");
    a.edit("a").silent();
    assert_eq!(lab.changes(), ["present a A certain"]);
}

#[test]
fn it_never_writes_under_git_or_through_a_link_that_leaves_the_worktree() {
    let lab = Lab::new();
    lab.claude("A").edit("dir/file").silent();
    lab.sh("rm -r dir && elbow changes && ln -s ../home dir");
    let id = &lab.elbow("changes --lost --json").rows("changes", &["id"])[0];
    lab.elbow(&format!("restore --id {id}")).exits(2).says("behind a link");
    for path in ["../home/file", ".git/hooks/pre-commit", "/tmp/elbow-test-escape", "src/../../home/file"] {
        lab.database().execute(&format!("UPDATE changes SET path = ?1 WHERE id = {id}"), [path]).unwrap();
        lab.elbow(&format!("restore --id {id}")).exits(2).says("cannot be written");
    }
    assert_eq!(lab.sh("ls ../home"), "");
}

#[test]
fn outside_git_named_files_are_guarded_and_restorable() {
    let lab = Lab::empty();
    lab.sh("mkdir .elbow && echo old > notes");
    let (a, b) = lab.pair();
    a.edit("notes").silent();
    b.insist("rm notes");
    a.elbow("restore notes").exits(0);
    assert_eq!(lab.read("notes"), "old\nby A\n");
}
