//! What a task makes an agent do, and how often it goes wrong. docs/testing.md lists the same rates.

use std::ops::Range;

use fastrand::Rng;

use crate::project::{self, CHANGELOG};

/// Seconds that a model takes between two calls, and that a person takes to approve one.
pub(crate) const THINKING: Range<u32> = 2..20;
pub(crate) const APPROVING: Range<u32> = 10..90;
/// In percent: calls that wait for approval, and those of them that are refused.
pub(crate) const WAITS_FOR_APPROVAL: u32 = 5;
pub(crate) const IS_REFUSED: u32 = 20;
/// In percent: how often an agent takes advice, rather than insist or carry on.
pub(crate) const HEEDS: u32 = 80;
/// Seconds between a person's deeds, and the percentage of those that revert a file.
pub(crate) const PERSON_PAUSES: Range<u32> = 120..480;
pub(crate) const PERSON_REVERTS: u32 = 25;

#[derive(Debug, Clone)]
pub(crate) enum Step {
    /// A hook that is not around a tool call.
    Event(&'static str),
    /// Looks for a task.
    Take,
    /// Without the product: marks the task that it saw free in the plan.
    Mark(usize),
    Tick(usize),
    Read(String),
    /// Adds lines with the edit tool, at a place as [`project::inserted`] takes it.
    Edit(String, f32),
    /// Rewrites one of the lines that it has added to a file.
    Revise(String),
    /// Adds a line by a command, in which `LINE` stands for it.
    ShellEdit(String),
    /// Writes the whole file: what it last read there, and some new lines.
    Rewrite(String),
    Shell(String),
    /// A command that reports back this many seconds after it has had its effect.
    Slow(String, u32),
    /// Runs the `elbow restore` that it was given.
    Restore(String),
    /// After a conflict: lists its losses, prints one, and types in its own lines from that.
    ListLosses,
    Print(String, String),
    PutBack(String, Vec<String>),
    Clear,
    Crash,
}

pub(crate) fn chance(random: &mut Rng, percent: u32) -> bool {
    random.u32(..100) < percent
}

/// The same task has the same steps in every mode. Only a first attempt crashes.
pub(crate) fn of_task(seed: u64, task: usize, is_first_attempt: bool) -> Vec<Step> {
    let random = &mut Rng::with_seed(seed << 32 | task as u64);
    let files = [project::module(random), project::module(random)];
    let mut steps: Vec<Step> = files.iter().cloned().map(Step::Read).collect();
    let mut parts: Vec<Vec<Step>> = (0..random.usize(3..=6)).map(|part| edit(random, &files, task, part)).collect();
    for (percent, part) in mishaps(random, &files[0], task) {
        let at = random.usize(1..=parts.len());
        if chance(random, percent) && (is_first_attempt || !matches!(part[0], Step::Crash)) {
            parts.insert(at, part);
        }
    }
    steps.extend(parts.concat());
    steps.extend(chance(random, 30).then(|| Step::Edit(CHANGELOG.to_owned(), 1.0)));
    steps.push(Step::Tick(task));
    if chance(random, 8) {
        steps.extend([Step::Event("Stop"), Step::Clear, Step::Event("UserPromptSubmit")]);
    }
    let own = format!("git add {} && git commit -qm work", files.join(" "));
    let commit = random.choice(["git add -A && git commit -qm work", "git commit -qam work", &own]).unwrap();
    steps.extend(chance(random, 80).then(|| Step::Shell(commit.to_owned())));
    steps
}

fn edit(random: &mut Rng, files: &[String; 2], task: usize, part: usize) -> Vec<Step> {
    let file = files[random.usize(..2)].clone();
    match random.u32(..100) {
        0..50 => vec![Step::Edit(file, random.f32())],
        50..60 => vec![Step::Edit(file.clone(), random.f32()), Step::Revise(file)],
        60..70 => vec![Step::ShellEdit(format!("echo 'LINE' >> {file}"))],
        70..80 => vec![Step::ShellEdit(format!("sed -i '{}a\\LINE' {file}", random.usize(1..20)))],
        80..90 => vec![Step::Rewrite(file)],
        _ => vec![Step::Rewrite(format!("src/new{task}-{part}.js"))],
    }
}

/// Each with the percentage of tasks in which it happens.
fn mishaps(random: &mut Rng, file: &str, task: usize) -> Vec<(u32, Vec<Step>)> {
    let shell = |command: &str| Step::Shell(command.to_owned());
    let check = |seconds| Step::Slow(format!("tools/check {task}"), seconds);
    let restore = format!("git restore {file}");
    let discard = random.choice([&restore, "git checkout -- .", "git reset -q --hard", "git clean -qfd"]).unwrap();
    vec![
        (60, vec![check(random.u32(20..120))]),
        (3, vec![check(40 * 60)]),
        (10, vec![shell(&format!("tools/format '{}'", " ".repeat(random.usize(..3))))]),
        (15, vec![shell(discard)]),
        (8, vec![shell("git stash -q"), check(30), shell("git stash pop -q || tools/resolve")]),
        (4, vec![shell(&format!("tools/regenerate {file}"))]),
        (3, vec![shell(&format!("git switch -qC task{task}"))]),
        (4, vec![Step::Crash]),
    ]
}
