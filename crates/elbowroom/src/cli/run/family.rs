//! The processes that a command has started. A process group of its own would name them too, but would cut the command
//! off from the terminal, and from whoever signals the group that `run` is in.

use rustix::io::Errno;
use rustix::process::{Pid, WaitId, WaitIdOptions, getpid, getsid, waitid};

pub(super) struct Family {
    /// What earlier commands left running.
    strangers: Vec<Pid>,
    known: Vec<Pid>,
}

impl Family {
    /// To be called before the command is started.
    pub(super) fn expect() -> Self {
        // Without this, a process whose parent has died can no longer be traced to the command.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(getpid()));
        // Listing the machine's processes takes far longer than learning that none is ours.
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let all = if matches!(waitid(WaitId::All, peek), Err(Errno::CHILD)) { Vec::new() } else { processes() };
        Self { strangers: children(&all, getpid()).collect(), known: Vec::new() }
    }

    /// The command and its living descendants, parents first. A daemon that has detached itself is left alone.
    pub(super) fn members(&mut self, command: Option<Pid>) -> Vec<Pid> {
        let all = processes();
        let is_attached = |pid: &Pid| !self.strangers.contains(pid) && getsid(Some(*pid)) == getsid(None);
        let known = self.known.iter().copied().filter(|known| all.iter().any(|(pid, _)| pid == known));
        let mut found: Vec<Pid> =
            command.into_iter().chain(known).chain(children(&all, getpid()).filter(is_attached)).collect();
        let mut members = Vec::new();
        while !found.is_empty() {
            let pid = found.remove(0);
            if !members.contains(&pid) {
                members.push(pid);
                found.extend(children(&all, pid));
            }
        }
        self.known.clone_from(&members);
        members
    }
}

fn children(all: &[(Pid, Pid)], of: Pid) -> impl Iterator<Item = Pid> {
    all.iter().filter(move |(_, parent)| *parent == of).map(|(pid, _)| *pid)
}

fn pid(number: u32) -> Option<Pid> {
    Pid::from_raw(number.try_into().ok()?)
}

/// Each living process, with its parent.
#[cfg(target_os = "linux")]
fn processes() -> Vec<(Pid, Pid)> {
    let read = |entry: std::fs::DirEntry| {
        let number = entry.file_name().to_str()?.parse().ok()?;
        pid(number).zip(pid(elbowroom_engine::process::parent_of(number)?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(not(target_os = "linux"))]
fn processes() -> Vec<(Pid, Pid)> {
    use std::process::{Command, Stdio};
    let columns = ["-A", "-o", "pid=", "-o", "state=", "-o", "ppid="];
    let Ok(ps) = Command::new("ps").args(columns).stdout(Stdio::piped()).spawn() else { return Vec::new() };
    let itself = Pid::from_child(&ps);
    let listing = ps.wait_with_output().map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let [own, state, parent] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let own = pid(own.parse().ok()?).filter(|own| *own != itself && !state.starts_with(['Z', 'X']));
        own.zip(pid(parent.parse().ok()?))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
