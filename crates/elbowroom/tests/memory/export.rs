//! `export` and `import`.

use crate::common::Lab;
use crate::{feed, id_from, text};

/// A store with something of every kind.
fn busy() -> Lab {
    let lab = Lab::new();
    let (kept, dropped) = (id_from(&lab, "fact add Old --path src --tag db"), id_from(&lab, "fact add Wrong --pin"));
    for line in [
        "item add Epic --key epic",
        "item add 'Später 語' --key later --parent epic --body 'Two\nlines' --paths 'src/**'",
        "item add First --key first --priority 0",
        "item edit later --after first --note 'A note'",
        "item add Which? --key q --kind question",
        "item answer q This",
        "message human 'Look at this'",
        "message later 'For the next holder'",
        &format!("fact add New --update {kept}"),
        &format!("fact forget {dropped} --reason untrue"),
        "pad create Plan '# Gôal\n\nShip.'",
        "pad edit-section Plan Gôal 'Ship é.' --revision 1",
        "pad archive Plan",
        "log note a 'Checked by hand'",
        "claim --resource migration --from 7 --once",
    ] {
        lab.advance("1s");
        lab.run("ada", line).exits(0);
    }
    lab.claude("A").write("saved.txt", "a secret");
    lab
}

#[test]
fn a_round_trip_gives_the_same_export_and_a_store_that_works() {
    let (export, copy) = (busy().elbow("export").exits(0).out, Lab::new());
    assert!(!export.contains("secret") && !export.contains("saved.txt"));
    let imported = feed(&copy, "bob", "import -", &export).exits(0).out;
    assert_eq!(imported, "Imported 4 items, 2 messages, 2 facts, 1 pad, 1 logged note, 1 issued number.\n");
    assert_eq!(copy.elbow("export").out, export);

    assert_eq!(copy.elbow("item list --status ready --json").rows("items", &["key"]), ["first"]);
    copy.run("bob", "item tick first").exits(0).says("later");
    copy.run("bob", "claim later").exits(0).says("For the next holder");
    copy.elbow("status").says("Look at this");
    copy.run("bob", "claim --resource migration --from 7 --once").says("migration:8");
    assert_eq!(text(&copy, "--revision 1"), "# Gôal\n\nShip.");
    let id = copy.elbow("check src/a.mjs --json").rows("facts", &["id"]).remove(0);
    copy.run("bob", &format!("fact undo {id}")).exits(0).says("\"Old\"");
}

#[test]
fn importing_again_doubles_nothing_and_overwrites_nothing() {
    let lab = busy();
    let (export, before) = (lab.elbow("export").out, lab.dump());
    feed(&lab, "bob", "import -", &export).exits(0).says("Imported nothing. Already here: 11 records.");
    let respelled = export.replace(r#""kind":"note""#, r#""kind":"NOTE""#).replace(r#""summary":""#, r#""summary":" "#);
    feed(&lab, "bob", "import -", &respelled).exits(0).says("Imported nothing.");
    assert_eq!(lab.dump(), before);

    for line in ["item tick first", "pad restore Plan", "pad append Plan more"] {
        lab.run("ada", line).exits(0);
    }
    let later = lab.elbow("export").out;
    feed(&lab, "bob", "import -", &export).exits(1).says("otherwise: first, P-");
    assert_eq!(lab.elbow("export").out, later);
}

#[test]
fn an_export_merges_into_a_store_with_work_of_its_own() {
    let lab = Lab::new();
    for line in ["message human Mine", "pad create Own", "item add Own --key own"] {
        lab.run("bob", line).exits(0);
    }
    feed(&lab, "bob", "import -", busy().elbow("export").out).exits(0);
    lab.elbow("status").says("Mine").says("Look at this");
    assert_eq!(lab.elbow("pad list --all --json").rows("pads", &["title"]), ["Plan", "Own"]);
}

#[test]
fn an_export_that_other_tools_have_handled_reads_the_same() {
    let lab = busy();
    let export = lab.elbow("export").out;
    let pretty = |line| format!("{:#}\n", serde_json::from_str::<serde_json::Value>(line).unwrap());
    for saved in [
        format!("\u{feff}{}\r\n", export.replace('\n', "\r\n\r\n")),
        export.lines().skip(1).map(pretty).collect(),
        format!("[{}]", export.lines().collect::<Vec<_>>().join(",")),
        export.repeat(2),
        lab.elbow("export --json").out,
    ] {
        let copy = Lab::new();
        feed(&copy, "bob", "import -", saved).exits(0);
        assert_eq!(copy.elbow("export").out, export);
    }
}

#[test]
fn an_item_whose_counts_are_at_their_limit_can_be_worked_on() {
    let (source, lab) = (Lab::new(), Lab::new());
    source.run("ada", "item add Worn --key worn").exits(0);
    let mut item: serde_json::Value = source.elbow("export").out.lines().nth(1).unwrap().parse().unwrap();
    for count in ["revision", "attempts", "times_put_off"] {
        item[count] = u32::MAX.into();
    }
    feed(&lab, "bob", "import -", item.to_string()).exits(0);
    lab.run("bob", "item fail worn --note again").exits(0);
    assert_eq!(lab.elbow("item list --status parked --json").rows("items", &["key"]), ["worn"]);
}

#[test]
fn a_bad_export_is_refused_whole_with_its_line() {
    let (export, lab) = (busy().elbow("export").out, Lab::new());
    lab.run("bob", "intent importing").exits(0);
    let before = lab.dump();
    let changed = |from: &str, to: &str| {
        assert!(export.contains(from), "{from}");
        export.replacen(from, to, 1)
    };
    for (bad, cause) in [
        (export[..export.len() - 9].to_owned(), "Line 12: "),
        (export.clone() + "\n{\"type\":\"sonnet\"}", "Line 14: "),
        ("- [ ] a plan".to_owned(), "elbow item import"),
        (String::new(), "empty"),
        (changed("\"format\":1", "\"format\":2"), "newer"),
        (changed("\"key\":\"first\"", "\"key\":\"$(x)\""), "Line 4: "),
        (changed("\"after\":[\"first\"]", "\"after\":[\"gone\"]"), "Line 3: later refers to `gone`"),
        (changed("\"after\":[\"first\"]", "\"after\":[\"epic\"]"), "cycle"),
        (changed("\"commit\":null", "\"commit\":\"--help\""), "not a commit"),
        (changed("\"id\":\"F-", "\"id\":\"F "), "cannot be an id"),
        (changed("Ship é.", "Ship."), "Line 10: The history"),
        (changed("\"undo\":[]", "\"undo\":[[3,4,\"\"]]"), "does not fit"),
        (changed("\"kind\":\"note\"", "\"kind\":\"steal\""), "Line 11: "),
    ] {
        feed(&lab, "bob", "import -", bad).exits(2).says(cause);
    }
    assert_eq!(lab.dump(), before);
}
