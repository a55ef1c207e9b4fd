use insta::assert_snapshot;

use crate::common::Lab;

#[test]
fn staged_covers_deletions_and_both_sides_of_a_rename_and_leaves_the_index_alone() {
    let lab = Lab::new();
    lab.run("A", "claim --file a b 'new [1].txt'").exits(0);
    lab.sh("git rm -q a && git mv b 'new [1].txt' && touch src/a.mjs && cp .git/index ../index");
    let staged = lab.try_sh("cd src && elbow preflight --staged --json --session B").exits(1);
    assert_eq!(staged.rows("overlaps", &["pattern"]), ["a", "b", "new [1].txt"]);
    lab.run("A", "preflight --staged").exits(0);
    lab.sh("cmp .git/index ../index");
}

#[test]
fn in_a_pre_commit_hook_it_sees_what_is_really_being_committed() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../w && printf '#!/bin/sh\\nelbow preflight --staged\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit");
    for dir in [".", "../w"] {
        lab.sh(&format!("cd {dir} && elbow claim a --session A && echo x >> a && echo x >> b"));
        lab.try_sh(&format!("cd {dir} && git commit -qam both")).exits(1).says("a was claimed by A");
        lab.sh(&format!("cd {dir} && git add a && git commit -qm one b"));
    }
}

#[test]
fn staged_works_before_the_first_commit() {
    let lab = Lab::empty();
    lab.try_sh("git init -q && touch a && git add a && elbow claim a --session A && elbow preflight --staged").exits(1);
}

#[test]
fn upstream_and_base_cover_only_this_branchs_commits() {
    let lab = Lab::new();
    lab.elbow("preflight --upstream").exits(2).says("no upstream");
    lab.elbow("preflight --base nowhere").exits(2).says("`nowhere` is not a commit");
    lab.elbow("preflight --base=--output=x").exits(2);
    lab.sh("git branch -q --track work && echo x >> b && git commit -qam theirs && git switch -q work && git rm -q a && git commit -qm ours");
    lab.run("A", "claim ./a b").exits(0);
    for source in ["--upstream", "--base main"] {
        assert_eq!(lab.elbow(&format!("preflight {source} --json")).exits(1).rows("overlaps", &["pattern"]), ["a"]);
    }
}

#[test]
fn fail_on_sets_the_least_overlap_that_fails() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    lab.run("A", "log edit b").exits(0);
    for (line, code) in
        [("b", 1), ("b --fail-on hard", 0), ("a --fail-on hard", 1), ("a --fail-on never", 0), ("src", 0)]
    {
        lab.elbow(&format!("preflight {line}")).exits(code);
    }
    assert_snapshot!(lab.elbow("preflight a b").out, @r#"
    a was claimed by A 0 s ago (active 0 s ago).
    b was edited by A 0 s ago (active 0 s ago).
    Lately, A: edit b 0 s ago.
    To reach them: `elbow message A "…"`
    Preflight failed: 2 paths, hard overlap. Do not wait and retry: leave those paths out, or ask the user.
    "#);
}
