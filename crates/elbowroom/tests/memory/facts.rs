//! Facts, and where they appear.

use serde_json::json;

use crate::common::Lab;
use crate::id_from;

fn listed(lab: &Lab, flags: &str) -> Vec<String> {
    lab.elbow(&format!("fact list --json {flags}")).exits(0).rows("facts", &["text", "path", "tags", "pinned"])
}

fn checked(lab: &Lab, path: &str) -> String {
    let mut texts = lab.elbow(&format!("check --json '{path}'")).rows("facts", &["text"]);
    texts.sort();
    texts.join(" ")
}

#[test]
fn an_update_keeps_what_is_not_restated_and_every_change_can_be_undone() {
    let lab = Lab::new();
    let id = id_from(&lab, "fact add Old --path src --tag Auth,db --pin");
    let states = [r#"Old src ["auth","db"] true"#, r#"New src ["auth","db"] true"#, "New a [] false"];
    lab.run("bob", &format!("fact add New --update {id}")).exits(0);
    assert_eq!(listed(&lab, ""), [states[1]]);
    lab.run("bob", &format!("fact add --update {id} --path a --tag '' --unpin")).exits(0);
    assert_eq!([checked(&lab, "a"), checked(&lab, "src/a.mjs")], ["New", ""]);

    lab.run("bob", &format!("fact forget {id}")).exits(2).says("--reason");
    lab.run("bob", &format!("fact forget {id} --reason 'moved on'")).exits(0);
    assert_eq!((listed(&lab, "").len(), checked(&lab, "a")), (0, String::new()));
    lab.elbow("fact list --forgotten").says("forgotten because \"moved on\"");
    lab.run("bob", &format!("fact add Newer --update {id}")).exits(2).says("forgotten");
    for state in states.into_iter().rev() {
        lab.run("ada", &format!("fact undo {id}")).exits(0);
        assert_eq!(listed(&lab, ""), [state]);
    }
    assert_eq!([checked(&lab, "a"), checked(&lab, "src/a.mjs")], ["", "Old"]);
    lab.run("ada", &format!("fact undo {id}")).exits(2).says("no change to undo");
}

#[test]
fn a_known_fact_is_not_doubled_and_a_bad_one_writes_nothing() {
    let lab = Lab::new();
    assert_eq!(id_from(&lab, "fact add Use pnpm"), id_from(&lab, "fact add 'Use pnpm' --pin"));
    assert_eq!(listed(&lab, ""), ["Use pnpm null [] true"]);
    assert_eq!(id_from(&lab, "fact add Use pnpm --tag a"), id_from(&lab, "fact add Use pnpm --tag b"));
    assert_eq!(listed(&lab, ""), [r#"Use pnpm null ["a","b"] true"#]);
    let before = lab.dump();
    for bad in
        ["x --path a --path b", "' '", &"x".repeat(1001), "x --path ../out", "x --path 'src/{a'", "x --update F-none"]
    {
        lab.run("bob", &format!("fact add {bad}")).exits(2);
    }
    assert_eq!(lab.dump(), before);
}

#[test]
fn facts_are_found_by_words_tags_and_paths() {
    let lab = Lab::new();
    for fact in ["'Ünits are 100% cents' --tag money --pin", "'Cents are rounded' --path src/auth", "Other"] {
        lab.run("ada", &format!("fact add {fact}")).exits(0);
        lab.advance("1m");
    }
    let first_words =
        |flags| listed(&lab, flags).iter().map(|row| row.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ");
    let filters = ["", "CENTS", "ünits %", "--tag Money", "--path 'src/**/*.ts'", "auth", "cents absent"];
    assert_eq!(filters.map(first_words), ["Ünits Other Cents", "Ünits Cents", "Ünits", "Ünits", "Cents", "Cents", ""]);
}

#[test]
fn check_and_conflicts_show_the_facts_whose_patterns_overlap() {
    let lab = Lab::new();
    for (text, path) in [("all", "."), ("dir", "src/auth"), ("file", "src/a.mjs"), ("ts", "**/*.ts"), ("pair", "{a,b}")]
    {
        lab.run("ada", &format!("fact add {text} --path '{path}'")).exits(0);
    }
    let paths = ["src/auth/login.ts", "src/a.mjs", "src/authors.md", "b", "src/*.mjs", "src"];
    let expected = ["all dir ts", "all file", "all", "all pair", "all file", "all dir file ts"];
    assert_eq!(paths.map(|path| checked(&lab, path)), expected);
    lab.elbow("check b").exits(0).says("about {a,b}, noted by ada: \"pair\"");
    lab.run("ada", "claim src").exits(0);
    lab.run("bob", "claim src/auth").exits(1).says("noted by ada: \"dir\"");
}

#[test]
fn a_hook_tells_a_fact_once_and_again_only_when_it_is_reworded() {
    let lab = Lab::new();
    let id = id_from(&lab, "fact add 'Never log tokens' --path src/auth");
    let (a, b) = (lab.claude("A"), lab.codex("B"));
    a.edit("a").silent();
    a.read("src/auth/login.ts").told("\"Never log tokens\"");
    a.edit("src/auth/login.ts").silent();
    b.shell("echo x > src/auth/new.ts").told("Never log tokens");
    b.edit("src/auth/other.ts").silent();
    lab.run("ada", &format!("fact add 'Never log secrets' --update {id}")).exits(0);
    b.edit("src/auth/other.ts").told("Never log secrets");
    // Its author knows it.
    a.elbow("fact add Mine --path b").exits(0);
    a.edit("b").silent();
}

#[test]
fn a_session_starts_with_the_pinned_facts_within_the_limit_of_a_hook() {
    let lab = Lab::new();
    lab.run("ada", "fact add 'Unpinned'").exits(0);
    let start = |id| lab.claude(id).fire("SessionStart", json!({ "source": "startup" }));
    lab.run("ada", "done").exits(0);
    start("first").silent();
    lab.run("ada", "fact add 'Use \"pnpm\"\n\u{1b}[2J' --pin --path a").exits(0);
    start("second").told(r#"noted by ada: "Use \"pnpm\" [2J""#);
    lab.claude("second").edit("a").silent();
    for n in 0..30 {
        lab.run("ada", &format!("fact add 'Rule {n}' --pin")).exits(0);
    }
    start("third").told("`elbow fact list` shows 21 more pinned facts");
}
