use insta::assert_snapshot;

use crate::START;
use crate::common::{Agent, Lab};

#[test]
fn the_last_turn_is_taken_back_shell_edits_included_and_others_lines_stay() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "one", "first turn").silent();
    a.prompt().silent();
    a.replace("a", "first turn", "second turn").silent();
    a.shell("echo by A >> a; rm b; echo new > c; sh -c \"echo $((1+1)) > d\"").silent();
    b.edit("a");
    let written = lab.read("a");
    a.prompt();

    let undone = a.elbow("undo").exits(0).out;
    assert_snapshot!(undone, @r"
    Took back a (+2 -1, by claude#A).
    Took back b (+0 -3, by claude#A).
    Took back c (+1 -0, by claude#A).
    Took back d (+1 -0, likely by claude#A).
    Put back a (+1 -1, by claude#A).
    To have it again: elbow restore --id 2,3,4,5
    ");
    assert_eq!(
        (lab.read("a"), lab.sh("git status --short")),
        ("first turn\ntwo\nthree\nby B\n".to_owned(), " M a\n".to_owned())
    );
    assert_eq!(lab.changes(), ["present a A certain", "present a B certain"]);
    a.elbow("undo").exits(0).says("nothing uncommitted to take back");

    a.elbow(undone.split("again: elbow ").nth(1).unwrap()).exits(0);
    assert_eq!((lab.read("a"), lab.sh("git status --short")), (written, " M a\n D b\n?? c\n?? d\n".to_owned()));
    a.elbow("undo --all").exits(0);
    assert_eq!((lab.read("a"), lab.sh("git status --short")), (format!("{START}by B\n"), " M a\n".to_owned()));
}

#[test]
fn what_the_turn_removed_of_others_comes_back_as_theirs() {
    let lab = Lab::new();
    lab.sh("echo by hand >> b && echo notes > notes");
    let (a, b) = lab.pair();
    b.edit("a").silent();
    a.replace("a", "by B", "improved");
    a.replace("b", "by hand\n", "");
    a.shell("rm notes");
    a.elbow("undo").exits(0);
    assert_eq!(
        [lab.read("a"), lab.read("b"), lab.read("notes")],
        [format!("{START}by B\n"), format!("{START}by hand\n"), "notes\n".to_owned()]
    );
    assert_eq!(lab.changes(), ["present b null unknown", "present notes null unknown", "present a B certain"]);
}

#[test]
fn a_rename_of_a_file_with_a_peers_lines_is_undone() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.edit("a").silent();
    a.shell("mv a moved");
    a.elbow("undo").exits(0);
    assert_eq!(
        (lab.sh("git status --short"), lab.changes()),
        (" M a\n".to_owned(), vec!["present a B certain".to_owned()])
    );
}

#[test]
fn a_peers_renamed_lines_stay_where_they_are_if_the_old_name_is_taken() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.edit("new").silent();
    a.shell("mv new moved");
    lab.write("new", "something else\n");
    a.elbow("undo").exits(1).says("conflicts");
    assert_eq!(lab.read("moved"), "by B\n");
}

#[test]
fn a_person_can_undo_an_agent_which_is_told_and_can_restore() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    a.edit("b").silent();
    lab.elbow("undo").exits(2).says("--session");
    lab.elbow("undo --of claude#A a").exits(0);
    assert_eq!(lab.sh("git status --short"), " M b\n");
    a.prompt().told("Your uncommitted work was removed: a");
    a.elbow("restore --lost").exits(0);
    assert_eq!(lab.read("a"), format!("{START}by A\n"));
}

#[test]
fn committed_work_is_left_alone_and_staged_work_leaves_the_index() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("b", "two", "draft").silent();
    a.prompt().silent();
    a.replace("b", "draft", "final").silent();
    a.elbow("commit -m b").exits(0);
    a.edit("a").silent();
    a.edit("new").silent();
    b.edit("a");
    lab.sh("git add -A");
    a.elbow("undo").exits(0);
    assert_eq!(lab.sh("git status --short; git show :a; cat b"), format!("M  a\n{START}by B\none\nfinal\nthree\n"));
}

#[test]
fn a_form_that_the_turn_had_changed_comes_back_as_its_authors() {
    let lab = Lab::new();
    lab.write("a", "  one\ntwo\nthree\n");
    let (a, b) = lab.pair();
    a.around(Agent::bash("make format"), || lab.write("a", "one\ntwo\n  three\n"));
    a.elbow("undo").exits(0).says("Put back");
    assert_eq!(lab.read("a"), "  one\ntwo\nthree\n");
    assert_eq!(
        lab.changes().iter().filter(|it| it.starts_with("present")).collect::<Vec<_>>(),
        ["present a null unknown"]
    );
    assert!(!b.shell("git commit -qam all").denied);
}
