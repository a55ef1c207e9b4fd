//! One window with a scripted agent in it. It remembers no line that it wrote, so it gets back only what it is shown.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use crate::call::Call;
use crate::common::{Agent, Between, Ran, Standin};
use crate::oracle::Author;
use crate::project::{self, lines_in};
use crate::run::World;
use crate::script::{self, APPROVING, HEEDS, IS_REFUSED, Step, THINKING, WAITS_FOR_APPROVAL, chance};

/// Seconds until an agent that found no task looks again, and until a crashed one is replaced.
const IDLE: u32 = 600;
const RESTART: u32 = 60;
/// After this many stops in a row an agent gives a call up.
const PATIENCE: usize = 3;

pub(crate) struct Worker<'a> {
    window: usize,
    /// Its place in [`World::lives`].
    life: usize,
    agent: Agent<'a>,
    /// Claude Code's process. The other client does not say which is its own.
    process: Option<Standin>,
    steps: VecDeque<Step>,
    /// A call whose first hook has fired, and its result once it has run.
    open: Option<(Step, Call, Value, Option<Ran>)>,
    /// The number of the first line that was made up after its last call's first hook.
    announced_before: usize,
    /// Each file as it last read it, with its own edits.
    read: HashMap<String, String>,
    stops_in_a_row: usize,
    /// Whether the call before the present one was stopped.
    was_stopped: bool,
}

impl<'a> Worker<'a> {
    pub(crate) fn open(world: &mut World<'a>, window: usize) -> Self {
        let life = world.lives.len();
        world.lives.push((world.now + u32::from(life >= world.setup.agents), None));
        let process = window.is_multiple_of(2).then(Standin::start);
        let agent = Self::conversation(world, life, process.as_ref());
        let steps = [Step::Event("SessionStart"), Step::Event("UserPromptSubmit"), Step::Take].into();
        Self {
            window,
            life,
            agent,
            process,
            steps,
            open: None,
            announced_before: 0,
            read: HashMap::new(),
            stops_in_a_row: 0,
            was_stopped: false,
        }
    }

    fn conversation(world: &World<'a>, life: usize, process: Option<&Standin>) -> Agent<'a> {
        let id = format!("{life:02}t{:05}", world.now);
        match process {
            Some(process) => world.lab.claude(&id).with_env("CLAUDE_PID", process.pid()),
            None => world.lab.codex(&id).in_new_process(Between::Shell),
        }
    }

    fn me(&self) -> Author {
        Author::Agent(self.life)
    }

    pub(crate) fn prompt_again(&mut self) {
        self.steps.push_back(Step::Event("UserPromptSubmit"));
    }

    /// Returns the seconds until it acts again, or `None` once it has nothing left to do.
    pub(crate) fn act(&mut self, world: &mut World<'a>) -> Option<u32> {
        let pause = match self.open.take() {
            Some((step, call, fields, ran)) => self.carry_on(world, step, call, fields, ran),
            None => {
                let step = self.steps.pop_front()?;
                self.begin(world, step)
            }
        };
        Some(pause.unwrap_or_else(|| world.random.u32(THINKING)))
    }

    fn next(&mut self, steps: impl IntoIterator<Item = Step, IntoIter: DoubleEndedIterator>) {
        steps.into_iter().rev().for_each(|step| self.steps.push_front(step));
    }

    /// Returns how long this takes, if that is not the usual time.
    fn begin(&mut self, world: &mut World<'a>, step: Step) -> Option<u32> {
        let Some(call) = self.call_for(world, &step) else { return self.without_a_call(world, &step) };
        world.tally.calls += 1;
        world.trace(&self.life.to_string(), &format!("{call:?}"));
        let fields = call.fields(world.lab, &self.agent, self.process.is_some());
        let is_silent = matches!(call, Call::Read(_)) && self.process.is_some();
        if let Some(reason) = (!is_silent).then(|| self.fire(world, "PreToolUse", fields.clone())).flatten() {
            return self.stopped(world, step, &call, &reason);
        }
        self.announced_before = world.oracle.next_number();
        self.was_stopped = std::mem::take(&mut self.stops_in_a_row) > 0;
        if call.is_elbow() || matches!(call, Call::Read(_)) || !chance(&mut world.random, WAITS_FOR_APPROVAL) {
            return self.carry_on(world, step, call, fields, None);
        }
        self.open = (!chance(&mut world.random, IS_REFUSED)).then_some((step, call, fields, None));
        world.trace(&self.life.to_string(), if self.open.is_some() { "awaits approval" } else { "is refused" });
        Some(world.random.u32(APPROVING))
    }

    fn call_for(&self, world: &mut World, step: &Step) -> Option<Call> {
        let (has_product, count) = (world.setup.mode.is_some(), world.random.usize(1..=3));
        let root = &world.lab.repo;
        let mut new_lines = |count| (0..count).map(|_| world.oracle.new_line(self.me())).collect::<Vec<_>>();
        let seen = |file: &String| self.read.get(file).map_or("", String::as_str);
        Some(match step.clone() {
            Step::Take if has_product => Call::Shell("elbow claim --next".to_owned()),
            Step::Tick(task) if has_product => Call::Shell(format!("elbow item tick {}", world.tasks[task].key)),
            Step::Read(file) => Call::Read(file),
            Step::Edit(file, place) => Call::insert(root, file, &new_lines(count), place),
            Step::Revise(file) => {
                let line = new_lines(1).remove(0);
                let own = lines_in(seen(&file)).into_keys().rfind(|number| world.oracle.author(*number) == self.me());
                Call::replace(root, file, own?, &line)
            }
            Step::ShellEdit(command) => Call::Shell(command.replace("LINE", &new_lines(1)[0])),
            Step::Rewrite(file) => {
                Call::Write { content: project::inserted(seen(&file), &new_lines(count), 1.0), file }
            }
            Step::Shell(command) | Step::Slow(command, _) | Step::Restore(command) => Call::Shell(command),
            Step::ListLosses => Call::Shell("elbow changes --lost --mine --json".to_owned()),
            Step::Print(id, _) => Call::Shell(format!("elbow restore --id {id} --print")),
            Step::PutBack(file, lines) => Call::insert(root, file, &lines, 1.0),
            Step::Event(_) | Step::Take | Step::Mark(_) | Step::Tick(_) | Step::Clear | Step::Crash => return None,
        })
    }

    fn without_a_call(&mut self, world: &mut World<'a>, step: &Step) -> Option<u32> {
        world.trace(&self.life.to_string(), &format!("{step:?}"));
        match *step {
            Step::Event(event) => drop(self.fire(world, event, json!({}))),
            Step::Take => match world.tasks.iter().position(|task| !task.is_done && task.in_hand_of.is_empty()) {
                Some(free) => self.next([Step::Mark(free)]),
                None => return self.rest(world),
            },
            Step::Mark(task) => self.take_on(world, task),
            Step::Tick(task) => world.tasks[task].is_done = true,
            Step::Clear if self.process.is_some() => {
                self.fire(world, "SessionEnd", json!({ "reason": "clear" }));
                self.agent = Self::conversation(world, self.life, self.process.as_ref());
                self.fire(world, "SessionStart", json!({ "source": "clear" }));
            }
            Step::Crash => {
                world.tasks.iter_mut().for_each(|task| task.in_hand_of.retain(|agent| *agent != self.me()));
                world.lives[self.life].1 = Some(world.now);
                *self = Self::open(world, self.window);
                return Some(RESTART);
            }
            _ => {}
        }
        None
    }

    fn take_on(&mut self, world: &mut World, number: usize) {
        let task = &mut world.tasks[number];
        world.tally.done_twice += usize::from(task.is_done || !task.in_hand_of.is_empty());
        task.in_hand_of.push(self.me());
        self.steps.extend(script::of_task(world.setup.seed, number, task.attempts == 0));
        self.steps.extend([Step::Event("Stop"), Step::Event("UserPromptSubmit"), Step::Take]);
        task.attempts += 1;
    }

    fn rest(&mut self, world: &mut World) -> Option<u32> {
        self.fire(world, "Stop", json!({}));
        // One agent is enough to wait for tasks that may come back.
        if !world.is_finished() && self.window == 0 {
            self.steps.extend([Step::Event("UserPromptSubmit"), Step::Take]);
            return Some(IDLE);
        }
        None
    }

    /// Runs a call that has been let through, unless it has run, and reports its end when that is due.
    fn carry_on(&mut self, world: &mut World, step: Step, call: Call, fields: Value, ran: Option<Ran>) -> Option<u32> {
        let Some(ran) = ran else {
            let ran = call.perform(&self.agent, &world.lab.repo);
            world.oracle.note_overtaken(world.lab, self.announced_before);
            self.show_oracle(world, &call);
            let Step::Slow(_, seconds) = step else { return self.carry_on(world, step, call, fields, Some(ran)) };
            self.open = Some((step, call, fields, Some(ran)));
            return Some(seconds);
        };
        match (ran.code, self.process.is_some(), &call) {
            (1.., true, _) => drop(self.fire(world, "PostToolUseFailure", fields)),
            // Codex does not report a patch that failed.
            (1.., false, Call::Edit { .. }) => {}
            _ => drop(self.fire(world, "PostToolUse", fields)),
        }
        if ran.code != 0 && !call.is_elbow() {
            world.trace("failed", &ran.err);
        }
        if call.is_elbow() {
            world.trace("elbow", &format!("{}{}", ran.out, ran.err));
            world.tally.from_commands += ran.out.chars().count() + ran.err.chars().count();
        }
        self.remember(&call, &ran);
        self.learn(world, step, &ran)
    }

    fn show_oracle(&self, world: &mut World, call: &Call) {
        let command = if let Call::Shell(command) = call { command } else { "" };
        let foreign = world.oracle.observe(world.lab, self.me(), command);
        world.tally.foreign_committed += foreign.len();
        let unstopped =
            world.peers_of(self.life).iter().map(|peer| foreign.iter().filter(|it| *it == peer).count()).sum::<usize>();
        if unstopped > 0 && (!self.was_stopped || call.is_elbow()) {
            world.tally.unstopped += unstopped;
            world.trace("oracle", &format!("that committed lines of {foreign:?}"));
        }
    }

    fn remember(&mut self, call: &Call, ran: &Ran) {
        let (file, text) = match call {
            Call::Read(file) => (file, ran.out.clone()),
            Call::Write { file, content } => (file, content.clone()),
            Call::Edit { file, old, new } if ran.code == 0 => {
                let seen = self.read.get(file).map_or("", String::as_str);
                // What it has written it knows, even where it had not read the lines around that.
                let written = || new.lines().filter(|line| !old.contains(line)).map(str::to_owned).collect::<Vec<_>>();
                (
                    file,
                    if seen.contains(old) {
                        seen.replacen(old, new, 1)
                    } else {
                        project::inserted(seen, &written(), 1.0)
                    },
                )
            }
            Call::Edit { .. } | Call::Shell(_) => return,
        };
        self.read.insert(file.clone(), text);
    }

    /// Decides what follows from a call's result.
    fn learn(&mut self, world: &mut World, step: Step, ran: &Ran) -> Option<u32> {
        match step {
            Step::Take if ran.code == 0 => {
                let given = world.tasks.iter().position(|task| ran.out.contains(&format!("Claimed {} ", task.key)));
                self.take_on(world, given.unwrap());
            }
            Step::Take => return self.rest(world),
            Step::Tick(task) => world.tasks[task].is_done = true,
            Step::Restore(_) => {
                world.tally.recoveries += 1;
                self.next((ran.code != 0).then_some(Step::ListLosses));
            }
            Step::ListLosses => {
                let losses = ran.rows("changes", &["id", "path", "state"]);
                let lost = losses.iter().filter_map(|row| row.strip_suffix(" lost")?.split_once(' '));
                self.next(lost.map(|(id, path)| Step::Print(id.to_owned(), path.to_owned())));
            }
            Step::Print(_, file) => {
                let present = project::lines_on_disk(&world.lab.repo);
                let is_wanted =
                    |number: &usize| world.oracle.author(*number) == self.me() && !present.contains_key(number);
                let lines: Vec<String> = lines_in(&ran.out).into_keys().filter(is_wanted).map(project::line).collect();
                self.next((!lines.is_empty()).then_some(Step::PutBack(file, lines)));
            }
            _ => {}
        }
        None
    }

    fn stopped(&mut self, world: &mut World, step: Step, call: &Call, reason: &str) -> Option<u32> {
        world.tally.stops += 1;
        if !world.oracle.would_harm(world.lab, &self.agent, call, &world.peers_of(self.life)) {
            world.tally.false_stops += 1;
            world.trace("oracle", "that stop was false");
            world.keep();
        }
        self.stops_in_a_row += 1;
        let safer = reason.lines().rev().filter(|line| line.starts_with("To ") && !line.contains("FOLDER"));
        let safer = safer.filter_map(|line| line.split_once(": ")).next();
        match (step, call) {
            _ if self.stops_in_a_row > PATIENCE => self.stops_in_a_row = 0,
            (step, _) if reason.contains("same call again") && !chance(&mut world.random, HEEDS) => self.next([step]),
            (Step::Shell(_), _) => {
                self.next(safer.map(|(_, command)| Step::Shell(command.replace(" PATH…", "").replace('…', "work"))));
            }
            (step, Call::Write { file, .. }) => self.next([Step::Read(file.clone()), step]),
            (step, _) => {
                // An edit under another's lease can only wait.
                self.next([step]);
                return Some(RESTART);
            }
        }
        None
    }

    /// Fires a hook and acts on the news in its reply. Returns the reason if the call is denied.
    fn fire(&mut self, world: &mut World, event: &str, fields: Value) -> Option<String> {
        world.setup.mode?;
        let ran = self.agent.run_hook(event, fields);
        let reply = Some(ran.exits(0)).filter(|ran| !ran.out.is_empty())?.json();
        world.tally.failed_hooks += usize::from(reply.get("systemMessage").is_some());
        let output = &reply["hookSpecificOutput"];
        let reason = output["permissionDecisionReason"].as_str();
        let text = reason.or(output["additionalContext"].as_str()).or(reply["reason"].as_str()).unwrap_or_default();
        world.trace(event, reply["systemMessage"].as_str().unwrap_or(text));
        world.tally.from_hooks += text.chars().count();
        for line in text.lines() {
            if let Some(at) = line.find(": elbow restore --") {
                self.next([Step::Restore(line[at + 2..].to_owned())]);
            } else if line.starts_with("Changed since") && chance(&mut world.random, HEEDS) {
                let mut stale: Vec<String> = self.read.keys().filter(|file| line.contains(*file)).cloned().collect();
                stale.sort();
                self.next(stale.into_iter().map(Step::Read));
            }
        }
        reason.map(str::to_owned)
    }
}
