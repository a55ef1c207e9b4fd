//! `elbow mcp`, spoken to line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command};

use serde_json::{Value, json};

use super::{Lab, Ran};

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// Sent with each call.
    pub meta: Value,
}

impl Lab {
    /// A server for a client that calls itself `client`.
    pub fn mcp(&self, client: &str) -> Server {
        Server::start(&mut self.elbow_command("mcp"), client)
    }

    /// A server that acts as a named session.
    pub fn mcp_as(&self, session: &str) -> Server {
        Server::start(&mut self.elbow_command(&format!("mcp --session {session}")), "tests")
    }
}

impl Server {
    pub fn start(command: &mut Command, client: &str) -> Self {
        let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
        let mut server = Self { replies: BufReader::new(child.stdout.take().unwrap()), child, meta: json!({}) };
        let client = json!({ "name": client, "version": "1" });
        server.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }));
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        server
    }

    pub fn send(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line:?}"))
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string());
        self.receive()
    }

    /// The reply as a command's would be, with 1 for an error or a refusal.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Ran {
        let reply = self.ask("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": self.meta }));
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        Ran { code: (reply["result"]["isError"] == true).into(), out: text.to_owned(), err: String::new() }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Closes its input, and returns its exit code.
    pub fn close(mut self) -> i32 {
        self.child.wait().unwrap().code().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
