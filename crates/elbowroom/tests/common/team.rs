//! A team's database and its servers. The database is `TEST_DATABASE`, which `tests/team/run` sets to PostgreSQL, or
//! else a SQLite file.

use std::cell::RefCell;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};

use super::{Lab, Ran};

pub struct Team {
    /// Where the servers run. Its clock stands for the database's.
    pub host: Lab,
    pub database: String,
    /// Tests share one database, and each has a project of its own.
    pub project: String,
    pub has_real_clock: bool,
}

pub struct TeamServer {
    child: RefCell<Child>,
    pub url: String,
    flags: String,
    log: std::path::PathBuf,
}

impl Team {
    pub fn new() -> Self {
        let host = Lab::empty();
        let database =
            std::env::var("TEST_DATABASE").unwrap_or_else(|_| host.dir.join("team.db").display().to_string());
        Self { host, database, project: format!("p{:016x}", fastrand::u64(..)), has_real_clock: false }
    }

    /// `elbow server` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.host.elbow_command(&format!("server {line}"));
        command.env("ELBOW_DATABASE", &self.database);
        if self.has_real_clock {
            command.env_remove("ELBOW_NOW");
        }
        command
    }

    pub fn admin(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// `person` may be followed by flags.
    pub fn token(&self, person: &str) -> String {
        self.admin(&format!("token add --project {} {person}", self.project)).exits(0).out.trim().to_owned()
    }

    pub fn serve(&self) -> TeamServer {
        self.serve_with("")
    }

    pub fn serve_with(&self, flags: &str) -> TeamServer {
        let log = self.host.dir.join(format!("server-{}.log", fastrand::u32(..)));
        let (child, url) =
            self.start("127.0.0.1:0", flags, &log).unwrap_or_else(|| panic!("{:?}", std::fs::read_to_string(&log)));
        TeamServer { child: child.into(), url, flags: flags.to_owned(), log }
    }

    fn start(&self, address: &str, flags: &str, log: &std::path::Path) -> Option<(Child, String)> {
        let log = File::options().create(true).append(true).open(log).unwrap();
        let mut child = self.command(&format!("run --listen {address} {flags}")).stderr(log).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        match line.map(|line| line.unwrap().replace("Serving ", "")) {
            Some(url) => Some((child, url)),
            None => child.wait().map(|_| None).unwrap(),
        }
    }

    /// Kills a server outright, and starts another at its address with the host's present time.
    pub fn restart(&self, server: &TeamServer) {
        server.kill();
        let address = server.url.split_once("://").unwrap().1;
        // Another test's connection may have the port for a moment.
        let started = (0..500).find_map(|_| self.start(address, &server.flags, &server.log));
        *server.child.borrow_mut() = started.unwrap_or_else(|| panic!("{}", server.log())).0;
    }

    /// A new clone that has joined as `person`.
    pub fn member(&self, person: &str, server: &TeamServer) -> Lab {
        let lab = Lab::new();
        lab.set_clock(self.host.now());
        lab.join(&server.url, &self.token(person)).exits(0);
        lab
    }

    /// Moves the database's clock and these clones' alike.
    pub fn advance(&self, span: &str, server: &TeamServer, clones: &[&Lab]) {
        clones.iter().copied().chain([&self.host]).for_each(|lab| lab.advance(span));
        self.restart(server);
    }
}

impl Lab {
    pub fn join(&self, url: &str, token: &str) -> Ran {
        Ran::of(self.elbow_command(&format!("join {url}")).env("ELBOW_TOKEN", token))
    }
}

impl TeamServer {
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child.borrow()), signal).unwrap();
    }

    pub fn kill(&self) {
        self.child.borrow_mut().kill().unwrap();
        self.wait();
    }

    pub fn wait(&self) -> Option<i32> {
        self.child.borrow_mut().wait().unwrap().code()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for TeamServer {
    fn drop(&mut self) {
        self.kill();
    }
}
