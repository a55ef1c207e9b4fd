use std::fs;

use insta::assert_snapshot;

use crate::common::{ELBOW, Lab};

const INIT: &str = "init --client claude --git-hook";

fn hooked() -> Lab {
    let lab = Lab::new();
    lab.elbow(INIT).exits(0).says("Created .git/hooks/pre-commit (git hook)");
    lab.sh("git add . && git commit -qm instructions");
    lab
}

fn add_remote(lab: &Lab) {
    lab.sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin main");
}

fn write_hook(lab: &Lab, stage: &str, text: impl AsRef<[u8]>) {
    lab.write(&format!(".git/hooks/{stage}"), text);
    lab.sh(&format!("chmod 750 .git/hooks/{stage}"));
}

/// The names, modes and contents of all in a folder.
fn listing(lab: &Lab, folder: &str) -> String {
    lab.try_sh(&format!("cd {folder} && ls -l | cut -c1-10 && cksum *")).out
}

#[test]
fn a_commit_under_anothers_claim_is_stopped_in_every_worktree_and_its_holders_is_not() {
    let lab = hooked();
    lab.sh("git worktree add -q ../w");
    for dir in [".", "../w"] {
        lab.sh(&format!("cd {dir} && elbow claim a --session A && echo x >> a && echo x >> b"));
        let stopped = lab.try_sh(&format!("cd {dir} && git commit -qam both")).exits(1);
        assert!(stopped.err.starts_with("a was claimed by A"), "{stopped:?}");
        assert_eq!(lab.try_sh(&format!("cd {dir}/src && git commit -qm other ../b")).exits(0).err, "");
        assert_eq!(lab.try_sh(&format!("cd {dir} && ELBOW_SESSION=A git commit -qam own")).exits(0).err, "");
    }
}

#[test]
fn the_stop_names_the_ways_on_and_each_works() {
    let lab = hooked();
    let (a, b) = lab.pair();
    a.edit("a");
    b.replace("a", "one", "1");
    assert_snapshot!(lab.try_sh("git commit -qam sweep").exits(1).err, @r#"
    a was leased for editing by claude#A 0 s ago (active 0 s ago).
    a was edited by codex#B 0 s ago (active 0 s ago).
    Lately, claude#A: edit a 0 s ago.
    Lately, codex#B: edit a 0 s ago.
    To reach them: `elbow message claude#A "…"`
    a is staged with uncommitted work of codex#B (2 lines).
    a is staged with uncommitted work of claude#A (1 line).
    Elbowroom stopped this commit. Leave those paths out, or commit only your own lines with `elbow commit -m "…"`.
    If that session is you, set ELBOW_SESSION to its name. To commit all the same, set ELBOW_GIT_HOOK=off.
    "#);
    b.elbow("commit -m own").exits(0);
    lab.sh("ELBOW_GIT_HOOK=off git commit -qam rest");
}

#[test]
fn finished_work_stops_another_agent_but_not_a_person_or_its_author() {
    let lab = hooked();
    let agent = lab.claude("A");
    agent.prompt();
    agent.edit("a");
    assert_eq!(agent.shell_with_result("git commit -qam own").1.unwrap().exits(0).err, "");
    agent.edit("b");
    agent.event("Stop");
    lab.try_sh("ELBOW_SESSION=other git commit -qam sweep").exits(1).says("uncommitted work of claude#A");
    lab.try_sh("ELBOW_MODE=enforce git commit -qam reviewed").exits(1);
    let reviewed = lab.try_sh("git commit -qam reviewed").exits(0);
    assert_eq!(reviewed.err, "Elbowroom: this commit has files that were worked on by claude#A.\n");
}

#[test]
fn warn_only_tells_and_off_is_silent() {
    let lab = hooked();
    lab.run("A", "claim a").exits(0);
    lab.try_sh("elbow config mode warn && echo x >> a && git commit -qam one").exits(0).says("worked on by A");
    assert_eq!(lab.try_sh("elbow config mode off && echo x >> a && git commit -qam two").exits(0).err, "");
}

#[test]
fn a_push_is_judged_by_the_commits_that_it_sends() {
    let lab = hooked();
    add_remote(&lab);
    lab.sh("git switch -qc other && echo x >> b && git commit -qam b && git switch -q main");
    lab.sh("git mv a moved && git commit -qm a && echo x >> src/a.mjs && git commit -qam later");
    lab.run("A", "claim ./a").exits(0);
    for push in ["", "origin main:new", "origin 'HEAD@{0 seconds ago}:refs/heads/new'", "--all"] {
        lab.try_sh(&format!("git push -q {push}")).exits(1).says("Elbowroom stopped this push");
    }
    for push in ["origin other", "origin other", "origin :other", "origin origin/main:refs/tags/v1"] {
        assert_eq!(lab.try_sh(&format!("git push -q {push}")).exits(0).err, "");
    }
    lab.elbow("git-hook pre-push").exits(1);
    lab.sh("ELBOW_SESSION=A git push -q");
    lab.elbow("git-hook pre-push").exits(0);
}

#[test]
fn the_users_own_hooks_still_get_their_arguments_their_input_and_the_last_word() {
    for shebang in ["#!/bin/sh -eu\n", "#!/usr/bin/env bash\n", ""] {
        let lab = Lab::new();
        add_remote(&lab);
        write_hook(&lab, "pre-commit", format!("{shebang}exec test ! -e ../veto\n"));
        write_hook(&lab, "pre-push", format!("{shebang}echo \"$1\" > ../given; cat >> ../given; exit 0"));
        lab.elbow(INIT).exits(0).says("Updated .git/hooks/pre-push");
        lab.sh("git push -q");
        assert_eq!(lab.read("../given"), "origin\n");
        lab.try_sh("echo x >> a && touch ../veto && git commit -qam vetoed").exits(1);
        lab.sh("rm ../veto && git commit -qam fine && git branch 'b$(x)' && git push -q --all");
        let (new, old) = (lab.sh("git rev-parse HEAD"), lab.sh("git rev-parse HEAD~"));
        let (new, old, zeros) = (new.trim(), old.trim(), "0".repeat(40));
        let refs =
            format!("refs/heads/main {new} refs/heads/main {old}\nrefs/heads/b$(x) {new} refs/heads/b$(x) {zeros}");
        assert_eq!(lab.read("../given"), format!("origin\n{refs}\n"));
        lab.try_sh("elbow claim a --session A && echo x >> a && git commit -qam claimed").exits(1);
    }
}

#[test]
fn init_twice_doubles_nothing_and_deinit_restores_every_byte() {
    let scripts = ["", "#!/bin/sh", "#!/bin/sh\n", "true", "\n\ntrue\n", "#!/bin/bash\n\n# é\r\ntrue\r\n\n"];
    let preparations = ["true", "rm .git/hooks/*", "rm -r .git/hooks"].map(str::to_owned);
    let write = |script| format!("printf %s '{script}' > .git/hooks/pre-commit && chmod 710 .git/hooks/pre-commit");
    for preparation in preparations.into_iter().chain(scripts.map(write)) {
        let lab = Lab::new();
        lab.sh(&preparation);
        let before = listing(&lab, ".git/hooks");
        lab.elbow(&format!("{INIT} --dry-run")).exits(0).says("Would create .git/hooks/pre-push");
        assert_eq!(listing(&lab, ".git/hooks"), before);
        lab.elbow(INIT).exits(0);
        lab.elbow(INIT).exits(0).says("nothing to change");
        lab.elbow("deinit").exits(0);
        assert_eq!(listing(&lab, ".git/hooks"), before, "{preparation}");
        assert_eq!(lab.repo.join(".git/hooks").exists(), preparation != "rm -r .git/hooks");
    }
}

#[test]
fn lines_added_to_our_script_outlive_deinit_and_unpaired_markers_are_named() {
    let lab = hooked();
    lab.sh(
        "echo 'make lint' >> .git/hooks/pre-commit && cp .git/hooks/pre-push .. && sed -i /:end/d .git/hooks/pre-push",
    );
    lab.elbow("deinit").exits(2).says("pre-push cannot be used");
    lab.sh("cp ../pre-push .git/hooks && elbow deinit");
    assert_eq!(lab.read(".git/hooks/pre-commit"), "#!/bin/sh\nmake lint\n");
}

#[test]
fn hooks_that_others_own_are_left_alone_and_the_line_is_printed() {
    let tool = |text| format!("printf '{text}' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit");
    for (preparation, advice) in [
        ("git config --global core.hooksPath '~/hooks'".to_owned(), "add this line to"),
        ("rm -r .git/hooks && ln -s ~/hooks .git/hooks".to_owned(), "may be shared"),
        ("git config core.hooksPath .husky/_".to_owned(), "add this line to .husky/pre-commit: if command -v elbow"),
        ("ln -s ~/hooks/pre-commit .git/hooks".to_owned(), "is a link"),
        (tool(r"#!/bin/sh\ncall_lefthook run pre-commit\n"), "lefthook owns"),
        (tool(r"#!/bin/sh\n# File generated by pre-commit\n"), "repo: local"),
        (tool(r"#!/usr/bin/env python3\n"), "no shell script"),
        (tool(r"\177ELF\377"), "no shell script"),
        ("echo false > .git/hooks/pre-commit".to_owned(), "Make it executable"),
    ] {
        let lab = Lab::new();
        lab.sh(&format!("mkdir -p ~/hooks .husky/_ && echo true > ~/hooks/pre-commit && {preparation}"));
        let owned =
            || (listing(&lab, "~/hooks"), lab.sh("find .husky"), fs::read(lab.repo.join(".git/hooks/pre-commit")).ok());
        let before = owned();
        lab.elbow(INIT).exits(0).says(advice);
        assert_eq!(owned(), before, "{preparation}");
        lab.elbow("deinit").exits(0);
        assert_eq!(owned(), before, "{preparation}");
    }
}

#[test]
fn the_printed_line_works_and_passes_where_there_is_no_elbow() {
    let lab = Lab::new();
    lab.sh("mkdir ../hooks && git config core.hooksPath ../hooks && elbow claim a --session A && echo x >> a");
    let todo = lab.elbow(&format!("{INIT} --json")).json()["todo"].clone();
    let line = todo.as_array().unwrap().iter().find_map(|step| step.as_str()?.split_once("pre-commit: ")).unwrap().1;
    lab.write("../hooks/pre-commit", format!("#!/bin/sh\n{line}\ntrue\n"));
    lab.try_sh("chmod +x ../hooks/* && git commit -qam x").exits(1).says("claimed by A");
    lab.sh("mkdir ../bin && ln -s $(command -v git) ../bin && PATH=$PWD/../bin git commit -qam x");
    assert!(include_str!("../../../../.pre-commit-hooks.yaml").contains(line));
}

#[test]
fn no_trouble_of_ours_stops_a_commit_or_a_push() {
    for (trouble, remark) in [
        ("rm \"../it's/elbow\"", ""),
        ("rm \"../it's/elbow\" && echo 'exit 2' > \"../it's/elbow\" && chmod +x ../it*/elbow", ""),
        ("rm -r .git/elbow", ""),
        ("echo rubbish > .git/elbow/elbow.db", "is damaged"),
        ("export ELBOW_SESSION=$'a\\tb'", "git goes ahead"),
        ("export ELBOW_NOW=never", "never"),
    ] {
        let lab = Lab::new();
        add_remote(&lab);
        lab.sh(&format!("mkdir \"../it's\" && (ln '{ELBOW}' ../it* || cp '{ELBOW}' ../it*) && ../it*/elbow {INIT}"));
        lab.try_sh("elbow claim a --session A && echo x >> a && git commit -qam x").exits(1);
        let ran = lab.try_sh(&format!("{trouble} && git commit -qam x && git push -q")).exits(0).says(remark);
        assert_eq!(ran.err.is_empty(), remark.is_empty(), "{ran:?}");
    }
}

#[test]
fn a_plain_init_follows_a_moved_binary_and_adds_no_git_hook() {
    let lab = Lab::new();
    lab.elbow("init --client claude").exits(0);
    assert!(!lab.repo.join(".git/hooks/pre-commit").exists());
    lab.elbow(INIT).exits(0);
    let script = lab.read(".git/hooks/pre-commit");
    lab.write(".git/hooks/pre-commit", script.replace("/elbow'", "/gone'"));
    lab.elbow("init --client claude").exits(0).says("Updated .git/hooks/pre-commit");
    assert_eq!(lab.read(".git/hooks/pre-commit"), script);
    Lab::empty().elbow(INIT).exits(2).says("not in git");
}

#[test]
fn a_line_added_by_hand_counts_only_where_git_gets_to_it_and_is_not_doubled() {
    let lab = Lab::new();
    lab.elbow("init --client claude").exits(0);
    write_hook(&lab, "pre-commit", "#!/bin/sh\n# elbow git-hook pre-commit\n");
    assert!(!lab.elbow("doctor").exits(0).out.contains("git hook"));
    for file in [".pre-commit-config.yaml", "lefthook.yml", ".husky/pre-commit"] {
        lab.write(file, "elbow git-hook pre-commit\n");
        lab.elbow("doctor").exits(1).says("Git does not run what is in");
        fs::remove_file(lab.repo.join(file)).unwrap();
    }

    let script = "#!/bin/sh\nelbow git-hook pre-commit\n";
    write_hook(&lab, "pre-commit", script);
    lab.elbow(INIT).exits(0);
    assert_eq!(lab.read(".git/hooks/pre-commit"), script);

    lab.write(".husky/pre-commit", script);
    lab.sh("mkdir .husky/_ && install /dev/null .husky/_/pre-commit && git config core.hooksPath .husky/_");
    assert!(!lab.elbow(INIT).exits(0).says(".husky/pre-push").out.contains(".husky/pre-commit"));
}
