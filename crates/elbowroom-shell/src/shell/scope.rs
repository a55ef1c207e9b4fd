//! What a subshell gets a copy of: the directory, variables, functions and options.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use crate::limits::cost;
use crate::text::Text;

#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    /// `None` once it cannot be known.
    pub(crate) cwd: Option<Rc<Path>>,
    pub(crate) pushed_dirs: Vec<Option<Rc<Path>>>,
    /// Every variable is an array, and the positional parameters are the one named `@`.
    variables: BTreeMap<Rc<str>, Variable>,
    pub(crate) functions: BTreeMap<Rc<str>, Rc<FunctionBody>>,
    /// The names that the running function has declared.
    pub(crate) locals: BTreeSet<Rc<str>>,
    pub(crate) settings: Settings,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Variable {
    values: Rc<[Text]>,
    exported: bool,
}

/// What `set` and `shopt` have turned on.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Settings {
    pub(crate) errexit: bool,
    pub(crate) pipefail: bool,
    pub(crate) noglob: bool,
    pub(crate) dotglob: bool,
    pub(crate) nullglob: bool,
    pub(crate) globstar: bool,
}

impl Scope {
    pub(crate) fn new(cwd: &Path) -> Self {
        Self { cwd: cwd.is_absolute().then(|| cwd.into()), ..Self::default() }
    }

    /// What a new shell inherits.
    pub(crate) fn inherited(&self) -> Self {
        let mut variables = self.variables.clone();
        variables.retain(|_, variable| variable.exported);
        Self { cwd: self.cwd.clone(), variables, ..Self::default() }
    }

    /// The cost of a copy.
    pub(crate) fn size(&self) -> usize {
        (self.variables.len() + self.functions.len() + self.locals.len() + self.pushed_dirs.len()) * cost::WORD
    }

    /// `None` if the line has not set it.
    pub(crate) fn values(&self, name: &str) -> Option<&[Text]> {
        self.variables.get(name).map(|variable| &*variable.values)
    }

    pub(crate) fn set(&mut self, name: &str, values: Vec<Text>) {
        let exported = self.variables.get(name).is_some_and(|variable| variable.exported);
        self.variables.insert(name.into(), Variable { values: values.into(), exported });
    }

    pub(crate) fn export(&mut self, name: &str) {
        if let Some(variable) = self.variables.get_mut(name) {
            variable.exported = true;
        }
    }

    pub(crate) fn save(&self, name: &str) -> Option<Variable> {
        self.variables.get(name).cloned()
    }

    pub(crate) fn restore(&mut self, name: &str, saved: Option<Variable>) {
        match saved {
            Some(variable) => self.variables.insert(name.into(), variable),
            None => self.variables.remove(name),
        };
    }

    /// Keeps only what is so in both this scope and the one that another course of the line would leave.
    pub(crate) fn merge(&mut self, other: &Self) {
        if self.cwd != other.cwd {
            self.cwd = None;
        }
        for (name, variable) in &mut self.variables {
            let theirs = other.variables.get(name).map(|theirs| &theirs.values);
            if !theirs.is_some_and(|theirs| Rc::ptr_eq(theirs, &variable.values)) {
                let is_plain = |values: &[Text]| values.iter().all(|value| value.some_lines() == Text::Plain);
                let plain = is_plain(&variable.values) && theirs.is_some_and(|theirs| is_plain(theirs));
                variable.values = Rc::from([if plain { Text::Plain } else { Text::Unknown }]);
            }
        }
    }
}
