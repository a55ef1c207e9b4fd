use crate::common::{Lab, Ran};

#[test]
fn one_file_has_one_name() {
    let lab = Lab::new();
    lab.sh(
        "ln -s src/auth door && ln -s door/login.ts alias && ln -s src/auth/unborn.ts dangling && ln -s repo ../outer",
    );
    lab.run("A", "claim --file src/auth/login.ts src/auth/unborn.ts").exits(0);
    let absolute = lab.repo.join("src/auth/login.ts");
    let spellings =
        ["door/login.ts", "alias", "door/../auth/login.ts", "no/../src//auth/./login.ts", "../outer/alias", "dangling"];
    for (index, spelling) in spellings.into_iter().chain(absolute.to_str()).enumerate() {
        lab.codex(&format!("B{index}")).announce(spelling).told("leased by A");
        lab.run("C", &format!("claim --file {spelling}")).exits(1);
    }
    assert_eq!(lab.tier("'door/*.ts'"), "hard");
    lab.sh("cd src && elbow claim '*.mjs' --session D");
    assert_eq!(lab.claims()[0], "area src/*.mjs D");

    lab.sh("ln -s loop loop");
    lab.claude("B").announce("loop").silent();
}

#[test]
fn case_and_unicode_form_matter_only_where_the_file_system_says_so() {
    let lab = Lab::new();
    if !lab.repo.join(".GIT").exists() {
        lab.run("A", "claim --file Notes.txt").exits(0);
        lab.run("B", "claim --file notes.txt").exits(0);
        // This is what a file system that ignores case is recognised by.
        lab.sh("ln -s .git .GIT");
    }
    lab.run("A", "claim --file Caf\u{e9}.txt").exits(0);
    lab.run("A", "claim 'SRC/*.MJS'").exits(0);
    lab.run("B", "claim --file CAFE\u{301}.TXT").exits(1);
    lab.claude("B").announce("src/a.mjs").told("claimed by A");
}

#[test]
fn another_worktree_is_information_only_but_shares_the_marker() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../feature && elbow config mode enforce");
    lab.claude("A").elbow("claim src --repo").exits(0);
    lab.claude("A").edit("a").silent();
    let b = lab.codex("B").at("../feature");
    let check = b.elbow("check src/a.mjs --json").exits(0);
    assert_eq!(
        (check.json()["tier"].as_str(), check.rows("overlaps", &["same_worktree"])),
        (Some("clear"), vec!["false".to_owned()])
    );
    b.edit("a").told("claude#A in the main worktree");
    b.elbow("claim src").exits(0);
    b.elbow("claim --repo").exits(1);
    assert_eq!(lab.claims()[3..], ["file a A", "file a B"]);
}

#[test]
fn a_write_into_a_nested_worktree_is_judged_there() {
    let lab = Lab::new();
    lab.sh("git worktree add -q .claude/worktrees/w && elbow config mode enforce");
    lab.run("main", "claim .").exits(0);
    lab.claude("A").at(".claude/worktrees/w").edit("a").told("in the main worktree");
    lab.claude("B").edit(".claude/worktrees/w/a").stopped("a was leased for editing by claude#A");
    assert!(!lab.claude("B").edit(".claude/worktrees/w/b").denied);
}

#[test]
fn worktrees_of_a_bare_repository_share_its_store() {
    let lab = Lab::new();
    lab.sh(
        "git clone -q --bare . ../hub.git && cd ../hub.git && git worktree add -q ../one && git worktree add -q two",
    );
    lab.sh("cd ../one && elbow claim --repo --file a --session A");
    lab.try_sh("cd ../hub.git/two && elbow claim --repo --session B").exits(1);
    lab.try_sh("cd ../hub.git/two && elbow claim --file a --session B").exits(0).says("in worktree one");
    lab.try_sh("cd ../hub.git && elbow owners").exits(0).says("repo");
    lab.try_sh("cd ../hub.git && elbow claim --file a --session C").exits(2).says("not in a worktree");
}

#[test]
fn a_submodules_file_has_one_name_from_either_side() {
    let lab = Lab::new();
    lab.sh("git clone -q . ../library && git submodule -q add ../library vendor/lib && git commit -qm library");
    lab.run("A", "claim vendor").exits(0);
    lab.codex("B").at("vendor/lib").edit("a").told("vendor/lib/a is inside vendor");
    assert_eq!(lab.tier("a"), "clear");
    lab.claude("C").edit("vendor/lib/a").told("codex#B");
    lab.try_sh("cd vendor/lib && git add a && elbow preflight --staged").exits(1).says("vendor/lib/a");
    lab.codex("B").event("SessionEnd").silent();
    assert_eq!(lab.claims(), ["area vendor A"]);
}

#[test]
fn an_edit_in_another_repository_is_judged_by_that_repositorys_store() {
    let lab = Lab::new();
    lab.sh("git clone -q . ../other && cd ../other && elbow claim a --session A");
    lab.claude("B").edit("../other/a").told("claimed by A");
    lab.claude("C").at("..").edit("other/a").told("claimed by A");
    lab.claude("B").edit("../home/notes").silent();
    lab.claude("B").edit(".git/info/exclude").silent();
    assert!(lab.claims().is_empty());
}

#[test]
fn a_folder_outside_git_works_once_it_is_marked() {
    let lab = Lab::empty();
    lab.run("A", "claim ./a").exits(2).says("elbow init");
    lab.claude("B").edit("docs/a").silent();
    assert_eq!(lab.sh("ls -A"), "docs\n");

    lab.sh("mkdir .elbow && cd docs && elbow claim a --session A");
    lab.claude("B").edit("docs/a").told("claimed by A");
    lab.elbow("preflight --staged").exits(2).says("not in git");
}

#[test]
fn elbow_home_moves_the_store() {
    let lab = Lab::new();
    let elsewhere = |line| Ran::of(lab.elbow_command(line).env("ELBOW_HOME", lab.dir.join("kept/here")));
    elsewhere("claim a --session A").exits(0);
    elsewhere("check a").exits(1);
    assert!(!lab.store().exists() && lab.dir.join("kept/here/elbow.db").exists());
}

#[test]
fn claims_survive_a_move_of_the_repository_and_git_clean() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    lab.try_sh("git clean -ffdx && mv ../repo ../moved && elbow check a").exits(1).says("claimed by A");
}
