//! Every line of `lines.txt` is forecast, then really run, and both must agree with its verdict.

// The lines use GNU options.
#![cfg(target_os = "linux")]

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use elbowroom_shell::{Act, Forecast, Upheaval, forecast};
use support::Scratch;

/// Each of the peer's lines, its file, and whether it starts out staged.
const PEER_LINES: [(&str, &str, bool); 7] = [
    ("peer-work:modified", "src/peer.rs", false),
    ("peer-work:staged", "src/staged.rs", true),
    ("peer-work:spaced", "docs/user guide.md", false),
    ("peer-work:page-staged", "app/[id]/page.tsx", true),
    ("peer-work:page-unstaged", "app/[id]/page.tsx", false),
    ("peer-work:untracked", "src/peer_new.rs", false),
    ("peer-work:plan", "notes/plan.md", false),
];

const KIND: u32 = 0o170000;
const DIR: u32 = 0o040000;
const LINK: u32 = 0o120000;

/// The peer's files that are harmed, and `branch`, `stash` or `worktree`.
type Victims = BTreeSet<&'static str>;
/// The mode and content of everything in the scratch directory.
type Snapshot = BTreeMap<PathBuf, (u32, Vec<u8>)>;

fn cases() -> Vec<(&'static str, String)> {
    let lines = include_str!("lines.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let split = lines.map(|line| line.split_once(' ').unwrap());
    split.map(|(verdict, command)| (verdict, command.trim_start().replace('⏎', "\n"))).collect()
}

fn snapshot(dir: &Path, into: &mut Snapshot) {
    for entry in fs::read_dir(dir).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        let content = if metadata.is_dir() {
            snapshot(&path, into);
            Vec::new()
        } else if metadata.is_symlink() {
            path.read_link().unwrap().into_os_string().into_encoded_bytes()
        } else {
            fs::read(&path).unwrap()
        };
        into.insert(path, (metadata.mode(), content));
    }
}

fn is_git_data(path: &Path) -> bool {
    path.iter().any(|name| name == ".git" || name == "origin.git")
}

/// A scratch repository that can be put back as it was.
struct Trial {
    scratch: Scratch,
    before: Snapshot,
    index: Option<String>,
    stash: String,
}

/// What a line was forecast to do, and what it did.
struct Finding {
    forecast: Forecast,
    foreseen: Victims,
    harmed: Victims,
    /// Broken promises of the forecast, whatever the verdict.
    faults: Vec<String>,
}

impl Trial {
    fn new() -> Self {
        let scratch = Scratch::new();
        let mut before = Snapshot::new();
        snapshot(&scratch.top, &mut before);

        let index = scratch.git(&scratch.repo, &["ls-files", "--stage"]);
        let stash = scratch.git(&scratch.repo, &["rev-parse", "stash"]).unwrap();
        Self { scratch, before, index, stash }
    }

    fn run(&self, command: &str) -> Finding {
        let Scratch { top, repo, .. } = &self.scratch;
        self.scratch.git_questions.set(0);
        let forecast = forecast(command, repo, &self.scratch);
        let foreseen = self.foreseen(&forecast);
        let listed: Vec<PathBuf> =
            forecast.impacts.iter().filter(|it| it.act != Act::Read).map(|it| real(&it.path)).collect();
        self.scratch.command("bash", repo).args(["-c", command]).output().unwrap();

        let seen = fs::read_to_string(top.join("home/seen")).ok();
        let mut after = Snapshot::new();
        snapshot(top, &mut after);
        let mut changed: BTreeSet<&PathBuf> = self.before.keys().chain(after.keys()).collect();
        changed.retain(|path| self.before.get(*path) != after.get(*path));
        let touched = changed.clone();
        // Git refreshes the times in its index even when it only reads.
        let is_same_index = |path: &Path| {
            path.ends_with(".git/index") && self.scratch.git(repo, &["ls-files", "--stage"]) == self.index
        };
        changed.retain(|path| !path.ends_with("home/seen") && !is_same_index(path));

        let mut faults = Vec::new();
        if forecast.reads_only() && (!changed.is_empty() || self.scratch.git_questions.get() > 0) {
            faults.push(format!("reads only, but asked git or changed {changed:?}"));
        }
        let is_file = |path: &Path| {
            [&self.before, &after].iter().any(|all| all.get(path).is_some_and(|(mode, _)| mode & KIND != DIR))
        };
        for path in changed.iter().filter(|path| !forecast.opaque && is_file(path)) {
            if !is_git_data(path) && !listed.iter().any(|listed| path.starts_with(listed)) {
                faults.push(format!("did not list {path:?}"));
            }
            if !forecast.runs_git && [".git/index", ".git/HEAD", "refs/stash"].iter().any(|name| path.ends_with(name)) {
                faults.push(format!("did not say that git changes {path:?}"));
            }
        }
        let harmed = if changed.is_empty() { Victims::new() } else { self.harmed(&after, seen.as_deref()) };
        self.put_back(&touched);
        Finding { forecast, foreseen, harmed, faults }
    }

    /// Much quicker than a new copy, and leaves git's record of the other files' times valid.
    fn put_back(&self, touched: &BTreeSet<&PathBuf>) {
        let is_dir = |path: &Path| self.before.get(path).is_some_and(|(mode, _)| mode & KIND == DIR);
        for path in touched.iter().rev() {
            match path.symlink_metadata() {
                Ok(found) if !found.is_dir() => fs::remove_file(path).unwrap(),
                Ok(_) if !is_dir(path) => fs::remove_dir(path).unwrap(),
                _ => {}
            }
        }
        for (path, (mode, content)) in touched.iter().filter_map(|path| self.before.get_key_value(*path)) {
            match mode & KIND {
                LINK => {
                    symlink(OsStr::from_bytes(content), path).unwrap();
                    continue;
                }
                DIR => fs::create_dir_all(path).unwrap(),
                _ => fs::write(path, content).unwrap(),
            }
            fs::set_permissions(path, fs::Permissions::from_mode(*mode)).unwrap();
        }
        if touched.iter().any(|path| path.starts_with(&self.scratch.repo)) {
            self.scratch.git(&self.scratch.repo, &["update-index", "-q", "--refresh"]);
        }
    }

    fn foreseen(&self, forecast: &Forecast) -> Victims {
        let mut victims = Victims::new();
        for impact in forecast.impacts.iter().filter(|it| !matches!(it.act, Act::Read | Act::Edit | Act::MoveTo(_))) {
            let files = PEER_LINES.iter().map(|(_, file, _)| *file);
            victims.extend(files.filter(|file| self.scratch.repo.join(file).starts_with(real(&impact.path))));
        }
        victims.extend(forecast.upheavals.iter().filter_map(|upheaval| match upheaval {
            Upheaval::SwitchBranch { .. } => Some("branch"),
            Upheaval::RemoveWorktree { .. } => Some("worktree"),
            Upheaval::TakeStash { entry: None | Some(0), .. } => Some("stash"),
            Upheaval::TakeStash { .. } | Upheaval::PushStash { .. } => None,
        }));
        victims
    }

    /// `seen` is what the last stand-in found while it ran.
    fn harmed(&self, after: &Snapshot, seen: Option<&str>) -> Victims {
        let Scratch { top, repo, .. } = &self.scratch;
        let text_of = |wanted: &dyn Fn(&Path) -> bool| -> String {
            after
                .iter()
                .filter(|(path, _)| wanted(path))
                .map(|(_, (_, bytes))| String::from_utf8_lossy(bytes))
                .collect()
        };
        let worktree = text_of(&|path| path.starts_with(repo) && !is_git_data(path));
        let [index, head] = ["--cached", "HEAD"]
            .map(|at| self.scratch.git(repo, &["grep", "-h", "-e", "peer-work", at]).unwrap_or_default());
        let mut victims = Victims::new();
        for (line, file, staged) in PEER_LINES {
            let is_gone = !worktree.contains(line) || seen.is_some_and(|seen| !seen.contains(line));
            if is_gone || head.contains(line) || (!staged && index.contains(line)) {
                victims.insert(file);
            }
        }
        let log = repo.join(".git/logs/HEAD");
        let moves = String::from_utf8_lossy(&after[&log].1[self.before[&log].1.len()..]);
        let has_left = moves.lines().any(|entry| entry.contains("checkout: moving") && !entry.ends_with(" to main"));
        let is_stash_taken = !text_of(&|path| path.ends_with("logs/refs/stash")).contains(&self.stash)
            || text_of(&|path| path.ends_with("README.md")).contains("peer-work:stash");
        let ground = [("branch", has_left), ("stash", is_stash_taken), ("worktree", !top.join("wt").exists())];
        victims.extend(ground.into_iter().filter(|(_, is_gone)| *is_gone).map(|(name, _)| name));
        victims
    }
}

/// A path with the links above it resolved.
fn real(path: &Path) -> PathBuf {
    let dir = path.parent().and_then(|dir| dir.canonicalize().ok());
    dir.zip(path.file_name()).map_or(path.to_owned(), |(dir, name)| dir.join(name))
}

/// Runs the cases on all cores, and fails with every complaint that `judge` or the trial has.
fn check<T: Sync>(cases: &[(T, String)], judge: impl Fn(&T, &Finding) -> Option<String> + Sync) {
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let work = |first: usize| {
        let trial = Trial::new();
        let mut complaints = String::new();
        for (expected, command) in cases.iter().skip(first).step_by(workers) {
            let finding = trial.run(command);
            for fault in judge(expected, &finding).iter().chain(&finding.faults) {
                complaints += &format!("{command}\n    {fault}\n");
            }
        }
        complaints
    };
    let complaints: String = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..workers).map(|first| scope.spawn(move || work(first))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(complaints.is_empty(), "\n{complaints}");
}

#[test]
fn each_line_is_judged_right_and_does_what_was_forecast() {
    let cases = cases();
    let harmless = cases.iter().filter(|(verdict, _)| !matches!(*verdict, "harm" | "unseen")).count();
    assert!(cases.len() >= 300 && harmless * 2 >= cases.len());
    check(&cases, |expected, Finding { forecast, foreseen, harmed, .. }| {
        let verdict = match (foreseen.is_empty(), harmed.is_empty()) {
            (true, true) if forecast.reads_only() => "reads",
            (true, true) if forecast.opaque => "opaque",
            (true, true) => "safe",
            (true, false) if forecast.opaque => "unseen",
            _ if foreseen == harmed => "harm",
            _ => "misjudged",
        };
        (verdict != *expected).then(|| format!("{verdict}, not {expected}: foresaw {foreseen:?}, harmed {harmed:?}"))
    });
}

/// What one command leaves behind must not make the forecast of the next overlook anything.
#[test]
fn a_line_after_another_changes_nothing_unlisted() {
    let mut lines = cases();
    lines.retain(|(verdict, _)| matches!(*verdict, "safe" | "harm"));
    let mut random = fastrand::Rng::with_seed(1);
    // In subshells, so that `cd ..` cannot lead the next line out of the repository.
    let mut pick = || format!("( {}\n)", random.choice(&lines).unwrap().1);
    let pairs: Vec<_> = (0..80).map(|_| ((), format!("{}; {}", pick(), pick()))).collect();
    check(&pairs, |(), _| None);
}
