//! Which dirty files a list of pathspecs selects.

use std::path::{Path, PathBuf};

use super::repo::Repo;
use crate::options::Options;
use crate::text::Text;
use crate::{limits, wildcard};

#[derive(Default)]
struct Pathspec {
    /// From the root.
    path: String,
    /// The same with the directory's own wildcards escaped, if it has any wildcards.
    pattern: Option<String>,
    excludes: bool,
    glob: bool,
    ignores_case: bool,
}

/// What a command does about a pathspec that matches nothing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    Nothing,
    /// It fails unless each names some file.
    Files,
    /// It fails unless each names some tracked file.
    Tracked,
}

/// Each takes a process, and a list this long comes from git itself.
const TRACKED_CHECKS: usize = 8;

impl Repo<'_, '_> {
    /// A command's pathspecs: its `operands`, or the list that `--pathspec-from-file` names.
    pub(super) fn pathspecs(&mut self, options: &Options, operands: &[Text]) -> Vec<Text> {
        let Some(file) = options.value("pathspec-from-file") else { return operands.to_vec() };
        let list = if file.is("-") { self.shell.take_stdin().text } else { Text::Unknown };
        let end = if options.has("pathspec-file-nul") { '\0' } else { '\n' };
        match list.known().filter(|list| end == '\0' || !list.contains('"')) {
            Some(list) if self.shell.spend(list.matches(end).count() * limits::cost::WORD) => {
                list.split_terminator(end).map(Text::from).collect()
            }
            _ => {
                self.shell.lacked_words = true;
                vec![Text::Unknown]
            }
        }
    }

    /// The entries that `words` select, or all of them if there are no words. `None` if git would refuse.
    pub(super) fn select(&mut self, words: &[Text], needs: Needs) -> Option<Vec<usize>> {
        let mut included = vec![false; self.state.entries.len()];
        let (mut excluded, mut unmatched) = (Vec::new(), Vec::new());
        let mut includes_all = true;
        for word in words {
            let Some(spec) = word.known().and_then(|word| self.parse(word)) else {
                self.shell.opaque();
                // One that is not known only adds files. One that is not understood may be refused, or take some away.
                if word.known().is_some() {
                    return Some(Vec::new());
                }
                includes_all = false;
                continue;
            };
            let matched = self.matching(&spec);
            if spec.excludes {
                excluded.extend(matched);
                continue;
            }
            includes_all = false;
            let counts = |&index: &usize| needs != Needs::Tracked || !self.state.entries[index].untracked;
            if spec.pattern.is_none() && !spec.ignores_case && !matched.iter().any(counts) {
                unmatched.push(spec.path);
            }
            for index in matched {
                included[index] = true;
            }
        }
        included.iter_mut().for_each(|is| *is |= includes_all);
        for index in excluded {
            included[index] = false;
        }
        let selected: Vec<usize> = (0..included.len()).filter(|&index| included[index]).collect();
        let is_missing = |path: &String| {
            let absolute = self.root.join(path);
            let is_written = |written: &PathBuf| {
                self.shell.spend(limits::cost::WORD);
                self.relative(written).is_some_and(|written| {
                    Path::new(&written).starts_with(path) || Path::new(path).starts_with(&written)
                })
            };
            let is_there = needs == Needs::Files && self.shell.disk.exists(&absolute);
            !is_there && !self.shell.written.iter().any(is_written) && !self.is_tracked(path)
        };
        // After an opaque command, the file may be there by now.
        let is_decisive = needs != Needs::Nothing && !selected.is_empty() && !self.shell.forecast.opaque;
        (!is_decisive || !unmatched.iter().take(TRACKED_CHECKS).any(is_missing)).then_some(selected)
    }

    fn matching(&self, spec: &Pathspec) -> Vec<usize> {
        if spec.pattern.is_none() && !spec.ignores_case {
            return self.beneath(&spec.path).collect();
        }
        let budget = &self.shell.disk.budget;
        let fold = |text: &str| if spec.ignores_case { text.to_lowercase() } else { text.to_owned() };
        let (literal, pattern) = (fold(&spec.path), spec.pattern.as_deref().map(fold));
        let matcher = if spec.glob { wildcard::matches_path } else { wildcard::matches };
        let entries = self.state.entries.iter().enumerate().take_while(|_| budget.spend(50));
        let matching = entries.filter(|(_, entry)| {
            let path = fold(&entry.path);
            Path::new(&path).starts_with(&literal)
                || pattern.as_ref().is_some_and(|pattern| matcher(pattern, &path, budget))
        });
        matching.map(|(index, _)| index).collect()
    }

    /// `None` for magic that is not understood, or a path outside the repository.
    fn parse(&self, word: &str) -> Option<Pathspec> {
        let mut spec = Pathspec::default();
        let mut literal = self.shell.scope.values("GIT_LITERAL_PATHSPECS").is_some();
        let mut from_top = false;
        let mut typed = Some(word).filter(|word| !word.is_empty() && word.len() <= limits::PATH_BYTES)?;
        if let Some(long) = word.strip_prefix(":(").filter(|_| !literal) {
            let (magic, rest) = long.split_once(')')?;
            typed = rest;
            for name in magic.split(',') {
                *match name {
                    "top" => &mut from_top,
                    "literal" => &mut literal,
                    "exclude" => &mut spec.excludes,
                    "glob" => &mut spec.glob,
                    "icase" => &mut spec.ignores_case,
                    _ => return None,
                } = true;
            }
        } else if let Some(short) = word.strip_prefix(':').filter(|_| !literal) {
            let rest = short.trim_start_matches(['/', '!', '^']);
            let magic = &short[..short.len() - rest.len()];
            (from_top, spec.excludes) = (magic.contains('/'), magic.contains(['!', '^']));
            typed = rest.strip_prefix(':').unwrap_or(rest);
        }

        let inside = match typed.starts_with('/') {
            true => Some(self.relative(&self.shell.path(&typed.into())?)?),
            false => None,
        };
        let base = if from_top || inside.is_some() { "" } else { &self.prefix };
        let typed = inside.as_deref().unwrap_or(typed);
        spec.path = join(base, typed)?;
        if !literal && wildcard::has_wildcards(typed) {
            let slash = if typed.ends_with('/') { "/" } else { "" };
            spec.pattern = Some(join(&wildcard::escape(base), typed)? + slash);
        }
        Some(spec)
    }
}

/// `None` if it leaves the root.
fn join(base: &str, path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in base.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            _ => segments.push(segment),
        }
    }
    Some(segments.join("/"))
}
