//! `doctor --repair` on stores that have been damaged in each way.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::common::{Lab, Ran};

const PAGE: usize = 4096;
const FRAME: usize = 24 + PAGE;

/// A store with some of everything, all of it in the main file.
fn filled() -> Lab {
    let lab = Lab::new();
    let plan: String = (0..60).map(|number| format!("- [ ] Task {number} {}\n", "x".repeat(100))).collect();
    lab.write("../plan.md", plan);
    lab.write("../long.md", noise(20_000).iter().map(|byte| char::from(b'a' + byte % 26)).collect::<String>());
    for line in [
        "item import ../plan.md",
        "item add Base --key base",
        "item add Étage --key Étage --after base",
        "fact add 'Use tabs' --path src",
        "pad create Notes --from ../long.md",
        "pad append Notes --from ../plan.md",
        "message human hello",
        "claim b",
        "config ttl.item 3h",
    ] {
        lab.run("P", line).exits(0);
    }
    let agent = lab.claude("A");
    agent.edit("src/a.mjs");
    agent.edit("a");
    lab.sh("git checkout -q a");
    lab.elbow("changes").exits(0);
    lab.database().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    lab
}

fn noise(length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..length).map(|_| random.u8(..)).collect()
}

fn file(lab: &Lab, ending: &str) -> PathBuf {
    lab.store().join(format!("elbow.db{ending}"))
}

fn damage(lab: &Lab, ending: &str, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(file(lab, ending)).unwrap();
    change(&mut bytes);
    fs::write(file(lab, ending), &bytes).unwrap();
    bytes
}

/// The number of the one page that a query on `dbstat` finds first.
fn page(lab: &Lab, condition: &str) -> usize {
    let sql = format!("SELECT pageno FROM dbstat WHERE {condition}");
    lab.database().query_row(&sql, [], |row| row.get::<_, u32>(0)).unwrap() as usize
}

fn overwrite(lab: &Lab, page: usize) {
    damage(lab, "", |bytes| bytes[(page - 1) * PAGE..][..PAGE].copy_from_slice(&noise(PAGE)));
}

fn picture(lab: &Lab) -> (String, Vec<String>, Vec<String>) {
    (lab.elbow("export").exits(0).out, lab.claims(), lab.changes())
}

/// Repairs the store, and shows that every part of it then works.
#[track_caller]
fn repair(lab: &Lab) -> Value {
    let repaired = lab.elbow("doctor --repair --json").exits(0).json()["repaired"].take();
    lab.elbow("doctor --repair").exits(0).says("not damaged");
    for line in ["status", "export", "item list", "activity", "changes --diff", "message", "check src"] {
        let ran = lab.run("P", line);
        assert!(ran.code < 2, "{line}: {ran:?}");
    }
    repaired
}

#[test]
fn a_sound_store_is_left_alone_and_a_missing_one_is_not_made() {
    let lab = Lab::new();
    assert_eq!(lab.elbow("doctor --repair --json").exits(0).json()["repaired"], Value::Null);
    assert!(!lab.store().exists());
    let lab = filled();
    let before = fs::read(file(&lab, "")).unwrap();
    lab.elbow("doctor --repair").exits(0).says("not damaged");
    assert_eq!(fs::read(file(&lab, "")).unwrap(), before);

    lab.database().execute_batch("PRAGMA user_version = 999").unwrap();
    lab.elbow("doctor --repair").exits(4).says("newer elbow");
}

#[test]
fn without_its_header_its_schema_or_a_branch_everything_is_saved_and_the_original_is_kept() {
    let lab = filled();
    let (before, sound) = (picture(&lab), fs::read(file(&lab, "")).unwrap());
    let branch = (page(&lab, "name = 'items' AND pagetype = 'internal'") - 1) * PAGE;
    for range in [0..100, 0..PAGE, branch..branch + PAGE] {
        let _ = fs::remove_file(file(&lab, "-wal"));
        let damaged = damage(&lab, "", |bytes| {
            bytes.clone_from(&sound);
            bytes[range.clone()].copy_from_slice(&noise(range.len()));
        });
        lab.elbow("export").exits(4).says("elbow doctor --repair");
        lab.elbow("doctor").exits(1).says("elbow doctor --repair");
        let repaired = repair(&lab);
        assert_eq!(picture(&lab), before);
        assert!(repaired["lost"].as_object().unwrap().values().all(|names| names[0].is_null()), "{repaired}");
        assert_eq!(fs::read(format!("{}/elbow.db", repaired["original"].as_str().unwrap())).unwrap(), damaged);
    }
    lab.elbow("config ttl.item").says("3h");
    lab.elbow("check src/a.mjs").says("Use tabs");
    assert_eq!(lab.elbow("item show étage --json").json()["waits_on"][0], "base");
    lab.run("P", "restore a").exits(0);
    assert_eq!(lab.read("a"), "one\ntwo\nthree\nby A\n");

    let copies = || lab.sh("ls .git/elbow").matches("damaged").count();
    lab.elbow("gc").exits(0);
    assert_eq!(copies(), 3);
    lab.elbow("gc --purge a").exits(0);
    assert_eq!(copies(), 0);
}

#[test]
fn the_items_on_an_overwritten_page_are_named_and_the_rest_are_saved() {
    let lab = filled();
    let keys = |lab: &Lab| lab.elbow("item list --json").rows("items", &["key"]);
    let before = keys(&lab);
    overwrite(&lab, page(&lab, "name = 'items' AND pagetype = 'leaf'"));
    let repaired = repair(&lab);
    let after = keys(&lab);
    let mut gone: Vec<_> = before.iter().filter(|key| !after.contains(key)).map(|key| key.to_lowercase()).collect();
    gone.sort();
    assert!((1..15).contains(&gone.len()), "{gone:?}");
    assert_eq!((&repaired["lost"]["items"], &repaired["unreadable_pages"]), (&gone.into(), &1.into()));
}

#[test]
fn lost_versions_and_revisions_are_named_and_their_files_are_tracked_afresh() {
    let lab = filled();
    let pages = [page(&lab, "name = 'versions'"), page(&lab, "name = 'revisions' AND pagetype = 'overflow'")];
    pages.into_iter().for_each(|page| overwrite(&lab, page));
    lab.elbow("doctor --repair")
        .exits(0)
        .says("can no longer be restored: a.")
        .says("authors are forgotten: src/a.mjs.")
        .says("Pads that are gone: P-")
        .says("62 items, 1 message, 1 fact");
    lab.claude("B").edit("src/a.mjs");
    assert!(lab.changes().contains(&"present src/a.mjs B certain".to_owned()));
}

#[test]
fn a_file_that_ends_within_its_last_page_is_damaged() {
    let lab = filled();
    lab.run("P", "pad create Last --from ../long.md").exits(0);
    lab.database().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    damage(&lab, "", |bytes| bytes.truncate(bytes.len() - 3900));
    lab.elbow("pad read Last").exits(4).says("elbow doctor --repair");
    assert_eq!(repair(&lab)["saved"]["items"], 62);
}

#[test]
fn damage_that_sqlite_cannot_see_is_found_too() {
    let lab = filled();
    let flaws = "UPDATE items SET item = '{' WHERE key = 'base'; UPDATE revisions SET data = x'00' WHERE number = 1";
    lab.database().execute_batch(flaws).unwrap();
    let lost = repair(&lab)["lost"].take();
    assert_eq!((&lost["items"][0], lost["pad_revisions"].as_array().unwrap().len()), (&"base".into(), 1));
    assert_eq!(lab.elbow("item show étage --json").json()["ready"], true);
    lab.elbow("pad read Notes --full").exits(0).says("Task 59");
}

#[test]
fn writes_behind_a_fault_in_the_log_are_brought_back() {
    for at in [5, 32 + FRAME + 1000] {
        let lab = filled();
        lab.advance("1m");
        for line in ["intent first", "item add Late --key late", "item tick base", "fact add Lately"] {
            lab.run("P", line).exits(0);
        }
        let before = lab.elbow("export").out;
        damage(&lab, "-wal", |bytes| bytes[at] ^= 0xff);
        lab.elbow("item show late").exits(2);
        lab.elbow("doctor").exits(1).says("its log has a fault");
        repair(&lab);
        assert_eq!(lab.elbow("export").out, before);
    }
}

#[test]
fn an_emptied_file_gives_up_what_its_log_holds_and_then_nothing() {
    let lab = filled();
    lab.run("P", "item add Late --key late").exits(0);
    damage(&lab, "", Vec::clear);
    repair(&lab);
    lab.elbow("item show late").exits(0);

    damage(&lab, "", Vec::clear);
    damage(&lab, "-wal", Vec::clear);
    lab.elbow("doctor --repair").exits(0).says("all that the store held is gone");
    lab.run("P", "claim a").exits(0);
}

#[test]
fn whatever_is_cut_off_or_overwritten_the_store_works_afterwards() {
    let lab = filled();
    let (sound, mut random) = (fs::read(file(&lab, "")).unwrap(), fastrand::Rng::with_seed(1));
    for round in 0..std::env::var("DAMAGES").map_or(12, |rounds| rounds.parse().unwrap()) {
        let _ = fs::remove_file(file(&lab, "-wal"));
        damage(&lab, "", |bytes| {
            bytes.clone_from(&sound);
            for _ in 0..[0, 3, 40][round % 3] {
                // Bytes 60 to 63 could make it a newer store, which is left alone.
                let (at, length) = (random.usize(64..sound.len()), random.usize(1..[0, 9000, 3][round % 3]));
                bytes[at..].iter_mut().take(length).for_each(|byte| *byte = random.u8(..));
            }
            bytes.truncate(if round % 3 == 0 { random.usize(..sound.len()) } else { usize::MAX });
        });
        println!("round {round}");
        repair(&lab);
        lab.claude("A").edit("src/a.mjs");
        lab.run("P", "item add More").exits(0);
    }
}

#[test]
fn no_write_that_is_acknowledged_during_a_repair_is_lost() {
    let lab = filled();
    overwrite(&lab, page(&lab, "name = 'revisions' AND pagetype = 'overflow'"));
    let adds = |writer| {
        format!(
            "for n in $(seq 15); do elbow item add w --key w{writer}-$n --session W >/dev/null && echo w{writer}-$n; done"
        )
    };
    let repairs = ["sleep 0.05; elbow doctor --repair >&2"; 2].map(String::from);
    let children = lab.start_together((0..4).map(adds).chain(repairs));
    let ran: Vec<Ran> = children.into_iter().map(|child| child.wait_with_output().unwrap().into()).collect();
    assert_eq!(ran.iter().filter(|ran| ran.err.contains("has been rebuilt")).count(), 1, "{ran:?}");
    let keys = lab.elbow("item list --json").rows("items", &["key"]);
    let acknowledged: Vec<_> = ran.iter().flat_map(|ran| ran.out.lines()).collect();
    assert!(acknowledged.len() >= 52 && acknowledged.iter().all(|key| keys.iter().any(|kept| kept == key)), "{ran:?}");
    lab.elbow("doctor --repair").says("not damaged");
}

#[test]
fn a_writer_that_waited_while_the_store_was_replaced_does_not_write_to_the_old_one() {
    let lab = filled();
    let repairer = lab.database();
    repairer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let writer = lab.elbow_command("item add Late --key late --session W").spawn().unwrap();
    // If it is slower than this to start, it finds the new store, which is right too.
    std::thread::sleep(std::time::Duration::from_millis(300));
    lab.sh("cd .git/elbow && cp elbow.db new && rm elbow.db-* && mv new elbow.db");
    repairer.execute_batch("ROLLBACK").unwrap();
    let ran = Ran::from(writer.wait_with_output().unwrap());
    assert_eq!(ran.code == 0, lab.elbow("item show late").code == 0, "{ran:?}");
}
