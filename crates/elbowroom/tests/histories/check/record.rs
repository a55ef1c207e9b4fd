//! Running the workers. Each makes one request after another as a fresh process, and now and then kills it.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use elbowroom_engine::Time;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{History, Instant, LIFETIME, Operation, Request, WORKERS, session};
use crate::common::{ELBOW, Lab, Ran};

const ITEMS: usize = 4;
/// Nobody renews, releases or steals this item, so it changes hands only by running out.
const LEFT_TO_EXPIRE: usize = 0;
/// Nobody steals this one or is killed releasing it, so the end of each claim on it is beyond doubt.
const RELEASED_CLEANLY: usize = 1;
/// One request in so many gets SIGKILL, at some point of the time that the last one took.
const KILLED: usize = 6;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Workload {
    pub(crate) operations: usize,
    pub(crate) seed: u64,
    /// How long a request may still take effect after its process has gone. Only a server needs any.
    pub(crate) afterlife: Duration,
}

/// The clones, set up and ready to be worked in.
pub(crate) struct Stage {
    workload: Workload,
    /// Each one's folder and environment.
    clones: Vec<(PathBuf, Vec<(OsString, OsString)>)>,
    pad: String,
}

pub(super) fn has_hooks(worker: usize) -> bool {
    worker >= WORKERS - 2
}

fn now() -> Instant {
    Time::now().millis()
}

impl Workload {
    pub(crate) fn short() -> Self {
        Self { operations: 1200, seed: 1, afterlife: Duration::ZERO }
    }

    pub(crate) fn from_environment() -> Self {
        let number = |name| std::env::var(name).ok().map(|text| text.parse::<usize>().unwrap());
        let short = Self::short();
        let seed = number("SEED").map_or(short.seed, |seed| seed as u64);
        Self { operations: number("OPERATIONS").unwrap_or(short.operations), seed, ..short }
    }

    /// The workers are spread over `clones`, which must share one board.
    pub(crate) fn prepare(self, clones: &[&Lab]) -> Stage {
        let surroundings = |lab: &&Lab| {
            let command = lab.command(ELBOW);
            let variables = command.get_envs().filter(|(name, _)| *name != "ELBOW_NOW");
            (lab.repo.clone(), variables.map(|(name, value)| (name.into(), value.unwrap().into())).collect())
        };
        let mut stage = Stage { workload: self, clones: clones.iter().map(surroundings).collect(), pad: String::new() };
        for item in 0..ITEMS {
            stage.run(0, &format!("item add Contended --key slot{item}"));
        }
        stage.pad = stage.run(0, "pad create Log").json()["id"].as_str().unwrap().to_owned();
        for worker in 0..WORKERS {
            // A session can be written to once it has written something itself.
            stage.run(worker, &format!("item add Present --key from{worker}"));
        }
        stage
    }
}

impl Stage {
    /// `ELBOW` names another build to test, such as an optimised one.
    fn command(&self, worker: usize, line: &str) -> Command {
        let (dir, variables) = &self.clones[worker % self.clones.len()];
        let mut command = Command::new(std::env::var_os("ELBOW").unwrap_or(ELBOW.into()));
        command.current_dir(dir).env_clear().envs(variables.iter().cloned()).args(line.split(' '));
        if !line.starts_with("hook") {
            command.args(["--json", "--session", &session(worker)]);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    fn run(&self, worker: usize, line: &str) -> Ran {
        Ran::of(&mut self.command(worker, line)).exits(0)
    }

    pub(crate) fn record(&self) -> History {
        self.record_beside(|_| {})
    }

    /// Runs `nuisance` meanwhile, which must return once what it is given says that the workers have finished.
    pub(crate) fn record_beside(&self, nuisance: impl FnOnce(&dyn Fn() -> bool)) -> History {
        let (mut operations, mut errors) = (Vec::new(), Vec::new());
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..WORKERS).map(|worker| scope.spawn(move || self.work(worker))).collect();
            nuisance(&|| workers.iter().all(|worker| worker.is_finished()));
            for (own, failures) in workers.into_iter().map(|worker| worker.join().unwrap()) {
                operations.extend(own);
                errors.extend(failures);
            }
        });
        std::thread::sleep(self.workload.afterlife);
        // A clone that has lost its server fetches no news until something has got through again.
        (0..self.clones.len()).for_each(|clone| drop(self.run(clone, "item show slot0")));
        operations.extend((0..WORKERS).map(|worker| self.perform(worker, Request::News, None, &mut errors)));
        let keys = self.run(0, "item list --status all").rows("items", &["key"]).join(" ");
        let pad = self.run(0, &format!("pad read {}", self.pad)).json();
        History { operations, contents: format!("{keys} {}", pad["body"].as_str().unwrap()), errors }
    }

    fn work(&self, worker: usize) -> (Vec<Operation>, Vec<String>) {
        let mut random = Rng::with_seed(self.workload.seed * WORKERS as u64 + worker as u64);
        let (mut operations, mut errors) = (Vec::new(), Vec::new());
        let (start, mut usual, mut asked_at) = (now(), Duration::from_millis(10), 0);
        // However fast the machine, a run outlasts a few lifetimes.
        while operations.len() < self.workload.operations / WORKERS || now() < start + 3 * LIFETIME {
            let request = choose(&mut random, worker, format!("note{}", operations.len() * WORKERS + worker));
            if matches!(request, Request::Claim { item: LEFT_TO_EXPIRE, .. }) {
                if now() < asked_at + LIFETIME {
                    continue;
                }
                asked_at = now();
            }
            let is_killed = random.usize(..KILLED) == 0 && request != Request::Release { item: RELEASED_CLEANLY };
            let kill_after = is_killed.then(|| usual.mul_f32(random.f32()));
            let clock = std::time::Instant::now();
            operations.push(self.perform(worker, request, kill_after, &mut errors));
            usual = kill_after.map_or(clock.elapsed(), |_| usual);
        }
        (operations, errors)
    }

    fn perform(
        &self,
        worker: usize,
        request: Request,
        kill_after: Option<Duration>,
        errors: &mut Vec<String>,
    ) -> Operation {
        let (line, input) = self.spell(worker, &request);
        let began = now();
        let mut child = self.command(worker, &line).spawn().unwrap();
        // A command that needs no input may have ended already.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        if let Some(delay) = kill_after {
            std::thread::sleep(delay);
            child.kill().unwrap();
        }
        let ran = Ran::from(child.wait_with_output().unwrap());
        let (ended, printed) = (now(), serde_json::from_str::<Value>(&ran.out).ok());
        let has_lost_server = ran.code == 4 && !self.workload.afterlife.is_zero();
        let is_cut_off = ran.code < 0 || has_lost_server;
        if (ran.code > 1 && !has_lost_server) || (ran.code < 0 && kill_after.is_none()) {
            errors.push(format!("{line}: {ran:?}"));
        }
        let reply = printed.filter(|reply| reply.get("error").is_none());
        let afterlife = if reply.is_none() { self.workload.afterlife.as_millis() as Instant } else { 0 };
        Operation { worker, request, began, ended: ended + afterlife, reply, is_cut_off }
    }

    /// The command's arguments and its input.
    fn spell(&self, worker: usize, request: &Request) -> (String, String) {
        let line = match request {
            Request::Claim { item, steal } => {
                format!("claim slot{item} --ttl {}s{}", LIFETIME / 1000, if *steal { " --steal" } else { "" })
            }
            Request::Release { item } => format!("release slot{item}"),
            Request::Show { item } => format!("item show slot{item}"),
            Request::Add { word } => format!("item add Written --key {word}"),
            Request::Append { word } => return (format!("pad append {} --from -", self.pad), word.clone()),
            Request::Send { word, to } => format!("message {} {word}", session(*to)),
            Request::News => "news".to_owned(),
            Request::Hook => {
                let payload =
                    json!({ "hook_event_name": "PostToolUse", "session_id": session(worker), "tool_name": "Grep" });
                return ("hook claude".to_owned(), payload.to_string());
            }
        };
        (line, String::new())
    }
}

fn choose(random: &mut Rng, worker: usize, word: String) -> Request {
    let item = random.usize(LEFT_TO_EXPIRE + 1..ITEMS);
    match random.usize(..100) {
        0..28 => Request::Claim { item: random.usize(..ITEMS), steal: false },
        28..31 => Request::Claim { item, steal: item != RELEASED_CLEANLY },
        31..53 => Request::Release { item },
        53..61 => Request::Show { item: random.usize(..ITEMS) },
        61..67 => Request::Add { word },
        67..73 => Request::Append { word },
        73..86 => Request::Send { word, to: (worker + random.usize(1..WORKERS)) % WORKERS },
        _ if has_hooks(worker) => Request::Hook,
        _ => Request::News,
    }
}
