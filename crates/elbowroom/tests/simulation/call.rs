//! One tool call: how a client announces it, and what it does to a checkout.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Agent, Lab, Ran};
use crate::project;

const CONTEXT: usize = 3;

#[derive(Debug, Clone)]
pub(crate) enum Call {
    Read(String),
    /// It fails if `old` has gone by the time that it runs.
    Edit {
        file: String,
        old: String,
        new: String,
    },
    Write {
        file: String,
        content: String,
    },
    Shell(String),
}

impl Call {
    /// Adds lines at a place as [`project::inserted`] takes it, which is found by the lines around it.
    pub(crate) fn insert(root: &Path, file: String, lines: &[String], place: f32) -> Self {
        let text = fs::read_to_string(root.join(&file)).unwrap_or_default();
        let all: Vec<&str> = text.split_inclusive('\n').collect();
        let at = (all.len() as f32 * place) as usize;
        let (above, below) =
            (all[at.saturating_sub(CONTEXT)..at].concat(), all[at..all.len().min(at + CONTEXT)].concat());
        Self::Edit { file, old: format!("{above}{below}"), new: format!("{above}{}\n{below}", lines.join("\n")) }
    }

    /// Rewrites the line of a number, if it is there.
    pub(crate) fn replace(root: &Path, file: String, number: usize, line: &str) -> Self {
        let text = fs::read_to_string(root.join(&file)).unwrap_or_default();
        let found = text.lines().find(|old| project::lines_in(old).contains_key(&number));
        let old = found.map_or_else(|| project::line(number), str::to_owned);
        Self::Edit { file, old: format!("{old}\n"), new: format!("{line}\n") }
    }

    pub(crate) fn fields(&self, lab: &Lab, agent: &Agent, is_claude: bool) -> Value {
        let on = |tool, file| Agent::call(tool, json!({ "file_path": lab.repo.join(file) }));
        match self {
            Self::Read(file) if is_claude => on("Read", file),
            Self::Read(file) => Agent::call("Bash", json!({ "command": format!("cat {file}") })),
            Self::Edit { file, old, new } => agent.replace_call(file, old, new),
            Self::Write { file, .. } if is_claude => on("Write", file),
            Self::Write { file, .. } => Agent::patch_call(&format!("*** Add File: {file}\n+")),
            Self::Shell(command) => Agent::bash(command),
        }
    }

    pub(crate) fn perform(&self, agent: &Agent, root: &Path) -> Ran {
        let read = |file| fs::read_to_string(root.join(file)).unwrap_or_default();
        let done = |out| Ran { code: 0, out, err: String::new() };
        let (file, content) = match self {
            Self::Read(file) => return done(read(file)),
            Self::Shell(command) => return Ran::of(agent.shell_command(command).current_dir(root)),
            Self::Edit { file, old, new } if read(file).contains(old) => (file, read(file).replacen(old, new, 1)),
            Self::Edit { .. } => return Ran { code: 1, ..done(String::new()) },
            Self::Write { file, content } => (file, content.clone()),
        };
        fs::write(root.join(file), content).unwrap();
        done(String::new())
    }

    /// Whether it runs `elbow`, which a person has allowed once and for all.
    pub(crate) fn is_elbow(&self) -> bool {
        matches!(self, Self::Shell(command) if command.starts_with("elbow "))
    }
}
