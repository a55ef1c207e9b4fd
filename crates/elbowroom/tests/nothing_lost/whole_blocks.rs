//! What is committed, undone or restored is still whole code, however a diff could pair its lines.

use fastrand::Rng;

use crate::START;
use crate::common::Lab;

fn function(name: &str) -> String {
    format!("#[test]\nfn {name}() {{\n    setup();\n    if ready() {{\n        {name}_check();\n    }}\n}}\n")
}

fn file<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    names.into_iter().map(|name| function(name.as_ref())).collect::<Vec<_>>().join("\n")
}

fn committed(text: &str) -> Lab {
    let lab = Lab::new();
    lab.write("m", text);
    lab.sh("git add m && git commit -qm m");
    lab
}

#[test]
fn functions_inserted_anywhere_by_two_authors_separate() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let mut names = vec!["old1".to_owned(), "old2".to_owned()];
        let lab = committed(&file(&names));
        let (a, b) = lab.pair();
        for step in 0..5 {
            let (agent, prefix) = if step == 0 || (step > 1 && random.bool()) { (&a, "a") } else { (&b, "b") };
            names.insert(random.usize(..=names.len()), format!("{prefix}{step}"));
            agent.change("m", |_| file(&names));
        }
        let without = |prefix| file(names.iter().filter(|name| !name.starts_with(prefix)));
        // Which of two neighbours owns the blank line between them cannot be told.
        let bare = |text: String| text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        let is = |text: String, expected: String| assert_eq!(bare(text), bare(expected), "seed {seed}: {names:?}");
        match seed % 3 {
            0 => {
                a.elbow("commit -m a").exits(0);
                is(lab.sh("git show HEAD:m"), without('b'));
                b.elbow("commit -m b").exits(0);
                assert_eq!(lab.sh("git status --short"), "");
            }
            1 => {
                a.elbow("undo").exits(0);
                is(lab.read("m"), without('a'));
            }
            _ => {
                lab.sh("git restore m");
                a.elbow("restore m").exits(0).says("Still lost");
                is(lab.read("m"), without('b'));
                b.elbow("restore m").exits(0);
                assert_eq!(lab.read("m"), file(&names));
            }
        }
    }
}

#[test]
fn a_sole_authors_commit_is_the_worktree_and_its_undo_is_head_however_blocks_were_moved() {
    for seed in 0..16 {
        let mut random = Rng::with_seed(seed);
        let mut names = ["a", "b", "c", "d", "e"];
        let lab = committed(&format!("top\n\n{}", file(names)));
        let (a, b) = lab.pair();
        for _ in 0..3 {
            random.shuffle(&mut names);
            a.change("m", |_| format!("top\n\n{}", file(names)));
            a.prompt();
        }
        if seed % 4 >= 2 {
            // HEAD moves under the shuffled file, by a commit of which nothing is known.
            lab.sh(
                "cp m ../m && git show HEAD:m | sed s/top/TOP/ > m && git commit -qam top && sed s/top/TOP/ ../m > m",
            );
            b.prompt();
        }
        let ran = a.elbow(if seed % 2 == 0 { "commit -m all" } else { "undo --all" });
        assert_eq!(lab.sh("git diff HEAD"), "", "seed {seed}: {ran:?}");
    }
}

#[test]
fn lines_that_build_on_a_peers_wait_for_them_and_then_both_commits_are_whole() {
    for (base, by_a, by_b) in [
        ("old\n", "old\nfn x() {\n    one();\n}\n", "old\nfn x() {\n    one();\n    two();\n}\n"),
        ("old\n", "old\nfn x() {\n    one();\n}\n", "old\nfn x() {\n    other();\n}\n"),
        ("{\n \"a\": 1\n}\n", "{\n \"a\": 1,\n \"b\": 2\n}\n", "{\n \"a\": 1,\n \"b\": 2,\n \"c\": 3\n}\n"),
        ("start()\n", "start()\nrun()\n", "start()\ntry:\n    run()\nexcept E:\n    pass\n"),
        ("x = 1\n", "x = limit + 1\n", "x = limit - 1\n"),
    ] {
        let lab = committed(base);
        let (a, b) = lab.pair();
        a.change("m", |_| by_a.to_owned());
        b.change("m", |_| by_b.to_owned());
        b.elbow("commit -m b").exits(1).says("claude#A, who must commit first");
        a.elbow("commit -m a").exits(0);
        b.elbow("commit -m b").exits(0);
        assert_eq!(lab.sh("git show HEAD~1:m HEAD:m; git status --short"), format!("{by_a}{by_b}"));
    }
}

#[test]
fn replaced_lines_in_a_peers_new_file_are_committed_without_the_peers() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("new");
    b.edit("new");
    a.replace("new", "by B", "something else");
    b.elbow("commit -m b").exits(0);
    assert_eq!(lab.sh("git show HEAD:new"), "by B\n");
}

#[test]
fn a_line_under_a_signature_that_a_peer_reworded_is_committed() {
    let lab = committed("fn x() {\n    one();\n}\n");
    let (a, b) = lab.pair();
    a.replace("m", "fn x", "pub fn x");
    b.replace("m", "}", "    two();\n}");
    b.elbow("commit -m b").exits(0);
}

#[test]
fn two_authors_lines_that_a_formatter_joins_are_committed_in_turn() {
    let lab = committed("call(\n    one,\n);\n");
    let (a, b) = lab.pair();
    a.replace("m", "    one", "    aaa,\n    one");
    b.replace("m", ");", "    bbb,\n);");
    lab.write("m", "call(aaa, one, bbb);\n");
    b.elbow("commit -m b").exits(1).says("claude#A");
    a.elbow("commit -m a").exits(0);
    assert_eq!(lab.sh("git show HEAD:m"), "call(\n    aaa,\n    one,\n);\n");
}

#[test]
fn a_rename_does_not_commit_a_peers_deletion() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "two", "2");
    b.shell("git mv a moved");
    b.elbow("commit -m b").exits(1).says("claude#A");
    a.elbow("commit -m a").exits(1).says("codex#B");
}

#[test]
fn lines_are_their_authors_again_when_their_commit_is_reset() {
    let lab = Lab::new();
    let (a, _) = lab.pair();
    a.edit("a");
    a.elbow("commit -m early").exits(0);
    a.shell("git reset --soft HEAD~1");
    assert_eq!(lab.changes(), ["present a A certain"]);
}

#[test]
fn a_file_that_became_a_folder_is_undone() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.shell("rm a && mkdir -p a/deep && echo new > a/deep/file").silent();
    a.elbow("undo").exits(0);
    assert_eq!(lab.read("a"), START);
}

#[test]
fn a_lone_agent_hears_of_a_persons_unread_edit_that_it_overwrote_but_not_of_a_conflict_that_it_resolved() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.read("a").silent();
    lab.sh("echo by hand >> a");
    a.write("a", "rewritten\n").told("written by a person");

    lab.sh("git commit -qam one && git switch -qc side HEAD~1 && echo side > a && git commit -qam side && git switch -q main");
    lab.try_sh("git merge side").exits(1);
    a.write("a", "resolved\n").silent();
}
