//! Repositories whose stores were written by released versions, each with the answers that its version gave.
//!
//! They are never rewritten. A release that stores something new extends [`work`] and adds one.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::START;
use crate::common::{Agent, Between, Lab, Ran, Standin};

pub(crate) const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/stores");

const QUESTIONS: [&str; 15] = [
    "owners --stale",
    "check a src/auth/login.ts --no-touch",
    "activity --full",
    "item list --status all",
    "item show login",
    "item show colour",
    "message --session A",
    "fact list",
    "fact list --forgotten",
    "pad list --all",
    "pad history Design --diff",
    "pad read Design",
    "changes --all --diff",
    "news --session B",
    "news --session C",
];

/// The path of an archive and of its answers, less their endings.
pub(crate) struct Kept(pub(crate) String);

/// The oldest comes first.
pub(crate) fn all_in(folder: &str) -> Vec<Kept> {
    let mut files: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let stem = |file: &PathBuf| Some(Kept(file.to_str()?.strip_suffix(".tar.gz")?.to_owned()));
    let all: Vec<Kept> = files.iter().filter_map(stem).collect();
    assert!(!all.is_empty());
    all
}

impl Kept {
    /// Where this version's goes.
    pub(crate) fn new(folder: &str, lab: &Lab) -> Self {
        let format: u32 = lab.database().query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
        let kept = Self(format!("{folder}/{format:03}-{}", env!("CARGO_PKG_VERSION")));
        assert!(!Path::new(&format!("{}.jsonl", kept.0)).exists(), "this version has been kept already");
        kept
    }

    /// `members` are as `tar` takes them, in the repository.
    pub(crate) fn pack(&self, lab: &Lab, members: &str) {
        scrub(&lab.database());
        lab.sh(&format!(
            "rm -r .git/hooks && tar --numeric-owner --exclude '*-shm' -czf '{}.tar.gz' {members}",
            self.0
        ));
    }

    pub(crate) fn keep_answers(&self, lab: &Lab, questions: &[&str]) {
        let answer = |question| {
            let answer = lab.elbow(&format!("{question} --json")).json();
            assert!(answer.get("error").is_none(), "{answer}");
            format!("{}\n", json!([question, answer]))
        };
        fs::write(format!("{}.jsonl", self.0), questions.iter().map(answer).collect::<String>()).unwrap();
    }

    pub(crate) fn unpack(&self) -> Lab {
        let lab = Lab::empty();
        lab.sh(&format!("tar --no-same-owner -xzf '{}.tar.gz'", self.0));
        lab.advance("10m");
        lab
    }

    #[track_caller]
    pub(crate) fn assert_answers(&self, lab: &Lab) {
        for line in fs::read_to_string(format!("{}.jsonl", self.0)).unwrap().lines() {
            let (question, then): (String, Value) = serde_json::from_str(line).unwrap();
            assert_within(&then, &lab.elbow(&format!("{question} --json")).json(), &question);
        }
    }
}

/// Takes out what tells of this machine. A process of another is never known to be dead, so the answers are then the
/// same everywhere.
pub(crate) fn scrubbed(text: &str) -> String {
    static TRACES: LazyLock<[(Regex, &str); 3]> = LazyLock::new(|| {
        let scratch = std::env::temp_dir().canonicalize().unwrap();
        let traces = [
            (&*format!(r"{}/\.tmp\w+", regex_lite::escape(scratch.to_str().unwrap())), "/lab"),
            (
                r#""host":"[^"]+","boot":"[^"]*","namespace":"[^"]*""#,
                r#""host":"elsewhere","boot":"b","namespace":"n""#,
            ),
            ("afar [0-9a-f]{2,}", "afar 1"),
        ];
        traces.map(|(trace, instead)| (Regex::new(trace).unwrap(), instead))
    });
    TRACES.iter().fold(text.to_owned(), |text, (trace, instead)| trace.replace_all(&text, *instead).into_owned())
}

pub(crate) fn texts(database: &Connection, sql: &str) -> Vec<String> {
    database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Scrubs every text, and leaves no old page behind.
pub(crate) fn scrub(database: &Connection) {
    for table in texts(database, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        for column in texts(database, &format!("SELECT name FROM pragma_table_info('{table}') WHERE type = 'TEXT'")) {
            for text in texts(database, &format!("SELECT {column} FROM {table} WHERE {column} IS NOT NULL")) {
                let sql = format!("UPDATE {table} SET {column} = ?2 WHERE {column} = ?1");
                database.execute(&sql, [&text, &scrubbed(&text)]).unwrap();
            }
        }
    }
    database.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
}

/// A later version may add fields, and nothing else.
#[track_caller]
fn assert_within(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().for_each(|(key, value)| assert_within(value, &now[key], &format!("{place} .{key}")));
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_within(then, now, place));
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

/// Leaves a record of every kind.
fn work(lab: &Lab, process: &Standin) {
    let (a, b) = (lab.claude("A").with_env("CLAUDE_PID", process.pid()), lab.codex("B"));
    let earlier = lab.claude("earlier");
    lab.rewind("2h");
    earlier.prompt();
    earlier.event("SessionEnd");
    lab.advance("2h");
    lab.elbow("gc").exits(0);
    a.event("SessionStart");
    b.event("SessionStart");
    a.prompt();
    b.prompt();
    lab.write("../beads.jsonl", r#"{"id":"bd-1","title":"Imported","status":"open","dependencies":[{"issue_id":"bd-1","depends_on_id":"bd-2","type":"blocks"}]}"#);
    for line in [
        "config ttl.repo 45m",
        "intent 'Rework login'",
        "item add Accounts --key accounts --list auth",
        "item add 'Log in — 登录' --key login --parent accounts --paths 'src/auth/**' --body 'Two\nlines' --priority 1",
        "item add 'Which colour?' --key colour --kind question --blocks login",
        "item add 'Renew the certificate' --key certificate --kind request",
        "item add Finished --key finished",
        "item add Dropped --key dropped",
        "item add Flaky --key flaky --for codex",
        "item import ../beads.jsonl",
        "item assume colour Blue",
        "item tick finished --note Easy",
        "item archive dropped",
        "claim login",
        "claim --repo",
        "claim --file b --ttl 1h",
        "claim --resource lapsed --ttl 1m",
        "claim --resource migration --from 42 --once",
        "fact add 'Amounts are in cents' --path 'src/auth/**' --tag money --pin",
        "pad create Design '# Goals\n\nFirst\n'",
        "pad append Design Second",
        "pad create Old Gone",
        "pad archive Old",
        "pad use Design",
        "log note a 'Worth knowing'",
        "message codex#B 'Read at a stop'",
    ] {
        a.elbow(line).exits(0);
    }
    b.run_hook("Stop", json!({})).says("Read at a stop");
    let fact = b.elbow("fact add 'Use npm' --json").json()["id"].as_str().unwrap().to_owned();
    let [update, forget] =
        ["add 'Use pnpm' --update", "forget --reason Moved"].map(|verb| format!("fact {verb} {fact}"));
    for line in [&update, &forget, "claim flaky", "item fail flaky", "claim --resource port --from 3000", "news"] {
        b.elbow(line).exits(0);
    }

    let idle = lab.claude("C");
    idle.event("SessionStart");
    a.elbow("message --wake claude#C 'Taken, and never printed'").exits(0);
    let (_, closed) = std::io::pipe().unwrap();
    Ran::with_input(idle.hook_command().stdout(closed), idle.payload("UserPromptSubmit", json!({})).to_string());
    let asks = json!({ "tool_name": "mcp_elbow_status", "tool_input": {} });
    Ran::with_input(&mut lab.elbow_command("hook gemini"), lab.claude("G").payload("BeforeTool", asks).to_string());

    a.edit("src/a.mjs");
    a.elbow("commit -m Committed").exits(0);
    b.edit("src/a.mjs");
    b.shell("git stash");
    a.edit("a");
    a.replace("a", "by A", "by A again");
    b.edit("a");
    b.shell("git reset --hard").stopped("claude#A");
    a.subagent("helper").write("picture.png", [0, 1, 2]);
    a.shell("sh -c \"$(echo 'echo built > built')\"");
    b.edit("b");
    lab.advance("10m");
    lab.sh("git restore b && echo 'by hand' >> src/auth/login.ts");
    a.elbow("item edit login --note 'Half way'").exits(0);
    for line in ["message codex#B Unread", "message human 'For the inbox'", "message flaky 'For its next holder'"] {
        a.elbow(line).exits(0);
    }
    a.elbow("claim --resource port:3000 --steal").exits(0);
    a.elbow("item edit flaky --note Again").exits(0);
    let windows = [(); 2].map(|()| lab.codex("D").in_new_process(Between::Shell));
    for window in &windows {
        window.prompt();
        window.edit("d");
    }
    windows[0].fire("PreToolUse", Agent::bash("sed -i -f script d"));
    lab.sh("sed -i 's/by D/unreported/' d && elbow changes");
    a.fire("PreToolUse", Agent::call("mcp__elbow__status", json!({})));
    a.fire("PreToolUse", Agent::bash("make"));
}

/// Uses the records that no listing shows.
pub(crate) fn carry_on(lab: &Lab) {
    let (a, b) = (lab.claude("A"), lab.codex("B"));
    lab.elbow("config ttl.repo").exits(0).says("45");
    a.shell("git stash pop").stopped("codex#B");
    b.shell("git restore a").stopped("claude#A");
    b.elbow("claim --resource migration --from 42 --once").exits(0).says("migration:43");
    b.elbow("claim flaky").exits(0);
    b.elbow("restore --lost").exits(0);
    assert_eq!(lab.read("b"), format!("{START}by B\n"));
    a.elbow("commit -m Mine a").exits(0);
    assert_eq!(lab.sh("git show HEAD:a"), format!("{START}by A again\n"));
    lab.elbow("news --session human").says("For the inbox");
    lab.write("../beads.jsonl", r#"{"id":"bd-2","title":"Awaited","status":"open"}"#);
    a.elbow("item import ../beads.jsonl").exits(0);
    lab.elbow("item show bd-1").says("bd-2");
    for line in ["status", "stats", "export", "gc", "integrity"] {
        lab.elbow(line).exits(0);
    }
}

#[track_caller]
pub(crate) fn assert_has_rows(database: &Connection, source: &str) {
    assert!(
        database.prepare(&format!("SELECT * FROM {source}")).unwrap().exists([]).unwrap(),
        "nothing is in {source}"
    );
}

/// Every topic of memos in the engine's sources, of which `sources` chooses some in the words of `grep`.
pub(crate) fn assert_has_topics(lab: &Lab, sources: &str) {
    let engine = concat!(env!("CARGO_MANIFEST_DIR"), "/../elbowroom-engine/src");
    for line in lab.sh(&format!("cd '{engine}' && grep -rh 'const TOPIC.*=' {sources}")).lines() {
        assert_has_rows(&lab.database(), &format!("memos WHERE topic = '{}'", line.split('"').nth(1).unwrap()));
    }
}

#[test]
#[ignore = "adds this version's store to the fixtures"]
fn keep_this_version() {
    let (lab, process) = (Lab::new(), Standin::start());
    work(&lab, &process);
    let database = lab.database();
    let tables = texts(&database, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    tables.iter().for_each(|table| assert_has_rows(&database, table));
    assert_has_topics(&lab, "--exclude-dir team .");
    for field in ["is_inferred", "company"] {
        assert_has_rows(&database, &format!("sessions WHERE process LIKE '%{field}%'"));
    }
    assert_has_rows(&database, "changes WHERE remains LIKE '%call%'");
    assert_has_rows(&database, "memos WHERE topic = 'call' AND body LIKE '%words%'");
    let kept = Kept::new(FOLDER, &lab);
    kept.pack(&lab, ".");
    drop((database, lab));
    kept.keep_answers(&kept.unpack(), &QUESTIONS);
}
