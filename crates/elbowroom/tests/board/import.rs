use insta::assert_snapshot;
use serde_json::json;

use crate::common::{Lab, Ran};
use crate::{item, keys};

const PLAN: &str = "\
# Release

Some prose, and a [link](x).

## Café API

- [ ] Rotate tokens
  Keep the old ones for a day.
  - [x] Write the schema
  - [ ] Write tests
    - not a task
- [ ] Add logging
  - [ ] Write tests

```
- [ ] an example
```
<!--
- [ ] put off
-->

## Docs

- [x] Write tests
- [x] Write tests
";

fn import(lab: &Lab, plan: impl AsRef<[u8]>) -> Ran {
    Ran::with_input(&mut lab.elbow_command("item import - --session A"), plan)
}

/// All that an import decides about each item.
fn imported(plan: &str) -> String {
    let lab = Lab::new();
    import(&lab, plan).exits(0);
    let facts = |key| {
        ["key", "status", "ready", "list", "parent", "title", "body"].map(|field| item(&lab, key)[field].to_string())
    };
    keys(&lab, "--status all").split(' ').map(|key| facts(key).join(" ") + "\n").collect()
}

#[test]
fn a_checklist_reads_alike_however_it_is_written() {
    let clean = imported(PLAN);
    assert_snapshot!(clean, @r#"
    "B-nrjt" "open" false "Café API" null "Rotate tokens" "Keep the old ones for a day."
    "B-qvcj" "done" false "Café API" "B-nrjt" "Write the schema" ""
    "B-mzpc" "open" true "Café API" "B-nrjt" "Write tests" "- not a task"
    "B-kbwz" "open" false "Café API" null "Add logging" ""
    "B-cvng" "open" true "Café API" "B-kbwz" "Write tests" ""
    "B-fwbm" "done" false "Docs" null "Write tests" ""
    "B-mmxb" "done" false "Docs" null "Write tests" ""
    "#);
    for plan in [
        format!("\u{feff}{}", PLAN.replace('\n', "\r\n")),
        PLAN.replace('\n', "\r"),
        PLAN.replace('\n', "  \n"),
        PLAN.replace("- [", "* [").replace("[x]", "[X]"),
        PLAN.replace("- [", "1. ["),
        PLAN.replace("- [", "12) ["),
        PLAN.replace("- [ ]", "-[]"),
        PLAN.replace("[ ] ", "[\u{a0}]\u{a0}"),
        PLAN.replace("## Docs", "Docs\n----").replace("API", "API ##"),
        format!("---\ntitle: Plan\n---\n{PLAN}"),
    ] {
        assert_eq!(imported(&plan), clean, "{plan}");
    }
    let nested = "- [ ] One\n  - [ ] Two\n    - [ ] Three\n  - [ ] Four\n";
    for indent in ["\t", "    ", "   "] {
        assert_eq!(imported(&nested.replace("  ", indent)), imported(nested));
    }
}

#[test]
fn importing_again_adds_only_what_is_new_and_keeps_the_boards_progress() {
    let lab = Lab::new();
    import(&lab, PLAN).exits(0).says("Imported 7 new items");
    let first = keys(&lab, "--status ready").split(' ').next().unwrap().to_owned();
    lab.run("A", &format!("item tick {first}")).exits(0).says("No longer waiting");
    let before = lab.dump();
    import(&lab, PLAN).exits(0).says("Imported 0 new items; 7 already");
    assert_eq!(lab.dump(), before);

    let longer = PLAN.replace("- [ ] Add logging", "  - [ ] Benchmark\n- [x] Add logging");
    import(&lab, longer).exits(0).says("1 new item; 7 already").says("Line 13 is ticked, but stays open");
    assert_eq!(keys(&lab, "--status blocked").split(' ').count(), 2);
}

#[test]
fn a_long_line_is_kept_whole_in_the_body() {
    let lab = Lab::new();
    import(&lab, format!("- [ ] {}", "é".repeat(900))).exits(0);
    assert_eq!(item(&lab, &keys(&lab, ""))["body"], "é".repeat(900));
}

fn bead(id: &str, status: &str, links: &[(&str, &str)]) -> String {
    let links: Vec<_> =
        links.iter().map(|(kind, to)| json!({ "issue_id": id, "depends_on_id": to, "type": kind })).collect();
    let bead = json!({ "id": id, "title": "Work", "status": status, "priority": 1, "issue_type": "task", "dependencies": links });
    format!("{bead}\n")
}

#[test]
fn beads_keep_their_keys_and_links() {
    let full = json!({
        "id": "bd-5", "title": "Full", "description": "Why.", "acceptance_criteria": "Green.", "labels": ["ui"],
        "comments": [{ "author": "sam", "text": "Soon" }], "dependencies": null, "unheard_of": 1,
    });
    let plan = [
        bead("bd-1.1", "in_progress", &[("parent-child", "bd-1"), ("blocks", "bd-2"), ("related", "bd-3")]),
        bead("bd-1", "open", &[("blocks", "bd-1.1")]),
        bead("bd-2", "closed", &[]),
        bead("bd-3", "blocked", &[("blocks", "bd-1"), ("blocks", "bd-0")]),
        bead("bd-4", "deferred", &[]),
        bead("bd-0", "tombstone", &[]),
        format!("\n{full}\n{}", json!({ "_type": "memory", "key": "k", "value": "v" })),
    ];
    let (lab, plan) = (Lab::new(), format!("\u{feff}{}", plan.concat().replace('\n', "\r\n")));
    import(&lab, &plan)
        .exits(0)
        .says("Line 4: bd-3 refers to bd-0, which is nowhere")
        .says("bd-4 is not to be worked on yet");
    import(&lab, &plan).exits(0).says("Imported 0 new items; 6 already");
    assert_snapshot!(lab.elbow("item list --status all").out + &lab.elbow("item show bd-5").out, @r#"
      bd-1.1  P1  ready            "Work"
      bd-1    P1  waits on bd-1.1  "Work"
      bd-2    P1  done             "Work"
      bd-3    P1  waits on bd-1    "Work"
      bd-4    P1  parked           "Work"
      bd-5    P2  ready            "Full"
    bd-5 "Full": ready.
    Revision 1, priority 2; changed 0 s ago.
      | Why.
      |
      | Acceptance criteria:
      | Green.
      |
      | Labels: ui
    Note by sam 0 s ago: "Soon"
    "#);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let good = bead("a", "open", &[]);
    let cycle = bead("b", "open", &[("blocks", "c")]) + &bead("c", "open", &[("blocks", "b")]);
    let deep: String = (0..30).map(|depth| format!("{}- [ ] Task\n", "  ".repeat(depth))).collect();
    for (plan, cause) in [
        ("- [ ] One\n- [ ]\n".to_owned(), "Line 2: The title is empty"),
        ("- [ ] One\n\n- [~] Two\n".to_owned(), "Line 3: `[~]` is neither"),
        ("Only prose.\n- and a bullet\n".to_owned(), "holds no items"),
        (deep, "Line 22: "),
        (format!("{good}<<<<<<< HEAD\n"), "Line 2: This is not an issue"),
        (format!("{good}{{\"id\": \"b\", \"title\": \"Cut"), "Line 2: This is not an issue"),
        (format!("{good}{{\"id\": \"b\"}}"), "Line 2: The issue has no `title`"),
        (format!("{good}{good}"), "Line 2: The id `a` comes twice"),
        (good.clone() + &bead("no good", "open", &[]), "Line 2: `no good` cannot be a key"),
        (good.clone() + &cycle, "Line 3: That would make a cycle"),
    ] {
        let lab = Lab::new();
        import(&lab, &plan).exits(2).says(cause);
        assert!(!lab.store().exists(), "{plan}");
    }
    let lab = Lab::new();
    import(&lab, b"- [ ] One\n- [ ] Caf\xe9\n").exits(2).says("line 2 is not UTF-8");
    lab.run("A", "item add Mine --key b").exits(0);
    import(&lab, good + &bead("b", "open", &[])).exits(2).says("Line 2: Another item has the key `b`");
    assert_eq!(keys(&lab, ""), "b");
}

#[test]
fn an_unclosed_block_ends_with_its_task_or_is_named() {
    for opening in ["```sh", "~~~", "<!--"] {
        let lab = Lab::new();
        import(&lab, format!("- [ ] one\n{opening}\nmake\n- [ ] two")).exits(2).says("Line 2: ").says("never closed");
        import(&lab, format!("- [ ] one\n  {opening}\n\n  make\n- [ ] two")).exits(0).says("2 new items");
    }
}

#[test]
fn a_title_under_other_outer_headings_is_another_item() {
    let lab = Lab::new();
    for (outer, said) in [("Auth", "1 new item"), ("Billing", "1 new item"), ("Auth", "0 new items")] {
        import(&lab, format!("# {outer}\n## Tests\n- [ ] Write them")).exits(0).says(said);
    }
}

#[test]
fn beads_that_are_deferred_or_templates_are_not_on_offer() {
    let lab = Lab::new();
    let plan = [
        json!({ "id": "later", "title": "t", "defer_until": "2999-01-01T00:00:00-08:00" }),
        json!({ "id": "due", "title": "t", "defer_until": "2001-01-01T00:00:00Z" }),
        json!({ "id": "form", "title": "t", "is_template": true }),
    ];
    import(&lab, plan.map(|bead| bead.to_string()).join("\n")).exits(0);
    assert_eq!([keys(&lab, "--status ready"), keys(&lab, "--status parked")], ["due", "later form"]);
}

#[test]
fn a_link_is_made_when_a_later_import_brings_its_other_end() {
    let lab = Lab::new();
    import(&lab, bead("a", "open", &[("blocks", "b"), ("parent-child", "epic")])).exits(0);
    import(&lab, bead("b", "open", &[]) + &bead("epic", "open", &[("blocks", "a")])).exits(0);
    assert!(item(&lab, "a")["after"] == json!(["b"]) && item(&lab, "a")["parent"] == "epic");
    assert_eq!(keys(&lab, "--status ready"), "b");
}
