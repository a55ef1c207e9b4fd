//! The board's server and `watch`, through the real binary. The page itself is tested in `tests/browser`.

#[path = "../common/mod.rs"]
mod common;
mod deeds;
mod gate;
mod picture;
mod watch;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};

use common::Lab;
use serde_json::{Value, json};

/// A running `elbow board`.
struct Board {
    child: Child,
    host: String,
    token: String,
}

#[derive(Debug)]
struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Board {
    fn of(lab: &Lab) -> Self {
        Self::start(&mut lab.elbow_command("board --json --port 0"))
    }

    fn start(command: &mut Command) -> Self {
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let started: Value = serde_json::from_str(&line).unwrap();
        let parts: Vec<&str> = started["url"].as_str().unwrap().split('/').collect();
        Self { child, host: parts[2].to_owned(), token: parts[3].to_owned() }
    }

    /// Sends exactly these header lines, and the body's length.
    fn send(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Response {
        let (mut stream, mut text) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        let request = format!("{method} {path} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    fn post(&self, name: &str, body: &str) -> Response {
        let headers = [&*format!("Host: {}", self.host), "Content-Type: application/json"];
        self.send("POST", &format!("/{}/api/{name}", self.token), &headers, body)
    }

    #[track_caller]
    fn ask(&self, name: &str, request: Value) -> Value {
        let response = self.post(name, &json!({ "request": request }).to_string());
        assert_eq!(response.status, 200, "{response:#?}");
        serde_json::from_str(&response.body).unwrap()
    }

    #[track_caller]
    fn picture(&self) -> Value {
        self.ask("picture", json!({ "limit": 3 }))
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// One text field of each entry of a list.
#[track_caller]
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}

fn new_item(title: &str) -> Value {
    json!({ "kind": "task", "fields": { "title": title, "after": [], "not_after": [] }, "blocks": [] })
}
