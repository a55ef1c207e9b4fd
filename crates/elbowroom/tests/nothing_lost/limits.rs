//! What is not saved, and for how long the rest is.

use crate::common::Lab;

/// Text that does not compress, with `seed` in every line.
fn noise(seed: u64, lines: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..lines)
        .map(|_| format!("{seed} {}\n", std::iter::repeat_with(|| random.alphanumeric()).take(60).collect::<String>()))
        .collect()
}

fn versions(lab: &Lab, path: &str) -> i64 {
    lab.database().query_row("SELECT count(*) FROM versions WHERE path = ?1", [path], |row| row.get(0)).unwrap()
}

#[test]
fn ignored_files_are_never_saved_and_tracked_ones_always_are() {
    let lab = Lab::new();
    lab.write("../home/.config/git/ignore", "*.secret\n");
    lab.write("src/.gitignore", "build/\n*.key\n!public.key\n");
    lab.write("src/forced.key", "old\n");
    lab.sh("echo .env >> .git/info/exclude && echo old > .env && git add -f src && git commit -qm rules");
    let a = lab.claude("A");
    for path in [".env", "x.secret", "src/build/deep/out", "src/auth/id.key"] {
        a.edit(path).silent();
        a.edit(path).silent();
        a.shell(&format!("rm {path}")).silent();
        assert_eq!(versions(&lab, path), 0, "{path}");
    }
    a.edit("src/forced.key").silent();
    a.edit("src/public.key").silent();
    assert_eq!(lab.changes(), ["present src/forced.key A certain", "present src/public.key A certain"]);

    a.edit("later").silent();
    lab.sh("echo later >> .git/info/exclude");
    assert_eq!(lab.changes().len(), 2);
    a.write("later", "secret\n").silent();
    let id = &lab.elbow("changes later --json").rows("changes", &["id"])[0];
    assert_eq!(
        (lab.elbow(&format!("restore --id {id} --print")).out, versions(&lab, "later")),
        ("by A\n".to_owned(), 1)
    );
}

#[test]
fn a_huge_file_is_not_read_and_the_hook_says_so() {
    let lab = Lab::new();
    std::fs::File::create(lab.repo.join("huge")).unwrap().set_len(2 << 30).unwrap();
    let a = lab.claude("A");
    a.prompt().told("Not saved, so not restorable (over 8 MiB, or unreadable): huge.");
    a.prompt().silent();
    a.shell("make").silent();
    lab.elbow("changes").says("huge");
    a.shell("git clean -f").told("Not saved, so not restorable");
}

#[test]
fn when_the_store_is_full_strangers_files_are_left_and_present_work_stays() {
    let lab = Lab::new();
    lab.elbow("config keep.size 1").exits(0);
    let a = lab.claude("A");
    a.write("mine", noise(0, 30_000)).silent();
    lab.write("theirs", "by hand\n");
    a.prompt().told("(too many): 1 changed or untracked file");
    lab.elbow("gc").exits(0);
    lab.sh("rm mine");
    a.elbow("restore mine").exits(0);
    assert_eq!(lab.read("mine"), noise(0, 30_000), "present work is never pruned");
}

#[test]
fn what_else_the_store_holds_leaves_the_room_for_versions() {
    let lab = Lab::new();
    lab.elbow("config keep.size 1").exits(0);
    lab.database()
        .execute("INSERT INTO events (at, kind, summary) VALUES (0, 'note', hex(zeroblob(1000000)))", [])
        .unwrap();
    lab.write("theirs", "by hand\n");
    lab.claude("A").prompt().silent();
    lab.sh("rm theirs && elbow --session A restore theirs");
}

#[test]
fn versions_are_kept_for_fourteen_days_and_present_ones_for_good() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    a.edit("gone").silent();
    lab.sh("rm gone && elbow changes");
    lab.advance("13d");
    a.prompt();
    assert_eq!(lab.changes(), ["lost gone A certain", "present a A certain"]);
    for _ in 0..2 {
        lab.advance("1d");
        a.prompt();
    }
    assert_eq!((lab.changes(), versions(&lab, "gone")), (vec!["present a A certain".to_owned()], 0));
    lab.sh("git restore a && elbow restore a && grep -q 'by A' a");
}

#[test]
fn over_the_size_limit_superseded_work_goes_before_lost_work() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.write("lost", noise(1, 8000)).silent();
    lab.sh("rm lost && elbow changes");
    for draft in 2..6 {
        lab.advance("1m");
        a.write("drafts", noise(draft, 8000));
    }
    lab.sh("elbow config keep.size 1 && elbow gc && elbow restore lost");
    assert_eq!((lab.read("lost"), versions(&lab, "drafts")), (noise(1, 8000), 1));
}

#[test]
fn purge_erases_a_files_versions_for_good() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.write("token", "s3cr3t-Xq7").silent();
    a.edit("a").silent();
    a.shell("rm token").silent();
    lab.sh("grep -rqa s3cr3t .git/elbow");
    lab.elbow("gc --purge token").exits(0).says("Erased 1 saved version");
    lab.sh("! grep -rqa s3cr3t .git/elbow");
    assert_eq!(lab.elbow("changes --json").rows("changes", &["path"]), ["a"]);
}

#[test]
fn when_git_fails_leases_still_work_and_the_user_is_told() {
    let lab = Lab::new();
    lab.write(".git/index", "garbage");
    let a = lab.claude("A");
    let ran = a.run_hook("PreToolUse", a.edit_call("a"));
    assert!(ran.exits(0).json()["systemMessage"].as_str().unwrap().contains("git failed"));
    lab.codex("B").announce("a").told("claude#A");
}

#[test]
fn a_large_store_is_pruned_by_a_process_that_outlives_the_hook() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("a").silent();
    let sql = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) \
               INSERT INTO versions SELECT 2 * i, 'old', 1, 1, NULL, zeroblob(8000) FROM n";
    lab.database().execute(sql, []).unwrap();
    lab.advance("2h");
    a.prompt().silent();
    assert!((0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        versions(&lab, "old") == 0
    }));
    lab.sh("git restore a && elbow restore a && grep -q 'by A' a");
}
