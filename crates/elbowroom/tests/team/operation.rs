//! Running a server: its limits, versions, endpoints and certificates.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::common::{Lab, Ran, Team};
use crate::{eventually, http, pair, post, titles};

#[test]
fn health_metrics_and_the_log_say_how_it_is_and_not_what_was_written() {
    let (_team, server, alice, _) = pair();
    alice.run("a", "item add Secret").exits(0);
    let get = |path: &str| http("GET", &format!("{}/{path}", server.url), &[], "");
    assert_eq!([get("health"), get("ready")], [(200, "ok\n".to_owned()), (200, "ready\n".to_owned())]);
    let metrics = get("metrics").1;
    assert!(metrics.contains("elbow_requests_total{request=\"item-add\",status=\"200\"} 1\n"), "{metrics}");
    assert!(metrics.contains("elbow_request_seconds_bucket") && !metrics.contains("alice"));
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["request"] == "item-add" && line["person"] == "alice" && line["status"] == 200)
    );
    assert!(!server.log().contains("Secret"));
}

/// Sends a request's head, and returns the connection for its body.
fn begin(url: &str, token: &str, name: &str, length: usize) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(url.replace("http://", "")).unwrap();
    let head = format!("host: x\r\nauthorization: Bearer {token}\r\nexpect: 100-continue\r\ncontent-length: {length}");
    write!(stream, "POST /v1/{name} HTTP/1.1\r\n{head}\r\nconnection: close\r\n\r\n").unwrap();
    BufReader::new(stream)
}

fn rest(mut stream: impl Read) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_request_under_way_is_answered_before_the_server_stops() {
    let team = Team::new();
    let (server, body) =
        (team.serve(), json!({ "clone": "c", "now": "2027-01-02T12:00:00Z", "request": null }).to_string());
    let mut stream = begin(&server.url, &team.token("alice"), "hello", body.len());
    stream.read_line(&mut String::new()).unwrap();
    server.signal(Signal::TERM);
    eventually(|| server.log().contains("stopping").then_some(()));
    stream.get_mut().write_all(body.as_bytes()).unwrap();
    assert!(rest(stream).contains("\"person\":\"alice\""));
    assert_eq!(server.wait(), Some(0));
}

#[test]
fn what_is_past_a_limit_is_refused_unread() {
    let (team, server, alice, _) = pair();
    let token = team.token("alice");
    for (name, mebibytes) in [("item-add", 8), ("import", 64)] {
        let refusal = rest(begin(&server.url, &token, name, (mebibytes << 20) + 1));
        assert!(
            refusal.starts_with("HTTP/1.1 413") && refusal.contains(&format!("limit of {mebibytes} MiB")),
            "{refusal}"
        );
    }
    assert!(rest(begin(&server.url, "wrong", "import", 100)).starts_with("HTTP/1.1 401"));
    alice.run("a", &format!("item add {}", "x".repeat(501))).exits(2).says("longer than 500");
    alice.run("a", &format!("message all {}", "x".repeat(1501))).exits(2).says("longer than 1500");
    let me = |name: String| json!({ "me": { "id": "a", "name": name, "agent": "cli", "worktree": "." } });
    assert_eq!(post(&server, &token, "item-list", json!({}), me("x".repeat(201))).0, 400);
    assert_eq!(post(&server, &token, "item-list", json!({}), json!({ "clone": "a:b" })).0, 400);
    assert_eq!(post(&server, &token, "item-list", json!({ "limit": "many" }), json!({})).0, 400);

    // A path that the server could not hold must not keep the session from its team.
    alice.run("a", &format!("claim src {}", format!("{}/", "d".repeat(200)).repeat(4))).exits(0);
    assert_eq!(alice.run("a", "item add 'Fine\u{7f} \"é語'").exits(0).err, "");
    assert_eq!(titles(&alice).len(), 1);
}

#[test]
fn a_token_past_its_rate_is_refused_and_no_other() {
    let team = Team::new();
    let (server, tokens) = (team.serve_with("--rate 1"), [team.token("alice"), team.token("bob")]);
    let hello = |token| post(&server, token, "hello", json!(null), json!({}));
    let refusal = eventually(|| Some(hello(&tokens[0])).filter(|(status, _)| *status != 200));
    assert!(refusal.0 == 429 && refusal.1.to_string().contains("limit of 1 requests a second"), "{refusal:?}");
    assert_eq!(hello(&tokens[1]).0, 200);
}

#[test]
fn other_versions_work_or_are_told_which_to_upgrade() {
    let team = Team::new();
    let (server, bearer) = (team.serve(), format!("Bearer {}", team.token("alice")));
    let ask = |version, path: &str, request: Value| {
        let body = json!({ "clone": "c", "now": "2027-01-02T12:00:00Z", "request": request, "later": 1 }).to_string();
        http(
            "POST",
            &format!("{}/{path}", server.url),
            &[("authorization", &bearer), ("elbow-version", version)],
            &body,
        )
    };
    for (version, place) in
        [("0.0.1", "on this machine"), ("0.10.0", "on the server"), ("99.0.0-rc.1", "on the server")]
    {
        assert_eq!(ask(version, "v1/item-list", json!({ "later": true })).0, 200);
        for (path, request) in
            [("v2/hello", json!(null)), ("v1/later", json!(null)), ("v1/item-list", json!({ "status": "later" }))]
        {
            let (_, refusal) = ask(version, path, request);
            assert!(refusal.contains("\"code\":\"version\"") && refusal.contains(place), "{version} {path}: {refusal}");
        }
    }
}

#[test]
fn an_answer_that_cannot_be_read_says_which_to_upgrade() {
    for (header, said) in
        [("elbow-version: 99.0.0", "Upgrade elbow on this machine"), ("server: other", "not as a team's server")]
    {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).read_until(b'}', &mut Vec::new()).unwrap();
            write!(stream, "HTTP/1.1 200 OK\r\n{header}\r\ncontent-length: 2\r\n\r\n[]").unwrap();
        });
        Lab::new().join(&url, "elbow_token").exits(4).says(said);
        mock.join().unwrap();
    }
}

fn start_at_once(team: &Team) {
    let line = format!("server token add alice --project {} --database {}", team.project, team.database);
    let children = team.host.start_together((0..6).map(|_| format!("elbow {line}")));
    children.into_iter().for_each(|child| drop(Ran::from(child.wait_with_output().unwrap()).exits(0)));
    assert_eq!(team.admin("token list --json").rows("tokens", &[]).len(), 6);
}

#[test]
fn a_new_file_is_set_up_once_and_a_newer_one_left_alone() {
    let mut team = Team::new();
    team.database = team.host.dir.join("new.db").display().to_string();
    start_at_once(&team);
    let server = team.serve();
    let alice = team.member("alice", &server);
    rusqlite::Connection::open(&team.database).unwrap().execute("UPDATE elbow_projects SET format = 99", []).unwrap();
    alice.run("a", "item add Task").exits(4).says("Upgrade elbow on the server");
    assert_eq!(http("GET", &format!("{}/ready", server.url), &[], "").0, 503);
    team.admin("run --listen 127.0.0.1:0").exits(4).says("newer elbow");
}

#[test]
#[ignore = "needs PostgreSQL: tests/team/run"]
fn a_new_postgresql_database_is_set_up_once() {
    start_at_once(&Team { database: std::env::var("TEST_EMPTY_DATABASE").unwrap(), ..Team::new() });
}

#[test]
#[ignore = "needs PostgreSQL and certificates: tests/team/run"]
fn tls_is_verified_to_the_database_and_from_clients() {
    let (team, certificates) = (Team::new(), std::env::var("TEST_CERTIFICATES").unwrap());
    let list = |database: String, authority: &str| {
        Ran::of(
            team.command("token list")
                .env("ELBOW_DATABASE", database)
                .env("SSL_CERT_FILE", format!("{certificates}/{authority}.pem")),
        )
    };
    let secured = format!("{}?sslmode=verify-full", team.database.replace("127.0.0.1", "localhost"));
    list(secured.clone(), "ca").exits(0);
    list(secured, "other").exits(4).says("certificate");
    list(format!("{}?sslmode=require", team.database), "ca").exits(4).says("not valid for name");

    let server = team.serve_with(&format!("--tls-cert {certificates}/server.pem --tls-key {certificates}/server.key"));
    let (alice, url, token) = (Lab::new(), server.url.replace("127.0.0.1", "localhost"), team.token("alice"));
    alice.join(&url, &token).exits(4).says("--ca");
    alice.join(&format!("{url} --ca {certificates}/other.pem"), &token).exits(4).says("certificate");
    alice.join(&format!("{} --ca {certificates}/ca.pem", server.url), &token).exits(4).says("not valid for name");
    alice.join(&format!("{url} --ca {certificates}/ca.pem"), &token).exits(0);
    alice.run("a", "item add Task").exits(0);
}

#[test]
fn a_database_that_cannot_be_used_is_named_without_its_password() {
    let team = Team::new();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (database, code) in
        [(format!("postgres://me:hunter2@{closed}/x"), 4), (format!("mysql://me:hunter2@{closed}/x"), 2)]
    {
        let refused =
            team.admin(&format!("run --listen 127.0.0.1:0 --database {database}")).exits(code).says("database");
        assert!(!refused.err.contains("hunter2"));
    }
    team.admin("token add 'a b' --project p").exits(2).says("cannot be the name");
}
