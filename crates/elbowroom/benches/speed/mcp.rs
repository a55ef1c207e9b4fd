//! The MCP server's tools, each timed from request to reply on a server that is running.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::commands::ROUNDS;
use crate::filling::{item, peer};
use crate::limit::Limit;
use crate::scene::Scene;
use crate::timing::{Case, Sample, Timed, compare};

pub(crate) struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    pub(crate) fn start(scene: &Scene, session: &str) -> Self {
        let mut child = scene.typed(session, "mcp").0.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({ "name": "bench", "version": "1" });
        server.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }));
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, message: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> String {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line
    }

    pub(crate) fn call(&mut self, tool: &str, arguments: &Value) -> Sample {
        Sample::of(|| self.ask("tools/call", json!({ "name": tool, "arguments": arguments })))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

pub(crate) fn tools(scene: &Scene) -> Vec<Timed> {
    let server = &std::cell::RefCell::new(Server::start(scene, "tools"));
    // The calls before the last prepare it. `KEY` is an item of this case and round.
    let calls = |calls: Vec<(&'static str, Value)>, says| {
        let (tool, arguments) = calls.last().unwrap();
        let fields: Vec<&str> = arguments.as_object().unwrap().keys().map(String::as_str).collect();
        let (name, key) = (format!("`{tool}` {}", fields.join(", ")), format!("{tool}-{}", fields.concat()));
        let sample = move |round| {
            let filled = |it: &Value| it.to_string().replace("KEY", &format!("{key}-{round}")).parse().unwrap();
            let samples = calls.iter().map(|(tool, arguments)| server.borrow_mut().call(tool, &filled(arguments)));
            samples.collect::<Vec<_>>().pop().unwrap()
        };
        Case::sampled(name.trim_end(), sample).saying(says)
    };
    let call = |tool, arguments, says| calls(vec![(tool, arguments)], says);
    let add = |kind| ("add", json!({ "title": "More", "key": "KEY", "kind": kind, "priority": 9 }));
    let start = |_| {
        let mut started = None;
        Sample::of(|| started.insert(Server::start(scene, "starter")).ask("tools/list", json!({})))
    };
    let cases = vec![
        Case::sampled("Start, initialize and list the tools", start).saying("inputSchema"),
        call("status", json!({}), "Board"),
        call("check", json!({ "paths": ["src/app/other.ts"] }), "Clear"),
        call("claim", json!({ "paths": ["guide/KEY/*.md"] }), "Claimed"),
        call("claim", json!({ "next": true }), "Claimed"),
        calls(vec![add("task"), ("claim", json!({ "key": "KEY" }))], "Claimed"),
        calls(vec![("claim", json!({ "file": "KEY.ts" })), ("claim", json!({ "release": true }))], "Released"),
        call("list", json!({ "status": "ready" }), "more"),
        call("list", json!({ "key": item(12) }), "waits on"),
        call("list", json!({ "find": "rework zeppelin" }), "t00000777").within(Limit::Linear),
        call("add", json!({ "title": "Fix the login form" }), "Added"),
        calls(vec![add("task"), ("edit", json!({ "key": "KEY", "note": "more" }))], "revision 2"),
        calls(vec![add("task"), ("tick", json!({ "key": "KEY" }))], "Ticked"),
        calls(vec![add("question"), ("assume", json!({ "key": "KEY", "answer": "yes" }))], "assumption"),
        call("message", json!({ "to": peer(1), "text": "hello" }), "Message"),
        call("fact", json!({ "text": "KEY is generated.", "path": "form/KEY" }), "Added"),
        call("pad", json!({ "action": "read", "id": "Notes" }), "Plan"),
        call("pad", json!({ "action": "append", "id": "Notes", "text": "more" }), "Appended"),
    ];
    compare(ROUNDS, cases)
}
