use insta::assert_snapshot;

use crate::START;
use crate::common::{Lab, Ran};

fn hook(lab: &Lab, name: &str, body: &str) {
    lab.write(&format!(".git/hooks/{name}"), format!("#!/bin/sh\n{body}\n"));
    lab.sh(&format!("chmod +x .git/hooks/{name}"));
}

#[test]
fn adjacent_appends_by_two_authors_separate() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    for agent in [&a, &b, &a, &b] {
        agent.edit("a");
    }
    b.shell("sh -c \"echo $((1+1)) > report\"");
    assert_eq!(b.elbow("commit -m mine --json").exits(0).rows("left_out", &["path"]), ["report"]);
    assert_eq!(lab.sh("git show HEAD:a; git status --short"), format!("{START}by B\nby B\n M a\n?? report\n"));
    assert_eq!(lab.read("a"), format!("{START}by A\nby B\nby A\nby B\n"));
    assert_eq!(lab.changes(), ["present a A certain", "present report B likely"]);

    b.elbow("commit -m again").exits(1).says("Name it to include it");
    b.elbow("commit -m report report").exits(0);
    a.elbow("commit -m theirs").exits(0);
    assert_eq!(lab.sh("git status --short; git log --format=%s"), "theirs\nreport\nmine\nstart\n");
}

#[test]
fn functions_that_start_and_end_alike_stay_whole() {
    let lab = Lab::new();
    let function = |name: &str| format!("#[test]\nfn {name}() {{\n    check();\n}}\n\n");
    lab.write("tests.rs", function("old"));
    lab.sh("git add . && git commit -qm tests");
    let (a, b) = lab.pair();
    a.change("tests.rs", |text| text + &function("alpha")).silent();
    b.change("tests.rs", |_| function("old") + &function("beta") + &function("alpha"));
    b.elbow("commit -m beta").exits(0);
    assert_eq!(lab.sh("git show HEAD:tests.rs"), function("old") + &function("beta"));
    a.elbow("commit -m alpha").exits(0);
    assert_eq!(lab.sh("git status --short"), "");
}

#[test]
fn no_later_commit_undoes_an_earlier_one() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    b.edit("b").silent();
    a.edit("new").silent();
    a.shell("git add new && git commit -qm new").silent();
    b.elbow("commit -m b").exits(0);
    lab.sh("echo by hand >> a && git add a && git commit -qm a");
    assert_eq!(lab.sh("git log --format= --name-status -3; git status --short"), "M\ta\nM\tb\nA\tnew\n");
}

#[test]
fn what_others_have_staged_stays_staged() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.replace("a", "one", "1").silent();
    a.edit("new").silent();
    a.shell("git add -A").silent();
    b.replace("a", "two", "2");
    b.shell("rm b");
    b.elbow("commit -m mine").exits(0);
    assert_eq!(lab.sh("git show HEAD:a :a; git status --short"), "one\n2\nthree\n1\n2\nthree\nM  a\nA  new\n");
}

#[test]
fn lines_that_replace_a_peers_uncommitted_lines_are_refused_by_name() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.replace("a", "by A", "reworded");
    b.edit("b");
    assert_snapshot!(b.elbow("commit -m mine").exits(1).out, @r"Nothing was committed: your lines in a replace or lie within uncommitted lines of claude#A, who must commit first. Name your other files, or agree to commit this one whole: git commit -- a");
    b.elbow("commit -m mine b").exits(0);
}

#[test]
fn it_is_refused_during_a_merge_rebase_cherry_pick_or_revert() {
    for operation in ["merge", "rebase", "cherry-pick", "revert"] {
        let lab = Lab::new();
        lab.sh("git switch -qc side && echo side > b && git commit -qam side && git switch -q main && echo main > b && git commit -qam main");
        lab.try_sh(&format!("git {operation} side")).exits(1);
        lab.claude("A").edit("a");
        lab.claude("A").elbow("commit -m mine").exits(1).says(&format!("a {operation} is in progress"));
    }
}

#[test]
fn the_users_hooks_run_and_can_refuse() {
    let lab = Lab::new();
    hook(&lab, "pre-commit", "git diff --cached --name-only; test ! -e ../veto");
    hook(&lab, "commit-msg", "printf '\\nChecked: yes\\n' >> \"$1\"");
    hook(&lab, "post-commit", "git status --short > ../after");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.edit("b").silent();
    lab.write("../veto", "");
    assert_snapshot!(b.elbow("commit -m mine").exits(1).out, @r"
    | b
    Nothing was committed: the pre-commit hook failed. Fix what it reports, then commit again.
    ");
    lab.sh("rm ../veto");
    b.elbow("commit -m mine -m why").exits(0);
    assert_eq!(lab.sh("git log -1 --format=%B; cat ../after"), "mine\n\nwhy\n\nChecked: yes\n\n M a\n");
}

#[test]
fn a_hook_may_format_ones_own_lines_but_not_bring_in_a_peers() {
    let lab = Lab::new();
    hook(&lab, "pre-commit", "for f in $(git diff --cached --name-only); do sed -i 's/^by/  by/' $f; git add $f; done");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.edit("a");
    b.edit("b");
    b.elbow("commit -m mine").exits(1).says("staged the lines of claude#A in a");
    b.elbow("commit -m mine b").exits(0);
    assert_eq!(lab.sh("git show HEAD:b; git status --short"), format!("{START}  by B\n M a\n"));
    b.elbow("commit -m mine --no-verify").exits(0);
    assert_eq!(lab.sh("git show HEAD:a"), format!("{START}  by B\n"));
}

#[test]
fn a_commit_that_lands_meanwhile_is_built_upon() {
    let lab = Lab::new();
    hook(&lab, "pre-commit", "[ -e ../once ] || { touch ../once; env -u GIT_INDEX_FILE git commit -qm meanwhile a; }");
    let (a, b) = lab.pair();
    a.edit("a").silent();
    b.edit("b").silent();
    b.elbow("commit -m mine").exits(0);
    assert_eq!(lab.sh("git log --format=%s; git status --short"), "mine\nmeanwhile\nstart\n");
}

#[test]
fn sessions_that_commit_at_the_same_instant_all_get_theirs_in() {
    let lab = Lab::new();
    let agents: Vec<_> = (0..4).map(|agent| lab.claude(&format!("agent{agent}"))).collect();
    for agent in &agents {
        agent.edit("a");
    }
    let commits: Vec<_> =
        agents.iter().map(|agent| agent.shell_command("elbow commit -m mine").spawn().unwrap()).collect();
    for commit in commits {
        Ran::from(commit.wait_with_output().unwrap()).exits(0);
    }
    assert_eq!(lab.sh("git log --format= --numstat -4; git status --short"), "1\t0\ta\n".repeat(4));
}

#[test]
fn a_client_started_under_a_session_commits_and_undoes_its_own_edits() {
    let lab = Lab::new();
    lab.run("lead", "intent oversee").exits(0);
    let [a, b] = [lab.claude("A"), lab.codex("B")].map(|agent| agent.with_env("ELBOW_SESSION", "lead"));
    a.edit("a").silent();
    b.edit("b").silent();
    a.elbow("commit -m mine").exits(0);
    assert_eq!(lab.sh("git status --short"), " M b\n");
    b.elbow("undo").exits(0);
    assert_eq!(lab.sh("git status --short"), "");
}

#[test]
fn signing_is_honoured() {
    let lab = Lab::new();
    lab.write("../signer", "#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED ' >&2\necho test signature\n");
    lab.sh("chmod +x ../signer && git config gpg.program \"$PWD/../signer\" && git config commit.gpgSign true");
    lab.claude("A").edit("a").silent();
    lab.claude("A").elbow("commit -m signed").exits(0);
    assert!(lab.sh("git cat-file commit HEAD").contains("gpgsig test signature"));
}

#[test]
fn a_locked_index_commits_nothing_and_is_left_locked() {
    let lab = Lab::new();
    lab.claude("A").edit("a").silent();
    lab.write(".git/index.lock", "");
    lab.claude("A").elbow("commit -m mine").exits(4).says("another git");
    assert_eq!(lab.sh("git log --format=%s; ls .git/index.lock"), "start\n.git/index.lock\n");
}
