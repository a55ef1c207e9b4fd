//! A scratch repository with its own home and clock, and scripted agents that act in it through the real hooks.
#![allow(dead_code, unreachable_pub, unused_imports, reason = "each test binary uses a part of this")]

mod agent;
mod server;
mod standin;
mod team;

use std::cell::Cell;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

pub use agent::{Agent, Heard};
use elbowroom_engine::Time;
use serde_json::Value;
pub use server::Server;
pub use standin::{Between, Standin};
pub use team::{Team, TeamServer};

pub const ELBOW: &str = env!("CARGO_BIN_EXE_elbow");

/// `init` looks for clients on the PATH, so the folders that hold this machine's are left out where git can do without.
static PATH: LazyLock<OsString> = LazyLock::new(|| {
    let clients = ["claude", "codex", "gemini", "opencode", "cursor", "cursor-agent", "copilot"];
    let is_needed = |dir: &PathBuf| dir.join("git").exists() || clients.iter().all(|name| !dir.join(name).exists());
    let own = std::env::var_os("PATH").unwrap();
    let first = Path::new(ELBOW).parent().unwrap().to_owned();
    std::env::join_paths([first].into_iter().chain(std::env::split_paths(&own).filter(is_needed))).unwrap()
});

pub struct Lab {
    /// Holds the repository and the home folder.
    pub dir: PathBuf,
    pub repo: PathBuf,
    pub home: PathBuf,
    now: Cell<Time>,
    _guard: tempfile::TempDir,
}

/// How a command ended.
#[derive(Debug, Clone)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Lab {
    /// A repository with `a`, `b`, `src/a.mjs` and `src/auth/login.ts` committed on `main`.
    pub fn new() -> Self {
        let lab = Self::empty();
        for file in ["a", "b", "src/a.mjs", "src/auth/login.ts"] {
            lab.write(file, "one\ntwo\nthree\n");
        }
        lab.sh("git init -q && git add . && git commit -qm start");
        lab
    }

    /// An empty folder that is not in git.
    pub fn empty() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = guard.path().canonicalize().unwrap();
        let (repo, home) = (dir.join("repo"), dir.join("home"));
        fs::create_dir(&repo).unwrap();
        fs::create_dir(&home).unwrap();
        let config = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n\
                      [protocol \"file\"]\nallow = always\n[maintenance]\nauto = false\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        Self { dir, repo, home, now: Cell::new("2027-01-02T12:00:00Z".parse().unwrap()), _guard: guard }
    }

    pub fn advance(&self, span: &str) {
        self.now.set(self.now.get() + span.parse().unwrap());
    }

    pub fn rewind(&self, span: &str) {
        self.now.set(self.now.get() - span.parse::<elbowroom_engine::Span>().unwrap());
    }

    pub fn now(&self) -> Time {
        self.now.get()
    }

    pub fn set_clock(&self, now: Time) {
        self.now.set(now);
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap()
    }

    pub fn store(&self) -> PathBuf {
        self.repo.join(".git/elbow")
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.store().join("elbow.db")).unwrap()
    }

    /// A command in the repository, with a cleared environment and `elbow` on its path.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.repo).env_clear().env("PATH", &*PATH).env("HOME", &self.home);
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("ELBOW_NOW", self.now.get().to_string());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: both calls are async-signal-safe. A terminal would be an identity, and a shell that runs the tests in
        // its background has them ignore interrupts.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(rustix::process::setsid().map(drop)?)
            })
        };
        command
    }

    /// `elbow` with the words of `line`, split as a shell would.
    pub fn elbow_command(&self, line: &str) -> Command {
        let mut command = self.command(ELBOW);
        command.args(shlex::split(line).unwrap());
        command
    }

    /// Runs `elbow` with no identity.
    pub fn elbow(&self, line: &str) -> Ran {
        Ran::of(&mut self.elbow_command(line))
    }

    /// Runs `elbow` as a named session.
    pub fn run(&self, session: &str, line: &str) -> Ran {
        Ran::of(self.elbow_command(line).env("ELBOW_SESSION", session))
    }

    /// Runs a script as a person would, with no hook.
    pub fn try_sh(&self, script: &str) -> Ran {
        Ran::of(self.command("bash").args(["-c", script]))
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.try_sh(script).exits(0).out
    }

    /// Starts one shell per script, each held at a gate until all are ready.
    pub fn start_together(&self, scripts: impl Iterator<Item = String>) -> Vec<Child> {
        let (gate, opener) = std::io::pipe().unwrap();
        let start = |script| {
            let mut shell = self.command("sh");
            shell.args(["-c", &format!("read _; {script}")]).stdin(gate.try_clone().unwrap()).spawn().unwrap()
        };
        let children = scripts.map(start).collect();
        drop(opener);
        children
    }

    /// The tier that a bystander is given for `path`.
    #[track_caller]
    pub fn tier(&self, path: &str) -> String {
        self.elbow(&format!("check --json {path}")).json()["tier"].as_str().unwrap().to_owned()
    }

    /// The live claims, as `kind subject session`.
    pub fn claims(&self) -> Vec<String> {
        self.elbow("owners --json").exits(0).rows("claims", &["kind", "subject", "session"])
    }

    /// The changes that are present or lost, as `state path session certainty`.
    #[track_caller]
    pub fn changes(&self) -> Vec<String> {
        let mut rows =
            self.elbow("changes --json").exits(0).rows("changes", &["state", "path", "session", "certainty"]);
        rows.retain(|row| row.starts_with("present") || row.starts_with("lost"));
        rows.dedup();
        rows
    }

    /// Two agents of different clients, both in mid-turn.
    pub fn pair(&self) -> (Agent<'_>, Agent<'_>) {
        let (a, b) = (self.claude("A"), self.codex("B"));
        a.prompt().silent();
        b.prompt().silent();
        (a, b)
    }

    /// Every row of the store, for showing that nothing was written.
    pub fn dump(&self) -> String {
        let database = self.database();
        let mut tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
        let rows = |table: rusqlite::Result<String>| {
            let mut query = database.prepare(&format!("SELECT * FROM {}", table.unwrap())).unwrap();
            query.query_map([], |row| Ok(format!("{row:?}\n"))).unwrap().map(Result::unwrap).collect::<String>()
        };
        tables.query_map([], |row| row.get(0)).unwrap().map(rows).collect()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        // A command that refuses its input may stop reading it.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "{text:?} is not in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }

    /// Some fields of each entry of a JSON list, joined by spaces.
    #[track_caller]
    pub fn rows(&self, list: &str, fields: &[&str]) -> Vec<String> {
        let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let row = |entry: &Value| fields.iter().map(|field| shown(&entry[field])).collect::<Vec<_>>().join(" ");
        self.json()[list].as_array().unwrap_or_else(|| panic!("no {list} in {self:#?}")).iter().map(row).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }
}
