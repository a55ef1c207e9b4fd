//! A shell that acts a line out without touching anything.

mod braces;
mod expand;
mod flow;
mod glob;
mod scope;
mod simple;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub(crate) use flow::Jump;
use scope::Scope;

use crate::disk::{Disk, Made};
use crate::git::Repos;
use crate::limits::{self, cost};
use crate::syntax::{self, Piece};
use crate::text::Text;
use crate::{Act, Forecast, Impact, World};

pub(crate) struct Shell<'w> {
    pub(crate) disk: Disk<'w>,
    pub(crate) scope: Scope,
    pub(crate) forecast: Forecast,
    pub(crate) repos: Repos,
    pub(crate) stdin: Input,
    /// A `break`, `exit` or the like that is under way.
    pub(crate) jump: Option<Jump>,
    /// Files whose content the line has used, and so may write back in another form.
    pub(crate) sources: HashSet<PathBuf>,
    /// Every path written so far, for the repositories to catch up with.
    pub(crate) written: Vec<PathBuf>,
    /// Some word turned out not to be known.
    pub(crate) lacked_words: bool,
    /// How often the line has been found opaque.
    pub(crate) unknowns: usize,
    pieces: Vec<Piece>,
    /// Another command of the line receives standard output.
    captured: bool,
    works_out_listings: bool,
    withheld_listing: bool,
    depth: usize,
    loops: usize,
    calls: usize,
    conditions: usize,
    /// A test that cannot be decided picks the rounds of a loop in which this command runs.
    in_doubt: bool,
}

/// Standard input.
#[derive(Debug, Clone)]
pub(crate) struct Input {
    pub(crate) text: Text,
    /// The file that it is redirected from.
    pub(crate) file: Option<PathBuf>,
}

impl From<Text> for Input {
    fn from(text: Text) -> Self {
        Self { text, file: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Exit {
    Success,
    Failure,
    /// A command that is meant to succeed, and may not.
    Hopeful,
    /// A test that cannot be decided.
    Undecided,
}

impl From<Option<bool>> for Exit {
    fn from(success: Option<bool>) -> Self {
        success.map_or(Self::Undecided, |success| if success { Self::Success } else { Self::Failure })
    }
}

/// How a command ends, for the commands around it.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) exit: Exit,
    pub(crate) output: Text,
    /// It shows what is piped into it, as `head` does and `wc` does not.
    pub(crate) relays: bool,
}

impl Outcome {
    pub(crate) fn prints(output: Text) -> Self {
        Self { exit: Exit::Hopeful, output, relays: false }
    }

    pub(crate) fn done() -> Self {
        Self::prints(Text::Unknown)
    }

    pub(crate) fn silent(exit: Exit) -> Self {
        Self { exit, ..Self::prints(Text::empty()) }
    }

    pub(crate) fn failed() -> Self {
        Self::silent(Exit::Failure)
    }

    /// Adds the command that runs next.
    pub(crate) fn then(&mut self, next: Self) {
        self.exit = next.exit;
        self.output.append(&next.output);
        self.relays |= next.relays;
    }
}

impl<'w> Shell<'w> {
    pub(crate) fn new(cwd: &Path, world: &'w dyn World, works_out_listings: bool) -> Self {
        Self {
            disk: Disk::new(world),
            scope: Scope::new(cwd),
            forecast: Forecast::default(),
            repos: Repos::default(),
            stdin: Text::Unknown.into(),
            jump: None,
            sources: HashSet::new(),
            written: Vec::new(),
            lacked_words: false,
            unknowns: 0,
            pieces: Vec::new(),
            captured: false,
            works_out_listings,
            withheld_listing: false,
            depth: 0,
            loops: 0,
            calls: 0,
            conditions: 0,
            in_doubt: false,
        }
    }

    pub(crate) fn run_text(&mut self, text: &str) -> Outcome {
        let affordable = self.spend(text.len().saturating_mul(4));
        match affordable.then(|| syntax::lift(text, &mut self.pieces)).flatten() {
            Some(skeleton) => self.run_skeleton(&skeleton),
            None => self.opaque(),
        }
    }

    pub(crate) fn would_gain_from_listings(&self) -> bool {
        self.withheld_listing && self.lacked_words && !self.forecast.reads_only() && !self.disk.budget.is_spent()
    }

    pub(crate) fn finish(mut self) -> Forecast {
        self.forecast.opaque |= self.disk.is_unsure();
        drop_repeats(&mut self.forecast.impacts);
        drop_repeats(&mut self.forecast.upheavals);
        self.forecast
    }

    /// Whether to work out a list of files that takes git or a walk to know.
    pub(crate) fn may_list(&mut self) -> bool {
        self.withheld_listing |= !self.works_out_listings;
        self.works_out_listings
    }

    /// Like [`Self::may_list`], for a list that is only printed.
    pub(crate) fn may_print_list(&mut self) -> bool {
        self.captured && self.may_list()
    }

    pub(crate) fn spend(&self, steps: usize) -> bool {
        self.disk.budget.spend(steps)
    }

    /// Notes a command that may do anything.
    pub(crate) fn opaque(&mut self) -> Outcome {
        self.opaque_if(true);
        Outcome::done()
    }

    pub(crate) fn opaque_if(&mut self, condition: bool) {
        self.forecast.opaque |= condition;
        self.unknowns += usize::from(condition);
    }

    pub(crate) fn side_effect(&mut self) -> Outcome {
        self.forecast.side_effects = true;
        Outcome::done()
    }

    /// Whether earlier commands may have changed files in ways that the disk does not show.
    pub(crate) fn disk_is_stale(&self) -> bool {
        self.forecast.opaque || self.repos.rewrote_files || self.disk.is_unsure()
    }

    /// The end of a command that needs a file which is not there, unless an earlier command has made it.
    pub(crate) fn missing_file(&mut self) -> Outcome {
        if self.disk_is_stale() { Outcome::done() } else { Outcome::failed() }
    }

    /// The absolute path that a word names, if that can be known.
    pub(crate) fn path(&self, word: &Text) -> Option<PathBuf> {
        let path = Path::new(word.known().filter(|text| !text.is_empty() && text.len() <= limits::PATH_BYTES)?);
        let dir = if path.is_absolute() { Path::new("") } else { self.scope.cwd.as_deref()? };
        Some(self.disk.resolve(dir, path)).filter(|path| path.as_os_str().len() <= limits::PATH_BYTES)
    }

    /// Like [`Self::path`] for a path that is to be changed, so that not knowing it makes the line opaque.
    pub(crate) fn target(&mut self, word: &Text) -> Option<PathBuf> {
        let path = self.path(word);
        self.opaque_if(path.is_none() && !word.is(""));
        path
    }

    /// Changes directory for a program that is told where to run. One that is not there is not known.
    pub(crate) fn enter(&mut self, dir: &Text) {
        if !dir.is("") {
            self.scope.cwd = self.path(dir).filter(|dir| self.disk.is_dir(dir)).map(Into::into);
        }
    }

    /// Lists an impact without changing the disk.
    pub(crate) fn impact(&mut self, path: PathBuf, act: Act) {
        if self.in_doubt || !self.spend(cost::WORD + path.as_os_str().len()) {
            self.opaque_if(act != Act::Read);
        } else {
            self.forecast.impacts.push(Impact { path, act });
        }
    }

    /// Lists an impact, and leaves `made` at the path.
    pub(crate) fn change(&mut self, path: PathBuf, act: Act, made: Made) {
        self.disk.make(&path, made);
        self.written.push(path.clone());
        self.impact(path, act);
    }

    /// Edits or overwrites the file that a word names.
    pub(crate) fn write(&mut self, word: &Text, act: Act) {
        let Some(path) = self.target(word) else { return };
        if is_stream(&path) {
            return;
        }
        if !self.disk.is_dir(&path) {
            self.change(path, act, Made::File);
        }
    }

    /// Notes that a file's content is used, and whether it is `shown`.
    pub(crate) fn read(&mut self, path: PathBuf, shown: bool) {
        if shown && !is_stream(&path) && self.disk.exists(&path) && !self.disk.is_dir(&path) {
            self.impact(path.clone(), Act::Read);
        }
        self.sources.insert(path);
    }

    pub(crate) fn take_stdin(&mut self) -> Input {
        let rest = if self.stdin.text.known().is_some() { Text::empty() } else { self.stdin.text.clone() };
        std::mem::replace(&mut self.stdin, rest.into())
    }

    /// Runs something whose changes to variables and the directory do not last.
    pub(crate) fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.spend(self.scope.size());
        let outer = self.scope.clone();
        let outcome = self.deeper(run);
        (self.scope, self.jump) = (outer, None);
        outcome
    }

    /// Runs something within the limits on depth and work.
    pub(crate) fn deeper(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth >= limits::CALL_DEPTH || !self.spend(cost::COMMAND) {
            return self.opaque();
        }
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    fn run_skeleton(&mut self, skeleton: &str) -> Outcome {
        let program = (!self.disk.budget.is_spent()).then(|| syntax::parse(skeleton, &self.disk.budget)).flatten();
        match program {
            Some(program) => self.run_items(program.complete_commands.iter().flat_map(|list| &list.0)),
            None => self.opaque(),
        }
    }

    /// The output of a subshell, which the caller does not see.
    fn capture(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Text {
        let mark = self.forecast.impacts.len();
        let captured = std::mem::replace(&mut self.captured, true);
        let output = self.subshell(run).output;
        self.captured = captured;
        self.unshow(mark..self.forecast.impacts.len());
        output
    }

    /// Takes back the reads among some impacts, because their output went elsewhere.
    fn unshow(&mut self, impacts: std::ops::Range<usize>) {
        self.spend(impacts.len() * 4);
        self.forecast.impacts.extract_if(impacts, |impact| impact.act == Act::Read).for_each(drop);
    }
}

/// Whether writing to this path stores nothing.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || matches!(path.to_str(), Some("/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/tty"))
}

fn drop_repeats<T: Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = HashSet::new();
    let mut is_first = items.iter().map(|item| seen.insert(item)).collect::<Vec<_>>().into_iter();
    items.retain(|_| is_first.next() == Some(true));
}
