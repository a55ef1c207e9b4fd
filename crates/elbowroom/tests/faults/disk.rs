use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::os::unix::process::CommandExt;

use crate::common::{ELBOW, Lab, Ran};
use crate::{START, fails_open, lose_work};

/// Leaves `spare` bytes free, until the file is dropped.
fn fill(lab: &Lab, spare: u64) -> File {
    let mut ballast = tempfile::tempfile_in(&lab.dir).unwrap();
    let error = (0..1 << 14).find_map(|_| ballast.write_all(&[1; 4096]).err());
    assert_eq!(error.expect("TMPDIR must be on a disk of under 64 MiB").kind(), ErrorKind::StorageFull);
    ballast.set_len(ballast.metadata().unwrap().len() - spare).unwrap();
    ballast
}

#[test]
#[ignore = "fills the disk that TMPDIR is on; scripts/full-disk gives it a small one"]
fn a_full_disk_refuses_writes_blocks_nobody_and_loses_nothing() {
    for spare in (0..40).map(|pages| pages * 4096) {
        let lab = Lab::new();
        let ballast = fill(&lab, spare);
        let first = lab.run("A", "item add First --key first");
        drop(ballast);
        if first.code != 0 {
            first.exits(4).says("is full");
            lab.run("A", "item add First --key first").exits(0);
        }
        lab.elbow("integrity").exits(0);
    }

    for (spare, is_folded) in [(0, false), (0, true), (20 << 10, true), (100 << 10, false)] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        lose_work(&lab, &a);
        a.edit("b").silent();
        if is_folded {
            lab.elbow("gc").exits(0);
        }
        let ballast = fill(&lab, spare);
        let add = |number| (number, lab.run("C", &format!("item add Task --key k{number}")));
        let (added, refusal) = (0..).map(add).find(|(_, ran)| ran.code != 0).unwrap();
        refusal.exits(4).says("is full");
        let rest = fill(&lab, 0);
        assert!(fails_open(&b, &mut b.hook_command()).contains("is full"));
        lab.elbow("status").exits(0);
        lab.elbow("changes --lost").exits(0).says("claude#A");
        assert_eq!(lab.elbow("restore a --print").exits(0).out, format!("{START}by A\n"));
        lab.elbow("restore a").exits(4);
        lab.elbow("gc");
        assert_eq!(lab.read("a"), START);

        drop((ballast, rest));
        assert_eq!(lab.elbow("item list --json").rows("items", &["key"]).len(), added);
        lab.elbow("integrity").exits(0);
        b.shell("git reset --hard").stopped("claude#A");
        lab.elbow("restore a").exits(0);
        assert_eq!(lab.sh("cat a; git status --short"), format!("{START}by A\n M a\n M b\n"));
    }
}

#[test]
fn a_read_only_store_blocks_nobody_and_still_gives_up_its_work_and_news() {
    let lab = Lab::new();
    let (a, b) = lab.pair();
    lose_work(&lab, &a);
    a.elbow("message codex#B hello").exits(0);
    // Root may write anything, so it runs a copy that an ordinary user can reach.
    let elbow = lab.dir.join("elbow");
    lab.sh(&format!("cp '{ELBOW}' ../elbow && git config --global safe.directory '*'"));
    lab.sh("chmod -R a+rX .. && chmod -R a-w .git");
    let sandboxed = |line: &str| {
        let mut command = lab.command(elbow.to_str().unwrap());
        command.args(line.split(' '));
        if rustix::process::geteuid().is_root() {
            command.uid(65534).gid(65534);
        }
        command
    };
    let before = fs::read(lab.store().join("elbow.db-wal")).unwrap();
    assert!(fails_open(&b, &mut sandboxed("hook codex")).contains("cannot be written"));
    Ran::of(&mut sandboxed("news --session B")).exits(0).says("hello");
    Ran::of(&mut sandboxed("restore a --print")).exits(0).says("by A");
    for line in ["restore a", "item add Task", "fact add Fact", "pad create Pad", "undo", "gc", "config mode warn"] {
        Ran::of(sandboxed(line).env("ELBOW_SESSION", "A")).exits(4).says("cannot be written");
    }
    lab.sh("chmod -R u+w .git");
    assert_eq!(fs::read(lab.store().join("elbow.db-wal")).unwrap(), before);
    b.prompt().told("hello");
}
