//! `find`, which is followed file by file where names and types decide what it acts on.

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::slice::Iter;

use super::wrappers::substitute;
use crate::disk::Made;
use crate::limits::{self, Budget};
use crate::shell::{Outcome, Shell};
use crate::text::Text;
use crate::{Act, FileKind, wildcard};

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name {
        pattern: String,
        whole_path: bool,
        ignores_case: bool,
    },
    Type(String),
    Always(bool),
    /// Depends on time, size or content.
    Undecidable,
    Prune,
    /// The action with this index.
    Act(usize),
}

enum Action {
    Print(char),
    Report,
    Delete,
    Exec { words: Vec<Text>, batched: bool },
}

struct Parser<'a> {
    words: Peekable<Iter<'a, Text>>,
    actions: Vec<Action>,
    min_depth: usize,
    max_depth: usize,
}

impl Parser<'_> {
    fn eat(&mut self, names: &[&str]) -> bool {
        self.words.next_if(|word| names.iter().any(|name| word.is(name))).is_some()
    }

    fn alternatives(&mut self, depth: usize) -> Option<Test> {
        let mut alternatives = Vec::new();
        loop {
            let mut all = Vec::new();
            while self.words.peek().is_some_and(|word| !["-o", "-or", ")"].iter().any(|end| word.is(end))) {
                all.push(self.test(depth)?);
            }
            alternatives.push(Test::All(all));
            if !self.eat(&["-o", "-or"]) {
                return Some(Test::Any(alternatives));
            }
        }
    }

    fn test(&mut self, depth: usize) -> Option<Test> {
        let word = self.words.next().filter(|_| depth < limits::NESTING)?.known()?;
        Some(match word {
            "!" | "-not" => Test::Not(Box::new(self.test(depth + 1)?)),
            "(" => self.alternatives(depth + 1).filter(|_| self.eat(&[")"]))?,
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                let Some(pattern) = self.words.next()?.known() else { return Some(Test::Undecidable) };
                let ignores_case = word.starts_with("-i");
                let pattern = if ignores_case { pattern.to_lowercase() } else { pattern.to_owned() };
                Test::Name { pattern, whole_path: !matches!(word, "-name" | "-iname"), ignores_case }
            }
            "-type" => self.words.next()?.known().map_or(Test::Undecidable, |types| Test::Type(types.to_owned())),
            "-maxdepth" | "-mindepth" => {
                let limit = self.words.next()?.known()?.parse().ok()?;
                *(if word == "-maxdepth" { &mut self.max_depth } else { &mut self.min_depth }) = limit;
                Test::Always(true)
            }
            "-a" | "-and" | "-true" | "-depth" | "-xdev" | "-noleaf" => Test::Always(true),
            "-false" => Test::Always(false),
            "-prune" => Test::Prune,
            "-empty" | "-executable" | "-readable" | "-writable" => Test::Undecidable,
            "-mtime" | "-mmin" | "-atime" | "-amin" | "-ctime" | "-cmin" | "-newer" | "-newermt" | "-size"
            | "-perm" | "-user" | "-group" | "-regex" | "-iregex" | "-regextype" | "-links" | "-lname" | "-xtype" => {
                self.words.next().map(|_| Test::Undecidable)?
            }
            "-print" => self.act(Action::Print('\n')),
            "-print0" => self.act(Action::Print('\0')),
            "-ls" => self.act(Action::Report),
            "-printf" => self.words.next().map(|_| self.act(Action::Report))?,
            "-delete" => self.act(Action::Delete),
            "-exec" => {
                let mut words: Vec<Text> = Vec::new();
                loop {
                    let word = self.words.next()?;
                    let batched = word.is("+") && words.last().is_some_and(|last| last.is("{}"));
                    if batched || word.is(";") {
                        break self.act(Action::Exec { words, batched });
                    }
                    words.push(word.clone());
                }
            }
            _ => return None,
        })
    }

    fn act(&mut self, action: Action) -> Test {
        self.actions.push(action);
        Test::Act(self.actions.len() - 1)
    }
}

/// A file that is being tested.
struct Candidate {
    /// As `find` would print it.
    shown: String,
    path: PathBuf,
    kind: FileKind,
}

/// The files that reach one action.
#[derive(Default)]
struct Reached {
    surely: Vec<Rc<Candidate>>,
    /// There may be others.
    incomplete: bool,
}

struct Search<'a> {
    actions: &'a [Action],
    budget: &'a Budget,
    reached: Vec<Reached>,
    /// Whether the directory at hand is left out.
    pruned: Option<bool>,
}

impl Search<'_> {
    /// `sure` says whether the test is certainly reached.
    fn passes(&mut self, test: &Test, file: &Rc<Candidate>, mut sure: bool) -> Option<bool> {
        if !self.budget.spend(file.shown.len()) {
            return None;
        }
        match test {
            Test::All(tests) | Test::Any(tests) => {
                let decisive = matches!(test, Test::Any(_));
                let mut result = Some(!decisive);
                for test in tests {
                    match self.passes(test, file, sure) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => (sure, result) = (false, None),
                    }
                }
                result
            }
            Test::Not(test) => self.passes(test, file, sure).map(|value| !value),
            Test::Name { pattern, whole_path, ignores_case } => {
                let name = file.shown.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
                let text = if *whole_path { &file.shown } else { name };
                let lowered = ignores_case.then(|| text.to_lowercase());
                Some(wildcard::matches(pattern, lowered.as_deref().unwrap_or(text), self.budget))
            }
            Test::Type(types) => Some(types.contains(match file.kind {
                FileKind::File => 'f',
                FileKind::Dir => 'd',
                FileKind::Link | FileKind::LinkToDir => 'l',
            })),
            Test::Always(value) => Some(*value),
            Test::Undecidable => None,
            Test::Prune => {
                self.pruned = sure.then_some(true);
                Some(true)
            }
            Test::Act(index) => {
                let (action, reached) = (&self.actions[*index], &mut self.reached[*index]);
                if sure && self.budget.spend(limits::cost::WORD) {
                    reached.surely.push(file.clone());
                } else {
                    // `-delete` takes only empty directories, so no file hangs on one.
                    reached.incomplete |= file.kind != FileKind::Dir || !matches!(action, Action::Delete);
                }
                (!matches!(action, Action::Exec { batched: false, .. })).then_some(true)
            }
        }
    }
}

pub(super) fn find(shell: &mut Shell, args: &[Text]) -> Outcome {
    let follows_links = args.first().is_some_and(|first| first.is("-L") || first.is("-H"));
    let args = &args[usize::from(follows_links)..];
    let is_root = |arg: &&Text| arg.known().is_none_or(|word| !word.starts_with(['-', '(', '!']));
    let (roots, expression) = args.split_at(args.iter().take_while(is_root).count());
    let words = expression.iter().peekable();
    let mut parser = Parser { words, actions: Vec::new(), min_depth: 0, max_depth: usize::MAX };
    let test = parser.alternatives(0).filter(|_| parser.words.peek().is_none() && !roots.contains(&Text::Unknown));
    let Some(mut test) = test else { return shell.opaque() };
    if parser.actions.is_empty() {
        test = Test::All(vec![test, parser.act(Action::Print('\n'))]);
    }

    let acts = parser.actions.iter().any(|action| matches!(action, Action::Delete | Action::Exec { .. }));
    shell.lacked_words |= acts;
    let walks = !follows_links && if acts { shell.may_list() } else { shell.may_print_list() };
    let here = [".".into()];
    let reached = if walks {
        search(shell, if roots.is_empty() { &here } else { roots }, &test, &parser)
    } else {
        parser.actions.iter().map(|_| Reached { incomplete: true, ..Reached::default() }).collect()
    };
    let mut output = Text::empty();
    for (action, reached) in parser.actions.iter().zip(reached) {
        output.append(&perform(shell, action, &reached));
    }
    Outcome::prints(output)
}

fn search(shell: &Shell, roots: &[Text], test: &Test, parser: &Parser) -> Vec<Reached> {
    let reached = parser.actions.iter().map(|_| Reached::default()).collect();
    let mut search = Search { actions: &parser.actions, budget: &shell.disk.budget, reached, pruned: None };
    let mut complete = true;
    for root in roots {
        let (Some(typed), Some(start)) = (root.known(), shell.path(root)) else {
            complete = false;
            continue;
        };
        let Some(kind) = shell.disk.kind(&start) else { continue };
        let kind = if kind == FileKind::LinkToDir && typed.ends_with(['/', '.']) { FileKind::Dir } else { kind };
        let mut decided = true;
        complete &= shell.disk.walk(&start, kind, |visit| {
            search.pruned = Some(false);
            if visit.depth >= parser.min_depth {
                let (shown, path) = match visit.depth {
                    0 => (typed.to_owned(), start.clone()),
                    _ => (Path::new(typed).join(&visit.relative).display().to_string(), start.join(&visit.relative)),
                };
                search.passes(test, &Candidate { shown, path, kind: visit.kind }.into(), true);
            }
            decided &= search.pruned.is_some();
            search.pruned == Some(false) && visit.depth < parser.max_depth
        });
        complete &= decided;
    }
    for reached in &mut search.reached {
        reached.incomplete |= !complete;
    }
    search.reached
}

/// Carries out an action, and returns its output.
fn perform(shell: &mut Shell, action: &Action, reached: &Reached) -> Text {
    let shown = reached.surely.iter().map(|file| file.shown.as_str());
    match action {
        Action::Print(_) if reached.incomplete => Text::Plain,
        Action::Print(end) => Text::list(shown, *end),
        Action::Report => Text::Unknown,
        Action::Delete => {
            shell.opaque_if(reached.incomplete);
            shell.side_effect();
            for file in reached.surely.iter().filter(|file| file.kind != FileKind::Dir) {
                shell.change(file.path.clone(), Act::Remove, Made::Nothing);
            }
            Text::empty()
        }
        Action::Exec { words, batched } => {
            let names: Vec<Text> = shown.map(Text::from).chain(reached.incomplete.then_some(Text::Plain)).collect();
            let mut output = Text::empty();
            for names in names.chunks(if *batched { usize::MAX } else { 1 }) {
                let outcome = shell.subshell(|shell| {
                    let command = match batched {
                        true => [&words[..words.len() - 1], names].concat(),
                        false => substitute(shell, words, "{}", &names[0]),
                    };
                    super::run(shell, &command)
                });
                output.append(&outcome.output);
            }
            output
        }
    }
}
