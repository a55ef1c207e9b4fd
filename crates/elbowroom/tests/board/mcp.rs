//! What is particular to the server. That a real client can call every tool is shown by `tests/mcp`.

use serde_json::json;

use crate::board;
use crate::common::{Agent, Lab, Ran, Server};

/// Calls a tool as Claude Code does: the hook first, then the server, with one id in both.
#[track_caller]
fn call_as(agent: &Agent, server: &mut Server, tool: &str, arguments: serde_json::Value) -> Ran {
    let call = Agent::call(&format!("mcp__elbow__{tool}"), arguments.clone());
    server.meta = json!({ "claudecode/toolUseId": call["tool_use_id"] });
    agent.fire("PreToolUse", call);
    server.call(tool, arguments)
}

#[test]
fn the_tool_list_is_small_and_says_which_tools_are_harmless() {
    let list = Lab::new().mcp("tests").ask("tools/list", json!({}));
    let tools = list["result"]["tools"].as_array().unwrap();
    assert!(
        tools.len() <= 14 && list.to_string().len() <= 6000,
        "{} tools, {} bytes",
        tools.len(),
        list.to_string().len()
    );
    for tool in tools {
        let hints = &tool["annotations"];
        assert_eq!(hints["openWorldHint"], false);
        assert_eq!(hints["readOnlyHint"] == true || hints["destructiveHint"] == false, tool["name"] != "restore");
    }
    assert!(tools.iter().any(|tool| tool["name"] == "claim" && tool["title"] == "Claim an item"));
}

#[test]
fn each_call_belongs_to_the_conversation_whose_hook_saw_it_even_after_clear() {
    let lab = board(&["e1", "e2"]);
    let mut server = Server::start(lab.elbow_command("mcp").env("CLAUDE_CODE_SESSION_ID", "old"), "claude-code");
    let (old, new) = (lab.claude("old"), lab.claude("new"));
    call_as(&old, &mut server, "claim", json!({ "repo": true })).exits(0);
    old.fire("SessionEnd", json!({ "reason": "clear" }));
    new.fire("SessionStart", json!({ "source": "clear" }));
    call_as(&new, &mut server, "claim", json!({ "key": "e1", "paths": ["src"] })).exits(0);
    call_as(&new.subagent("sub"), &mut server, "claim", json!({ "key": "e2" })).exits(0);
    new.edit("src/a.mjs").silent();
    assert_eq!(server.close(), 0);
    assert_eq!(lab.claims(), ["item e1 new", "item e2 new/sub", "area src new", "file src/a.mjs new"]);
}

#[test]
fn calls_made_side_by_side_keep_their_own_records() {
    let lab = Lab::new();
    let (a, mut server) = (lab.claude("A"), lab.mcp("claude-code"));
    let calls = ["x", "y"].map(|name| (name, Agent::call("mcp__elbow__claim", json!({}))));
    calls.iter().for_each(|(_, call)| a.fire("PreToolUse", call.clone()).silent());
    a.shell("ls");
    for (name, call) in calls {
        server.meta = json!({ "claudecode/toolUseId": call["tool_use_id"] });
        server.call("claim", json!({ "resource": name })).exits(0);
    }
    assert_eq!(lab.claims(), ["resource x A", "resource y A"]);
}

#[test]
fn a_call_is_judged_in_the_worktree_of_its_session() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../linked");
    let (a, mut server) = (lab.claude("A"), lab.mcp("claude-code"));
    call_as(&a.at("../linked/src"), &mut server, "claim", json!({ "file": "a" })).exits(0);
    call_as(&a.at("src"), &mut server, "claim", json!({ "file": "b" })).exits(0);
    assert_eq!(lab.elbow("owners --json").rows("claims", &["subject", "worktree"]), ["a linked", "b ."]);
}

#[test]
fn a_client_that_nothing_identifies_is_a_session_that_ends_with_its_server() {
    let lab = board(&["e1", "e2"]);
    let (mut first, mut second) = (lab.mcp("My Bot"), lab.mcp("human"));
    first.call("claim", json!({ "next": true })).exits(0).says("for as long as you are active");
    second.call("claim", json!({ "key": "e1" })).exits(1).says("held by mybot#");
    second.call("claim", json!({ "next": true })).exits(0);
    assert_eq!(lab.elbow("owners --json").rows("claims", &["agent"]), ["mybot", "mcp"]);
    assert_eq!(first.close(), 0);
    drop(second);
    assert!(lab.claims().is_empty());
}

#[test]
fn reading_keeps_a_session_awake_and_starts_none() {
    let lab = Lab::new();
    lab.mcp_as("A").call("list", json!({})).exits(0);
    assert!(!lab.store().exists());
    lab.mcp_as("A").call("claim", json!({ "resource": "db" })).exits(0);
    for _ in 0..2 {
        lab.advance("20m");
        lab.mcp_as("A").call("list", json!({})).exits(0);
    }
    assert_eq!(lab.claims(), ["resource db A"]);
}

#[test]
fn news_rides_on_replies_refusals_and_errors() {
    let lab = board(&["e1"]);
    let mut server = lab.mcp_as("A");
    server.call("status", json!({ "intent": "tidying" })).exits(0);
    lab.run("B", "claim e1").exits(0);
    for (tool, arguments, code) in
        [("list", json!({}), 0), ("claim", json!({ "key": "e1" }), 1), ("tick", json!({}), 1)]
    {
        lab.run("B", &format!("message A about {tool}")).exits(0);
        assert_eq!(
            server.call(tool, arguments).exits(code).says(&format!("about {tool}")).out.matches("about").count(),
            1
        );
    }
    lab.run("B", "claim src").exits(0);
    server.call("check", json!({ "paths": "a" })).exits(0).says("Claimed: src by B");
}

#[test]
fn a_program_can_ask_for_json() {
    let lab = board(&["e1"]);
    let mut server = Server::start(&mut lab.elbow_command("mcp --json"), "tests");
    let reply = server.ask("tools/call", json!({ "name": "claim", "arguments": { "resource": "port", "from": 80 } }));
    assert_eq!(reply["result"]["structuredContent"]["number"], 80);
    assert_eq!(server.call("list", json!({})).rows("items", &["key", "status"]), ["e1 open"]);
    assert_eq!(server.call("tick", json!({ "key": "e9" })).exits(1).json()["error"]["code"], "unknown_item");
}

#[test]
fn a_store_that_is_moved_aside_or_upgraded_is_noticed() {
    let lab = board(&["old"]);
    let mut server = lab.mcp_as("A");
    server.call("list", json!({})).says("Do old");
    lab.sh("mv .git/elbow ../aside && elbow item add Fresh --session B");
    assert!(!server.call("list", json!({})).says("Fresh").out.contains("Do old"));
    lab.database().execute_batch("PRAGMA user_version = 99").unwrap();
    server.call("add", json!({ "title": "More" })).exits(1).says("newer elbow");
}

#[test]
fn outside_a_repository_it_starts_and_each_call_says_why_not() {
    let lab = Lab::empty();
    let mut server = lab.mcp("tests");
    server.call("status", json!({})).exits(1).says("not in a git repository");
    lab.sh("git init -q");
    server.call("status", json!({})).exits(0);
}

#[test]
fn it_answers_all_that_came_before_its_input_closed_and_survives_junk() {
    let lab = Lab::new();
    lab.elbow("mcp").exits(0);
    let client =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    let mut lines = vec![json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }).to_string()];
    lines.extend([json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string(), "junk".to_owned()]);
    lines.extend((1..=20).map(|id| {
        let params = json!({ "name": "add", "arguments": { "title": "T", "key": format!("k{id}") } });
        json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }).to_string()
    }));
    let ran = Ran::with_input(&mut lab.elbow_command("mcp"), lines.join("\n") + "\n").exits(0);
    assert_eq!(ran.out.matches("Added k").count(), 20);
}

#[test]
fn lost_work_can_be_found_read_and_restored_but_only_in_the_worktree() {
    let lab = Lab::new();
    let (a, mut server) = (lab.claude("A"), lab.mcp("claude-code"));
    a.edit("a");
    lab.sh("git checkout -q a");
    call_as(&a, &mut server, "changes", json!({ "lost": true })).exits(0).says("restore {id: ID}");
    call_as(&a, &mut server, "restore", json!({ "paths": ["a"], "print": true })).exits(0).says("  | by A");
    call_as(&a, &mut server, "restore", json!({ "paths": ["../a"] })).exits(1).says("outside");
    call_as(&a, &mut server, "restore", json!({})).exits(1).says("Give one of");
    assert!(!lab.read("a").contains("by A"));
    call_as(&a, &mut server, "restore", json!({ "lost": true })).exits(0);
    assert!(lab.read("a").contains("by A"));
}

#[test]
fn releasing_an_empty_list_releases_nothing() {
    let lab = Lab::new();
    lab.run("A", "claim --resource db").exits(0);
    lab.mcp_as("A").call("claim", json!({ "paths": [], "release": true })).says("No subject was given");
    assert_eq!(lab.claims(), ["resource db A"]);
}
