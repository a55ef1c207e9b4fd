//! Repositories whose stores were written by released versions, each with the answers that its version gave.
//!
//! They are never rewritten. A release that stores something new extends [`work`] and adds one.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::START;
use crate::common::{Agent, Lab, Ran, Standin};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/stores");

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
pub(crate) struct Kept(String);

/// The oldest comes first.
pub(crate) fn all() -> Vec<Kept> {
    let mut files: Vec<PathBuf> = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let stem = |file: &PathBuf| Some(Kept(file.to_str()?.strip_suffix(".tar.gz")?.to_owned()));
    let all: Vec<Kept> = files.iter().filter_map(stem).collect();
    assert!(!all.is_empty());
    all
}

impl Kept {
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
    Ran::with_input(&mut b.hook_command(), b.payload("Stop", json!({})).to_string()).says("Read at a stop");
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
    a.fire("PreToolUse", Agent::call("mcp__elbow__status", json!({})));
    a.fire("PreToolUse", Agent::call("Bash", json!({ "command": "make" })));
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

/// Every table and every topic of memos, but for those that only a team has.
fn assert_has_every_kind(lab: &Lab) {
    let database = lab.database();
    let has_rows = |source: &str| database.prepare(&format!("SELECT * FROM {source}")).unwrap().exists([]).unwrap();
    let mut tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        assert!(has_rows(&table), "nothing is in {table}");
    }
    let engine = concat!(env!("CARGO_MANIFEST_DIR"), "/../elbowroom-engine/src");
    for line in lab.sh(&format!("grep -rh --exclude-dir team 'const TOPIC.*=' '{engine}'")).lines() {
        let topic = line.split('"').nth(1).unwrap();
        assert!(has_rows(&format!("memos WHERE topic = '{topic}'")), "no memo is of the topic {topic}");
    }
}

#[test]
#[ignore = "adds this version's store to the fixtures"]
fn keep_this_version() {
    let (lab, process) = (Lab::new(), Standin::start());
    work(&lab, &process);
    let database = lab.database();
    let format: u32 = database.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
    assert_has_every_kind(&lab);
    // A process on another machine is never known to be dead, so the answers are the same everywhere.
    let place = "json_object('host', 'elsewhere', 'boot', 'b', 'namespace', 'n')";
    let elsewhere = format!(
        "UPDATE sessions SET process = json_replace(process, '$.place', {place}); \
         UPDATE memos SET body = json_replace(body, '$[0].carrier.place', {place}) WHERE topic = 'underway'; \
         VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
    );
    database.execute_batch(&elsewhere).unwrap();

    let kept = Kept(format!("{FOLDER}/{format:03}-{}", env!("CARGO_PKG_VERSION")));
    assert!(!Path::new(&format!("{}.jsonl", kept.0)).exists(), "this version has been kept already");
    lab.sh(&format!("rm -r .git/hooks && tar --numeric-owner --exclude '*-shm' -czf '{}.tar.gz' .", kept.0));
    drop((database, lab));
    let lab = kept.unpack();
    let answer = |question| {
        let answer = lab.elbow(&format!("{question} --json")).json();
        assert!(answer.get("error").is_none(), "{answer}");
        format!("{}\n", json!([question, answer]))
    };
    fs::write(format!("{}.jsonl", kept.0), QUESTIONS.map(answer).concat()).unwrap();
}
