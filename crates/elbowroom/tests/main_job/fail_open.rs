//! Whatever goes wrong in a hook, the call runs.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::common::{Agent, Lab, Ran};

/// The message for the user, if any. It fails on anything that would reach the model or stop the call.
#[track_caller]
fn let_through(ran: Ran) -> Option<String> {
    assert_eq!((ran.code, &*ran.err), (0, ""));
    let reply = (!ran.out.is_empty()).then(|| ran.json())?;
    assert_eq!(reply.as_object().unwrap().len(), 1);
    Some(reply["systemMessage"].as_str().unwrap().to_owned())
}

fn edit(lab: &Lab, path: &str) -> Ran {
    let b = lab.claude("B").with_env("ELBOW_MODE", "enforce");
    b.run_hook("PreToolUse", b.edit_call(path))
}

#[test]
fn bad_payloads_and_arguments() {
    let lab = Lab::new();
    let b = lab.claude("B");
    let edit_of = |input| b.payload("PreToolUse", Agent::call("Edit", input)).to_string();
    let payloads = [
        String::new(),
        "not json".to_owned(),
        "[]".to_owned(),
        "{\"session_id\":".to_owned(),
        format!("{{\"x\":{}", "[".repeat(1_000_000)),
        json!({ "hook_event_name": "PreToolUse" }).to_string(),
        lab.claude("").payload("SessionStart", json!({})).to_string(),
        edit_of(json!({ "file_path": 7 })),
        edit_of(json!("text")),
        edit_of(json!({ "file_path": "a\0b" })),
        edit_of(json!({ "file_path": "x/".repeat(1_000_000) })),
        edit_of(json!({ "file_path": "" })),
    ];
    let mut shown = 0;
    for payload in payloads {
        shown += let_through(Ran::with_input(&mut b.hook_command(), payload)).iter().count();
    }
    for arguments in ["hook", "hook vim", "hook claude --bogus", "hook claude extra"] {
        shown += let_through(lab.elbow(arguments)).iter().count();
    }
    assert_eq!(shown, 1, "the user sees it once");
    assert!(lab.claims().is_empty());
    lab.elbow("status").exits(0).says("A hook failed");
    lab.advance("1d");
    assert!(lab.elbow("status --json").json()["hook_failure"].is_null());
}

#[test]
fn an_unknown_event_and_no_repository_are_no_failure() {
    let lab = Lab::new();
    lab.claude("B").event("SomethingNew").silent();
    lab.claude("B").at("..").event("SessionStart").silent();
    assert!(!lab.store().exists());
}

#[test]
fn half_a_surrogate_pair_does_not_hide_an_edit() {
    let lab = Lab::new();
    let b = lab.codex("B");
    let mut call = Agent::patch_call("*** Add File: new\n+HALF");
    call["tool_input"]["HALF"] = json!("in the name of a field");
    let payload = b.payload("PreToolUse", call).to_string().replace("HALF", "\\ud83d");
    assert_eq!(let_through(Ran::with_input(&mut b.hook_command(), payload)), None);
    assert_eq!(lab.claims(), ["file new B"]);
}

#[test]
fn a_bad_mode_variable_is_reported_and_the_configured_mode_applies() {
    let lab = Lab::new();
    let b = lab.claude("B").with_env("ELBOW_MODE", "strict");
    let ran = b.run_hook("PreToolUse", b.edit_call("a"));
    assert!(let_through(ran).unwrap().contains("`strict` is not a mode"));
    assert_eq!(lab.claims(), ["file a B"]);
}

#[test]
fn payloads_of_64_megabytes_and_beyond() {
    let lab = Lab::new();
    let b = lab.claude("B");
    for megabytes in [64, 100] {
        let call = Agent::call("Write", json!({ "file_path": lab.repo.join("big"), "content": "BODY" }));
        let payload = b.payload("PreToolUse", call).to_string().replace("BODY", &"x".repeat(megabytes << 20));
        let_through(Ran::with_input(&mut b.hook_command(), payload));
    }
    assert!(lab.elbow("status --json").json()["hook_failure"].is_object());
}

#[test]
fn input_that_never_completes_meets_the_deadline() {
    let lab = Lab::new();
    let mut hook = lab.claude("B").hook_command().stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(let_through(hook.wait_with_output().unwrap().into()).unwrap().contains("in time"));
}

#[test]
fn a_locked_store_meets_the_deadline() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    let holder = lab.database();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(let_through(edit(&lab, "a")).unwrap().contains("in time"));
    lab.elbow("check a").exits(1);
}

#[test]
fn a_damaged_store_is_reported_once() {
    let lab = Lab::new();
    lab.run("A", "claim a").exits(0);
    fs::write(lab.store().join("elbow.db"), "ruined ".repeat(9000)).unwrap();
    assert!(let_through(edit(&lab, "a")).unwrap().contains("is damaged"));
    assert_eq!(let_through(edit(&lab, "a")), None);
}

#[test]
fn links_planted_in_the_store_lead_nowhere() {
    let lab = Lab::new();
    lab.sh("git clone -q . ../other && (cd ../other && elbow claim a --session A && cp -r .git/elbow ../before)");
    lab.sh("mkdir .git/elbow && ln -s \"$PWD/../other/.git/elbow/elbow.db\" .git/elbow/ && ln -s \"$PWD/b\" .git/elbow/hook-failure.json");
    assert!(let_through(edit(&lab, "a")).is_some());
    lab.sh("diff -r ../before ../other/.git/elbow && git diff --exit-code");
}
