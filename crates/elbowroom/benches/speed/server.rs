//! A team's server, on the PostgreSQL that `scripts/bench` has started.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::filling::directly;
use crate::scene::Scene;

pub(crate) struct Server {
    child: Child,
    pub(crate) url: String,
    host: Scene,
}

pub(crate) fn database() -> String {
    std::env::var("TEST_DATABASE").expect("a PostgreSQL, which scripts/bench starts")
}

impl Server {
    pub(crate) fn start() -> Self {
        let host = Scene::new();
        let log = std::fs::File::create(host.repo.join("../log")).unwrap();
        let mut command = host.elbow(["server", "run", "--listen", "127.0.0.1:0", "--database", &database()]);
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let said = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url: said.replace("Serving ", ""), host }
    }

    pub(crate) fn token(&self, person: &str, project: &str) -> String {
        let line = format!("server token add {person} --project {project} --database {}", database());
        self.host.ask("", &line).trim().to_owned()
    }

    pub(crate) fn admit(&self, scene: &Scene, person: &str, project: &str) {
        let joined = scene.elbow(["join", &self.url]).env("ELBOW_TOKEN", self.token(person, project)).output().unwrap();
        assert!(joined.status.success(), "{joined:?}");
    }

    pub(crate) fn hang(&self) {
        kill_process(Pid::from_child(&self.child), Signal::STOP).unwrap();
    }

    pub(crate) fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim().trim_end_matches(" kB").parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// Moves a store's items and history straight into a project's tables, since the large board is past what `join` takes.
pub(crate) fn move_board(scene: &Scene, project: &str) {
    let mut team = postgres::Client::connect(&database(), postgres::NoTls).unwrap();
    let id: i64 = team.query_one("SELECT id FROM elbow_projects WHERE name = $1", &[&project]).unwrap().get(0);
    directly(scene, |store| {
        for table in ["items", "links", "item_counts", "events"] {
            team.batch_execute(&format!("TRUNCATE p{id}_{table}")).unwrap();
            let mut csv = team.copy_in(&format!("COPY p{id}_{table} FROM STDIN (FORMAT csv, QUOTE '''')")).unwrap();
            let model = store.prepare(&format!("SELECT * FROM {table}")).unwrap();
            let cells: Vec<_> =
                model.column_names().map(|name| format!("iif({name} IS NULL, '', quote({name}))")).collect();
            let mut lines = store.prepare(&format!("SELECT {} FROM {table}", cells.join(" || ',' || "))).unwrap();
            for line in lines.query_map([], |row| row.get::<_, String>(0)).unwrap() {
                writeln!(csv, "{}", line.unwrap()).unwrap();
            }
            csv.finish().unwrap();
            store.execute(&format!("DELETE FROM {table}"), []).unwrap();
        }
    });
    for table in ["items", "events"].map(|table| format!("p{id}_{table}")) {
        team.batch_execute(&format!("SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"))
            .unwrap();
    }
    // As autovacuum would have, over a month.
    team.batch_execute("VACUUM ANALYZE").unwrap();
}

pub(crate) fn new_project() -> String {
    format!("bench{}", fastrand::u32(..))
}
