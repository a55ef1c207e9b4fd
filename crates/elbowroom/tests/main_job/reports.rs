use insta::assert_snapshot;

use crate::common::Lab;

fn busy() -> Lab {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../feature");
    lab.run("ci", "claim --resource staging --ttl 5m").exits(0);
    lab.advance("10m");
    lab.claude("A").elbow("intent 'rework the login'").exits(0);
    lab.claude("A").elbow("claim src/auth --reason 'rotate tokens'").exits(0);
    lab.advance("1m");
    lab.codex("B").at("../feature").edit("b").silent();
    lab.run("ci", "claim --repo").exits(0);
    lab
}

#[test]
fn status_owners_and_integrity() {
    let lab = busy();
    assert_snapshot!(lab.run("A", "status").out, @r#"
    3 sessions, 3 live claims. Mode: guard.

    Sessions
      codex#B         active 0 s ago   in worktree feature
      ci              active 0 s ago
      claude#A (you)  active 60 s ago                       "rework the login"

    Claims
      repo            ci        30 min left
      area  src/auth  claude#A  while active                       "rotate tokens"
      file  b         codex#B   2 min left    in worktree feature

    1 stale claim, in nobody's way: see `elbow owners --stale`, or clear with `elbow gc`.
    "#);
    assert_snapshot!(lab.elbow("owners --stale").out, @r#"
    repo                ci        30 min left
    area      src/auth  claude#A  while active                                   "rotate tokens"
    file      b         codex#B   2 min left                in worktree feature
    resource  staging   ci        stale: expired 6 min ago
    "#);
    assert_snapshot!(lab.elbow("integrity").exits(1).out, @r"
    The claim of ci on resource staging is stale: it expired 6 min ago.
    The store is sound, with 1 finding. `elbow gc` clears stale claims.
    ");
    lab.claude("C").event("SessionStart").told("1 stale claim");
    assert_eq!(
        lab.elbow("owners --json").rows("claims", &["kind", "subject", "session", "live", "claimed_at", "expires_at"])
            [1],
        "area src/auth A true 2027-01-02T12:10:00.000Z 2027-01-02T12:40:00.000Z"
    );
    lab.elbow("gc").exits(0).says("1 lapsed claim");
    lab.elbow("integrity").exits(0);
    assert_eq!(lab.claims().len(), 3);
}

#[test]
fn integrity_finds_a_second_holder() {
    let lab = Lab::new();
    lab.run("A", "claim --file a").exits(0);
    lab.run("B", "claim --file b").exits(0);
    lab.database().execute("UPDATE claims SET anchor = 'a', key = 'a'", []).unwrap();
    assert_eq!(lab.elbow("integrity --json").exits(1).rows("findings", &["problem"]), ["second_holder"]);
}

#[test]
fn activity_filters() {
    let lab = busy();
    assert_snapshot!(lab.elbow("activity").out, @r#"
    0 s ago     ci        claim             "the repo marker"
    0 s ago     codex#B   edit    b
    0 s ago     codex#B   lease   b
    0 s ago     codex#B   start
    60 s ago    claude#A  claim   src/auth  "rotate tokens"
    60 s ago    claude#A  intent            "rework the login"
    60 s ago    claude#A  start
    11 min ago  ci        claim             "resource staging"
    11 min ago  ci        start
    "#);
    lab.elbow("activity --kind clam").exits(0).says("\"clam\" is not one of").says(" claim, ");
    assert_eq!(lab.elbow("activity --kind steal").out, "No activity matches.\n");
    for (filter, expected) in [
        ("ROTATE tokens", &["claim A"][..]),
        ("--path src", &["claim A"]),
        ("--path '*' --kind edit", &["edit B"]),
        ("--kind claim --since 5m", &["claim ci", "claim A"]),
        ("--kind claim --since 2027-01-02T13:10:30+01:00", &["claim ci"]),
        ("100%", &[]),
    ] {
        assert_eq!(
            lab.elbow(&format!("activity --json {filter}")).rows("events", &["kind", "session"]),
            expected,
            "{filter}"
        );
    }
}

#[test]
fn long_lists_are_capped_with_a_count_of_the_rest() {
    let lab = Lab::new();
    let files: Vec<String> = (0..2100).map(|file| format!("f{file}")).collect();
    lab.run("A", &format!("claim --file {}", files.join(" "))).exits(0).says("2080 more");
    lab.elbow("owners").says("2080 more");
    lab.elbow("activity").says("2051 more");
    lab.elbow("activity claim").says("2050 more");
    assert_eq!(lab.elbow("owners --full").out.lines().count(), 2100);
    assert_eq!(lab.elbow("activity --full").out.lines().count(), 2101);
}

#[test]
fn settings_change_defaults_but_revive_nothing() {
    let lab = Lab::new();
    assert_snapshot!(lab.elbow("config").out, @r"
    mode           guard  how firmly hooks act: off, warn, guard or enforce
    quiet_after    30m    silence after which a session is quiet
    soft_window    20m    how long an edit makes a soft overlap
    ttl.item       2h     fixed lifetime of a claim on an item
    ttl.repo       30m    lifetime of the repo marker
    ttl.resource   30m    fixed lifetime of a resource claim
    ttl.area       30m    fixed lifetime of an area claim
    ttl.file       5m     lifetime of a file lease taken by hand
    ttl.edit       2m     lifetime of a file lease taken by an edit
    keep.history   30d    how long activity and past sessions are kept
    keep.versions  14d    how long lost and superseded work can be restored
    keep.size      512    how many MiB saved versions may take
    generated             more generated files: patterns, separated by spaces
    ");
    lab.claude("A").elbow("claim src").exits(0);
    lab.advance("31m");
    lab.elbow("config quiet_after 2h").exits(0);
    assert_eq!(lab.tier("src"), "stale");

    lab.elbow("config ttl.file 90").exits(0);
    assert_eq!(lab.elbow("config ttl.file").out, "90m\n");
    lab.run("B", "claim --file a").says("for 2 h");
    assert_eq!(lab.elbow("config ttl.file --unset --json").json()["value"], "5m");
}

#[test]
fn writers_prune_old_records_as_they_go() {
    let lab = busy();
    lab.advance("31d");
    // So long a silence could be the clock's fault, and counts only a day later.
    lab.run("new", "intent work").exits(0);
    lab.advance("1d");
    let files: Vec<String> = (0..64).map(|file| format!("f{file}")).collect();
    lab.run("new", &format!("claim --file {}", files.join(" "))).exits(0);
    let dump = lab.dump();
    assert!(!dump.contains("rotate") && !dump.contains("staging"), "{dump}");
    // Only the author of uncommitted work is remembered.
    let remembered = "SELECT group_concat(session) FROM memos WHERE topic = 'past'";
    assert_eq!(lab.database().query_row(remembered, [], |row| row.get(0)), Ok("B".to_owned()));
}

#[test]
fn pruning_gets_past_recent_records_a_stretch_at_a_time() {
    let lab = Lab::new();
    lab.run("A", "intent work").exits(0);
    // Only the last few are old.
    let rows = "WITH n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 2203), \
                r(name, at) AS (SELECT 'x' || i, iif(i < 2200, (SELECT max(at) FROM events), 1) FROM n) INSERT INTO";
    let database = lab.database();
    let fill = format!(
        "{rows} memos SELECT 'cursor', '', name, at, '0' FROM r; \
         {rows} sessions SELECT name, name, 'cli', NULL, '.', NULL, at, at, at, at, 0, 0, 0, NULL, NULL, 0, NULL FROM r"
    );
    database.execute_batch(&fill).unwrap();
    let sql = "SELECT (SELECT count(*) FROM memos WHERE session LIKE 'x%'), count(*) FROM sessions WHERE id LIKE 'x%'";
    let after_a_step = |step| {
        let files: String = (0..64).map(|file| format!(" f{step}-{file}")).collect();
        lab.run("A", &format!("claim --file{files}")).exits(0);
        database.query_row(sql, [], |row| <(u32, u32)>::try_from(row)).unwrap()
    };
    assert_eq!([1, 2, 3].map(after_a_step), [(1204, 1204), (1204, 1204), (1200, 1200)]);
}
