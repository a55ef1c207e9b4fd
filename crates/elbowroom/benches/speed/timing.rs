//! Runs cases in turn, so that whatever else the machine does falls on all of them alike.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

type Prepare<'a> = Box<dyn FnMut(usize) -> (Command, String) + 'a>;

pub(crate) struct Case<'a> {
    name: String,
    /// Gives the command and its input for a round. Its own time is not counted.
    prepare: Prepare<'a>,
    /// Text that the output must hold; with none, there must be no output.
    expected: Option<&'static str>,
    is_shown: bool,
}

impl<'a> Case<'a> {
    pub(crate) fn new(name: impl Into<String>, prepare: impl FnMut(usize) -> (Command, String) + 'a) -> Self {
        Self { name: name.into(), prepare: Box::new(prepare), expected: None, is_shown: false }
    }

    pub(crate) fn saying(self, text: &'static str) -> Self {
        Self { expected: Some(text), ..self }
    }

    /// Prints the output, whatever it is.
    pub(crate) fn shown(self) -> Self {
        Self { is_shown: true, ..self.saying("") }
    }

    /// The time from start to exit, and the peak resident size in kilobytes.
    #[expect(unsafe_code, clippy::zombie_processes, reason = "only wait4 gives one child's peak memory")]
    fn sample(&mut self, round: usize) -> (Duration, i64) {
        let (mut command, input) = (self.prepare)(round);
        let (stdin, mut feed) = std::io::pipe().unwrap();
        feed.write_all(input.as_bytes()).unwrap();
        drop(feed);
        command.stdin(stdin).stdout(Stdio::piped());
        let mut output = Vec::new();

        let start = Instant::now();
        let mut child = command.spawn().unwrap();
        child.stdout.take().unwrap().read_to_end(&mut output).unwrap();
        // SAFETY: all zeroes is a valid rusage, and wait4 writes only to it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::wait4(child.id().cast_signed(), std::ptr::null_mut(), 0, &raw mut usage);
            usage
        };
        let elapsed = start.elapsed();

        let output = String::from_utf8_lossy(&output);
        assert!(self.expected.map_or(output.is_empty(), |text| output.contains(text)), "{}: {output}", self.name);
        assert!(!output.contains("systemMessage"), "{}: {output}", self.name);
        if self.is_shown && !output.is_empty() {
            print!("\n{output}");
        }
        (elapsed, usage.ru_maxrss)
    }
}

/// Prints a table, and returns each case's median in milliseconds.
pub(crate) fn compare(title: &str, rounds: usize, mut cases: Vec<Case>) -> Vec<f64> {
    let nothing = |_| {
        let mut command = Command::new("/bin/true");
        command.env_clear();
        (command, String::new())
    };
    cases.insert(0, Case::new("/bin/true", nothing));
    let mut samples = vec![Vec::new(); cases.len()];
    let mut order: Vec<usize> = (0..cases.len()).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..rounds {
        // A heavy case leaves the caches cold for the next, so no case always follows the same one.
        random.shuffle(&mut order);
        for &case in &order {
            samples[case].push(cases[case].sample(round));
        }
    }
    samples.iter_mut().for_each(|times| times.sort());
    let at = |times: &[(Duration, i64)], percent: usize| times[times.len() * percent / 100].0.as_secs_f64() * 1000.0;
    println!("\n{title} ({rounds} rounds)\n{:58}{:>10}{:>9}{:>9}{:>9}", "", "median ms", "x true", "p99 ms", "peak MB");
    for (case, times) in cases.iter().zip(&samples) {
        let megabytes = times.iter().map(|sample| sample.1).max().unwrap() as f64 / 1024.0;
        let ratio = at(times, 50) / at(&samples[0], 50);
        println!("{:58}{:10.2}{ratio:9.2}{:9.2}{megabytes:9.1}", case.name, at(times, 50), at(times, 99));
    }
    samples[1..].iter().map(|times| at(times, 50)).collect()
}
