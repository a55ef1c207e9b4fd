use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::common::Lab;

#[test]
fn news_that_a_killed_process_had_taken_is_told_by_the_next_and_only_once() {
    for line in ["hook codex", "news --session B"] {
        let lab = Lab::new();
        let (a, b) = lab.pair();
        a.elbow("message codex#B hello").exits(0);
        // With its output full, the process stops between taking the news and printing it.
        let (mut full, _unread) = UnixStream::pair().unwrap();
        full.set_nonblocking(true).unwrap();
        while full.write(&[0; 4096]).is_ok() {}
        full.set_nonblocking(false).unwrap();
        let mut child = lab.elbow_command(line).stdin(Stdio::piped()).stdout(OwnedFd::from(full)).spawn().unwrap();
        let payload = b.payload("PostToolUse", json!({ "tool_name": "Grep" }));
        child.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let is_taken = || lab.run("A", "message --json").json()["sent"][0]["waiting_for"] == json!([]);
        assert!((0..500).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            is_taken()
        }));
        b.prompt().silent();

        child.kill().unwrap();
        child.wait().unwrap();
        b.prompt().told("hello");
        lab.advance("5m");
        b.prompt().silent();
    }
}
