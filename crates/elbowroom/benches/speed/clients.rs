//! How each client calls its hook before an edit.

use serde_json::Value;

use crate::scene::Scene;
use crate::timing::{Run, run};

pub(crate) struct Client {
    pub(crate) title: &'static str,
    name: &'static str,
    /// Where `init` writes its command. `None` if the client starts the binary itself.
    settings: Option<&'static str>,
    /// What it sends, a payload to a line. The first with all the `marks` announces an edit of `a.txt`.
    payloads: &'static str,
    marks: [&'static str; 2],
}

pub(crate) const CLIENTS: &[Client] = &[
    Client {
        title: "Claude Code",
        name: "claude",
        settings: Some(".claude/settings.local.json"),
        payloads: include_str!("../../tests/payloads/claude.jsonl"),
        marks: ["PreToolUse", r#""Edit""#],
    },
    Client {
        title: "Codex",
        name: "codex",
        settings: Some(".codex/hooks.json"),
        payloads: include_str!("../../tests/payloads/codex.jsonl"),
        marks: ["PreToolUse", r#""apply_patch""#],
    },
    Client {
        title: "Gemini CLI",
        name: "gemini",
        settings: Some(".gemini/settings.json"),
        payloads: include_str!("../../tests/payloads/gemini.jsonl"),
        marks: ["BeforeTool", r#""replace""#],
    },
    Client {
        title: "opencode",
        name: "opencode",
        settings: None,
        payloads: include_str!("../../tests/payloads/opencode.jsonl"),
        marks: ["PreToolUse", r#""edit""#],
    },
    Client {
        title: "Cursor",
        name: "cursor",
        settings: Some(".cursor/hooks.json"),
        payloads: include_str!("../../tests/payloads/cursor.jsonl"),
        marks: ["preToolUse", r#""Write""#],
    },
    Client {
        title: "Copilot CLI",
        name: "copilot",
        settings: Some(".github/hooks/elbowroom.json"),
        payloads: include_str!("../../tests/payloads/copilot.jsonl"),
        marks: ["PreToolUse", r#""Edit""#],
    },
];

impl Client {
    /// Runs `init`, and returns the command line that it wrote for the hook.
    pub(crate) fn install(&self, scene: &Scene) -> Option<String> {
        fn command_in(value: &Value, ending: &str) -> Option<String> {
            match value {
                Value::String(text) => text.contains(ending).then(|| text.clone()),
                Value::Array(values) => values.iter().find_map(|value| command_in(value, ending)),
                Value::Object(fields) => fields.values().find_map(|value| command_in(value, ending)),
                _ => None,
            }
        }
        scene.ask("planner", &format!("init --client {}", self.name));
        let settings = std::fs::read_to_string(scene.repo.join(self.settings?)).unwrap().parse().unwrap();
        Some(command_in(&settings, &format!(" hook {}", self.name)).expect("the installed command"))
    }

    pub(crate) fn start_turn(&self, scene: &Scene) {
        let is_prompt =
            |line: &&str| ["PromptSubmit", "SubmitPrompt", "BeforeAgent"].iter().any(|it| line.contains(it));
        run(self.hook(scene, None, self.payloads.lines().find(is_prompt).unwrap()));
    }

    /// The hook before an edit of `path`: through `sh` with the installed command, or else the binary alone.
    pub(crate) fn before_edit(&self, scene: &Scene, installed: Option<&str>, path: &str) -> Run {
        let recorded = self.payloads.lines().find(|line| self.marks.iter().all(|mark| line.contains(mark))).unwrap();
        self.hook(scene, installed, &recorded.replace("a.txt", path))
    }

    fn hook(&self, scene: &Scene, installed: Option<&str>, recorded: &str) -> Run {
        let mut command = scene.elbow(["hook", self.name]);
        if let Some(line) = installed {
            command = scene.command("/bin/sh");
            command.args(["-c", line]);
        }
        command.env("CLAUDE_PID", std::process::id().to_string());
        (command, recorded.replace("\"/repo", &format!("\"{}", scene.repo.display())))
    }
}
