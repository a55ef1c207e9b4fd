//! A repository and its store after a month of work.
//!
//! Items and facts are imported, and two sessions are made through hooks and commands. To make the other sessions and
//! the history that way would take hours, so their rows are copied and written directly.

use std::time::{SystemTime, UNIX_EPOCH};

use elbowroom_engine::{Span, Time};
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::scene::{Scene, bash, source};
use crate::timing::{Run, run};

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Size {
    Small,
    Large,
    Tenfold,
}

/// How much there is for each session, of which the large store has 200. Each also holds 50 claims.
const ITEMS: usize = 500;
const EVENTS: usize = 5000;
const PAST_CHANGES: usize = 500;
const PAST_SESSIONS: usize = 50;
const FILES: usize = 250;

const HISTORY: Span = Span::days(28);
const HISTORY_MS: i64 = 28 * DAY_MS;
const DAY_MS: i64 = 86_400_000;
/// The history is one period, repeated.
const PERIODS: usize = 20;
/// The most items that one import takes.
const PLAN: usize = 100_000;
/// So many files have an uncommitted change, whatever the size.
const DIRTY: usize = 200;
/// People write these, so there are no more of them on the tenfold store.
const FACTS: usize = 1000;

pub(crate) fn filled(size: Size) -> Scene {
    let sessions = match size {
        Size::Small => 2,
        Size::Large => 200,
        Size::Tenfold => 2000,
    };
    let scene = Scene::new();
    past_sessions(&scene, sessions * PAST_SESSIONS);
    std::thread::scope(|threads| {
        threads.spawn(|| files(&scene, sessions * FILES));
        items(&scene, sessions * ITEMS);
        history(&scene, sessions);
    });
    // The first scan saves the dirty files, which is timed among the extremes.
    scene.ask("planner", "changes");
    facts(&scene, FACTS.min(sessions * 5));
    scene.write("../pad.md", format!("## Plan\n{}## Log\n", source(1, 20 << 10)));
    scene.ask("planner", "pad create Notes --from ../pad.md");
    peers(&scene, sessions);
    // Otherwise the first commands to sync would wait for all of this to be written.
    scene.sh("sync");
    scene
}

/// Folders hold 25 files at any size. The first [`DIRTY`] files have 5 KB of text.
pub(crate) fn file(n: usize) -> String {
    format!("src/m{}/p{}/f{n}.ts", n % 40, n / 1000)
}

pub(crate) fn files(scene: &Scene, count: usize) {
    // Git rereads files that are as young as its index, which is not how a repository usually is.
    let long_ago = SystemTime::now() - std::time::Duration::from_secs(3600);
    for n in 0..count {
        let path = scene.repo.join(file(n));
        if n % 1000 < 40 {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        }
        if n < DIRTY {
            scene.write(&file(n), source(n, 5 << 10));
        }
        std::fs::File::options().append(true).create(true).open(path).unwrap().set_modified(long_ago).unwrap();
    }
    scene.sh("git add . && git commit -qm files");
    (0..DIRTY).for_each(|n| scene.change_a_line(&file(n), n));
}

/// Of ten items, the first two are ready, two wait on those, and six are done. One in a thousand is parked.
pub(crate) fn item(n: usize) -> String {
    format!("t{n:08}")
}

fn items(scene: &Scene, count: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<String> =
        (0..20_000).map(|_| (0..random.usize(3..10)).map(|_| random.lowercase()).collect()).collect();
    // As in prose, a word is the rarer the further down the list it is.
    let mut word = |_| format!("{} ", words[(words.len() as f64).powf(random.f64()) as usize - 1]);
    let phrases: Vec<String> = (0..50_000).map(|_| (0..5).map(&mut word).collect()).collect();
    let mut prose = |length| (0..length).map(|_| &*phrases[random.usize(..phrases.len())]).collect::<String>();
    for first in (0..count).step_by(PLAN) {
        let bead = |n: usize| {
            let after = (0..2).filter(|_| matches!(n % 10, 2 | 3)).map(|other| item(n / 10 * 10 + other));
            let after = Value::from_iter(after.map(|key| json!({ "depends_on_id": key })));
            let status = match n % 10 {
                _ if n % 1000 == 999 => "deferred",
                0..4 => "open",
                _ => "closed",
            };
            let title = format!("{} {}", if n == 777 { "Rework the zeppelin" } else { "Rework" }, prose(1));
            let texts = format!(r#""id":"{}","title":"{title}","description":"{}""#, item(n), prose(6));
            format!(r#"{{{texts},"priority":{},"status":"{status}","dependencies":{after}}}"#, n / 10 % 5) + "\n"
        };
        scene.write("../plan.jsonl", (first..count.min(first + PLAN)).map(bead).collect::<String>());
        let mut import = scene.typed("planner", "item import ../plan.jsonl").0;
        let imported = import.env("ELBOW_NOW", (Time::now() - HISTORY).to_string()).output().unwrap();
        assert!(imported.stdout.starts_with(b"Imported"), "{imported:?}");
    }
}

fn facts(scene: &Scene, count: usize) {
    scene.ask("planner", "fact add 'Rule 0 holds here.' --path 'packages/facts/**'");
    let small = Scene::new();
    small.ask("planner", "fact add 'Rule NUMBER holds here.' --path PATTERN");
    let model: Value = serde_json::from_str(small.ask("planner", "export").lines().last().unwrap()).unwrap();
    let fact = |n: usize| {
        // The first two kinds lie along the path that hooks edit.
        let pattern = match n % 10 {
            0 => format!("**/generated{n}/*.json"),
            1 => format!("src/**/widget{n}*.ts"),
            _ => format!("packages/q{n}/**"),
        };
        let line = model.to_string().replace(model["id"].as_str().unwrap(), &format!("F-{n:06}"));
        line.replace("NUMBER", &n.to_string()).replace("PATTERN", &pattern) + "\n"
    };
    scene.write("../facts.jsonl", (1..count).map(fact).collect::<String>());
    scene.ask("planner", "import ../facts.jsonl");
}

/// What tells one peer's id, paths and item from another's. It is the number of a ready item.
fn mark(peer: usize) -> String {
    format!("{:08}", 500 + peer * 10)
}

pub(crate) fn peer(n: usize) -> String {
    format!("{}-0931-4595-81f6-5c6847eaefbb", mark(n))
}

/// A folder that the first peer has claimed.
pub(crate) fn held_folder() -> String {
    format!("packages/p{}", mark(0))
}

fn past_session(n: usize) -> String {
    format!("{n:08}-77c1-4a02-9d3e-0b5f6e1a2c48")
}

fn past_sessions(scene: &Scene, count: usize) {
    let at = |mut step: Run, later| {
        step.0.env("ELBOW_NOW", (Time::now() - HISTORY + Span::minutes(later)).to_string());
        run(step);
    };
    at(scene.hook("claude", &past_session(1), "UserPromptSubmit", json!({})), -120);
    at(scene.hook("claude", &past_session(1), "SessionEnd", json!({})), -120);
    at(scene.typed("planner", "gc"), 0);
    directly(scene, |store| {
        let sql = "INSERT INTO memos SELECT topic, replace(key, '00000001', substr(?1, 1, 8)), ?1, at, \
                   replace(body, '00000001', substr(?1, 1, 8)) FROM memos \
                   WHERE (topic, key) IN (VALUES ('past', ''), ('handle', '00000001')) AND session = ?2";
        let mut copy = store.prepare(sql).unwrap();
        (2..=count).for_each(|n| assert_eq!(copy.execute([past_session(n), past_session(1)]), Ok(2)));
    });
}

pub(crate) fn directly(scene: &Scene, work: impl FnOnce(&Connection)) {
    let store = Connection::open(scene.store().join("elbow.db")).unwrap();
    // The log would double the writing.
    store
        .execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; BEGIN")
        .unwrap();
    work(&store);
    store.execute_batch("COMMIT; PRAGMA journal_mode = WAL").unwrap();
}

fn history(scene: &Scene, sessions: usize) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    let (peers, mut random) = ((0..sessions).map(peer).collect::<Vec<_>>(), fastrand::Rng::with_seed(2));
    directly(scene, |store| {
        let imported: u32 = store.query_row("SELECT max(id) FROM events", [], |row| row.get(0)).unwrap();
        let (count, period) = ((sessions * EVENTS - imported as usize) / PERIODS, HISTORY_MS / PERIODS as i64);
        let sql = "INSERT INTO events (at, session, kind, path, summary) VALUES (?1, ?2, ?3, ?4, ?5)";
        let mut event = store.prepare(sql).unwrap();
        for n in 0..count {
            let (path, key) = (Some(file(random.usize(..sessions * FILES))), item(n / 100 * 10 + 4));
            let (kind, path, summary) = match n % 100 {
                0 => ("start", None, String::new()),
                1 | 41 => ("claim", path, "part of the benchmark".to_owned()),
                2 => ("claim", None, format!("item {key}")),
                3 | 43 => ("tell", path, "of a peer".to_owned()),
                98 => ("tick", None, format!("item {key}")),
                99 => ("end", None, String::new()),
                step if step % 3 == 0 => ("lease", path, String::new()),
                _ => ("edit", path, String::new()),
            };
            let at = now - HISTORY_MS + period * n as i64 / count as i64;
            event.execute(params![at, past_session(n / 100 + 1), kind, path, summary]).unwrap();
        }
        let sql = "INSERT INTO events (at, session, kind, path, summary) \
                   SELECT at + ?1, session, kind, path, summary FROM events WHERE id > ?2 AND id <= ?2 + ?3";
        for later in 1..PERIODS as i64 {
            store.execute(sql, params![later * period, imported, count as i64]).unwrap();
        }
        let sql = "INSERT INTO changes (worktree, path, state, session, certainty, turn, at, added, deleted, actor_turn) \
                   VALUES ('.', ?1, 'committed', ?2, 'certain', ?3, ?3, 5, 2, 0)";
        let mut change = store.prepare(sql).unwrap();
        for n in 0..sessions * PAST_CHANGES {
            change.execute(params![file(n / 2), peers[n % sessions], now - random.i64(..DAY_MS)]).unwrap();
        }
    });
}

/// Half are of Claude Code, whose processes can be probed. Each holds an item, 20 leases, 24 files and 5 patterns. Two
/// of those start with a wildcard or lie along the path that hooks edit.
fn peers(scene: &Scene, count: usize) {
    // Leases and sessions must stay live for as long as the suites run.
    ["ttl.edit", "quiet_after"].iter().for_each(|key| drop(scene.ask("planner", &format!("config {key} 1d"))));
    for (n, client) in ["claude", "codex"].into_iter().enumerate() {
        let (id, mark) = (peer(n), mark(n));
        let paths = |files: std::ops::Range<usize>| {
            files.map(|file| format!(" src/{}/f{mark}_{file}.ts", ["app", "lib", "ui"][file % 3])).collect::<String>()
        };
        for event in ["PreToolUse", "PostToolUse"] {
            scene.fire(client, &id, event, bash(&format!("echo | tee{}", paths(0..20))));
        }
        let patterns = "packages/p@/** docs/d@/*.md src/feature@/**/*.{ts,tsx} src/**/widget@*.ts **/generated@/*.json";
        scene.ask(&id, &format!("intent 'Reworking part {mark}'"));
        scene.ask(&id, &format!("claim t{mark}"));
        scene.ask(&id, &format!("claim --ttl 1d --reason 'part of the benchmark' --file{}", paths(20..44)));
        scene.ask(&id, &format!("claim --reason 'part of the benchmark' {}", patterns.replace('@', &mark)));
    }
    directly(scene, |store| {
        for (table, owner) in [("sessions", "id"), ("claims", "session"), ("memos", "session")] {
            let model = store.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let copied = |column: &str| match column {
                // Sessions do not all act at one instant.
                "claimed_at" | "renewed_at" | "seen_at" | "at" => format!("{column} - ?4"),
                _ => format!("iif(typeof({column}) = 'text', replace({column}, ?2, ?3), {column})"),
            };
            let columns: Vec<String> = model.column_names().map(copied).collect();
            let sql = format!("INSERT INTO {table} SELECT {} FROM {table} WHERE {owner} = ?1", columns.join(", "));
            let mut copy = store.prepare(&sql).unwrap();
            for n in 2..count {
                copy.execute(params![peer(n % 2), mark(n % 2), mark(n), n as i64]).unwrap();
            }
        }
    });
    assert!(scene.ask("planner", "status --full").contains(&format!("{} live claims", count * 50)));
}
