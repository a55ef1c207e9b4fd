//! A process that has taken news is killed, or cannot print it.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_setfl};
use serde_json::{Value, json};

use crate::common::{Lab, Team};

/// With its output full, a process stops between taking the news and printing it.
fn fill(mut pipe: &PipeWriter) {
    fcntl_setfl(pipe, OFlags::NONBLOCK).unwrap();
    while pipe.write(&[b'\n'; 4096]).is_ok() {}
    fcntl_setfl(pipe, OFlags::empty()).unwrap();
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        holds()
    }));
}

/// How many replies of news are under way.
fn underway(lab: &Lab) -> u32 {
    let sql = "SELECT coalesce(sum(json_array_length(body)), 0) FROM memos WHERE topic = 'underway'";
    lab.database().query_row(sql, [], |row| row.get(0)).unwrap()
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

fn send(child: &mut Child, messages: &[Value]) {
    let lines: String = messages.iter().map(|message| format!("{message}\n")).collect();
    child.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
}

/// B's MCP server, and both ends of its output.
fn mcp(lab: &Lab) -> (Child, BufReader<PipeReader>, PipeWriter) {
    let (output, pipe) = std::io::pipe().unwrap();
    let mut command = lab.elbow_command("mcp --session B");
    let mut child = command.stdin(Stdio::piped()).stdout(pipe.try_clone().unwrap()).spawn().unwrap();
    let client = json!({ "name": "tests", "version": "1" });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    send(&mut child, &[json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params })]);
    let mut output = BufReader::new(output);
    next_line(&mut output);
    send(&mut child, &[json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })]);
    (child, output, pipe)
}

fn next_line(output: &mut impl BufRead) -> String {
    output.lines().map(Result::unwrap).find(|line| !line.is_empty()).unwrap()
}

fn call(id: u32) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": "list" } })
}

#[test]
fn news_that_a_killed_process_had_taken_is_told_by_the_next_and_only_once() {
    for line in ["hook codex", "news --session B"] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.elbow("message codex#B hello").exits(0);
        let (_unread, pipe) = std::io::pipe().unwrap();
        fill(&pipe);
        let mut child = lab.elbow_command(line).stdin(Stdio::piped()).stdout(pipe).spawn().unwrap();
        send(&mut child, &[b.payload("PostToolUse", json!({ "tool_name": "Grep" }))]);
        eventually(|| underway(&lab) == 1);
        b.prompt().silent();

        kill(child);
        b.prompt().told("hello");
        lab.advance("5m");
        b.prompt().silent();
    }
}

#[test]
fn a_killed_mcp_server_loses_no_news_and_repeats_none_that_it_has_written() {
    let team = Team::new();
    let server = team.serve();
    for lab in [Lab::new(), team.member("alice", &server)] {
        lab.run("B", "intent waiting").exits(0);
        let (mut child, mut output, pipe) = mcp(&lab);
        lab.run("A", "message B first").exits(0);
        send(&mut child, &[call(1)]);
        assert!(next_line(&mut output).contains("first"));
        eventually(|| underway(&lab) == 0);

        fill(&pipe);
        for (count, text) in [(1, "second"), (2, "third")] {
            lab.run("A", &format!("message B {text}")).exits(0);
            send(&mut child, &[call(1 + count)]);
            eventually(|| underway(&lab) == count);
        }
        lab.run("B", "news").says("No news");
        kill(child);
        assert!(!lab.run("B", "news").says("second").says("third").out.contains("first"));
        lab.advance("5m");
        lab.run("B", "news").says("No news");
    }
}

#[test]
fn an_mcp_server_that_cannot_write_its_reply_hands_the_news_back() {
    let lab = Lab::new();
    lab.run("B", "intent waiting").exits(0);
    let (mut child, output, pipe) = mcp(&lab);
    lab.run("A", "message B hello").exits(0);
    fill(&pipe);
    send(&mut child, &[call(1)]);
    eventually(|| underway(&lab) == 1);
    drop(output);
    eventually(|| underway(&lab) == 0);
    lab.run("B", "news").says("hello");
    kill(child);
    lab.run("B", "news").says("No news");
}

#[test]
fn a_cancelled_mcp_call_loses_no_news() {
    let lab = Lab::new();
    lab.run("B", "intent waiting").exits(0);
    let (mut child, mut output, _) = mcp(&lab);
    lab.run("A", "message B hello").exits(0);
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    send(&mut child, &[call(1), cancel, call(2)]);
    let mut heard = String::new();
    while !heard.contains(r#""id":2"#) {
        heard += &next_line(&mut output);
    }
    drop(child.stdin.take());
    child.wait().unwrap();
    heard += &lab.run("B", "news").out;
    assert_eq!(heard.matches("hello").count(), 1, "{heard}");
}
