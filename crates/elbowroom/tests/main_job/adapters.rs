//! Gemini CLI, opencode, Cursor and Copilot CLI, by their payloads. `tests/clients` runs those that can be run.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Lab, Ran, Server};

const CLIENTS: [&str; 4] = ["gemini", "opencode", "cursor", "copilot"];

/// A client's recorded session, played one event at a time.
struct Tape<'a> {
    lab: &'a Lab,
    client: &'static str,
    payloads: Vec<Value>,
}

impl<'a> Tape<'a> {
    fn new(lab: &'a Lab, client: &'static str) -> Self {
        let text = fs::read_to_string(format!("{}/tests/payloads/{client}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let text = text.replace("\"/repo", &format!("\"{}", lab.repo.display()));
        Self { lab, client, payloads: text.lines().map(|line| line.parse().unwrap()).collect() }
    }

    fn session(&self) -> &str {
        self.payloads[0]["session_id"].as_str().unwrap()
    }

    /// The first payload of one of these events whose tool's input has `mark` in it.
    fn find(&self, events: [&str; 2], mark: &str) -> Value {
        let is_it = |payload: &&Value| {
            let name = payload["hook_event_name"].as_str().unwrap();
            events.iter().any(|event| event.eq_ignore_ascii_case(name))
                && payload["tool_input"].to_string().contains(mark)
        };
        self.payloads.iter().find(is_it).unwrap().clone()
    }

    fn before(&self, mark: &str) -> Value {
        self.find(["PreToolUse", "BeforeTool"], mark)
    }

    fn after(&self, mark: &str) -> Value {
        let mut payload = self.before(mark);
        payload["hook_event_name"] = self.find(["PostToolUse", "AfterTool"], "")["hook_event_name"].clone();
        payload
    }

    fn stop(&self) -> Value {
        let is_stop =
            |payload: &&Value| ["Stop", "stop", "AfterAgent"].iter().any(|name| payload["hook_event_name"] == *name);
        self.payloads.iter().rfind(is_stop).unwrap().clone()
    }

    fn shell(&self, command: &str, call: &str) -> Value {
        let mut payload = self.before("t.txt");
        payload["tool_input"] = json!({ "command": command });
        payload.get_mut("tool_use_id").into_iter().for_each(|id| *id = call.into());
        payload
    }

    /// The reply to `elbow hook ROUTE`, or null for none.
    #[track_caller]
    fn send_by(&self, route: &str, payload: &Value) -> Value {
        let mut hook = self.lab.elbow_command(&format!("hook {route}"));
        match self.client {
            "copilot" => hook.env("COPILOT_PROJECT_DIR", &self.lab.repo),
            "gemini" => hook.env("GEMINI_SESSION_ID", self.session()),
            _ => &mut hook,
        };
        let ran = Ran::with_input(&mut hook, payload.to_string()).exits(0);
        assert_eq!(ran.out.is_empty(), self.client != "cursor" && !ran.out.contains(':'), "{ran:?}");
        if ran.out.contains(':') { ran.json() } else { Value::Null }
    }

    #[track_caller]
    fn send(&self, payload: &Value) -> Value {
        self.send_by(self.client, payload)
    }

    #[track_caller]
    fn context(&self, reply: &Value) -> String {
        let text = match self.client {
            "cursor" => &reply["additional_context"],
            "copilot" => &reply["additionalContext"],
            _ => &reply["hookSpecificOutput"]["additionalContext"],
        };
        text.as_str().unwrap_or_else(|| panic!("{} hears nothing in {reply}", self.client)).to_owned()
    }

    fn denial(&self, reply: &Value) -> Option<String> {
        let (reply, decision, reason) = match self.client {
            "gemini" => (reply, "decision", "reason"),
            "cursor" => (reply, "permission", "agent_message"),
            "copilot" => (reply, "permissionDecision", "permissionDecisionReason"),
            _ => (&reply["hookSpecificOutput"], "permissionDecision", "permissionDecisionReason"),
        };
        (reply[decision] == "deny").then(|| reply[reason].as_str().unwrap().to_owned())
    }
}

#[test]
fn a_lone_session_leases_what_it_writes_hears_nothing_and_leaves_nothing() {
    for client in CLIENTS {
        let lab = Lab::new();
        let (tape, mut leased) = (Tape::new(&lab, client), std::collections::BTreeSet::new());
        for payload in &tape.payloads {
            assert_eq!(tape.send(payload), Value::Null, "{payload}");
            leased.extend(lab.elbow("owners --json").rows("claims", &["subject"]));
        }
        let expected = if client == "cursor" { "a.txt c.txt src/t.txt" } else { "a.txt c.txt new.txt src/t.txt" };
        assert_eq!(Vec::from_iter(leased).join(" "), expected, "{client}");
        assert!(lab.claims().is_empty());
    }
}

#[test]
fn what_is_found_before_a_call_is_told_after_it_and_once() {
    for client in CLIENTS {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        lab.run("A", "claim a.txt --reason rework").exits(0);
        assert_eq!(tape.send(&tape.before("a.txt")), Value::Null);
        assert_eq!(tape.context(&tape.send(&tape.after("a.txt"))).matches("rework").count(), 1);
        assert_eq!(tape.send(&tape.after("a.txt")), Value::Null);
    }
}

#[test]
fn a_reset_is_stopped_once_however_many_hooks_report_it() {
    for client in CLIENTS {
        let global = format!("{client} --global");
        let borrowed = if client == "opencode" { &global } else { "claude" };
        for routes in [&[client][..], &[borrowed], &[&global, client], &[client, borrowed]] {
            let lab = Lab::new();
            let (tape, peer) = (Tape::new(&lab, client), lab.claude("A"));
            peer.edit("a").silent();
            let denials = |call| {
                let replies =
                    routes.iter().map(|route| tape.send_by(route, &tape.shell("rm b; git reset --hard", call)));
                replies.filter_map(|reply| tape.denial(&reply)).collect::<Vec<_>>()
            };
            let first = denials("first");
            assert!(matches!(&*first, [only] if only.contains("work of claude#A")), "{routes:?}: {first:?}");
            assert_eq!(lab.claims(), ["file a A"]);
            assert_eq!(denials("second"), [""; 0]);
            assert_eq!(lab.claims(), ["file a A".to_owned(), format!("file b {}", tape.session())]);
            lab.elbow("status").says(&format!("{client}#")).says("2 sessions");
        }
    }
}

#[test]
fn a_second_client_that_runs_the_firsts_hooks_has_one_session_one_lease_and_one_delivery() {
    for client in ["cursor", "copilot"] {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        let both = |payload: &Value| ["claude", client].map(|route| tape.send_by(route, payload).to_string()).concat();
        lab.run("A", "intent 'tidy up'").exits(0);
        assert_eq!(both(&tape.payloads[0]).matches("tidy up").count(), 1);
        lab.run("A", &format!("message {client} 'tests are red'")).exits(0);
        assert_eq!((both(&tape.before("a.txt")) + &both(&tape.after("a.txt"))).matches("tests are red").count(), 1);
        assert_eq!(lab.claims(), [format!("file a.txt {}", tape.session())]);
        lab.elbow("status").says("2 sessions");

        let kept_going = |turn: &u32| {
            lab.run("A", &format!("message {client} 'word {turn}'")).exits(0);
            both(&tape.stop()).contains(&format!("word {turn}"))
        };
        assert_eq!((0..5).take_while(kept_going).count(), 3);
    }
}

#[test]
fn a_route_that_goes_away_leaves_the_other_in_charge() {
    let lab = Lab::new();
    let tape = Tape::new(&lab, "copilot");
    for route in ["copilot --global", "copilot"] {
        tape.send_by(route, &tape.before("a.txt"));
    }
    tape.send(&tape.stop());
    assert!(lab.claims().is_empty());
    tape.send(&tape.before("a.txt"));
    assert_eq!(lab.claims().len(), 1);
}

#[test]
fn a_message_keeps_a_turn_going_in_each_clients_own_way() {
    for (client, field) in [("gemini", "reason"), ("cursor", "followup_message"), ("copilot", "reason")] {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        tape.send(&tape.payloads[0]);
        lab.run("A", &format!("message {client} hello")).exits(0);
        assert!(tape.send(&tape.stop())[field].as_str().unwrap().contains("hello"));
    }
}

#[test]
fn a_message_outlasts_a_stop_that_may_not_be_followed_by_a_turn() {
    for client in ["opencode", "cursor"] {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        tape.send(&tape.payloads[0]);
        lab.run("A", &format!("message {client} hello")).exits(0);
        let mut stop = tape.stop();
        stop["status"] = "aborted".into();
        assert!(!tape.send(&stop).to_string().contains("hello"));
        assert!(tape.context(&tape.send(&tape.after("a.txt"))).contains("hello"));
    }
}

#[test]
fn commands_side_by_side_are_each_recorded_though_they_have_no_id() {
    let lab = Lab::new();
    let tape = Tape::new(&lab, "gemini");
    let mut calls = ["a", "b"].map(|file| tape.shell(&format!("echo x >> {file}"), ""));
    calls.iter().for_each(|call| _ = tape.send(call));
    for (call, file) in calls.iter_mut().zip(["a", "b"]) {
        lab.sh(&format!("echo x >> {file}"));
        call["hook_event_name"] = "AfterTool".into();
        tape.send(call);
    }
    let mut changes = lab.changes();
    changes.sort();
    assert_eq!(changes, ["a", "b"].map(|file| format!("present {file} {} certain", tape.session())));
}

#[test]
fn patches_name_their_files() {
    let patch = "*** Begin Patch\n*** Update File: a\n@@\n-two\n+2\n*** End Patch";
    for (client, tool, input) in
        [("copilot", "Edit", json!(patch)), ("opencode", "apply_patch", json!({"patchText": patch}))]
    {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        let mut call = tape.before("a.txt");
        (call["tool_name"], call["tool_input"]) = (tool.into(), input);
        tape.send(&call);
        assert_eq!(lab.claims(), [format!("file a {}", tape.session())]);
    }
}

#[test]
fn cursor_may_send_a_byte_order_mark_and_is_always_answered_in_json() {
    let lab = Lab::new();
    let tape = Tape::new(&lab, "cursor");
    let reply = |input: String| Ran::with_input(lab.elbow_command("hook cursor").current_dir(&lab.home), input).json();
    assert_eq!(reply(format!("\u{feff}{}", tape.before("a.txt"))), json!({}));
    assert_eq!(lab.claims().len(), 1);
    assert_eq!(reply("nonsense".to_owned()), json!({}));
}

#[test]
fn an_mcp_call_is_the_session_whose_hook_saw_it_coming() {
    for (client, name) in CLIENTS.into_iter().zip(["gemini-cli-mcp-client", "opencode", "cursor-vscode", "copilot-cli"])
    {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        let mut refused = tape.before("port");
        refused[if client == "cursor" { "conversation_id" } else { "session_id" }] = "earlier".into();
        tape.send(&refused);
        lab.advance("20s");
        tape.send(&tape.before("port"));
        lab.advance("20s");
        let mut elsewhere = lab.elbow_command("mcp --project ../repo");
        let mut server = Server::start(elsewhere.current_dir(&lab.home), name);
        server.call("claim", json!({"wait_for_previous": true, "resource": "port"})).exits(0);
        assert_eq!(lab.claims(), [format!("resource port {}", tape.session())]);
    }
}

#[test]
fn a_shell_call_is_the_session_that_its_variables_name() {
    for (client, variable) in [
        ("opencode", "ELBOW_OPENCODE_SESSION"),
        ("cursor", "CURSOR_CONVERSATION_ID"),
        ("copilot", "COPILOT_AGENT_SESSION_ID"),
    ] {
        let lab = Lab::new();
        let tape = Tape::new(&lab, client);
        tape.send(&tape.payloads[0]);
        Ran::of(lab.elbow_command("claim --repo").env(variable, tape.session())).exits(0);
        assert_eq!(lab.elbow("owners --json").rows("claims", &["session"]), [tape.session()]);
    }
}
