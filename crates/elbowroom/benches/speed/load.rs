//! A thousand sessions on one server. Each of a hundred threads speaks for one clone, in the protocol itself, since a
//! process for each request would leave the server no core.

use std::process::Command;
use std::sync::Barrier;
use std::time::{Duration, Instant};

use elbowroom_engine::{Span, Time};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::report::{Report, figure};
use crate::server::{Server, database, new_project};
use crate::timing::percentile;

const CLONES: usize = 100;
const SESSIONS: usize = 10;
/// A little over the goal, so that chance cannot bring it under.
const OFFERED: f64 = 1050.0;
const GOAL: f64 = 1000.0;
const LONGEST_P99_MS: f64 = 50.0;
const MOST_MEGABYTES: f64 = 200.0;
const LENGTH: Duration = Duration::from_secs(20);
const WARM_UP: Duration = Duration::from_secs(3);
/// For each session, at the start.
const ITEMS: usize = 10;

/// Of 100 requests, how many are: an exchange with nothing to report, one that reports an edit, one that asks what others
/// have done, a claim of the next item or a tick, a new item, a message, an append to a pad, a list, an overview and a
/// read of a pad.
type Mix = [usize; 10];
/// Hooks make most requests, since they follow tool calls and a task takes dozens of those.
const AT_WORK: Mix = [60, 18, 4, 5, 2, 3, 1, 3, 2, 2];
const AT_THE_BOARD: Mix = [40, 15, 5, 10, 6, 6, 3, 7, 4, 4];

const ABOUT: &str = "1,000 sessions in 100 clones, half of them holding an item, with PostgreSQL at its defaults and the \
load's source on the same cores. At work, 82% of requests are hooks' exchanges (18% report an edit), 11% change the board \
and 7% read it; at the board those are 60%, 25% and 15%. Requests fall due at random times, and are timed from then. Flat \
out, 8 clones ask without pause.";

pub(crate) fn all(report: &mut Report) {
    let columns = ["", "Requests a second", "Median ms", "p99 ms", "Failed", "Server's peak MB", "Met"];
    report.table("Load on the server", ABOUT, &columns);
    for (name, projects, mix, rate) in [
        ("At work, 10 projects", 10, AT_WORK, Some(OFFERED)),
        ("At work, 10 projects, flat out", 10, AT_WORK, None),
        ("At work, 1 project, flat out", 1, AT_WORK, None),
        ("At the board, 10 projects, flat out", 10, AT_THE_BOARD, None),
    ] {
        let server = Server::start();
        let mut clones = furnished(&server, projects);
        // A server that has just started has connections to open and queries to plan.
        let cold = offer(&mut clones, projects, mix, rate, WARM_UP);
        let warm = offer(&mut clones, projects, mix, rate, if rate.is_some() { LENGTH } else { LENGTH / 2 });
        let peak = server.peak_megabytes();
        row(report, name, warm, peak, rate.is_some());
        rate.inspect(|_| row(report, "The 3 seconds before that, on a server just started", cold, peak, false));
    }
    pgbench(&["--initialize", "--quiet", "--scale", "10"]);
    for script in ["tpcb-like", "select-only"] {
        let said = pgbench(&["--builtin", script, "--client", "8", "--protocol", "prepared", "--time", "5"]);
        let rate = said.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next()?.parse().ok());
        report.row(&[&format!("For scale: `pgbench`, {script}, 8 clients"), &figure(rate), "", "", "", "", ""]);
    }
}

fn row(report: &mut Report, name: &str, (times, failed, seconds): Outcome, peak: f64, is_judged: bool) {
    let (rate, p99) = (times.len() as f64 / seconds, percentile(&times, 99));
    let misses = [
        ("rate", rate < GOAL),
        ("p99", p99 >= LONGEST_P99_MS),
        ("memory", peak >= MOST_MEGABYTES),
        ("failures", failed > 0),
    ];
    let misses: Vec<&str> = misses.iter().filter(|way| way.1).map(|way| way.0).collect();
    let verdict = if is_judged { report.verdict(&misses) } else { String::new() };
    let [rate, median, p99, peak] = [rate, percentile(&times, 50), p99, peak].map(Some).map(figure);
    report.row(&[name, &rate, &median, &p99, &failed.to_string(), &peak, &verdict]);
}

fn pgbench(arguments: &[&str]) -> String {
    let ran = Command::new("pgbench").args(arguments).arg(format!("{}?sslmode=disable", database())).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap()
}

/// Each request's time, how many failed, and how many seconds it all took.
type Outcome = (Vec<Duration>, usize, f64);

fn furnished(server: &Server, projects: usize) -> Vec<Member> {
    let names: Vec<String> = (0..projects).map(|_| new_project()).collect();
    let mut clones: Vec<Member> = (0..CLONES).map(|at| Member::new(server, at, &names[at % projects])).collect();
    clones.iter_mut().for_each(|clone| clone.furnish(projects));
    clones
        .iter_mut()
        .for_each(|clone| while clone.ask(0, "pull", json!({}), false).is_some_and(|answer| answer.has_more) {});
    clones
}

fn offer(clones: &mut [Member], projects: usize, mix: Mix, rate: Option<f64>, length: Duration) -> Outcome {
    let groups = clones.chunks_mut(if rate.is_some() { 1 } else { CLONES.div_ceil(8) });
    let gate = &Barrier::new(groups.len());
    let work = |group: &mut [Member]| {
        gate.wait();
        let (began, mut times, mut failed) = (Instant::now(), Vec::new(), 0);
        let mut due = began;
        for turn in 0.. {
            let clone = &mut group[turn % group.len()];
            let pause = |rate: f64| Duration::from_secs_f64(-(1.0 - clone.random.f64()).ln() * CLONES as f64 / rate);
            due = rate.map(pause).map_or_else(Instant::now, |pause| due + pause);
            if due > began + length {
                break;
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            failed += usize::from(clone.act(projects, mix).is_none());
            times.push(due.elapsed());
        }
        (times, failed, began.elapsed().max(length).as_secs_f64())
    };
    std::thread::scope(|threads| {
        let running: Vec<_> = groups.map(|group| threads.spawn(move || work(group))).collect();
        let results = running.into_iter().map(|thread| thread.join().unwrap());
        results.reduce(|all, one| ([all.0, one.0].concat(), all.1 + one.1, all.2.max(one.2))).unwrap()
    })
}

/// One clone.
struct Member {
    agent: ureq::Agent,
    url: String,
    bearer: String,
    number: usize,
    since: i64,
    random: fastrand::Rng,
    /// The item that each session holds, and the files that it has lately edited.
    held: [Option<String>; SESSIONS],
    edits: [Vec<(String, Time)>; SESSIONS],
    began: Time,
}

#[derive(Deserialize)]
struct Answer {
    reply: Box<RawValue>,
    feed: Vec<(i64, IgnoredAny)>,
    has_more: bool,
}

impl Member {
    fn new(server: &Server, number: usize, project: &str) -> Self {
        Self {
            agent: ureq::Agent::config_builder().proxy(None).build().into(),
            url: server.url.clone(),
            bearer: format!("Bearer {}", server.token(&format!("p{number}"), project)),
            number,
            since: 0,
            random: fastrand::Rng::with_seed(number as u64),
            held: Default::default(),
            edits: Default::default(),
            began: Time::now(),
        }
    }

    /// Every session has edited a few files, and every other one holds an item.
    fn furnish(&mut self, projects: usize) {
        let plan: String = (0..SESSIONS * ITEMS).map(|at| format!("- [ ] Task {at} of {}\n", self.number)).collect();
        self.ask(0, "item-import", json!({ "text": plan }), true).unwrap();
        if self.number < projects {
            self.ask(0, "pad-create", json!({ "title": "Notes", "body": "# Notes\n" }), true).unwrap();
        }
        for session in 0..SESSIONS {
            (0..4).for_each(|_| self.edit(session));
            self.report(session).unwrap();
            (session % 2 == 0).then(|| self.claim_or_tick(session).unwrap());
        }
    }

    fn act(&mut self, projects: usize, mix: Mix) -> Option<Answer> {
        let session = self.random.usize(..SESSIONS);
        let peer = format!("s{}@p{}", self.random.usize(..SESSIONS), (self.number + projects) % CLONES);
        let fields = json!({ "title": "Another task", "after": [], "not_after": [] });
        let append = json!({ "pad": "Notes", "edit": { "append": { "text": "A line" } }, "guard": "missing" });
        let kinds = mix.iter().enumerate().flat_map(|(kind, share)| std::iter::repeat_n(kind, *share));
        match self.random.choice(kinds.collect::<Vec<_>>())? {
            0 => self.ask(session, "pull", json!({}), false),
            1 => self.report(session),
            2 => self.ask(session, "pull", json!({ "routine": false }), false),
            3 => self.claim_or_tick(session),
            4 => self.ask(session, "item-add", json!({ "kind": "task", "fields": fields, "blocks": [] }), true),
            5 => self.ask(session, "message-send", json!({ "to": peer, "text": "Mind the form" }), true),
            6 => self.ask(session, "pad-write", append, true),
            7 => self.ask(session, "item-list", json!({ "status": "ready", "limit": 20 }), false),
            8 => self.ask(session, "overview", json!({ "limit": 20 }), false),
            _ => self.ask(
                session,
                "pad-read",
                json!({ "pad": "Notes", "part": { "outline": false, "tail": 20 } }),
                false,
            ),
        }
    }

    fn claim_or_tick(&mut self, session: usize) -> Option<Answer> {
        if let Some(key) = self.held[session].take() {
            let answer = self.ask(session, "item-update", json!({ "key": key, "step": "Tick", "if_held": true }), true);
            return answer.filter(|answer| answer.reply.get().contains("\"ticked\""));
        }
        let subjects = json!({ "words": [], "items": [], "areas": [], "files": [], "resources": [], "repo": false });
        let take = json!({ "subjects": subjects, "steal": false, "only_if_clear": false, "next": {} });
        let answer = self.ask(session, "claim", take, true)?;
        let taken: Value = answer.reply.get().parse().ok()?;
        self.held[session] = Some(taken["claims"][0]["subject"].as_str()?.to_owned());
        Some(answer)
    }

    fn edit(&mut self, session: usize) {
        let (path, edits) =
            (format!("src/part{}/file{}.ts", self.number, self.random.u32(..)), &mut self.edits[session]);
        edits.insert(0, (path, Time::now()));
        edits.truncate(5);
    }

    /// An exchange after an edit, with its lease and the edits before it.
    fn report(&mut self, session: usize) -> Option<Answer> {
        self.edit(session);
        let (edits, name) = (&self.edits[session], format!("s{session}"));
        let (path, now) = &edits[0];
        let lease = json!({
            "kind": "file", "key": path, "subject": path, "worktree": ".", "automatic": true, "claimed_at": now,
            "lifetime": { "fixed": { "from": now, "ttl": "2m" } },
        });
        let edits: Vec<_> = edits.iter().map(|(path, at)| json!({ "path": path, "worktree": ".", "at": at })).collect();
        let card = json!({
            "session": name, "name": name, "agent": "claude", "worktree": ".", "hooked": true, "intent": "Reworking the form",
            "started_at": self.began, "seen_at": now, "quiet_at": *now + Span::minutes(120), "claims": [lease], "edits": edits,
        });
        let edition = std::time::UNIX_EPOCH.elapsed().unwrap().as_micros() as i64;
        self.send(
            session,
            "pull",
            json!({ "request": {}, "cards": [{ "card": card, "edition": edition, "dead": [] }] }),
        )
    }

    fn ask(&mut self, session: usize, name: &str, request: Value, writes: bool) -> Option<Answer> {
        let id = writes.then(|| self.random.u64(..).to_string());
        self.send(session, name, json!({ "request": request, "id": id }))
    }

    fn send(&mut self, session: usize, name: &str, mut envelope: Value) -> Option<Answer> {
        let session = format!("s{session}");
        envelope["me"] = json!({ "id": session, "name": session, "agent": "claude", "worktree": "." });
        (envelope["clone"], envelope["now"], envelope["since"]) = ("c".into(), json!(Time::now()), self.since.into());
        let post = self.agent.post(format!("{}/v1/{name}", self.url)).header("authorization", &self.bearer);
        let body = post.send(envelope.to_string()).and_then(|mut answer| answer.body_mut().read_to_vec());
        let answer: Answer =
            serde_json::from_slice(&body.inspect_err(|error| eprintln!("{name}: {error}")).ok()?).ok()?;
        self.since = answer.feed.last().map_or(self.since, |last| last.0);
        Some(answer)
    }
}
