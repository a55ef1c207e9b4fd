//! One run: the agents and a person take turns by a simulated clock.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;

use crate::common::Lab;
use crate::oracle::{Author, Oracle};
use crate::project;
use crate::script::{PERSON_PAUSES, PERSON_REVERTS, chance};
use crate::worker::Worker;

/// Seconds between the opening of one window and the next.
const STAGGER: u32 = 15;
/// A run that is still going after this many seconds has tasks that nobody can take.
const LONGEST: u32 = 24 * 3600;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Setup {
    /// `None` if the product is not installed.
    pub(crate) mode: Option<&'static str>,
    pub(crate) agents: usize,
    pub(crate) tasks: usize,
    pub(crate) seed: u64,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Task {
    /// Its key on the board.
    pub(crate) key: String,
    pub(crate) attempts: usize,
    /// The living agents that are working on it.
    pub(crate) in_hand_of: Vec<Author>,
    pub(crate) is_done: bool,
}

/// What the agents share.
pub(crate) struct World<'a> {
    pub(crate) setup: Setup,
    pub(crate) lab: &'a Lab,
    pub(crate) oracle: Oracle,
    pub(crate) random: Rng,
    pub(crate) tasks: Vec<Task>,
    /// For each agent there has been, when it started and when it died.
    pub(crate) lives: Vec<(u32, Option<u32>)>,
    pub(crate) now: u32,
    pub(crate) tally: Tally,
}

macro_rules! tally {
    ($($field:ident: $heading:literal,)*) => {
        #[derive(Debug, Clone, Copy, Default)]
        pub(crate) struct Tally {
            $(pub(crate) $field: usize,)*
        }

        impl Tally {
            pub(crate) const HEADING: &str = concat!("| Agents | Mode |", $(" ", $heading, " |",)*);
        }

        impl std::iter::Sum for Tally {
            fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
                tallies.fold(Self::default(), |a, b| Self { $($field: a.$field + b.$field,)* })
            }
        }

        impl fmt::Display for Tally {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&[$(self.$field.to_string(),)*].join(" | "))
            }
        }
    };
}

tally! {
    written: "Lines",
    lost_for_good: "Lost for good",
    overtaken: "Overtaken",
    missing: "Missing",
    foreign_committed: "Foreign",
    unstopped: "Unstopped",
    done_twice: "Twice",
    left_undone: "Undone",
    stops: "Stops",
    false_stops: "False stops",
    recoveries: "Restores",
    calls: "Calls",
    from_hooks: "Hook text",
    from_commands: "Command text",
    failed_hooks: "Failed hooks",
}

impl Setup {
    pub(crate) fn run(self) -> Tally {
        let mut oracle = Oracle::default();
        let lab = &project::create(|| oracle.new_line(Author::FirstCommit));
        oracle.observe(lab, Author::FirstCommit, "commit");
        let task = |number| Task { key: format!("task{number:03}"), ..Task::default() };
        let (random, tasks) = (Rng::with_seed(self.seed), (0..self.tasks).map(task).collect::<Vec<_>>());
        if let Some(mode) = self.mode {
            lab.elbow(&format!("config mode {mode}")).exits(0);
            for Task { key, .. } in &tasks {
                lab.run("human", &format!("item add 'A task' --key {key}")).exits(0);
            }
        }
        let mut world =
            World { setup: self, lab, oracle, random, tasks, lives: Vec::new(), now: 0, tally: Tally::default() };
        world.work();
        world.keep();
        let missing = world.oracle.missing().len();
        if self.mode.is_some() {
            world.tidy_up();
        }

        let World { oracle, tasks, tally, .. } = world;
        let lost = oracle.lost_for_good(lab);
        if self.mode.is_some() && !lost.is_empty() {
            eprintln!("{self:?} lost these lines: {lost:?}");
        }
        Tally {
            written: oracle.written(),
            lost_for_good: lost.len(),
            overtaken: lost.iter().filter(|number| oracle.is_overtaken(**number)).count(),
            missing,
            left_undone: tasks.iter().filter(|task| !task.is_done).count(),
            ..tally
        }
    }
}

impl World<'_> {
    fn work(&mut self) {
        let mut workers: Vec<Worker> = (0..self.setup.agents).map(|window| Worker::open(self, window)).collect();
        // When each window acts next. The person has the number after the last window's.
        let person = workers.len();
        let mut due: BTreeSet<(u32, usize)> = (0..=person).map(|window| (window as u32 * STAGGER, window)).collect();
        while let Some((at, window)) = due.pop_first().filter(|(at, _)| *at < LONGEST) {
            if at > self.now {
                self.lab.advance(&format!("{}s", at - self.now));
                self.now = at;
            }
            let pause = match window {
                _ if window < person => workers[window].act(self),
                _ if self.is_finished() => None,
                _ => Some(self.act_by_hand()),
            };
            due.extend(pause.map(|pause| (at + pause, window)));
        }
        // Each gets one more prompt, and with it the news of what happened after it had finished.
        for worker in &mut workers {
            worker.prompt_again();
            while worker.act(self).is_some() {}
        }
    }

    /// Edits or reverts a file with no hook, and returns the seconds until the next time.
    fn act_by_hand(&mut self) -> u32 {
        let file = project::module(&mut self.random);
        let command = match chance(&mut self.random, PERSON_REVERTS) {
            true => format!("git checkout -q HEAD -- {file}"),
            false => format!("echo '{}' >> {file}", self.oracle.new_line(Author::Person)),
        };
        self.trace("person", &command);
        self.lab.sh(&command);
        self.oracle.observe(self.lab, Author::Person, &command);
        self.random.u32(PERSON_PAUSES)
    }

    /// The person restores what is listed as lost, since nobody would search through the rest.
    fn tidy_up(&mut self) {
        for id in self.lab.elbow("changes --lost --json").exits(0).rows("changes", &["id"]) {
            let restore = format!("elbow restore --id {id}");
            let said = self.lab.sh(&format!("{restore} || {restore} --print > src/printed{id}"));
            self.trace("person", &format!("{restore}: {said}"));
        }
        self.oracle.observe(self.lab, Author::Person, "");
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.tasks.iter().all(|task| task.is_done)
    }

    /// The other agents that have been alive at the same time as this one.
    pub(crate) fn peers_of(&self, agent: usize) -> Vec<Author> {
        let overlaps = |other: &usize| self.lives[*other].1.is_none_or(|died| died >= self.lives[agent].0);
        (0..self.lives.len()).filter(|other| *other != agent).filter(overlaps).map(Author::Agent).collect()
    }

    /// Copies the repository as it is now into the folder `KEEP`, if that is set.
    pub(crate) fn keep(&self) {
        if let Ok(dir) = std::env::var("KEEP") {
            self.lab.sh(&format!("cp -a .. '{dir}/{}-{}-{}'", self.setup.agents, self.setup.seed, self.now));
        }
    }

    pub(crate) fn trace(&self, who: &str, what: &str) {
        if std::env::var_os("TRACE").is_some() {
            println!("{:>5} {who}: {what}", self.now);
        }
    }
}
