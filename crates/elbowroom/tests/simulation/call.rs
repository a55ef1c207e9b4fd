//! One tool call: how a client announces it, and what it does to a checkout.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Agent, Lab, Ran};
use crate::project;

#[derive(Debug, Clone)]
pub(crate) enum Call {
    Read(String),
    Insert { file: String, lines: Vec<String>, place: f32 },
    Replace { file: String, number: usize, line: String },
    Write { file: String, content: String },
    Shell(String),
}

impl Call {
    pub(crate) fn fields(&self, lab: &Lab, agent: &Agent, is_claude: bool) -> Value {
        let on = |tool, file| Agent::call(tool, json!({ "file_path": lab.repo.join(file) }));
        match self {
            Self::Read(file) if is_claude => on("Read", file),
            Self::Read(file) => Agent::call("Bash", json!({ "command": format!("cat {file}") })),
            Self::Insert { file, lines, .. } => agent.replace_call(file, "", &lines.join("\n")),
            Self::Replace { file, number, line } => agent.replace_call(file, &project::line(*number), line),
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
            Self::Insert { file, lines, place } => (file, project::inserted(&read(file), lines, *place)),
            Self::Replace { file, number, line } => {
                let is_target = |old: &str| project::lines_in(old).contains_key(number);
                (file, read(file).lines().map(|old| format!("{}\n", if is_target(old) { line } else { old })).collect())
            }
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
