//! Who is let in, and what bad input gets.

use serde_json::json;

use crate::{Board, Lab, new_item};

const JSON: &str = "Content-Type: application/json";

#[test]
fn nothing_is_served_or_done_without_this_starts_token() {
    let lab = Lab::new();
    let (board, other) = (Board::of(&lab), Board::of(&lab));
    assert!(board.host.starts_with("127.0.0.1:"));
    assert_eq!(board.token.len(), 32);
    let (host, add) = (format!("Host: {}", board.host), json!({ "request": new_item("x") }).to_string());
    for token in ["", &other.token, &board.token[..31], &format!("{}0", board.token)] {
        for (method, path, body) in [("GET", "", ""), ("GET", "main.js", ""), ("POST", "api/add", &add)] {
            let response = board.send(method, &format!("/{token}/{path}").replace("//", "/"), &[&host, JSON], body);
            assert_eq!(response.status, 403, "{token} {path}");
            assert!(!response.body.contains(&board.token));
        }
    }
    assert!(!lab.store().exists());
    assert_eq!(board.send("GET", &format!("/{}/", board.token), &[&host], "").status, 200);
}

#[test]
fn only_loopback_names_and_its_own_origin_are_answered() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    let (path, add) = (format!("/{}/api/add", board.token), json!({ "request": new_item("x") }).to_string());
    let status = |headers: &[&str]| board.send("POST", &path, &[headers, &[JSON]].concat(), &add).status;
    let own = format!("Host: {}", board.host);
    assert_eq!(status(&[]), 403);
    for host in ["example.test", "localhost.example.test:80", "127.0.0.1:80@example.test", ""] {
        assert_eq!(status(&[&format!("Host: {host}")]), 403, "{host}");
    }
    for origin in ["http://example.test", "null", "http://127.0.0.1:1", &format!("https://{}", board.host), "é"] {
        assert_eq!(status(&[&own, &format!("Origin: {origin}")]), 403, "{origin}");
    }
    assert_eq!(board.send("POST", &path, &[&own, "Content-Type: text/plain"], &add).status, 415);
    assert_eq!(board.send("GET", &path, &[&own], "").status, 405);
    assert!(!lab.store().exists());

    assert_eq!(status(&[&own, &format!("Origin: http://{}", board.host)]), 200);
    assert_eq!(status(&["Host: localhost:9000", "Origin: http://localhost:9000"]), 200, "through a tunnel");
}

#[test]
fn every_reply_carries_the_strict_policy() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    let get = |path: &str| board.send("GET", path, &[&format!("Host: {}", board.host)], "");
    let inside = |name: &str| get(&format!("/{}/{name}", board.token));
    let replies = [inside(""), inside("icon.svg"), inside("../mod.rs"), get("/"), board.post("picture", "{")];
    assert_eq!(replies.each_ref().map(|reply| reply.status), [200, 200, 404, 403, 400]);
    for reply in replies {
        for part in ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'", "nosniff", "no-store"] {
            assert!(reply.head.contains(part), "{part} is not in {reply:#?}");
        }
        assert!(!reply.head.contains("unsafe") && !reply.head.contains("access-control"));
    }
}

#[test]
fn every_file_of_the_page_is_embedded() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/web/assets")).unwrap().flatten() {
        let name = file.file_name().into_string().unwrap().replace("index.html", "");
        if !name.ends_with(".d.ts") {
            let served = board.send("GET", &format!("/{}/{name}", board.token), &["Host: localhost"], "");
            assert_eq!(served.body, std::fs::read_to_string(file.path()).unwrap(), "{name}");
        }
    }
}

#[test]
fn bad_requests_are_refused_with_a_reason() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    assert_eq!(board.post("commit", r#"{"request":{}}"#).status, 404);
    for (request, reason) in [(json!(7), "malformed"), (new_item(" "), "The title is empty")] {
        let response = board.post("add", &json!({ "request": request }).to_string());
        assert!(response.status == 400 && response.body.contains(reason), "{response:#?}");
    }
    assert_eq!(board.post("add", &" ".repeat((8 << 20) + 1)).status, 413);
    assert!(!lab.store().exists());
}

#[test]
fn it_does_not_start_on_a_taken_port_or_outside_a_repository() {
    let lab = Lab::new();
    let board = Board::of(&lab);
    lab.elbow(&format!("board --port {}", &board.host["127.0.0.1:".len()..])).exits(2).says("Choose another");
    Lab::empty().elbow("board --port 0").exits(2).says("not in a git repository");
}
