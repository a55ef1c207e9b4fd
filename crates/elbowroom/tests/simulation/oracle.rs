//! What really happened, judged from the files and from git. It never runs the product.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::call::Call;
use crate::common::{Agent, Lab, Ran};
use crate::project::{self, Lines, lines_in, lines_on_disk};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    FirstCommit,
    Person,
    /// One process of a client. It stays the same through `/clear`.
    Agent(usize),
}

#[derive(Default)]
pub(crate) struct Oracle {
    /// By line number.
    authors: Vec<Author>,
    on_disk: Lines,
    /// Who last made a line appear or disappear.
    last_moved_by: BTreeMap<usize, Author>,
    /// Lines that were written, and that their author has not removed.
    wanted: BTreeSet<usize>,
    committed: BTreeSet<usize>,
    /// A person's lines that were both written and removed between the two hooks of one call.
    overtaken: BTreeSet<usize>,
    /// By commit.
    stashed_by: BTreeMap<String, Author>,
}

/// Everything that a call can change.
struct Picture {
    on_disk: Lines,
    staged: Lines,
    head: Lines,
    branch: String,
    stashes: Vec<String>,
}

fn git(lab: &Lab, root: &Path, arguments: &str) -> String {
    Ran::of(lab.command("git").args(arguments.split(' ')).current_dir(root)).out
}

fn in_head(lab: &Lab, root: &Path) -> Lines {
    lines_in(&git(lab, root, "grep -h line HEAD -- src"))
}

fn stashes(lab: &Lab, root: &Path) -> Vec<String> {
    git(lab, root, "stash list --format=%H").lines().map(str::to_owned).collect()
}

impl Picture {
    fn of(lab: &Lab, root: &Path) -> Self {
        Self {
            on_disk: lines_on_disk(root),
            staged: lines_in(&git(lab, root, "grep -h --cached line -- src")),
            head: in_head(lab, root),
            branch: std::fs::read_to_string(root.join(".git/HEAD")).unwrap(),
            stashes: stashes(lab, root),
        }
    }
}

fn differing<'a>(a: &'a Lines, b: &'a Lines) -> impl Iterator<Item = usize> {
    a.keys().chain(b.keys()).copied().filter(|number| a.get(number) != b.get(number))
}

impl Oracle {
    pub(crate) fn new_line(&mut self, author: Author) -> String {
        self.authors.push(author);
        project::line(self.authors.len() - 1)
    }

    pub(crate) fn next_number(&self) -> usize {
        self.authors.len()
    }

    /// Looks at the files just after a call has run whose first hook came before line `first`, and before `observe`.
    pub(crate) fn note_overtaken(&mut self, lab: &Lab, first: usize) {
        let typed = self.on_disk.range(first..).map(|line| *line.0).filter(|it| self.authors[*it] == Author::Person);
        let now = std::cell::LazyCell::new(|| lines_on_disk(&lab.repo));
        self.overtaken.extend(typed.filter(|number| !now.contains_key(number)));
    }

    pub(crate) fn is_overtaken(&self, number: usize) -> bool {
        self.overtaken.contains(&number)
    }

    pub(crate) fn author(&self, number: usize) -> Author {
        self.authors[number]
    }

    /// Looks at the repository after `actor` has made a call, or run `command`. Returns the author of each line
    /// that it has committed and not written.
    pub(crate) fn observe(&mut self, lab: &Lab, actor: Author, command: &str) -> Vec<Author> {
        let now = lines_on_disk(&lab.repo);
        for number in differing(&self.on_disk, &now) {
            let is_new = self.last_moved_by.insert(number, actor).is_none();
            if is_new && actor != Author::FirstCommit && now.contains_key(&number) {
                self.wanted.insert(number);
            } else if !now.contains_key(&number) && self.authors[number] == actor {
                self.wanted.remove(&number);
            }
        }
        self.on_disk = now;
        if command.contains("stash") {
            for commit in stashes(lab, &lab.repo) {
                self.stashed_by.entry(commit).or_insert(actor);
            }
        }
        let head = if command.contains("commit") { in_head(lab, &lab.repo) } else { Lines::new() };
        let fresh = head.into_keys().filter(|number| self.committed.insert(*number));
        fresh.map(|number| self.authors[number]).filter(|author| *author != actor).collect()
    }

    /// Makes a call that was stopped in a copy of the repository, and says whether that harms one of `peers`.
    pub(crate) fn would_harm(&self, lab: &Lab, agent: &Agent, call: &Call, peers: &[Author]) -> bool {
        lab.sh("rm -rf ../trial && mkdir -p ../trial/.git/objects/info && cp -a * ../trial && cd .git && \
                cp -a HEAD config index refs logs ../../trial/.git && \
                echo \"$PWD/objects\" > ../../trial/.git/objects/info/alternates");
        let trial = lab.dir.join("trial");
        let before = Picture::of(lab, &trial);
        call.perform(agent, &trial);
        let after = Picture::of(lab, &trial);

        let is_peers = |number: &usize| {
            let writer = before.on_disk.contains_key(number).then(|| &self.authors[*number]);
            writer.into_iter().chain(self.last_moved_by.get(number)).any(|author| peers.contains(author))
        };
        let is_affected = |number: usize| {
            [(&before.on_disk, &after.on_disk), (&before.staged, &after.staged), (&before.head, &after.head)]
                .iter()
                .any(|(before, after)| before.get(&number) != after.get(&number))
        };
        let mut uncommitted = differing(&before.head, &before.on_disk).chain(differing(&before.head, &before.staged));
        // A pop that fails or conflicts keeps the entry, and has reached for it all the same.
        let pops = matches!(call, Call::Shell(command) if command.starts_with("git stash pop -q"));
        let popped = before.stashes.first().filter(|_| pops).and_then(|commit| self.stashed_by.get(commit));
        uncommitted.any(|number| is_peers(&number) && is_affected(number))
            || popped.is_some_and(|owner| peers.contains(owner))
            || (before.branch != after.branch && !peers.is_empty())
    }

    pub(crate) fn written(&self) -> usize {
        self.wanted.len()
    }

    /// The wanted lines that are not in the files.
    pub(crate) fn missing(&self) -> Vec<usize> {
        self.wanted.iter().copied().filter(|number| !self.on_disk.contains_key(number)).collect()
    }

    /// Those of them that no commit or stash has either.
    pub(crate) fn lost_for_good(&self, lab: &Lab) -> Vec<usize> {
        let history = lines_in(&lab.sh("git log -p -m --all $(git stash list --format=%H)"));
        self.missing().into_iter().filter(|number| !history.contains_key(number)).collect()
    }
}
