use std::fs::File;
use std::io::Write;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::common::{Lab, Ran};

fn used() -> Lab {
    let lab = Lab::new();
    lab.elbow("init --client claude").exits(0);
    lab.sh("export ELBOW_SESSION=P; elbow item add one && elbow item add two && elbow fact add so && elbow pad create notes");
    lab.claude("A").edit("a");
    lab.sh("git checkout -q a && elbow changes");
    lab
}

fn purge_answering(lab: &Lab, answer: &str) -> Ran {
    let keyboard = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
    let terminal = File::open(ptsname(&keyboard, []).unwrap().to_str().unwrap()).unwrap();
    let mut keyboard = File::from(keyboard);
    keyboard.write_all(answer.as_bytes()).unwrap();
    Ran::of(lab.elbow_command("deinit --purge").stdin(terminal))
}

#[test]
fn with_nobody_to_ask_it_says_what_would_go_and_changes_nothing() {
    let lab = used();
    let before = lab.dump();
    for line in ["elbow deinit --purge", "yes | elbow deinit --purge", "elbow deinit --purge --json"] {
        lab.try_sh(line)
            .exits(2)
            .says("1 lost change, ")
            .says("2 items, 1 fact, 1 pad, 2 active sessions")
            .says("--yes");
    }
    assert_eq!(lab.dump(), before);
    assert!(lab.repo.join(".claude").exists());
}

#[test]
fn a_person_is_asked_and_only_yes_deletes() {
    let lab = used();
    for answer in ["\n", "no\n", "\x04"] {
        purge_answering(&lab, answer).exits(2).says("2 items").says("Nothing was changed");
        assert!(lab.store().exists() && lab.repo.join(".claude").exists());
    }
    purge_answering(&lab, "Y\n").exits(0).says("Deleted the store").says("Restart the clients");
    assert!(!lab.store().exists());
    assert_eq!(lab.sh("git status --porcelain --ignored"), "");
    lab.elbow("deinit --purge").exits(0).says("Nothing to remove");
    assert!(!lab.store().exists());
}

#[test]
fn a_damaged_store_can_be_purged_and_links_in_it_are_not_followed() {
    let lab = used();
    lab.sh("echo rubbish > .git/elbow/elbow.db && ln -s ../../src .git/elbow/link");
    let purged = lab.elbow("deinit --purge --yes --json").exits(0).json();
    assert!(purged["purged"]["contents"].is_null() && purged["purged"]["bytes"].as_u64() > Some(0), "{purged}");
    assert!(!lab.store().exists() && lab.repo.join("src/a.mjs").exists());
}

#[test]
fn in_a_folder_that_the_user_chose_only_the_stores_files_go() {
    let lab = Lab::new();
    let script = "export ELBOW_HOME=~; elbow init --client claude && elbow deinit --purge --yes";
    lab.try_sh(script).exits(0).says("Other repositories may use");
    assert_eq!(lab.sh("ls -A ~"), ".gitconfig\n");
}

#[test]
fn outside_git_nothing_is_left() {
    let lab = Lab::empty();
    assert_eq!(lab.sh("(elbow init --client claude && elbow deinit --purge --yes) >/dev/null && ls -A"), "");
}
