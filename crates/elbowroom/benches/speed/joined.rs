//! A clone that has joined a team, with its server on loopback.

use std::cell::RefCell;

use serde_json::json;

use crate::commands::{ROUNDS, command, prepared};
use crate::filling::{held_folder, item};
use crate::limit::Limit;
use crate::report::{Report, figure, step};
use crate::scene::Scene;
use crate::server::{Server, move_board, new_project};
use crate::timing::{Case, Sample, Timed, compare, percentile, run};

const HOOK_ROUNDS: usize = 300;
const LONGEST_WAIT_MS: f64 = 150.0;

pub(crate) fn everyday(scene: &Scene) -> Vec<Timed> {
    let (server, project, teammate) = (Server::start(), new_project(), Scene::new());
    server.admit(&teammate, "bob", &project);
    step("moving the board", || move_board(scene, &project));
    step("joining", || server.admit(scene, "alice", &project));
    teammate.ask("b", "claim 'src/his/**'");
    scene.ask("planner", "status");

    let before = |what: &str, stem: &'static str| {
        let edit = move |round| scene.hook("claude", "member", "PreToolUse", scene.edit(&format!("{stem}{round}.ts")));
        Case::new(format!("Before an edit: {what}"), edit).within(Limit::Edit)
    };
    let hooks =
        vec![before("a new file", "src/app/joined"), before("told of a teammate's claim", "src/his/").saying("@bob")];
    let mut timed = compare(HOOK_ROUNDS, hooks);

    const TASK: &[&str] = &["item add Task --key KEY --priority 9 --list later"];
    let hook =
        |name: &str, event| Case::new(name, move |_| scene.hook("claude", "member", event, scene.edit("README")));
    let tools = RefCell::new(crate::mcp::Server::start(scene, "tools"));
    let tool = |name: &'static str, arguments: serde_json::Value, says| {
        let tools = &tools;
        Case::sampled(format!("MCP: `{name}`"), move |_| tools.borrow_mut().call(name, &arguments)).saying(says)
    };
    let (agent, bearer): (ureq::Agent, _) = (
        ureq::Agent::config_builder().proxy(None).build().into(),
        format!("Bearer {}", server.token("carol", &project)),
    );
    let remote = |title: &str, path: &str, body: serde_json::Value, says| {
        let (url, agent, bearer) = (format!("{}/{path}", server.url), &agent, &bearer);
        let send = move |_| {
            let post = agent.post(&url).header("authorization", bearer).header("elbow-session", "guest");
            let post = post.header("accept", "application/json, text/event-stream").content_type("application/json");
            Sample::of(|| post.send(body.to_string()).unwrap().body_mut().read_to_string().unwrap())
        };
        Case::sampled(title, send).saying(says)
    };
    let guest = |name: &str, arguments, says| {
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
        remote(&format!("MCP on the server: `{name}`"), "mcp", call, says)
    };
    let cases = vec![
        hook("After an edit", "PostToolUse").after(|round| scene.begin_edit("member", "README", round)).saying(""),
        hook("A turn stops, with two exchanges", "Stop").saying(""),
        command(scene, "status", "Team"),
        command(scene, &format!("check {}/b.ts", held_folder()), "claimed"),
        command(scene, "claim 'manual/N/*.md'", "Claimed"),
        command(scene, "claim --next --ttl 1h", "Claimed"),
        command(scene, "item add 'Fix the other form'", "Added"),
        command(scene, "item list", "more"),
        command(scene, &format!("item show {}", item(12)), "waits on"),
        prepared(scene, TASK, "item tick KEY --note joined", "Ticked"),
        command(scene, "message @bob Hello", "b@bob"),
        command(scene, "news", ""),
        command(scene, "fact add 'It holds in/N'", "F-"),
        command(scene, "pad read Notes", "Plan"),
        tool("list", json!({}), "more"),
        tool("add", json!({ "title": "More" }), "Added"),
        guest("list", json!({}), "more"),
        guest("add", json!({ "title": "More" }), "Added"),
        guest("status", json!({}), "Mode"),
        remote("The server's board: `picture`", "board/api/picture", json!({ "request": { "limit": 20 } }), "columns"),
    ];
    timed.extend(compare(ROUNDS, cases.into_iter().map(|case| case.within(Limit::None)).collect()));
    timed
}

/// Each clone meets the hung server for the first time, and then again.
pub(crate) fn hung(report: &mut Report) {
    let (server, project) = (Server::start(), new_project());
    let clones: Vec<Scene> =
        (0..20).map(|_| Scene::new()).inspect(|clone| server.admit(clone, "alice", &project)).collect();
    server.hang();
    report.table(
        "A hung server",
        "The hook at the end of a turn, in each of 20 clones.",
        &["", "Median ms", "Slowest ms", "Met"],
    );
    for name in ["The first", "The next"] {
        let times: Vec<_> = clones.iter().map(|clone| run(clone.hook("claude", "a", "Stop", json!({}))).time).collect();
        let (median, slowest) = (percentile(&times, 50), percentile(&times, 100));
        let verdict = report.verdict(if slowest > LONGEST_WAIT_MS { &["time"] } else { &[] });
        report.row(&[name.to_owned(), figure(Some(median)), figure(Some(slowest)), verdict]);
    }
}
