//! Running one command, and passing signals on to it.

use std::cell::Cell;
use std::io;
use std::mem::replace;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use elbowroom_engine::{Code, Error, Result};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use signal_hook::consts::{SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use signal_hook::low_level::siginfo::Origin;

use super::family::Family;

/// Only a child's end is signalled, so other descendants are looked at this often.
const POLL: Duration = Duration::from_millis(50);
/// Once the command has ended, a wait for the rest that is longer than this needs explaining.
const LINGER: Duration = Duration::from_secs(1);
const STOPPING: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

pub(super) enum Ending {
    Finished(ExitStatus),
    /// It exited 0, but failed its item or gave it up.
    GaveUp,
    /// It was told to stop, and ended with this code.
    Interrupted(u8),
    NotStarted(io::Error),
}

impl Ending {
    /// As a shell would give it.
    pub(super) fn code(&self) -> u8 {
        match self {
            Self::Finished(status) => status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()) as u8,
            Self::GaveUp => 1,
            Self::Interrupted(code) => *code,
            Self::NotStarted(error) if error.kind() == io::ErrorKind::NotFound => 127,
            Self::NotStarted(_) => 126,
        }
    }
}

pub(super) struct Signals {
    caught: Receiver<Origin>,
    stopped_by: Cell<Option<i32>>,
}

impl Signals {
    pub(super) fn catch() -> Result<Self> {
        // What is ignored, as under nohup, must stay so for the command.
        let wanted = STOPPING.into_iter().chain([SIGUSR1, SIGUSR2]).filter(|signal| !is_ignored(*signal));
        let mut signals = SignalsInfo::<WithOrigin>::new(wanted.chain([SIGCHLD]))
            .map_err(|error| Error::new(Code::Io, format!("Signals cannot be caught: {error}.")))?;
        let (sender, caught) = mpsc::channel();
        std::thread::spawn(move || signals.forever().try_for_each(|origin| sender.send(origin)));
        Ok(Self { caught, stopped_by: Cell::new(None) })
    }

    fn next(&self, patience: Duration) -> Option<Origin> {
        let origin = self.caught.recv_timeout(patience).ok()?;
        if STOPPING.contains(&origin.signal) {
            self.stopped_by.set(Some(origin.signal));
        }
        Some(origin)
    }

    /// Returns whether to go on.
    pub(super) fn sleep(&self, pause: Duration) -> bool {
        self.next(pause);
        self.stopped_by.get().is_none()
    }

    pub(super) fn interruption(&self) -> Option<Ending> {
        while self.next(Duration::ZERO).is_some() {}
        self.stopped_by.get().map(|signal| Ending::Interrupted(128 + signal as u8))
    }

    /// Runs the command to its end, and once it is told to stop, all that it started. Calls `beat` each `interval`,
    /// and `explain` once with the processes that linger.
    pub(super) fn supervise(
        &self,
        mut command: Command,
        interval: Duration,
        beat: impl Fn(),
        explain: impl Fn(&[Pid]),
    ) -> Ending {
        if let Some(ending) = self.interruption() {
            return ending;
        }
        #[cfg(target_os = "linux")]
        end_with_parent(&mut command);
        let mut run = || {
            let mut family = Family::expect();
            let child = Pid::from_child(&command.spawn()?);
            let (mut status, mut last_beat) = (None, Instant::now());
            let (mut ended_at, mut is_explained) = (None, false);
            loop {
                // Orphans that have come to this process are reaped along with the command.
                while let Ok(Some((pid, ended))) = wait(WaitOptions::NOHANG) {
                    status = status.or((pid == child).then(|| ExitStatus::from_raw(ended.as_raw())));
                }
                let patience = match (status, self.stopped_by.get()) {
                    (None, None) => interval,
                    (Some(_), None) => Duration::ZERO,
                    (None, Some(_)) => POLL,
                    (Some(status), Some(_)) => {
                        let rest = family.members(None);
                        if rest.is_empty() {
                            return Ok(status);
                        }
                        if ended_at.get_or_insert_with(Instant::now).elapsed() > LINGER
                            && !replace(&mut is_explained, true)
                        {
                            explain(&rest);
                        }
                        POLL
                    }
                };
                let living = status.is_none().then_some(child);
                let pass_on = |signal, pid| {
                    Signal::from_named_raw(signal).map(|signal| kill_process(pid, signal));
                };
                match (self.next(patience), status) {
                    (None, Some(status)) if patience.is_zero() => return Ok(status),
                    (None | Some(Origin { signal: SIGCHLD, .. }), _) => {}
                    // A key pressed at the terminal has reached the whole process group already.
                    (Some(Origin { signal: SIGINT | SIGQUIT, process: None, .. }), _) => {}
                    (Some(Origin { signal, .. }), _) if STOPPING.contains(&signal) => {
                        // One that is suspended acts on no signal until it is continued.
                        for pid in family.members(living) {
                            [signal, SIGCONT].into_iter().for_each(|signal| pass_on(signal, pid));
                        }
                    }
                    (Some(Origin { signal, .. }), _) => living.into_iter().for_each(|pid| pass_on(signal, pid)),
                }
                if last_beat.elapsed() >= interval {
                    last_beat = Instant::now();
                    beat();
                }
            }
        };
        match (run().map(Ending::Finished), self.interruption()) {
            // A success would keep a shell's loop going.
            (Ok(ending), Some(stopped)) if ending.code() == 0 => stopped,
            (Ok(ending), Some(_)) => Ending::Interrupted(ending.code()),
            (outcome, _) => outcome.unwrap_or_else(Ending::NotStarted),
        }
    }
}

#[expect(unsafe_code, reason = "nothing safe reads a signal's disposition")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid sigaction, and with no new action the call only writes to that.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// If this process is killed outright its claims are free, so the command must not carry on as though it held them.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the setting must be made between fork and exec")]
fn end_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?)) };
}
