//! Those with no checkout: agents over MCP, and people at the server's board.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::common::{Ran, TeamServer};
use crate::{http, pair, respond};

struct Guest {
    url: String,
    headers: Vec<(&'static str, String)>,
}

impl Guest {
    fn unknown(server: &TeamServer, token: &str) -> Self {
        let headers = vec![
            ("authorization", format!("Bearer {token}")),
            ("accept", "application/json, text/event-stream".into()),
        ];
        Self { url: format!("{}/mcp", server.url), headers }
    }

    fn start(server: &TeamServer, token: &str) -> Self {
        let mut guest = Self::unknown(server, token);
        let client = json!({ "name": "codex-mcp-client", "version": "1" });
        let started = guest
            .send("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }));
        guest.headers.push(("mcp-session-id", started.headers()["mcp-session-id"].to_str().unwrap().to_owned()));
        guest
    }

    fn headers(&self) -> Vec<(&str, &str)> {
        self.headers.iter().map(|(name, value)| (*name, &**value)).collect()
    }

    fn send(&self, method: &str, params: Value) -> ureq::http::Response<ureq::Body> {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        respond("POST", &self.url, &self.headers(), &message.to_string())
    }

    fn ask(&self, method: &str, params: Value) -> Value {
        serde_json::from_str(&self.send(method, params).into_body().read_to_string().unwrap()).unwrap()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Ran {
        let reply = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        let out = reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        Ran { code: (reply["result"]["isError"] == true).into(), out, err: String::new() }
    }
}

#[test]
fn an_agent_with_no_checkout_works_through_either_server() {
    let (team, server, alice, _) = pair();
    let (second, token) = (team.serve(), team.token("cloud"));
    let (mut one, other) = (Guest::start(&server, &token), Guest::start(&server, &token));
    let tools = one.ask("tools/list", json!({})).to_string();
    assert!(tools.contains("\"claim\"") && !tools.contains("\"changes\""));
    alice.run("a", "item add Task --key task --paths src/auth").exits(0);
    alice.run("a", "claim docs/**").exits(0);

    one.call("claim", json!({ "next": true })).exits(0).says("task");
    other.call("claim", json!({ "key": "task" })).exits(1).says("@cloud");
    one.url = format!("{}/mcp", second.url);
    one.call("check", json!({ "paths": ["docs/a.md"] })).says("a@alice");
    alice.elbow("check src/auth/login.ts").exits(0).says("codex#").says("a remote session of @cloud");
    alice.run("a", "message task 'Mind the cookie'").exits(0);
    one.call("status", json!({ "intent": "Logging in" })).exits(0).says("Mind the cookie").says("(you)");
    for path in ["/etc/passwd", "../x", "{..,a}/x"] {
        one.call("check", json!({ "paths": [path] })).exits(1).says("outside");
    }
    assert_eq!(http("DELETE", &one.url, &one.headers(), "").0, 204);
    alice.run("a", "claim task").exits(0);
}

#[test]
fn a_guest_writes_only_as_a_session_and_with_a_token_that_writes() {
    let (team, server, alice, _) = pair();
    alice.run("a", "item add Task --key task").exits(0);
    let (reader, mut unknown) =
        (Guest::start(&server, &team.token("rita --read-only")), Guest::unknown(&server, &team.token("ci")));
    for (guest, cause) in [(&reader, "only reads"), (&unknown, "Elbow-Session")] {
        guest.call("list", json!({})).exits(0).says("Task");
        guest.call("claim", json!({ "key": "task" })).exits(1).says(cause);
    }
    unknown.headers.push(("elbow-session", "nightly".to_owned()));
    unknown.call("claim", json!({ "key": "task" })).exits(0);
    http("DELETE", &unknown.url, &unknown.headers(), "");
    alice.run("a", "claim task").exits(1).says("nightly@ci");
}

#[test]
fn the_servers_board_takes_the_token_as_a_password() {
    let (team, server, alice, _) = pair();
    let basic = |person| format!("Basic {}", BASE64_STANDARD.encode(format!("me:{}", team.token(person))));
    let (writer, reader) = (basic("bob"), basic("rita --read-only"));
    let ask = |login: &str, name: &str, request: Value, site| {
        let headers = [("authorization", login), ("sec-fetch-site", site)];
        http("POST", &format!("{}/board/api/{name}", server.url), &headers, &json!({ "request": request }).to_string())
    };
    let challenge = respond("GET", &format!("{}/board/", server.url), &[], "");
    assert!(challenge.headers()["www-authenticate"].to_str().unwrap().starts_with("Basic"));
    let page = respond("GET", &format!("{}/board/", server.url), &[("authorization", &reader)], "");
    assert!(page.status() == 200 && page.headers().contains_key("content-security-policy"));
    assert_eq!(http("POST", &format!("{}/v1/hello", server.url), &[("authorization", &writer)], "{}").0, 401);

    let pulse: Value = serde_json::from_str(&ask(&reader, "wait", json!(null), "same-origin").1).unwrap();
    alice.run("a", "item add 'Which colour?' --key colour --kind question").exits(0);
    alice.run("a", "claim src").exits(0);
    assert_ne!(ask(&reader, "wait", pulse.clone(), "same-origin").1, pulse.to_string());
    let (_, picture) = ask(&reader, "picture", json!({ "limit": 20 }), "same-origin");
    assert!(picture.contains("Which colour?") && picture.contains("a@alice"), "{picture}");
    for (name, request) in [("map", json!({ "folder": "" })), ("scan", json!({})), ("pads", json!({ "states": [] }))] {
        assert_eq!(ask(&reader, name, request, "same-origin").0, 200, "{name}");
    }
    let answer = json!({ "key": "colour", "step": { "Answer": "red" }, "if_held": false });
    assert_eq!(ask(&reader, "update", answer.clone(), "same-origin").0, 403);
    assert_eq!(ask(&writer, "update", answer.clone(), "cross-site").0, 403);
    assert_eq!(ask(&writer, "update", answer, "same-origin").0, 200);
    alice.run("a", "news").says("human@bob").says("red");
}
