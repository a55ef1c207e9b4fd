use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use crate::common::{ELBOW, Lab, Ran};

const COMMANDS: [&str; 8] =
    ["status", "owners", "check a", "claim b", "release --all", "integrity", "gc", "config mode warn"];

#[test]
fn a_damaged_store_gets_exit_4_and_is_never_overwritten() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        |_| Vec::new(),
        |_| b"ruined ".repeat(9000),
        |sound| sound[..1000].to_vec(),
        |sound| [&sound[..100], &vec![0xa5; sound.len() - 100]].concat(),
    ];
    for damage in damages {
        let lab = Lab::new();
        lab.run("A", "claim a").exits(0);
        let file = lab.store().join("elbow.db");
        let damaged = damage(fs::read(&file).unwrap());
        fs::write(&file, &damaged).unwrap();
        for command in COMMANDS {
            lab.run("B", command).exits(4).says("is damaged").says("elbow doctor --repair");
        }
        assert_eq!(lab.run("B", "status --json").json()["error"]["code"], "store_damaged");
        assert_eq!(fs::read(&file).unwrap(), damaged);

        fs::rename(&file, lab.dir.join("aside")).unwrap();
        lab.run("B", "claim b").exits(0);
        assert_eq!(lab.claims(), ["area b B"]);
    }
}

#[test]
fn a_newer_store_is_declined_without_writing() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    lab.database().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = lab.dump();
    for command in COMMANDS {
        lab.run("B", command).exits(4).says("newer elbow");
    }
    assert_eq!(lab.dump(), before);
}

#[test]
fn the_store_is_private() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    for entry in fs::read_dir(lab.store()).unwrap().map(|entry| entry.unwrap().path()).chain([lab.store()]) {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn a_store_that_cannot_be_written_is_still_read_and_no_second_one_is_made() {
    for folded in [false, true] {
        let lab = Lab::new();
        lab.run("A", "claim a").exits(0);
        lab.run("B", "intent look").exits(0);
        if folded {
            lab.elbow("gc").exits(0);
        }
        // Root may write anything, so it runs a copy that an ordinary user can reach.
        lab.sh(&format!("cp '{ELBOW}' ../elbow && chmod -R a+rX .. && chmod -R a-w .git"));
        let sandboxed = |line: &str| {
            let mut command = lab.command(lab.dir.join("elbow").to_str().unwrap());
            if rustix::process::geteuid().is_root() {
                command.uid(65534).gid(65534);
            }
            Ran::of(command.args(line.split(' ')).env("ELBOW_SESSION", "B"))
        };
        sandboxed("check a").exits(1).says("claimed by A");
        sandboxed("claim b").exits(4).says("cannot be written from here").says("elbow init");
        assert_eq!(lab.sh("chmod -R u+w .git && git status --short"), "");
    }
}

#[test]
fn the_log_stays_short() {
    let lab = Lab::new();
    for round in 0..60 {
        lab.claude("A").announce(&format!("file{round}")).silent();
        assert!(lab.store().join("elbow.db-wal").metadata().unwrap().len() <= 256 * 1024);
    }
}
