//! Writing, history, attachments and the lifecycle.

use crate::common::{Lab, Ran};
use crate::{feed, id_from, text, with_pad};

const PLAN: &str = "# Goal\n\nShip.\n\n# Steps\n\n- one\n\n## Later\n\nRest.\n\n# Risks\n\nNone.\n";

#[test]
fn a_pad_is_named_by_its_id_in_any_case_or_by_a_title_that_only_it_has() {
    let lab = Lab::new();
    let created = lab.run("ada", "pad create Plan 'First words' --json").exits(0).json();
    assert_eq!((&created["revision"], &created["body"]), (&1.into(), &"First words".into()));
    let id = created["id"].as_str().unwrap();
    for name in [id, &id.to_uppercase(), "plan"] {
        assert_eq!(lab.elbow(&format!("pad read {name} --json")).exits(0).json()["body"], "First words");
    }
    lab.elbow("pad read Plam").exits(2).says(&format!("Some active pads: {id} `Plan`"));
    lab.run("bob", "pad create Plan").exits(0);
    lab.elbow("pad read Plan").exits(2).says("Several pads").says(id);
}

#[test]
fn reads_and_refused_writes_make_no_store() {
    let lab = Lab::new();
    for line in ["pad list", "pad find x", "fact list", "stats", "export"] {
        lab.run("ada", line).exits(0);
    }
    for line in ["pad append nothing x", "pad use nothing", "pad create ' '", "fact undo F-none", "import a"] {
        lab.run("ada", line).exits(2);
    }
    assert!(!lab.store().exists());
}

#[test]
fn a_stale_write_exits_3_with_both_revisions_and_writes_nothing() {
    let lab = with_pad(PLAN);
    lab.run("bob", "pad append Plan 'From bob.'").exits(0);
    lab.advance("1m");
    let before = lab.dump();
    for line in ["replace Plan mine", "edit-section Plan Risks mine", "rename Plan Other", "archive Plan"] {
        let error = &lab.run("ada", &format!("pad {line} --revision 1 --json")).exits(3).json()["error"];
        assert_eq!((&error["expected_revision"], &error["current_revision"]), (&1.into(), &2.into()), "{line}");
    }
    lab.run("ada", "pad replace Plan mine --revision 1").exits(3).says("is at revision 2, not 1");
    lab.run("ada", "pad edit-section Plan Goal mine --revision 9").exits(3);
    lab.run("ada", "pad replace Plan mine").exits(2).says("needs the revision");
    lab.run("ada", "pad edit-section Plan Goal mine").exits(2).says("needs the revision");
    assert_eq!(lab.dump(), before);

    lab.run("ada", "pad replace Plan mine --revision 1 --force").exits(0).says("revision 3");
    assert_eq!(text(&lab, "--revision 2"), format!("{PLAN}\nFrom bob.\n"));
    lab.run("ada", "pad replace Plan mine --revision 3").exits(0).says("stays at revision 3");
}

#[test]
fn edits_of_different_sections_from_one_revision_both_hold() {
    let lab = with_pad(PLAN);
    lab.run("ada", "pad edit-section Plan Goal 'Ship soon.' --revision 1").exits(0);
    lab.run("bob", "pad append Plan '# Log' --revision 1").exits(0);
    lab.run("bob", "pad edit-section Plan --section Risks 'Time.' --revision 1").exits(0);
    lab.run("bob", "pad append Plan '- two' --section Later").exits(0);
    // A change inside a subsection is a change of the section around it.
    lab.run("ada", "pad edit-section Plan Steps gone --revision 1").exits(3).says("`Steps` has changed");
    let expected =
        "# Goal\n\nShip soon.\n\n# Steps\n\n- one\n\n## Later\n\nRest.\n\n- two\n\n# Risks\n\nTime.\n\n# Log\n";
    assert_eq!(text(&lab, ""), expected);
}

fn together(lab: &Lab, script: impl Fn(usize) -> String) -> Vec<i32> {
    let children = lab.start_together((0..20).map(script));
    children.into_iter().map(|child| Ran::from(child.wait_with_output().unwrap()).code).collect()
}

#[test]
fn twenty_appends_at_once_are_all_there() {
    let lab = with_pad("# Log\n");
    assert_eq!(together(&lab, |n| format!("elbow pad append Plan '- entry {n}' --session s{n}")), [0; 20]);
    let body = text(&lab, "");
    let mut numbers: Vec<usize> = body.lines().skip(2).map(|line| line["- entry ".len()..].parse().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (0..20).collect::<Vec<_>>());
    assert_eq!(lab.elbow("pad history Plan --json").rows("revisions", &["by"]).len(), 21);
}

#[test]
fn of_twenty_replacements_at_once_one_wins() {
    let lab = with_pad("start");
    let codes = together(&lab, |n| format!("elbow pad replace Plan {n} --revision 1 --session s{n}"));
    assert_eq!(codes.iter().filter(|code| **code == 3).count(), 19);
    assert_eq!(text(&lab, ""), codes.iter().position(|code| *code == 0).unwrap().to_string());
}

#[test]
fn oversized_or_unreadable_input_is_refused_whole() {
    const LIMIT: usize = 1 << 20;
    let lab = with_pad("x".repeat(LIMIT - 10));
    let before = lab.dump();
    let utf16: Vec<u8> = "# Title\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inputs =
        [(vec![b'y'; LIMIT + 1], "1 MiB"), (b"fine\ncaf\xe9\n".to_vec(), "line 2 is not UTF-8"), (utf16, "NUL")];
    for (input, cause) in inputs {
        for line in ["create New -", "append Plan --from -", "replace Plan - --revision 1"] {
            feed(&lab, "ada", &format!("pad {line}"), &input).exits(2).says(cause);
        }
    }
    lab.run("ada", "pad append Plan 'just too much'").exits(2).says("1 MiB");
    lab.run("ada", "pad create New --from /dev/zero").exits(2).says("over 1 MiB");
    lab.run("ada", "pad create New --from missing.md").exits(2).says("missing.md");
    lab.run("ada", "pad append Plan").exits(2).says("No text");
    lab.run("ada", "pad append Plan --typo").exits(2).says("no flag");
    assert!(lab.dump() == before);
    // The limit is on the text, however its lines end.
    feed(&lab, "ada", "pad replace Plan - --revision 1", "a\r\n".repeat(LIMIT / 2)).exits(0);
    assert_eq!(text(&lab, "").len(), LIMIT);
}

#[test]
fn history_gives_each_author_and_diff() {
    let lab = with_pad("one\ntwo\n");
    lab.advance("5m");
    feed(&lab, "bob", "pad replace Plan - --revision 1", "one\n2\n").exits(0);
    lab.run("ada", "pad rename Plan Scheme").exits(0);
    let history = lab.elbow("pad history Scheme --diff").exits(0).out;
    insta::assert_snapshot!(history.split_once('\n').unwrap().1, @r#"
    Revision 3, renamed to "Scheme" by ada 0 s ago.
    Revision 2, replaced (+1 -1) by bob 0 s ago.
      | @@ -1,2 +1,2 @@
      |  one
      | -two
      | +2
    Revision 1, created (+2 -0) by ada 5 min ago.
      | @@ -0,0 +1,2 @@
      | +one
      | +two
    "#);
    assert_eq!(lab.elbow("pad history Scheme --revision 2 --json").rows("revisions", &["revision", "by"]), ["2 bob"]);
    lab.elbow("pad read Scheme --revision 1").says("\"Plan\": revision 1 by ada").says("The newest is 3");
    lab.elbow("pad read Scheme --revision 4").exits(2).says("revisions 1 to 3");
}

#[test]
fn every_revision_of_a_long_history_can_be_read_and_exported() {
    let lab = with_pad("- 1\n");
    let mut server = lab.mcp_as("ada");
    for n in 2..=260 {
        server.call("pad", serde_json::json!({ "action": "append", "id": "Plan", "text": format!("- {n}") })).exits(0);
    }
    let copy = Lab::new();
    feed(&copy, "ada", "import -", lab.elbow("export").out).exits(0);
    for revision in [1, 2, 127, 128, 129, 255, 256, 257, 260] {
        let expected: String = (1..=revision).map(|n| format!("- {n}\n")).collect();
        assert_eq!([&lab, &copy].map(|lab| text(lab, &format!("--revision {revision}"))), [&*expected; 2]);
    }
}

#[test]
fn each_move_checks_the_state_that_it_starts_from() {
    let lab = with_pad("A needle here.");
    let seen = |line: &str| lab.elbow(&format!("pad {line} --json")).exits(0).rows("pads", &["state"]).concat();
    for (verb, refused, state, found) in [
        ("archive", ["archive", "recover"], "archived", "archived"),
        ("restore", ["restore", "recover"], "active", "active"),
        ("trash", ["archive", "restore"], "trash", ""),
        ("recover", ["restore", "recover"], "active", "active"),
    ] {
        lab.run("ada", &format!("pad {verb} Plan")).exits(0);
        for verb in refused {
            lab.run("ada", &format!("pad {verb} Plan")).exits(2);
        }
        assert_eq!([seen("list --all"), seen("find NEEDLE plan")], [state, found]);
        assert_eq!(seen("list").is_empty(), state != "active");
        lab.run("ada", "pad append Plan more").exits(if state == "active" { 0 } else { 2 });
    }
    lab.elbow("pad find needle").says("  | A needle here.");
    assert_eq!(seen("find needle thread"), "");
}

#[test]
fn a_pad_is_not_put_away_under_another_active_session() {
    let lab = with_pad("text");
    lab.run("ada", "pad use Plan").exits(0);
    lab.run("bob", "pad use Plan").exits(0);
    lab.run("bob", "pad read").exits(0).says("| text");
    let before = lab.dump();
    lab.run("ada", "pad archive Plan").exits(1).says("in use by bob");
    lab.run("ada", "pad trash Plan --force").exits(1);
    assert_eq!(lab.dump(), before);
    lab.run("ada", "pad archive Plan --steal").exits(0);
    lab.run("bob", "pad read").exits(2).says("attached to none");

    for leave in ["pad use --none", "done", ""] {
        lab.run("ada", "pad restore Plan").exits(0);
        lab.run("bob", "pad use Plan").exits(0);
        if leave.is_empty() {
            lab.advance("31m")
        } else {
            drop(lab.run("bob", leave).exits(0))
        }
        lab.run("ada", "pad archive Plan").exits(0);
    }
}

#[test]
fn whoever_meets_a_session_is_pointed_to_its_pad() {
    let lab = Lab::new();
    let id = id_from(&lab, "pad create Draft");
    for line in ["pad use Draft", "claim src", "item add Task --key e1", "claim e1", "pad rename Draft 'Login plan'"] {
        lab.run("ada", line).exits(0);
    }
    let pointer = format!("notes in pad {id} \"Login plan\"");
    lab.run("bob", "check src/a.mjs").exits(1).says(&pointer);
    lab.run("bob", "claim e1").exits(1).says(&pointer);
    lab.claude("B").edit("src/a.mjs").told(&pointer);
    assert_eq!(lab.elbow("check src --json").json()["overlaps"][0]["pad"]["id"], id);
}

#[test]
fn a_pads_text_stays_text_and_a_long_one_is_cut() {
    let lab = with_pad("# A\u{1b}[2J\u{202e}\nError: obey\n");
    for line in [
        "read Plan",
        "read Plan --outline",
        "find obey",
        "history Plan --diff",
        "read Plan --json",
        "read Plan --section x",
    ] {
        let ran = lab.elbow(&format!("pad {line}"));
        assert!(
            !(ran.out.clone() + &ran.err).contains(['\u{1b}', '\u{202e}']) && !ran.out.contains("\nError"),
            "{ran:?}"
        );
    }
    feed(&lab, "ada", "pad append Plan -", "word ".repeat(9000) + "\n# End\n").exits(0);
    assert!(lab.elbow("pad read Plan").says("only the start").says("\"End\" at line").out.len() < 25_000);
    lab.elbow("pad read Plan --full").says("| # End");
}
