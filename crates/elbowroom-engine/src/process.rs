//! What the system tells of processes. A dead one proves an end; a living or invisible one proves nothing.

use std::fs;
use std::io::Read;
use std::sync::LazyLock;

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

/// A pid, with enough beside it that a later process of the same number is not mistaken for this one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Process {
    pub(crate) pid: u32,
    /// In clock ticks since boot, where the system tells.
    started: Option<u64>,
    place: Place,
    /// Whether it only stands for a client, which has not named it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_inferred: bool,
    /// Another that has the same conversation open. While either lives, neither counts as dead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    company: Option<Box<Self>>,
}

impl PartialEq for Process {
    fn eq(&self, other: &Self) -> bool {
        (self.pid, self.started, &self.place) == (other.pid, other.started, &other.place)
    }
}

/// Where pids mean the same thing. What the system does not tell is empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Place {
    host: String,
    boot: String,
    namespace: String,
}

impl Place {
    fn afar(digest: u64) -> Self {
        Self { host: String::new(), boot: format!("afar {digest:x}"), namespace: String::new() }
    }

    fn disguised(&self) -> Self {
        let known = self.boot.strip_prefix("afar ").and_then(|digest| u64::from_str_radix(digest, 16).ok());
        Self::afar(known.unwrap_or_else(|| crate::text::digest(&format!("{self:?}"))))
    }
}

static HERE: LazyLock<Place> = LazyLock::new(|| Place {
    host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
    boot: fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().to_owned(),
    namespace: fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned(),
});

/// A sandbox may have pids of its own and still show the outer `/proc`.
static PROC_IS_OURS: LazyLock<bool> =
    LazyLock::new(|| fs::read_link("/proc/self").is_ok_and(|pid| pid.as_os_str() == &*std::process::id().to_string()));

/// What the system tells of a process.
#[derive(Default)]
struct Stat {
    is_zombie: bool,
    parent: Option<u32>,
    started: Option<u64>,
}

impl Stat {
    fn of(pid: u32) -> Option<Self> {
        // One read gives the fields that matter, and a status may probe hundreds of processes.
        let mut stat = [0; 1024];
        let length = PROC_IS_OURS.then(|| fs::File::open(format!("/proc/{pid}/stat"))?.read(&mut stat))?.ok()?;
        let stat = String::from_utf8_lossy(&stat[..length]);
        // The name may hold anything, so fields are counted from its closing bracket.
        let mut fields = stat.rsplit(')').next()?.split_ascii_whitespace();
        Some(Self {
            is_zombie: matches!(fields.next(), Some("Z" | "X")),
            parent: fields.next().and_then(|pid| pid.parse().ok()),
            started: fields.nth(17).and_then(|ticks| ticks.parse().ok()),
        })
    }
}

/// The parent of a living process, where the system tells.
pub fn parent_of(pid: u32) -> Option<u32> {
    Stat::of(pid).filter(|stat| !stat.is_zombie)?.parent.filter(|parent| *parent > 0)
}

/// A pid and those above it. Each is looked up only when it is asked for.
pub fn lineage(mut pid: u32) -> impl Iterator<Item = u32> {
    std::iter::once(pid).chain(std::iter::from_fn(move || parent_of(pid).inspect(|parent| pid = *parent)))
}

impl Process {
    fn new(pid: u32, started: Option<u64>, place: Place) -> Self {
        Self { pid, started, place, is_inferred: false, company: None }
    }

    /// The running process of that number, if there is one.
    pub(crate) fn find(pid: u32) -> Option<Self> {
        let number = Pid::from_raw(pid.try_into().ok()?)?;
        // `/proc` may hide what is there.
        let stat = Stat::of(pid).or_else(|| (test_kill_process(number) != Err(Errno::SRCH)).then(Stat::default))?;
        (!stat.is_zombie).then(|| Self::new(pid, stat.started, HERE.clone()))
    }

    /// Stands for a process that its own machine has reported dead.
    pub(crate) fn gone() -> Self {
        Self::new(0, None, Place::afar(0))
    }

    pub(crate) fn inferred(&self) -> Self {
        Self { is_inferred: true, ..self.clone() }
    }

    /// This process, in the company of those of `others` that live and are not among `except`.
    pub(crate) fn beside(self, others: Option<Self>, except: &[u32]) -> Self {
        Self { company: others.and_then(|others| others.without(except)).map(Box::new), ..self }
    }

    pub(crate) fn includes(&self, pid: u32) -> bool {
        self.pid == pid || self.company.as_ref().is_some_and(|other| other.includes(pid))
    }

    pub(crate) fn has_company(&self) -> bool {
        self.company.is_some()
    }

    /// What is left of this process and its company, without the dead and those of these numbers.
    pub(crate) fn without(mut self, pids: &[u32]) -> Option<Self> {
        let rest = self.company.take().and_then(|other| other.without(pids));
        if pids.contains(&self.pid) || self.is_dead() {
            rest
        } else {
            Some(Self { company: rest.map(Box::new), ..self })
        }
    }

    /// The form in which it leaves this machine: no other can probe it, or learn the machine's name.
    pub(crate) fn afar(&self) -> Self {
        let company = self.company.as_ref().map(|other| other.afar().into());
        Self { place: self.place.disguised(), company, ..self.clone() }
    }

    /// The way back, for a process of this machine. A server never probes, even those of its own.
    pub(crate) fn seen_from(&self, is_server: bool) -> Self {
        let afar =
            Self { company: self.company.as_ref().map(|other| other.seen_from(is_server).into()), ..self.afar() };
        if !is_server && afar.place == HERE.disguised() { Self { place: HERE.clone(), ..afar } } else { afar }
    }

    pub(crate) fn is_dead(&self) -> bool {
        self.has_died() && self.company.as_ref().is_none_or(|other| other.is_dead())
    }

    fn has_died(&self) -> bool {
        if self.pid == 0 {
            return true;
        }
        if self.place.boot != HERE.boot {
            return self.place.host == HERE.host && !self.place.boot.is_empty() && !HERE.boot.is_empty();
        }
        // With no boot id to go by, only the name says that this is the same machine.
        let same_machine = !HERE.boot.is_empty() || self.place.host == HERE.host;
        let is_another = |now: Self| now.started.zip(self.started).is_some_and(|(now, then)| now != then);
        same_machine && self.place.namespace == HERE.namespace && Self::find(self.pid).is_none_or(is_another)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_positive_evidence_proves_death() {
        let me = Process::find(std::process::id()).unwrap();
        let changed = |change: fn(&mut Process)| {
            let mut process = me.clone();
            change(&mut process);
            process.is_dead()
        };
        assert!(!me.is_dead());
        assert!(changed(|p| p.started = Some(1)), "the pid was reused");
        assert!(changed(|p| p.place.boot = "earlier".into()), "the machine was restarted");
        assert!(!changed(|p| (p.place.boot, p.place.host) = ("other".into(), "other".into())), "another machine");
        assert!(!changed(|p| (p.pid, p.place.namespace) = (i32::MAX as u32, "other".into())), "another namespace");
        assert!(changed(|p| p.pid = i32::MAX as u32));
    }
}
