//! Runs cases in turn with `/bin/true`, so that whatever else the machine does falls on all of them alike.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::limit::Limit;

/// A command and its input.
pub(crate) type Run = (Command, String);

/// A case takes no more rounds once it has used this much time for each round that was planned.
const SHARE: Duration = Duration::from_millis(15);

/// One that is quicker than this is tried twice, since its first try may have found nothing cached.
const SECOND_TRY: Duration = Duration::from_secs(12);

#[derive(Default)]
pub(crate) struct Sample {
    pub(crate) time: Duration,
    pub(crate) output: String,
    /// The peak resident size of a process, or that of this one so far if it is more.
    pub(crate) megabytes: f64,
}

impl Sample {
    pub(crate) fn of(work: impl FnOnce() -> String) -> Self {
        let start = Instant::now();
        Self { output: work(), time: start.elapsed(), megabytes: 0.0 }
    }

    pub(crate) fn has_failed_open(&self) -> bool {
        self.output.contains("hook failed, so")
    }
}

/// Times a process from start to exit.
#[expect(unsafe_code, clippy::zombie_processes, reason = "only wait4 gives one child's peak memory")]
pub(crate) fn run((mut command, input): Run) -> Sample {
    let (stdin, mut feed) = std::io::pipe().unwrap();
    feed.write_all(input.as_bytes()).unwrap();
    drop(feed);
    command.stdin(stdin).stdout(Stdio::piped());
    let mut output = String::new();

    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    child.stdout.take().unwrap().read_to_string(&mut output).unwrap();
    // SAFETY: all zeroes is a valid rusage, and wait4 writes only to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::wait4(child.id().cast_signed(), std::ptr::null_mut(), 0, &raw mut usage);
        usage
    };
    let used = [usage.ru_utime, usage.ru_stime].map(|it| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000));
    let time = if crate::OPTIONS.cpu { used.iter().sum() } else { start.elapsed() };
    Sample { time, output, megabytes: usage.ru_maxrss as f64 / 1024.0 }
}

pub(crate) struct Case<'a> {
    name: String,
    limit: Limit,
    /// Takes the sample of a round. What it does to prepare that is not counted.
    sample: Box<dyn FnMut(usize) -> Sample + 'a>,
    /// Text that the output must hold, lest a refusal be timed. With none, there must be no output.
    expected: Option<&'static str>,
}

impl<'a> Case<'a> {
    pub(crate) fn sampled(name: impl Into<String>, sample: impl FnMut(usize) -> Sample + 'a) -> Self {
        Self { name: name.into(), limit: Limit::Everyday, sample: Box::new(sample), expected: None }
    }

    /// A case that is a whole process.
    pub(crate) fn new(name: impl Into<String>, mut prepare: impl FnMut(usize) -> Run + 'a) -> Self {
        Self::sampled(name, move |round| run(prepare(round)))
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub(crate) fn saying(self, text: &'static str) -> Self {
        Self { expected: Some(text), ..self }
    }

    pub(crate) fn within(self, limit: Limit) -> Self {
        Self { limit, ..self }
    }

    /// Does `work` before each sample.
    pub(crate) fn after(mut self, mut work: impl FnMut(usize) + 'a) -> Self {
        let sample = move |round| {
            work(round);
            (self.sample)(round)
        };
        Self { sample: Box::new(sample), ..self }
    }

    fn take(&mut self, round: usize, timed: &mut Timed) {
        let sample = (self.sample)(round);
        let is_right = self.expected.map_or(sample.output.is_empty(), |text| sample.output.contains(text));
        if (!is_right || sample.has_failed_open()) && !std::mem::replace(&mut timed.is_wrong, true) {
            eprintln!("{} gave an unexpected reply in round {round}: {:.600}", self.name, sample.output);
        }
        timed.times.push(sample.time);
        timed.bytes = timed.bytes.max(sample.output.len());
    }
}

#[derive(Default)]
pub(crate) struct Timed {
    pub(crate) name: String,
    pub(crate) limit: Limit,
    times: Vec<Duration>,
    /// The median of `/bin/true` in the same run, in milliseconds.
    pub(crate) unit: f64,
    /// The most that it printed.
    pub(crate) bytes: usize,
    /// Whether a reply was not the one expected.
    pub(crate) is_wrong: bool,
}

impl Timed {
    pub(crate) fn median(&self) -> f64 {
        percentile(&self.times, 50)
    }

    pub(crate) fn p99(&self) -> f64 {
        percentile(&self.times, 99)
    }

    pub(crate) fn ratio(&self) -> f64 {
        self.median() / self.unit
    }
}

/// In milliseconds.
pub(crate) fn percentile(times: &[Duration], percent: usize) -> f64 {
    let mut times = times.to_vec();
    times.sort();
    times[(times.len() - 1) * percent / 100].as_secs_f64() * 1000.0
}

pub(crate) fn compare(rounds: usize, mut cases: Vec<Case>) -> Vec<Timed> {
    let nothing = |_| {
        let mut command = Command::new("/bin/true");
        command.env_clear();
        (command, String::new())
    };
    // Among few others it would always find the caches warm, or always cold.
    let (count, baselines) = (cases.len(), 1 + cases.len() / 8);
    cases.extend((0..baselines).map(|_| Case::new("/bin/true", nothing)));
    let blank = |case: &Case| Timed { name: case.name.clone(), limit: case.limit, ..Timed::default() };
    let mut timed: Vec<Timed> = cases.iter().map(blank).collect();
    let (mut order, mut random) = ((0..cases.len()).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
    for round in 0..rounds {
        // A heavy case leaves the caches cold for the next, so no case always follows the same one.
        random.shuffle(&mut order);
        order.iter().for_each(|&case| cases[case].take(round, &mut timed[case]));
        let budget = if round == 0 { SECOND_TRY } else { SHARE * rounds as u32 };
        order.retain(|&case| timed[case].times.iter().sum::<Duration>() < budget);
    }
    let unit = percentile(&timed.drain(count..).flat_map(|baseline| baseline.times).collect::<Vec<_>>(), 50);
    timed.into_iter().map(|timed| Timed { unit, ..timed }).collect()
}
