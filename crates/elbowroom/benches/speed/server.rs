//! A team's server, on the PostgreSQL that `scripts/bench` has started.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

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

pub(crate) fn new_project() -> String {
    format!("bench{}", fastrand::u32(..))
}
