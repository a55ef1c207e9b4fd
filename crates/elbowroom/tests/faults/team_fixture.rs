//! A team's database and a joined clone as released versions wrote them, with the answers that those gave. The database
//! is a SQLite file, or with `TEST_DATABASE` a dump of PostgreSQL's.
//!
//! They are never rewritten. A release that stores something new extends [`work`] and adds one of each.

use std::fs;
use std::path::PathBuf;

use postgres::{Client, NoTls};
use ring::digest::{SHA256, digest};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::START;
use crate::common::{Lab, Ran, Standin, Team, TeamServer};
use crate::fixture::{self, Kept};

const QUESTIONS: [&str; 16] = [
    "owners --stale",
    "check a b src/auth/login.ts --no-touch",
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
    "news --session A",
    "news --session idle",
    "news --session human",
];

const PEOPLE: [&str; 3] = ["alice", "bob", "carol"];

/// A team with a database to itself.
struct Scene {
    team: Team,
    /// On PostgreSQL, the connection that made the database, and its name.
    made: Option<(Client, String)>,
}

fn folder() -> String {
    format!("{}/{}", fixture::FOLDER, if std::env::var("TEST_DATABASE").is_ok() { "postgres" } else { "sqlite" })
}

/// It stands in for the random one, which would look like a secret.
fn token(person: &str) -> String {
    format!("fixture-of-{person}")
}

fn credentials(lab: &Lab) -> PathBuf {
    lab.sh("ls ~/.config/elbow/teams/*.json").trim().into()
}

fn edit_credentials(lab: &Lab, edit: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_slice(&fs::read(credentials(lab)).unwrap()).unwrap();
    edit(&mut json);
    fs::write(credentials(lab), fixture::scrubbed(&json.to_string())).unwrap();
}

impl Scene {
    fn new() -> Self {
        let mut team = Team::new();
        let name = std::mem::replace(&mut team.project, "shop".to_owned());
        let made = std::env::var("TEST_DATABASE").ok().map(|url| {
            let mut client = Client::connect(&url, NoTls).unwrap();
            client.batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
            team.database = format!("{}/{name}", url.rsplit_once('/').unwrap().0);
            (client, name)
        });
        Self { team, made }
    }

    fn execute(&self, sql: &str) {
        match self.made {
            Some(_) => Client::connect(&self.team.database, NoTls).unwrap().batch_execute(sql).unwrap(),
            None => Connection::open(&self.team.database).unwrap().execute_batch(sql).unwrap(),
        }
    }

    /// Writes the database, as the file `team`, beside a clone's repository.
    fn save(&self, beside: &Lab) {
        for person in PEOPLE {
            let hash = digest(&SHA256, token(person).as_bytes());
            let hex: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            let hash = if self.made.is_some() { format!(r"'\x{hex}'") } else { format!("x'{hex}'") };
            self.execute(&format!("UPDATE elbow_tokens SET hash = {hash} WHERE person = '{person}'"));
        }
        if self.made.is_some() {
            let dump = beside.sh(&format!("pg_dump --inserts --no-owner --no-privileges '{}'", self.team.database));
            // Comments name the build, and only `psql` reads backslash commands.
            let lines = dump.lines().filter(|line| !line.starts_with("--") && !line.starts_with('\\'));
            return beside.write("../team", fixture::scrubbed(&lines.collect::<Vec<_>>().join("\n")));
        }
        let database = Connection::open(&self.team.database).unwrap();
        for table in fixture::texts(&database, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
            if !["_settings", "_versions", "_tracks", "_changes", "_told"].iter().any(|own| table.ends_with(own)) {
                fixture::assert_has_rows(&database, &table);
            }
        }
        fixture::scrub(&database);
        fs::copy(&self.team.database, beside.dir.join("team")).unwrap();
    }

    /// Returns a server on the kept database, and Alice's clone.
    fn unpack(&self, kept: &Kept) -> (TeamServer, Lab) {
        let lab = Lab::empty();
        lab.sh(&format!("tar --no-same-owner -C .. -xzf '{}.tar.gz'", kept.0));
        match self.made {
            Some(_) => self.execute(&lab.read("../team")),
            None => fs::copy(lab.dir.join("team"), &self.team.database).map(drop).unwrap(),
        }
        [&lab, &self.team.host].iter().for_each(|lab| lab.advance("3m"));
        let server = self.team.serve();
        edit_credentials(&lab, |json| json["url"] = json!(server.url));
        (server, lab)
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if let Some((client, name)) = &mut self.made {
            client.batch_execute(&format!("DROP DATABASE {name} WITH (FORCE)")).unwrap();
        }
    }
}

/// Leaves a record of every kind that a team has, and returns Alice's clone. The server is gone by then.
fn work(team: &Team, process: &Standin) -> Lab {
    let (server, alice) = (team.serve(), Lab::new());
    alice.run("idle", "item add 'From before joining' --key early").exits(0);
    alice.join(&server.url, &team.token("alice")).exits(0);
    let bob = team.member("bob", &server);
    team.token("carol --read-only");
    let (a, b) = (alice.claude("A").with_env("CLAUDE_PID", process.pid()), bob.codex("B"));
    a.prompt();
    b.prompt();
    for line in [
        "intent 'Rework login'",
        "item add Accounts --key accounts --list auth",
        "item add 'Log in — 登录' --key login --parent accounts --paths 'src/auth/**' --body 'Two\nlines' --priority 1",
        "item add 'Which colour?' --key colour --kind question --blocks login",
        "item add Finished --key finished",
        "item add Flaky --key flaky --for @bob",
        "item add Contested --key contested",
        "item assume colour Blue",
        "item tick finished --note Easy",
        "claim login",
        "claim contested",
        "claim --repo",
        "claim --resource migration --from 42 --once --team",
        "fact add 'Amounts are in cents' --path b --tag money",
        "pad create Design '# Goals\n\nFirst\n'",
        "pad append Design Second",
        "pad create Old Gone",
        "pad archive Old",
        "pad use Design",
        "message flaky 'For its next holder'",
    ] {
        a.elbow(line).exits(0);
    }
    let fact = b.elbow("fact add 'Use npm' --json").json()["id"].as_str().unwrap().to_owned();
    b.edit("b");
    for line in [&format!("fact forget {fact} --reason Moved"), "claim b --reason Rounding", "message @alice Read"] {
        b.elbow(line).exits(0);
    }
    alice.run("A", "news").says("Read");
    a.edit("a");
    b.elbow("message claude#A@alice 'Fetched, and never printed'").exits(0);
    let (_, closed) = std::io::pipe().unwrap();
    Ran::of(alice.elbow_command("news --session A").stdout(closed));
    // The exchanges that hooks have started must end first.
    std::thread::sleep(std::time::Duration::from_secs(2));
    for line in ["message idle@alice Unread", "message human 'For the inbox'", "claim contested --steal"] {
        bob.run("B", line).exits(0);
    }
    server.kill();
    alice.run("A", "item add Unanswered").exits(4);
    alice
}

/// Uses the records that no listing shows.
fn carry_on(server: &TeamServer, alice: &Lab) {
    alice.run("A", "item add Unanswered").exits(0);
    let a = alice.claude("A");
    a.announce("b").told("codex#B@bob");
    a.elbow("commit -m Mine a").exits(0);
    assert_eq!(alice.sh("git show HEAD:a"), format!("{START}by A\n"));

    let [bob, carol] = ["bob", "carol"].map(|person| {
        let lab = Lab::new();
        lab.set_clock(alice.now());
        lab.join(&server.url, &token(person)).exits(0);
        lab
    });
    carol.run("C", "item add Refused").says("only reads");
    carol.elbow("fact list").says("Amounts are in cents");
    bob.run("N", "claim login").exits(1).says("claude#A@alice");
    bob.run("N", "check src/auth/login.ts").says("claude#A@alice");
    bob.run("N", "claim flaky").exits(0).says("For its next holder");
    bob.run("N", "claim --resource migration --from 42 --once --team").exits(0).says("migration:43");
    bob.run("N", "pad append Design Third").exits(0);
    bob.run("N", "message claude#A@alice Again").exits(0);
    alice.run("A", "news").says("Again");
    for line in ["item tick login --if-held", "status", "stats", "export", "gc", "integrity", "leave"] {
        alice.run("A", line).exits(0);
    }
    server.kill();
    alice.elbow("pad read Design").says("Second").says("Third");
    assert_eq!(alice.elbow("item list --find Unanswered --json").rows("items", &["title"]), ["Unanswered"]);
}

#[test]
fn every_kept_team_opens_whole() {
    for kept in fixture::all_in(&folder()) {
        let scene = Scene::new();
        let (server, alice) = scene.unpack(&kept);
        kept.assert_answers(&alice);
        carry_on(&server, &alice);
    }
}

#[test]
#[ignore = "adds this version's team to the fixtures"]
fn keep_this_version() {
    let (scene, process) = (Scene::new(), Standin::start());
    let alice = work(&scene.team, &process);
    // While it is open, the log's files stay.
    let _database = alice.database();
    fixture::assert_has_topics(&alice, "team");
    scene.save(&alice);
    edit_credentials(&alice, |json| (json["url"], json["token"]) = (json!(""), json!(token("alice"))));
    let kept = Kept::new(&folder(), &alice);
    kept.pack(&alice, "-C .. repo home/.config team");

    let scene = Scene::new();
    let (_server, alice) = scene.unpack(&kept);
    kept.keep_answers(&alice, &QUESTIONS);
}
