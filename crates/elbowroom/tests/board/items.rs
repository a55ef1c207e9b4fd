use insta::assert_snapshot;
use serde_json::json;

use crate::common::Lab;
use crate::{board, item, keys};

#[test]
fn an_item_from_start_to_finish() {
    let lab = board(&["schema"]);
    let added = lab.run("A", "item add 'Rotate tokens' --after schema --paths src/auth --list api --priority 1 --json");
    let key = added.exits(0).json()["key"].as_str().unwrap().to_owned();
    assert!(key.starts_with("B-") && key.len() == 6, "{key}");
    lab.run("A", &format!("item edit {key} --body 'Keep old ones\nfor a day.' --note 'see the RFC'")).exits(0);
    lab.advance("5m");
    let shown = |line: &str| lab.run("B", &line.replace("KEY", &key)).exits(0).out.replace(&key, "B-xxxx");
    assert_snapshot!(shown("item list"), @r#"
    B-xxxx  P1  waits on schema  "Rotate tokens"  in api
    schema  P2  ready            "Do schema"
    "#);
    assert_snapshot!(shown("claim KEY"), @r#"
    Claimed B-xxxx "Rotate tokens" for 2 h.
    Claimed src/auth for 2 h.
      | Keep old ones
      | for a day.
    Note by A 5 min ago: "see the RFC"
    It still waits on schema.
    When it is done: `elbow item tick B-xxxx`
    "#);
    assert_snapshot!(shown("item show KEY"), @r#"
    B-xxxx "Rotate tokens": held by B.
    Revision 2, priority 1; in api; after schema; changed 5 min ago.
    Paths: src/auth
    B claimed item B-xxxx 0 s ago and holds it for another 2 h (active 0 s ago).
      | Keep old ones
      | for a day.
    Note by A 5 min ago: "see the RFC"
    "#);
    assert_eq!(lab.claims(), [format!("item {key} B"), "area src/auth B".to_owned()]);
    assert_snapshot!(shown("item tick schema"), @r#"
    Ticked schema "Do schema".
    No longer waiting: B-xxxx "Rotate tokens".
    "#);
    shown("item tick KEY");
    assert!(lab.claims().is_empty());
    let done = item(&lab, &key.to_uppercase());
    assert_eq!((&done["status"], &done["revision"]), (&json!("done"), &json!(3)));
    assert_eq!(done["commit"], lab.sh("git rev-parse HEAD").trim());
    let before = lab.dump();
    lab.run("B", &format!("item tick {key}")).exits(0).says("Nothing was changed");
    assert_eq!(lab.dump(), before);
}

#[test]
fn a_stale_revision_writes_nothing_and_only_force_skips_the_guard() {
    let lab = board(&["e1"]);
    lab.run("A", "claim e1 --revision 1").exits(0);
    lab.run("A", "item edit e1 --title New --revision 1").exits(0);
    let before = lab.dump();
    for line in ["item edit e1 --title Old", "item tick e1", "item archive e1", "claim e1", "claim e1 --steal"] {
        lab.run("B", &format!("{line} --revision 1")).exits(3).says("at revision 2, not 1");
    }
    lab.run("B", "claim e1 --revision 1 --force").exits(1).says("--force never takes a live claim");
    assert_eq!(lab.dump(), before);
    lab.run("B", "item edit e1 --title Old --revision 1 --force").exits(0);
}

#[test]
fn claims_are_advisory_and_the_holder_is_told() {
    let lab = board(&["e1 --paths a", "e2"]);
    lab.run("A", "claim e1 e2").exits(0);
    lab.run("B", "item edit e1 --note 'mind the cache'").exits(0).says("A will be told");
    lab.run("B", "item tick e1 --if-held").exits(1).says("You do not hold e1");
    lab.run("B", "item fail e1").exits(1);
    lab.run("B", "item tick e1").exits(0);
    lab.run("B", "item archive e2").exits(0);
    assert!(lab.claims().is_empty());
    assert_snapshot!(lab.run("A", "news").out, @r#"
    B changed e1 "Do e1": "mind the cache". Read it with `elbow item show e1`.
    B ticked e1 "Do e1". Your claim on it has ended.
    B archived e2 "Do e2". Your claim on it has ended.
    Since you last looked. Done: e1.
    "#);
}

#[test]
fn a_tick_if_held_fails_once_the_claim_is_lost() {
    let lab = board(&["e1", "e2"]);
    lab.run("A", "claim e1 e2").exits(0);
    lab.run("B", "claim e1 --steal").exits(0);
    lab.run("A", "item tick e1 --if-held").exits(1).says("was taken from you by B");
    lab.advance("2h");
    lab.run("A", "item tick e2 --if-held").exits(1);
    assert_eq!(keys(&lab, "--status done"), "");
}

#[test]
fn an_items_areas_end_with_it_unless_something_else_needs_them() {
    let lab = board(&["e1 --paths a b src", "e2 --paths b"]);
    lab.run("B", "claim a").exits(0);
    lab.run("A", "claim src").exits(0);
    lab.run("A", "claim e2").exits(0);
    lab.run("A", "claim e1").exits(0).says("a was claimed by B");
    lab.run("A", "release e1").exits(0);
    assert_eq!(lab.claims(), ["item e2 A", "area a B", "area b A", "area src A"]);
    lab.run("C", "claim e2 --steal").exits(0);
    assert_eq!(lab.claims(), ["item e2 C", "area a B", "area b C", "area src A"]);
}

#[test]
fn paths_are_read_where_they_were_typed_and_claimed_where_the_holder_works() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../linked && cd src && elbow item add T --key e1 --paths 'auth/**' --session A");
    lab.sh("cd ../linked/src/auth && elbow claim e1 --session B");
    assert_eq!(lab.elbow("owners --json").rows("claims", &["subject", "worktree"])[1], "src/auth/** linked");
}

#[test]
fn a_key_beats_a_path_and_a_word_that_is_neither_names_both_readings() {
    let lab = board(&["src"]);
    lab.run("A", "claim src").exits(0);
    lab.run("A", "claim ./src").exits(0);
    assert_eq!(lab.claims(), ["item src A", "area src A"]);
    lab.run("A", "claim scr").exits(2).says("no item and no path `scr`");
}

#[test]
fn an_epic_waits_on_its_children_and_they_on_what_it_comes_after() {
    let lab = board(&["design", "epic --after design", "c1 --parent epic", "c2 --parent epic", "g --parent c2"]);
    lab.run("A", "item add Ship --key ship --after epic").exits(0);
    let mut order = Vec::new();
    while let Some(first) = keys(&lab, "--status ready").split(' ').next().filter(|key| !key.is_empty()) {
        order.push(keys(&lab, "--status ready"));
        lab.run("A", &format!("item tick {first}")).exits(0);
    }
    assert_eq!(order, ["design", "c1 g", "g", "c2", "epic", "ship"]);
    lab.run("A", "item reopen ship").exits(0);
    lab.run("A", "item reopen epic").exits(0);
    assert_eq!(keys(&lab, "--status blocked"), "ship");
    lab.run("A", "item edit ship --not-after epic").exits(0).says("ready");
}

#[test]
fn a_cycle_is_refused_by_name() {
    let lab = board(&["x", "y --after x", "z --after y", "kid --parent x"]);
    let before = lab.dump();
    for (line, cycle) in [
        ("edit x --after z", "x → z → y → x"),
        ("edit x --after x", "x → x"),
        ("edit x --parent x", "x → x"),
        ("edit x --parent kid", "x → kid → x"),
        ("edit kid --after y", "kid → y → x → kid"),
        ("edit x --after kid", "x → kid → x"),
        ("add New --key new --parent x --after z", "new → z → y → x → new"),
        ("add New --key new --after z --blocks x", "x → new → z → y → x"),
    ] {
        let ran = lab.run("A", &format!("item {line}")).exits(2).says("cycle");
        let named = ran.err.lines().next().unwrap().rsplit(": ").next().unwrap().trim_end_matches('.');
        let (_, once) = cycle.split_once(" → ").unwrap();
        assert!(
            named.len().abs_diff(cycle.len()) <= 2 && format!("{once} → {once} → {once}").contains(named),
            "{line}: {named}"
        );
    }
    assert_eq!(lab.dump(), before);
}

#[test]
fn an_assumption_unblocks_and_the_answer_reaches_whoever_assumed() {
    let lab = board(&["e1"]);
    lab.run("A", "item add 'Which database?' --key q --kind question --blocks e1").exits(0);
    lab.run("A", "item add 'Renew the certificate' --key r --kind request").exits(0);
    lab.run("A", "message human the staging key has expired").exits(0);
    assert_eq!(keys(&lab, "--status ready"), "");
    lab.run("B", "item assume q SQLite").exits(0).says("No longer waiting: e1");
    lab.run("C", "claim --next").exits(0).says("Assumed for now, to q \"Which database?\": \"SQLite\"");
    assert_snapshot!(lab.elbow("status").out, @r#"
    For the human
      q  P2  question, with an answer assumed  "Which database?"
      r  P2  request for the human             "Renew the certificate"
      From A 0 s ago: "the staging key has expired"
    In their terminal: `elbow item answer KEY TEXT`, `elbow item tick KEY`, `elbow news` to mark messages read.

    3 sessions, 1 live claim. Mode: guard.
    Board: 0 ready, 1 claimed, 0 waiting, 0 done.

    Sessions
      A  active 0 s ago
      B  active 0 s ago
      C  active 0 s ago

    Claims
      item  e1  C  2 h left
    "#);

    lab.run("human", "item answer q PostgreSQL").exits(0).says("staging key").says("A, B, C will be told");
    assert_snapshot!(lab.run("B", "news").out, @r#"
    human answered q "Which database?": "PostgreSQL". That replaces "SQLite": check what was built on it.
    Since you last looked. Claimed: item e1 by C.
    "#);
    lab.run("B", "item assume q MySQL").exits(2).says("already answered");
    lab.run("human", "item tick r").exits(0);
    lab.run("A", "news").says("human ticked r");
    assert!(!lab.elbow("status").out.contains("For the human"));
}

#[test]
fn whoever_claims_a_dependant_is_told_if_their_checkout_lacks_the_commit() {
    let lab = board(&["e1", "e2 --after e1"]);
    lab.sh("git worktree add -q ../linked && cd ../linked && git commit -qm work --allow-empty && git pack-refs --all");
    lab.sh("cd ../linked && elbow item tick e1 --session A");
    let commit = lab.sh("git rev-parse linked");
    lab.run("B", "claim e2").exits(0).says(&format!("lacks commit {}, at which e1", &commit[..10]));
    lab.sh("git merge -q linked && git commit -qm more --allow-empty");
    assert!(!lab.run("B", "claim e2").exits(0).out.contains("lacks"));
}

#[test]
fn search_covers_all_text_and_puts_titles_first() {
    let lab = board(&["e1 --body 'Évict the CACHE nightly'", "e2", "e3 --list Ops", "100x"]);
    lab.run("A", "item edit e2 --title 'Warm the cache'").exits(0);
    lab.run("A", "item tick e3 --note 'cache was cold at 50%'").exits(0);
    for (flags, found) in [
        ("--find cache", "e2 e1 e3"),
        ("--find 'nightly évict'", "e1"),
        ("--find cache --status open", "e2 e1"),
        ("--find cache --list ops", "e3"),
        ("--find %", "e3"),
        ("--find \"' OR 1=1 --\"", ""),
        ("--find text", ""),
    ] {
        assert_eq!(keys(&lab, flags), found, "{flags}");
    }
}

#[test]
fn a_long_list_is_capped_with_a_count_of_the_rest() {
    let lab = Lab::new();
    lab.write("plan.md", (0..30).map(|n| format!("- [ ] Task {n}\n")).collect::<String>());
    lab.run("A", "item import plan.md").exits(0);
    lab.run("A", "claim --next").exits(0);
    lab.elbow("item list --status ready").says("Task 20\"\n… and 9 more");
    assert_eq!(lab.elbow("item list --full").out.lines().count(), 30);
}

#[test]
fn a_takeover_shows_where_the_former_holder_worked_and_what_it_left() {
    let lab = board(&["e1", "e2"]);
    lab.sh("git worktree add -q ../linked");
    let former = lab.claude("A").at("../linked");
    former.elbow("claim e1").exits(0);
    ["a", "b", "new.txt"].into_iter().for_each(|file| drop(former.edit(file)));
    lab.claude("bystander").at("../linked").edit("src/a.mjs");
    former.event("SessionEnd");
    lab.sh("cd ../linked && git commit -qm part b");
    lab.run("B", "claim e1").exits(0).says("claude#A worked on it in worktree linked. Uncommitted there: a, new.txt.");

    lab.run("C", "run e2 -- sh -c 'echo half > b; exit 1'").exits(1);
    lab.run("B", "claim e2").exits(0).says("in the main worktree. Uncommitted there: b.");
}

#[test]
fn closing_an_epic_names_its_unfinished_parts() {
    for verb in ["archive", "tick"] {
        let lab = board(&["epic", "part --parent epic", "bit --parent part"]);
        lab.run("A", &format!("item {verb} epic")).exits(0).says("stay on offer").says("Do part").says("Do bit");
    }
}
