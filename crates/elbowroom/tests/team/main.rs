//! Teams: real servers and real clones on loopback. Tests marked `ignore` need PostgreSQL; `tests/team/run` runs all.

#[path = "../common/mod.rs"]
mod common;

mod guests;
mod joining;
mod operation;
mod outage;
mod presence;
mod races;
mod same;
mod tokens;

use std::time::{Duration, Instant};

use common::{Agent, Lab, Team, TeamServer};
use serde_json::{Value, json};

/// A server, and Alice's and Bob's clones.
fn pair() -> (Team, TeamServer, Lab, Lab) {
    let team = Team::new();
    let server = team.serve();
    let (alice, bob) = (team.member("alice", &server), team.member("bob", &server));
    (team, server, alice, bob)
}

/// For what a hook leaves to a process of its own.
#[track_caller]
fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        match found() {
            Some(found) => return found,
            None if Instant::now() > deadline => panic!("it never happened"),
            None => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

/// What an agent is told at its prompts, until that holds `text`.
#[track_caller]
fn hears(agent: &Agent, text: &str) -> String {
    let mut all = String::new();
    eventually(|| {
        all += &agent.prompt().text;
        all.contains(text).then_some(())
    });
    all
}

fn titles(lab: &Lab) -> Vec<String> {
    lab.elbow("item list --status all --json").exits(0).rows("items", &["key", "title"])
}

/// Status and body.
fn http(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let response = respond(method, url, headers, body);
    (response.status().as_u16(), response.into_body().read_to_string().unwrap())
}

fn respond(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> ureq::http::Response<ureq::Body> {
    let mut request = ureq::http::Request::builder().method(method).uri(url).header("content-type", "application/json");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let agent =
        ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0).build().new_agent();
    match method {
        "POST" => agent.run(request.body(body).unwrap()),
        _ => agent.run(request.body(()).unwrap()),
    }
    .unwrap()
}

/// A request as a clone would send it, with `more` fields in its envelope.
fn post(server: &TeamServer, token: &str, name: &str, request: Value, more: Value) -> (u16, Value) {
    let mut envelope = json!({ "clone": "c1", "now": "2027-01-02T12:00:00Z", "request": request });
    envelope.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let (url, bearer) = (format!("{}/v1/{name}", server.url), format!("Bearer {token}"));
    let (status, body) = http("POST", &url, &[("authorization", &bearer)], &envelope.to_string());
    (status, serde_json::from_str(&body).unwrap_or_else(|_| panic!("{status}: {body}")))
}
