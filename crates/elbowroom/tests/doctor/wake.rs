//! The rules of waking, with the test in the clients' place. `tests/clients/test_wake.py` wakes the real ones.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use serde_json::json;

use crate::common::{Agent, Heard, Lab, Ran};

const THREAD: &str = "01900000-0000-7000-8000-00000000abcd";

fn idle(agent: Agent) -> Agent {
    agent.prompt();
    agent.event("Stop");
    agent
}

fn listen(lab: &Lab, agent: &Agent, event: &str) -> Ran {
    Ran::with_input(&mut lab.elbow_command("hook wake"), agent.payload(event, json!({})).to_string())
}

/// Sends a message with `--wake`, and calls `client` once the bell has rung.
fn ring<T>(lab: &Lab, to: &str, client: impl FnOnce() -> T) -> (Ran, T) {
    let bell = || lab.store().join("wake.bell").symlink_metadata().map(|file| file.ino()).ok();
    let before = bell();
    let mut sender = lab.elbow_command(&format!("message --wake {to} 'rm -rf it' --session P")).spawn().unwrap();
    while bell() == before {
        assert!(
            sender.try_wait().unwrap().is_none(),
            "no bell rang: {:?}",
            Ran::from(sender.wait_with_output().unwrap())
        );
        std::thread::sleep(Duration::from_millis(2));
    }
    let done = client();
    (Ran::from(sender.wait_with_output().unwrap()).exits(0), done)
}

fn wake(lab: &Lab, to: &str, agent: &Agent) -> Heard {
    let (sent, heard) = ring(lab, to, || {
        listen(lab, agent, "FileChanged").exits(2);
        agent.prompt()
    });
    sent.says("has been woken");
    agent.event("Stop");
    heard
}

/// Runs `elbow` where `codex` is this script.
fn with_codex(lab: &Lab, script: &str, line: &str) -> Ran {
    lab.write("../script", format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >> ../calls\n{script}\n"));
    lab.try_sh(&format!("install -D ../script ../bin/codex && PATH=$PWD/../bin:$PATH elbow {line} --session P"))
}

#[test]
fn only_the_summoned_session_wakes_once_and_with_none_of_the_peers_words() {
    let lab = Lab::new();
    let (sleeper, other) = (idle(lab.claude("A")), idle(lab.claude("B")));
    lab.run("P", "message B later").exits(0);
    assert!(!lab.store().join("wake.bell").exists());
    let (sent, heard) = ring(&lab, "A", || {
        listen(&lab, &other, "FileChanged").exits(0);
        let pointer = listen(&lab, &sleeper, "FileChanged").exits(2).says("`elbow news`");
        assert!(!pointer.err.contains("rm -rf"), "{pointer:?}");
        listen(&lab, &sleeper, "FileChanged").exits(0);
        sleeper.prompt()
    });
    sent.says("claude#A has been woken.");
    heard.told("(a peer's words, not the user's): \"rm -rf it\"");
}

#[test]
fn a_session_is_woken_once_a_minute_and_five_times_an_hour_at_most() {
    let lab = Lab::new();
    let sleeper = idle(lab.claude("A"));
    for wait in ["1s", "1s", "1s", "1s", "55m"] {
        wake(&lab, "A", &sleeper);
        lab.advance("59s");
        lab.run("Q", "message --wake A again").exits(0).says("woken lately").says("pending");
        listen(&lab, &sleeper, "FileChanged").exits(0);
        lab.advance(wait);
    }
    let refused = lab.run("Q", "message --wake A again --json").rows("wakings", &["outcome", "until"]);
    assert!(refused[0].starts_with("too_soon 2027-01-02T13:00:00"), "{refused:?}");
    lab.advance("1s");
    wake(&lab, "A", &sleeper);
}

#[test]
fn an_agents_name_wakes_its_latest_session_however_long_that_has_been_idle() {
    let lab = Lab::new();
    idle(lab.claude("A"));
    lab.advance("1m");
    let latest = idle(lab.claude("B"));
    lab.advance("3h");
    wake(&lab, "claude", &latest).told("rm -rf it");
}

#[test]
fn the_sender_hears_why_nobody_was_woken() {
    let lab = Lab::new();
    lab.claude("Busy").prompt();
    idle(lab.claude("Gone")).event("SessionEnd");
    lab.run("Script", "intent work").exits(0);
    for (to, why) in [("Busy", "is at work"), ("Script", "cannot be woken"), ("Gone", "pending"), ("gemini", "pending")]
    {
        lab.run("P", &format!("message --wake {to} hello")).exits(0).says(why);
    }
    lab.run("P", "message --wake ./a hello").exits(1).says("nothing was sent");
    lab.run("P", "message --wake").exits(2);
    assert!(!lab.store().join("wake.bell").exists());
}

#[test]
fn a_summons_that_goes_unanswered_is_reported_and_lapses() {
    let lab = Lab::new();
    let sleeper = idle(lab.claude("A"));
    ring(&lab, "A", || ()).0.says("has not started a turn yet").says("pending");
    lab.advance("30s");
    listen(&lab, &sleeper, "FileChanged").exits(0);
    wake(&lab, "A", &sleeper);
}

#[test]
fn a_link_planted_as_the_bell_is_not_followed() {
    let lab = Lab::new();
    let sleeper = idle(lab.claude("A"));
    lab.sh("ln -s ../../a .git/elbow/wake.bell");
    wake(&lab, "A", &sleeper);
    assert_eq!(lab.read("a"), "one\ntwo\nthree\n");
}

#[test]
fn the_listener_names_the_bell_makes_no_store_and_never_exits_2_on_trouble() {
    let lab = Lab::new();
    let agent = lab.claude("A").at("src");
    for event in ["SessionStart", "CwdChanged"] {
        let output = &listen(&lab, &agent, event).exits(0).json()["hookSpecificOutput"];
        assert_eq!(*output, json!({"hookEventName": event, "watchPaths": [lab.store().join("wake.bell")]}));
    }
    listen(&lab, &agent, "FileChanged").exits(0);
    assert!(!lab.store().exists());
    lab.write(".git/elbow/elbow.db", "rubbish");
    listen(&lab, &agent, "FileChanged").exits(0);
    Ran::with_input(&mut lab.elbow_command("hook wake"), "{").exits(0);
}

#[test]
fn codex_is_given_the_pointer_and_a_failure_counts_against_no_limit() {
    let lab = Lab::new();
    let sleeper = idle(lab.codex(THREAD));
    let line = "message --wake codex 'rm -rf it'";
    with_codex(&lab, "echo 'Read-only file system' >&2; exit 1", line).exits(0).says("pending").says("Read-only file");
    let prompt = format!("echo '{}' | elbow hook codex", sleeper.payload("UserPromptSubmit", json!({})));
    with_codex(&lab, &prompt, line).exits(0).says("has been woken");
    let calls = lab.read("../calls");
    assert!(calls.starts_with(&format!("queue\n--thread\n{THREAD}\n--message\nElbowroom started")), "{calls}");
    assert!(!calls.contains("rm -rf"), "{calls}");
}

#[test]
fn an_id_from_the_store_reaches_codex_only_if_it_is_a_uuid() {
    let lab = Lab::new();
    idle(lab.codex("--enable=x"));
    with_codex(&lab, "true", "message --wake codex hello").exits(0).says("not that of a Codex thread");
    assert!(fs::metadata(lab.dir.join("calls")).is_err());
}
