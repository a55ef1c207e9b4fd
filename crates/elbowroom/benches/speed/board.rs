//! The board and the MCP server, with 10,000 items and 20,000 dependencies.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::scene::Scene;
use crate::timing::{Case, compare};

const ITEMS: usize = 10_000;
const ROUNDS: usize = 300;

/// The first half waits on nothing, so that lists are long. Each of the rest comes after four earlier items.
fn planned() -> Scene {
    let (scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(1));
    let bead = |n: usize| {
        let quarters = (0..4).filter(|_| n >= ITEMS / 2).map(|quarter| quarter * (n / 4) + random.usize(..n / 4));
        let after: Vec<Value> = quarters.map(|other| json!({ "depends_on_id": format!("t{other}") })).collect();
        let (title, body) = (format!("Rework part {n} of the billing service"), "What is to be done. ".repeat(10));
        let bead = json!({ "id": format!("t{n}"), "title": title, "description": body, "priority": n % 5, "dependencies": after });
        format!("{bead}\n")
    };
    std::fs::write(scene.repo.join("plan.jsonl"), (0..ITEMS).map(bead).collect::<String>()).unwrap();
    let start = Instant::now();
    let imported = scene.elbow(["item", "import", "plan.jsonl", "--session", "planner"]).output().unwrap();
    assert!(imported.stdout.starts_with(b"Imported 10000 new items"), "{imported:?}");
    println!("\nImport of 10,000 items and 20,000 dependencies: {:.2} s", start.elapsed().as_secs_f64());
    scene
}

struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    /// Also gives the size of the list of tools, which a client has once the server is ready.
    fn start(scene: &Scene) -> (Self, usize) {
        let mut child = scene.elbow(["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({ "name": "bench", "version": "1" });
        server.ask("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }));
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        let size = server.ask("tools/list", json!({})).len();
        (server, size)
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

    fn time(&mut self, tool: &str, arguments: Value, expected: &str) -> Duration {
        let start = Instant::now();
        let reply = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        let elapsed = start.elapsed();
        assert!(reply.contains(expected), "{reply}");
        elapsed
    }

    fn peak_memory(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _kept_until_timed = work();
    start.elapsed()
}

fn server(scene: &Scene) {
    let (mut server, list_size) = Server::start(scene);
    let mut probe = std::fs::File::create(scene.repo.join("probe")).unwrap();
    let mut rows: Vec<(&str, Vec<Duration>)> = Vec::new();
    for round in 0..ROUNDS {
        let key = format!("t{}", ITEMS / 2 - 1 - round);
        let samples = [
            ("/bin/true", timed(|| scene.command("/bin/true").env_clear().status().unwrap())),
            ("start, initialize and list the tools", timed(|| Server::start(scene))),
            ("list {status: ready}", server.time("list", json!({ "status": "ready" }), "more")),
            ("claim {key}", server.time("claim", json!({ "key": key }), "Claimed")),
            ("claim {next}", server.time("claim", json!({ "next": true }), "Claimed")),
            ("tick, with its disk sync", server.time("tick", json!({ "key": key }), "Ticked")),
            ("claim {release}", server.time("claim", json!({ "release": true }), "Released")),
            ("add, with its disk sync", server.time("add", json!({ "title": "More" }), "Added")),
            ("list {find}", server.time("list", json!({ "find": "part 777 billing" }), "t777")),
            ("status", server.time("status", json!({}), "Board")),
            ("a bare disk sync", timed(|| probe.write_all(&[0; 4096]).and_then(|()| probe.sync_data()).unwrap())),
        ];
        rows.resize(samples.len(), Default::default());
        for (row, (name, time)) in rows.iter_mut().zip(samples) {
            row.0 = name;
            row.1.push(time);
        }
    }
    rows.iter_mut().for_each(|(_, times)| times.sort());
    let at = |times: &[Duration], percent: usize| times[times.len() * percent / 100].as_secs_f64() * 1000.0;
    println!("\nMCP ({ROUNDS} rounds)\n{:58}{:>10}{:>9}{:>9}", "", "median ms", "x true", "p99 ms");
    for (name, times) in &rows {
        println!("{name:58}{:10.2}{:9.2}{:9.2}", at(times, 50), at(times, 50) / at(&rows[0].1, 50), at(times, 99));
    }
    println!("The server's peak memory: {}. tools/list: {list_size} bytes.", server.peak_memory());
}

pub(crate) fn board() {
    let scene = &planned();
    server(scene);
    let command = |line: &'static str, says| {
        let run = move |_| (scene.elbow(line.split(' ').chain(["--session", "A"])), String::new());
        Case::new(format!("elbow {line}"), run).saying(says)
    };
    let edit = |round| scene.hook("claude", "B", "PreToolUse", scene.edit("claude", &format!("src/app/{round}.ts")));
    // Nothing is ticked, so the last rounds pass over hundreds of held items.
    let cases = vec![
        command("claim --next", "Claimed"),
        command("item list --status ready", "more"),
        command("item show t9999", "waits on"),
        command("status", "Board"),
        Case::new("pre-edit hook", edit),
    ];
    compare("Commands, among 10,000 items", ROUNDS, cases);
}
