//! Stores from other versions, and processes killed while they make or upgrade one.

use std::fs;
use std::time::Instant;

use crate::common::Lab;
use crate::{fails_open, fixture};

const KILLS: u32 = 24;

/// Runs `line` in one fresh lab after another, and kills it a little later each time.
fn kill_at_each_moment(fresh: impl Fn() -> Lab, line: &str, check: impl Fn(&Lab)) {
    let (lab, start) = (fresh(), Instant::now());
    lab.run("killed", line).exits(0);
    let whole = start.elapsed();
    for moment in 0..KILLS {
        let lab = fresh();
        let mut child = lab.elbow_command(line).env("ELBOW_SESSION", "killed").spawn().unwrap();
        std::thread::sleep(whole * moment / KILLS);
        child.kill().unwrap();
        child.wait().unwrap();
        check(&lab);
    }
}

#[test]
fn every_kept_store_opens_whole() {
    for kept in fixture::all_in(fixture::FOLDER) {
        let lab = kept.unpack();
        kept.assert_answers(&lab);
        fixture::carry_on(&lab);
    }
}

#[test]
fn a_process_killed_as_it_opens_the_oldest_store_leaves_it_whole() {
    let oldest = fixture::all_in(fixture::FOLDER).remove(0);
    kill_at_each_moment(|| oldest.unpack(), "owners", |lab| oldest.assert_answers(lab));
}

#[test]
fn a_process_killed_as_it_makes_the_store_is_in_nobodys_way() {
    kill_at_each_moment(Lab::new, "item add First", |lab| {
        lab.run("A", "item add Second").exits(0);
        lab.elbow("integrity").exits(0);
    });
}

#[test]
fn a_newer_store_blocks_no_agent_and_keeps_every_byte() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    a.edit("a").silent();
    lab.database().execute_batch("PRAGMA user_version = 999").unwrap();
    let bytes = || ["elbow.db", "elbow.db-wal"].map(|file| fs::read(lab.store().join(file)).unwrap_or_default());
    let before = bytes();
    assert!(fails_open(&b, &mut b.hook_command()).contains("Upgrade elbow"));
    for line in ["changes", "restore a", "undo", "commit -m x", "item add x", "pad create x", "export", "news"] {
        lab.run("A", line).exits(4).says("newer elbow");
    }
    assert!(bytes() == before);
}
