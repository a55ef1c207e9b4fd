//! A scripted agent: it fires the hooks that its client would, and does what the tool would between them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::{Between, Lab, Ran, Standin};

static CALLS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone)]
pub struct Agent<'a> {
    lab: &'a Lab,
    client: &'static str,
    id: String,
    subagent: Option<String>,
    cwd: PathBuf,
    env: Vec<(String, String)>,
    /// What starts its hooks, if not the test itself.
    process: Option<(Rc<Standin>, Between)>,
}

/// What reached the model during a call.
#[derive(Debug, Clone, Default)]
pub struct Heard {
    pub denied: bool,
    pub text: String,
}

impl Lab {
    pub fn claude(&self, id: &str) -> Agent<'_> {
        Agent {
            lab: self,
            client: "claude",
            id: id.to_owned(),
            subagent: None,
            cwd: self.repo.clone(),
            env: Vec::new(),
            process: None,
        }
    }

    pub fn codex(&self, id: &str) -> Agent<'_> {
        Agent { client: "codex", ..self.claude(id) }
    }
}

impl Agent<'_> {
    pub fn subagent(&self, id: &str) -> Self {
        Self { subagent: Some(id.to_owned()), ..self.clone() }
    }

    pub fn at(&self, dir: &str) -> Self {
        Self { cwd: self.lab.repo.join(dir), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: impl ToString) -> Self {
        let mut agent = self.clone();
        agent.env.push((name.to_owned(), value.to_string()));
        agent
    }

    /// Has its hooks started by a process whose name says nothing, and which is killed when the agent is dropped.
    pub fn in_new_process(self, between: Between) -> Self {
        Self { process: Some((Standin::start().into(), between)), ..self }
    }

    pub fn payload(&self, event: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = self.id.clone().into();
        fields["cwd"] = self.cwd.to_str().into();
        if let Some(subagent) = &self.subagent {
            fields["agent_id"] = subagent.clone().into();
        }
        fields
    }

    pub fn hook_command(&self) -> Command {
        let mut command = self.lab.elbow_command(&format!("hook {}", self.client));
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run_hook(&self, event: &str, fields: Value) -> Ran {
        let (mut command, payload) = (self.hook_command(), self.payload(event, fields).to_string());
        match &self.process {
            Some((process, between)) => process.run(&command, &payload, *between),
            None => Ran::with_input(&mut command, payload),
        }
    }

    #[track_caller]
    pub fn fire(&self, event: &str, fields: Value) -> Heard {
        Heard::from(self.run_hook(event, fields))
    }

    #[track_caller]
    pub fn event(&self, event: &str) -> Heard {
        self.fire(event, json!({}))
    }

    /// The fields of a new tool call.
    pub fn call(tool: &str, input: Value) -> Value {
        json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("call_{}", CALLS.fetch_add(1, Ordering::Relaxed)) })
    }

    pub fn bash(command: &str) -> Value {
        Self::call("Bash", json!({ "command": command }))
    }

    /// A call of this client's tool for changing part of a file.
    pub fn edit_call(&self, path: &str) -> Value {
        self.replace_call(path, "x", "y")
    }

    /// The same, saying what it changes.
    pub fn replace_call(&self, path: &str, old: &str, new: &str) -> Value {
        let signed = |sign, text: &str| text.lines().map(|line| format!("\n{sign}{line}")).collect::<String>();
        match self.client {
            "claude" => {
                Self::call("Edit", json!({ "file_path": self.cwd.join(path), "old_string": old, "new_string": new }))
            }
            _ => Self::patch_call(&format!("*** Update File: {path}\n@@{}{}", signed('-', old), signed('+', new))),
        }
    }

    pub fn patch_call(body: &str) -> Value {
        Self::call("apply_patch", json!({ "command": format!("*** Begin Patch\n{body}\n*** End Patch") }))
    }

    /// Runs a tool call: `act` happens between the two hooks, unless the first denies it.
    #[track_caller]
    pub fn around(&self, call: Value, act: impl FnOnce()) -> Heard {
        let before = self.fire("PreToolUse", call.clone());
        if before.denied {
            return before;
        }
        act();
        Heard { denied: false, text: [before.text, self.fire("PostToolUse", call).text].join("\n").trim().to_owned() }
    }

    /// Only the first hook of an edit.
    #[track_caller]
    pub fn announce(&self, path: &str) -> Heard {
        self.fire("PreToolUse", self.edit_call(path))
    }

    /// Changes a file with the edit tool. A file that does not exist counts as empty.
    #[track_caller]
    pub fn change(&self, path: &str, change: impl FnOnce(String) -> String) -> Heard {
        let file = self.cwd.join(path);
        self.around(self.edit_call(path), || {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(&file, change(fs::read_to_string(&file).unwrap_or_default())).unwrap();
        })
    }

    /// Replaces text with the edit tool.
    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) -> Heard {
        self.change(path, |text| {
            assert!(text.contains(from), "{from:?} is not in {text:?}");
            text.replacen(from, to, 1)
        })
    }

    /// Writes a whole file with the tool for that.
    #[track_caller]
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Heard {
        let call = match self.client {
            "claude" => Self::call("Write", json!({ "file_path": self.cwd.join(path), "content": "" })),
            _ => Self::patch_call(&format!("*** Add File: {path}\n+")),
        };
        self.around(call, || self.lab.write(self.cwd.join(path).to_str().unwrap(), content))
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> Heard {
        match self.client {
            "claude" => self.fire("PostToolUse", Self::call("Read", json!({ "file_path": self.cwd.join(path) }))),
            _ => self.shell(&format!("cat {path}")),
        }
    }

    /// Starts a turn.
    #[track_caller]
    pub fn prompt(&self) -> Heard {
        self.event("UserPromptSubmit")
    }

    /// Runs a command that must be stopped once, and then run.
    #[track_caller]
    pub fn insist(&self, script: &str) -> Heard {
        let stop = self.shell(script).stopped("same call again");
        self.shell_with_result(script).1.expect("the repeat runs").exits(0);
        stop
    }

    /// Appends a line that names this agent.
    #[track_caller]
    pub fn edit(&self, path: &str) -> Heard {
        self.change(path, |text| format!("{text}by {}\n", self.subagent.as_ref().unwrap_or(&self.id)))
    }

    /// A shell with the variables that this client sets.
    pub fn shell_command(&self, script: &str) -> Command {
        let mut command = self.lab.command("bash");
        command.args(["-c", script]).current_dir(&self.cwd).envs(self.env.iter().cloned());
        match self.client {
            "claude" => command.env("CLAUDE_CODE_SESSION_ID", &self.id),
            _ => command
                .env("CODEX_SESSION_ID", &self.id)
                .env("CODEX_THREAD_ID", self.subagent.as_ref().unwrap_or(&self.id)),
        };
        command
    }

    /// Runs a command with the shell tool. There is no result if it was denied.
    #[track_caller]
    pub fn shell_with_result(&self, script: &str) -> (Heard, Option<Ran>) {
        let mut ran = None;
        let call = Self::bash(script);
        (self.around(call, || ran = Some(Ran::of(&mut self.shell_command(script)))), ran)
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> Heard {
        self.shell_with_result(script).0
    }

    /// Runs `elbow` with the shell tool.
    #[track_caller]
    pub fn elbow(&self, line: &str) -> Ran {
        self.shell_with_result(&format!("elbow {line}")).1.unwrap()
    }
}

impl From<Ran> for Heard {
    /// Also checks what must hold for every reply of a hook that did not fail.
    #[track_caller]
    fn from(ran: Ran) -> Self {
        assert_eq!((ran.code, &*ran.err), (0, ""));
        if ran.out.is_empty() {
            return Self::default();
        }
        let reply = ran.json();
        assert_eq!(reply.as_object().unwrap().keys().collect::<Vec<_>>(), ["hookSpecificOutput"], "{reply}");
        let output = &reply["hookSpecificOutput"];
        let denied = output.get("permissionDecision").inspect(|decision| assert_eq!(*decision, "deny")).is_some();
        let text = output[if denied { "permissionDecisionReason" } else { "additionalContext" }].as_str().unwrap();
        assert!((1..=2000).contains(&text.chars().count()), "{text}");
        Self { denied, text: text.to_owned() }
    }
}

impl Heard {
    #[track_caller]
    pub fn silent(self) {
        assert!(!self.denied && self.text.is_empty(), "{self:#?}");
    }

    #[track_caller]
    pub fn told(self, text: &str) -> Self {
        assert!(!self.denied, "{self:#?}");
        self.says(text)
    }

    #[track_caller]
    pub fn stopped(self, text: &str) -> Self {
        assert!(self.denied, "{self:#?}");
        self.says(text)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text.contains(text), "{text:?} is not in:\n{}", self.text);
        self
    }
}
