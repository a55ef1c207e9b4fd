//! Three agents and a person work on a few files at random, through the real hooks and real git.
//!
//! Every line that anyone writes is unique and names its writer, so the truth is plain from the text alone.
//! `HISTORIES=500` runs more seeds than the usual few.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::common::{Agent, Heard, Lab};

const FILES: [&str; 5] = ["a", "b", "c", "src/d", "src/e"];
const PERSON: usize = 3;
const STEPS: usize = 40;

struct History<'a> {
    lab: &'a Lab,
    agents: Vec<Agent<'a>>,
    random: Rng,
    lines_written: usize,
    /// The lines that were in the worktree when a hook or a scan looked.
    seen: BTreeSet<String>,
    log: Vec<String>,
    was_stopped: bool,
}

/// The unique lines in a text, however they are indented or spaced.
fn tokens(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| word.starts_with('w') && word.contains("line"))
        .map(str::to_owned)
        .collect()
}

impl<'a> History<'a> {
    fn new(lab: &'a Lab, seed: u64, agents: usize) -> Self {
        lab.write(
            "format",
            "#!/bin/sh\nfor f in a b c src/d src/e; do [ ! -f $f ] || sed -i \"s/^ *w/$1w/; s/ *;/$1;/\" $f; done\n",
        );
        lab.sh("chmod +x format && git add . && git commit -qm format && git branch other");
        let agents: Vec<_> = (0..agents).map(|id| [Lab::claude, Lab::codex][id % 2](lab, &id.to_string())).collect();
        agents.iter().for_each(|agent| agent.prompt().silent());
        Self {
            lab,
            agents,
            random: Rng::with_seed(seed),
            lines_written: 0,
            seen: BTreeSet::new(),
            log: Vec::new(),
            was_stopped: false,
        }
    }

    fn in_worktree(&self) -> BTreeSet<String> {
        tokens(&FILES.map(|file| std::fs::read_to_string(self.lab.repo.join(file)).unwrap_or_default()).join("\n"))
    }

    fn new_line(&mut self, writer: usize) -> String {
        self.lines_written += 1;
        format!("w{writer}line{};", self.lines_written)
    }

    /// Inserts, replaces or deletes some lines. Braces and blank lines make the diffs ambiguous, as real code does.
    fn edited(&mut self, writer: usize, file: &str) -> String {
        let text = std::fs::read_to_string(self.lab.repo.join(file)).unwrap_or_default();
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let at = self.random.usize(..=lines.len());
        let end = lines.len().min(at + [0, 0, 0, 1, 1, 2][self.random.usize(..6)]);
        let new = match self.random.usize(..6) {
            0 => vec![],
            1 => vec![self.new_line(writer), "}".to_owned(), String::new()],
            2 => vec![self.new_line(writer), self.new_line(writer)],
            _ => vec![self.new_line(writer)],
        };
        lines.splice(at..end, new);
        lines.iter().map(|line| format!("{line}\n")).collect()
    }

    /// An agent that is stopped insists half of the time.
    fn attempt(&mut self, call: impl Fn() -> Heard) {
        if call().denied {
            self.was_stopped = true;
            if self.random.bool() {
                assert!(!call().denied, "a repeat runs");
            }
        }
    }

    fn step(&mut self) {
        let who = if self.random.usize(..5) == 0 { PERSON } else { self.random.usize(..self.agents.len()) };
        let [file, other] = [(); 2].map(|()| FILES[self.random.usize(..FILES.len())]);
        let agent = self.agents.get(who).cloned();
        let action = self.random.usize(..24);
        let command = match action {
            0..=7 => {
                let text = self.edited(who, file);
                self.log.push(format!("{who}: {} {file} {text:?}", if action == 0 { "write" } else { "edit" }));
                match &agent {
                    Some(agent) if action == 0 => self.attempt(|| agent.write(file, &text)),
                    Some(agent) => self.attempt(|| agent.change(file, |_| text.clone())),
                    None => self.lab.write(file, text),
                }
                return self.seen.extend(
                    agent
                        .map(|_| tokens(&std::fs::read_to_string(self.lab.repo.join(file)).unwrap_or_default()))
                        .into_iter()
                        .flatten(),
                );
            }
            8..=10 if agent.is_some() => return self.own_command(who, action),
            8..=11 => format!("mkdir -p src; echo '{}' >> {file}", self.new_line(who)),
            12 => format!("./format '{}'", " ".repeat(self.random.usize(..3))),
            13 => format!("rm -f {file}"),
            14 => format!("mv {file} {other}"),
            15 => "git stash -u".to_owned(),
            16 => "git stash pop || git reset -q".to_owned(),
            17 => ["git reset --hard", "git clean -fd", "git checkout -- ."][self.random.usize(..3)].to_owned(),
            18 => format!("git restore {file}"),
            19 => format!("git add {file}"),
            20 => ["git commit -am plain", "git add -A && git commit -m all"][self.random.usize(..2)].to_owned(),
            21 => format!("git checkout {}", ["main", "other", "-f main", "-f other"][self.random.usize(..4)]),
            _ => "true".to_owned(),
        };
        self.log.push(format!("{who}: {command}"));
        match agent {
            Some(agent) if command == "true" => drop(agent.prompt()),
            Some(agent) => self.attempt(|| agent.shell(&command)),
            None => return drop(self.lab.try_sh(&command)),
        }
        // Only these two are sure to have looked at every file.
        if command == "true" || command.starts_with("./format") {
            self.seen.extend(self.in_worktree());
        }
    }

    fn own_command(&mut self, who: usize, action: usize) {
        let line = ["commit -m own", "undo", "restore --lost"][action - 8];
        self.log.push(format!("{who}: elbow {line}"));
        let (before, committed) = (self.in_worktree(), tokens(&self.lab.try_sh("git grep -h line HEAD").out));
        let history = tokens(&self.lab.sh("git log -p --branches HEAD"));
        self.seen.extend(before.clone());
        let ran = self.agents[who].elbow(&format!("{line} --json"));
        assert!(ran.code <= 1, "{ran:#?}");
        let (after, is_own) = (self.in_worktree(), |token: &&String| token.starts_with(&format!("w{who}")));
        // A line that has been committed before is anyone's to move or to bring back.
        let is_fresh = |token: &&String| !is_own(token) && !history.contains(*token);
        match action {
            8 if ran.code == 0 => {
                let now_committed = tokens(&self.lab.try_sh("git grep -h line HEAD").out);
                assert_eq!(now_committed.difference(&committed).find(is_fresh), None, "a commit holds a peer's line");
                assert_eq!(after, before, "a commit changed the worktree");
            }
            9 => assert_eq!(before.difference(&after).find(is_fresh), None, "an undo took a peer's line"),
            10 => assert_eq!(before.difference(&after).find(is_fresh), None, "a restore took a peer's line"),
            _ => {}
        }
    }

    fn check_a_repair_keeps_it_all(&self) {
        let before = self.lab.elbow("changes --json").rows("changes", &["id", "state", "session"]);
        self.lab.elbow("doctor --repair").exits(0).says("not damaged");
        self.lab.database().execute_batch("PRAGMA user_version = 0").unwrap();
        let report = self.lab.elbow("doctor --repair").exits(0).says("Every page could be read");
        assert_eq!(report.out.lines().count(), 4, "{report:?}");
        assert_eq!(self.lab.elbow("changes --json").rows("changes", &["id", "state", "session"]), before);
    }

    fn check_nothing_is_gone(&mut self) {
        let changes = self.lab.elbow("changes --json").exits(0).rows("changes", &["id", "state"]);
        let mut found = self.in_worktree();
        found.extend(tokens(&self.lab.sh("git log -p --all --reflog")));
        let kept: BTreeMap<&str, &str> = changes.iter().filter_map(|row| row.split_once(' ')).collect();
        for (id, _) in kept.iter().filter(|(_, state)| ["lost", "superseded"].contains(state)) {
            found.extend(tokens(&self.lab.elbow(&format!("restore --id {id} --print")).exits(0).out));
        }
        assert_eq!(self.seen.difference(&found).next(), None, "a line is neither present, committed nor restorable");
        assert!(self.lab.elbow("status --json").json()["hook_failure"].is_null());
    }
}

impl Drop for History<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}

/// Returns in how many histories an agent was stopped.
fn run(agents: usize, usual: u64) -> usize {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = number("FIRST_SEED").unwrap_or(0);
    let was_stopped = |seed: &u64| {
        let lab = Lab::new();
        let mut history = History::new(&lab, *seed, agents);
        history.log.push(format!("seed {seed}"));
        for _ in 0..STEPS {
            history.step();
            lab.advance("1s");
        }
        history.check_nothing_is_gone();
        history.check_a_repair_keeps_it_all();
        history.was_stopped
    };
    (first..first + number("HISTORIES").unwrap_or(usual)).filter(was_stopped).count()
}

#[test]
fn nothing_seen_is_ever_gone_and_no_commit_holds_a_peers_line() {
    assert!(run(3, 12) > 0);
}

#[test]
fn a_lone_agent_is_never_stopped() {
    assert_eq!(run(1, 6), 0);
}
