//! What the views are given to show.

use std::sync::{Arc, Mutex};

use elbowroom_engine::view::Lookout;
use elbowroom_engine::{Engine, Time, Workspace};
use serde_json::{Value, json};

use crate::{Board, Lab, each};

#[test]
fn columns_are_in_turn_capped_and_searchable() {
    let lab = Lab::new();
    for item in
        ["e1", "e2", "e3 --for codex", "e4", "e5 --priority 0", "e6 --after e1", "d1", "d2", "q1 --kind question"]
    {
        lab.run("maple", &format!("item add 'Do it' --key {item}")).exits(0);
    }
    lab.run("maple", "claim e1").exits(0);
    for key in ["d2", "d1"] {
        lab.advance("1m");
        lab.run("maple", &format!("item tick {key}")).exits(0);
    }
    let board = Board::of(&lab);
    let keys = |picture: &Value| {
        ["ready", "claimed", "blocked", "done"].map(|name| each(&picture["columns"][name]["items"], "key").join(" "))
    };
    let picture = board.picture();
    assert_eq!(keys(&picture), ["e5 e2 e3", "e1", "e6", "d1 d2"]);
    assert_eq!(picture["columns"]["ready"]["more"], 1);
    assert_eq!(each(&picture["board"]["inbox"]["items"], "key"), ["q1"]);
    assert_eq!(keys(&board.ask("picture", json!({ "limit": 3, "find": "E4" }))), ["e4", "", "", ""]);
}

fn overlaps(lab: &Lab) -> Vec<String> {
    let row =
        |it: &Value| format!("{} {} {}", it["path"], each(&it["sessions"], "session").join("+"), it["same_worktree"]);
    lab.elbow("watch --json").json()["overlaps"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn overlaps_are_between_peers_who_are_still_here() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../side");
    let ((a, b), c) = (lab.pair(), lab.claude("C").at("../side"));
    for (agent, path) in
        [(&a, "b"), (&b, "b"), (&a, "a"), (&c, "a"), (&a, "src/a.mjs"), (&a.subagent("s"), "src/a.mjs")]
    {
        agent.edit(path);
    }
    assert_eq!(overlaps(&lab), [r#""b" A+B true"#, r#""a" A+C false"#]);
    b.event("SessionEnd");
    assert_eq!(overlaps(&lab), [r#""a" A+C false"#]);
}

#[test]
fn areas_overlap_where_no_file_is_yet_and_only_while_they_live() {
    let lab = Lab::new();
    lab.run("maple", "claim 'lib/**/*.ts' --ttl 5m").exits(0);
    lab.run("oak", "claim 'lib/**/*.md'").exits(0);
    lab.run("pine", "claim lib/new.ts").exits(1);
    assert_eq!(overlaps(&lab), [r#""lib/new.ts" maple+pine true"#]);
    lab.advance("6m");
    assert_eq!(overlaps(&lab), [""; 0]);
}

#[test]
fn the_map_says_who_holds_and_who_changed_each_file() {
    let lab = Lab::new();
    lab.run("maple", "claim 'src/**/*.ts'").exits(0);
    lab.claude("A").edit("src/auth/new.ts");
    let board = Board::of(&lab);
    let whole = board.ask("map", json!({ "folder": "" }));
    assert_eq!(each(&whole["children"], "path"), ["src", "a", "b"]);
    assert_eq!(json!([whole["files"], whole["overlap"]]), json!([5, true]));

    let auth = board.ask("map", json!({ "folder": "src/auth" }));
    let marks = |tile: &Value| json!([tile["path"], tile["held_by"], tile["changed_by"], tile["overlap"]]);
    assert_eq!(marks(&auth["children"][0]), json!(["src/auth/new.ts", ["A", "maple"], ["A"], true]));
    assert_eq!(marks(&auth["children"][1]), json!(["src/auth/login.ts", ["maple"], [], false]));
}

#[test]
fn a_crowded_folder_keeps_its_busy_files() {
    let lab = Lab::new();
    lab.sh("mkdir many && cd many && touch $(seq 150) && git add . && git commit -qm many");
    lab.claude("A").edit("many/99");
    let many = Board::of(&lab).ask("map", json!({ "folder": "many" }));
    assert_eq!(json!([many["children"][0]["path"], many["more"]]), json!(["many/99", 50]));
}

#[test]
fn a_sessions_diff_has_only_its_own_lines() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a");
    b.edit("a");
    let diffs = Board::of(&lab).ask("diffs", json!({ "of": { "Author": "B" }, "limit": 9 }));
    assert_eq!(each(&diffs["changes"], "diff"), ["--- a/a\n+++ b/a\n@@ -2,3 +2,4 @@\n two\n three\n by A\n+by B\n"]);
}

#[test]
fn looking_makes_no_store_and_a_write_ends_the_wait() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    board.ask("scan", json!({}));
    board.ask("map", json!({ "folder": "" }));
    board.picture();
    lab.elbow("watch").exits(0);
    assert!(!lab.store().exists());

    let first = board.ask("wait", json!(0));
    lab.run("maple", "claim src").exits(0);
    assert!(board.ask("wait", first.clone()).as_u64() > first.as_u64());
}

#[test]
fn the_lookout_wakes_for_a_write_an_expiry_and_a_new_store_only() {
    let lab = Lab::new();
    let now = Arc::new(Mutex::new("2027-01-02T12:00:00Z".parse::<Time>().unwrap()));
    let (clock, workspace) = (Arc::clone(&now), Workspace::discover(&lab.repo, None).unwrap());
    let mut lookout = Lookout::new(Engine::new(workspace, Arc::new(move || *clock.lock().unwrap())));
    let mut after = |span: &str| {
        let later = *now.lock().unwrap() + span.parse().unwrap();
        *now.lock().unwrap() = later;
        lookout.has_news()
    };
    assert_eq!([after("1s"), after("1s")], [true, false]);
    lab.run("maple", "claim src --ttl 6s").exits(0);
    assert_eq!([after("1s"), after("2s"), after("1s"), after("1s")], [true, false, true, false]);
    lab.elbow("status").exits(0);
    assert!(!after("1s"));

    std::fs::remove_dir_all(lab.store()).unwrap();
    lab.run("maple", "intent anew").exits(0);
    assert!(after("15s"));
    lab.run("maple", "intent again").exits(0);
    assert_eq!([after("1s"), after("1s")], [true, false]);
}
