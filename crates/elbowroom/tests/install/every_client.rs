//! What holds for each client's files, in a project and in the user's own settings.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Lab, Ran};
use crate::{BLOCK, round_trip_with, settings, tree};

pub(crate) const ALL: &str =
    "--client claude --client codex --client gemini --client opencode --client cursor --client copilot";

/// The clients with command hooks: their hooks in a project, and the user's.
pub(crate) const HOOKS: [(&str, &str, &str); 5] = [
    ("claude", ".claude/settings.local.json", "../home/.claude/settings.json"),
    ("codex", ".codex/hooks.json", "../home/.codex/hooks.json"),
    ("gemini", ".gemini/settings.json", "../home/.gemini/settings.json"),
    ("cursor", ".cursor/hooks.json", "../home/.cursor/hooks.json"),
    ("copilot", ".github/hooks/elbowroom.json", "../home/.copilot/hooks/elbowroom.json"),
];
const SERVERS: [&str; 5] = [
    ".cursor/mcp.json",
    ".github/mcp.json",
    "../home/.claude.json",
    "../home/.cursor/mcp.json",
    "../home/.copilot/mcp-config.json",
];
const PLUGIN: &str = ".opencode/plugins/elbowroom.ts";

const OWN: &str = r#"{
  "mcpServers": {
    "mine": { "command": "mine" }
  },
  "hooks": {
    "SessionStart": [
      { "hooks": [{ "type": "command", "command": "say hello" }] }
    ],
    "stop": [
      { "command": "say done" }
    ]
  }
}
"#;

fn json_files() -> impl Iterator<Item = &'static str> {
    HOOKS.into_iter().flat_map(|(_, project, user)| [project, user]).chain(SERVERS)
}

/// The command that the hooks in `path` run for this client.
#[track_caller]
pub(crate) fn command_in(lab: &Lab, path: &str, client: &str) -> String {
    let hooks = settings(lab, path)["hooks"].take();
    let groups = hooks.as_object().unwrap().values().flat_map(|groups| groups.as_array().unwrap());
    let commands = groups.filter_map(|group| group["command"].as_str().or(group["hooks"][0]["command"].as_str()));
    let mut ours: Vec<_> = commands.filter(|command| command.contains(&format!(" hook {client}"))).collect();
    ours.dedup();
    assert_eq!(ours.len(), 1, "{hooks:#}");
    ours[0].to_owned()
}

/// Runs a hook's command before an edit of `a.txt` in `dir`, with no PATH to find `elbow` by and the input left open.
#[track_caller]
pub(crate) fn fire_before_edit(lab: &Lab, client: &str, command: &str, dir: &str) {
    let recorded = fs::read_to_string(format!("{}/tests/payloads/{client}.jsonl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let is_before =
        |line: &&str| ["\"PreToolUse", "\"preToolUse", "\"BeforeTool"].iter().any(|name| line.contains(name));
    let is_edit =
        |line: &&str| ["\"Edit", "\"apply_patch", "\"replace", "\"Write"].iter().any(|name| line.contains(name));
    let payload = recorded.lines().filter(is_before).filter(is_edit).find(|line| line.contains("a.txt")).unwrap();
    let dir = lab.repo.join(dir).canonicalize().unwrap();
    let mut shell: Command = lab.command("/bin/sh");
    shell.args(["-c", command]).env("PATH", lab.sh("git --exec-path").trim()).env("CURSOR_PROJECT_DIR", &dir);
    let mut hook =
        shell.current_dir(if client == "cursor" { &lab.home } else { &dir }).stdin(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    // A command that does nothing does not read it.
    let _ = input.write_all(payload.replace("\"/repo", &format!("\"{}", dir.display())).as_bytes());
    let ran = Ran::from(hook.wait_with_output().unwrap()).exits(0);
    assert_eq!((ran.out.trim(), &*ran.err), (if client == "cursor" { "{}" } else { "" }, ""), "{client}");
}

#[test]
fn only_the_instructions_show_in_git_and_the_commands_are_as_released() {
    let lab = Lab::new();
    round_trip_with(&lab, ALL, |_| {
        assert_eq!(lab.sh("git status --porcelain -uall"), "?? AGENTS.md\n?? CLAUDE.md\n?? GEMINI.md\n");
        let binary = fs::canonicalize(crate::common::ELBOW).unwrap().display().to_string();
        let first = |path: &str, event: &str| settings(&lab, path)["hooks"][event][0].to_string().replace(&binary, "E");
        insta::assert_snapshot!(
            [first(HOOKS[2].1, "BeforeTool"), first(HOOKS[3].1, "preToolUse"), first(HOOKS[4].1, "PreToolUse")].join("\n"),
            @r#"
        {"hooks":[{"command":"test ! -x 'E' || exec 'E' hook gemini","timeout":10000,"type":"command"}],"matcher":"^(replace|write_file|run_shell_command|mcp_elbow_.*)$"}
        {"command":"test ! -x 'E' || exec 'E' hook cursor; echo '{}'","matcher":"Write|Delete|Shell|MCP:.*","timeout":10,"type":"command"}
        {"command":"test ! -x 'E' || exec 'E' hook copilot","matcher":"Edit|Write|Bash|elbow-.*","timeoutSec":10,"type":"command"}
        "#
        );
        assert_eq!(settings(&lab, HOOKS[3].1)["version"], 1);
        assert!(lab.read(PLUGIN).contains(&json!({"binary": binary, "flags": []}).to_string()));
    });
}

#[test]
fn settings_as_people_save_them_are_kept_around_our_entries() {
    for text in [
        OWN.to_owned(),
        OWN.replace("\"mine\" }", "\"mine\" } // my own").replace("  \"hooks\": {", "  /* loud */\n  \"hooks\": {"),
        OWN.replace("\" }\n", "\" },\n").replace("]\n  }", "],\n  },"),
        OWN.replace("  ", "\t"),
        OWN.replace('\n', "\r\n"),
        format!("\u{feff}{OWN}"),
        OWN.replacen('{', "{\n  \"version\": 1,", 1).trim_end().to_owned(),
    ] {
        let lab = Lab::new();
        json_files().for_each(|path| lab.write(path, &text));
        for flags in [ALL.to_owned(), format!("--global {ALL}")] {
            round_trip_with(&lab, &flags, |_| {
                for path in json_files() {
                    let edited = lab.read(path);
                    let is_ours = path.starts_with("..") == flags.contains("global") || path.ends_with("/.claude.json");
                    assert_eq!(edited.contains("elbow"), is_ours, "{path}");
                    // A line may gain a comma, and nothing else.
                    let mut lines = edited.lines().map(|line| line.replace(',', ""));
                    assert!(text.lines().all(|own| lines.any(|line| line == own.replace(',', ""))), "{edited}");
                    assert_eq!(edited.contains("\n  "), text.contains("\n  "), "{edited}");
                    assert_eq!(edited.replace("\r\n", "").contains('\n'), !text.contains('\r'));
                }
            });
        }
    }
}

#[test]
fn links_into_a_dotfiles_folder_stay_links() {
    let lab = Lab::new();
    for (number, path) in json_files().enumerate() {
        lab.write(&format!("../dotfiles/{number}.json"), OWN);
        lab.sh(&format!("mkdir -p $(dirname {path}) && ln -s {}/dotfiles/{number}.json {path}", lab.dir.display()));
    }
    for flags in [ALL.to_owned(), format!("--global {ALL}")] {
        round_trip_with(&lab, &flags, |init| {
            assert!(json_files().all(|path| lab.repo.join(path).is_symlink()));
            init.says("dotfiles/");
        });
    }
}

#[test]
fn files_and_folders_that_were_there_but_held_nothing_come_back() {
    for text in ["", "{}", "{\"version\": 1}\n", "{\"version\":1,\"hooks\":{},\"mcpServers\":{}}"] {
        let lab = Lab::new();
        json_files().filter(|path| !path.ends_with("/.claude.json")).for_each(|path| lab.write(path, text));
        lab.sh("mkdir .opencode ~/.config");
        round_trip_with(&lab, ALL, drop);
        round_trip_with(&lab, &format!("--global {ALL}"), drop);
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_named_and_left_alone() {
    for path in json_files().chain([PLUGIN, "../home/.config/opencode/plugins/elbowroom.ts"]) {
        let lab = Lab::new();
        lab.write(path, "{\"hooks\": ");
        let (before, flag) = (tree(&lab), if path.starts_with("..") { "--global" } else { "" });
        lab.elbow(&format!("init {flag} {ALL}")).exits(2).says(path.trim_start_matches("../"));
        lab.elbow(&format!("deinit {flag}")).exits(0);
        assert_eq!(tree(&lab), before);
    }
}

#[test]
fn json_that_a_client_refuses_is_pointed_out() {
    for (text, gemini_refuses) in [("{} // mine", false), ("{\"a\": 1,}", true), ("\u{feff}{}", true)] {
        let lab = Lab::new();
        HOOKS.iter().for_each(|(_, path, _)| lab.write(path, text));
        let init = lab.elbow(&format!("init {ALL}")).exits(0).says("Copilot CLI ignores it");
        assert_eq!(init.out.contains("Gemini CLI ignores it"), gemini_refuses);
    }
}

#[test]
fn the_commands_need_no_path_and_do_nothing_once_the_binary_is_gone() {
    for (client, project, user) in HOOKS {
        for (flag, path) in [("", project), ("--global", user)] {
            let lab = Lab::new();
            lab.sh(&format!(r#"cp "$(command -v elbow)" "../it's" && "../it's" init {flag} --client {client}"#));
            let command = command_in(&lab, path, client);
            fire_before_edit(&lab, client, &command, ".");
            assert_eq!(lab.claims().len(), 1, "{command}");
            lab.sh(r#"rm "../it's""#);
            fire_before_edit(&lab, client, &command, ".");

            lab.elbow(&format!("init {flag}")).exits(0);
            assert!(
                !command_in(&lab, path, client).contains("it'"),
                "it is found by its hooks, and follows the binary"
            );
        }
    }
}

#[test]
fn shared_files_are_left_alone_and_the_users_hooks_serve_that_repository_only() {
    let lab = Lab::new();
    HOOKS.iter().map(|hooks| hooks.1).chain([SERVERS[0], SERVERS[1], PLUGIN]).for_each(|path| lab.write(path, "{}"));
    lab.sh("git add . && git commit -qm share && git clone -q . ../other");
    round_trip_with(&lab, ALL, |init| {
        assert_eq!(lab.sh("git diff --name-only"), "");
        for client in ["gemini", "opencode", "cursor", "copilot"] {
            init.clone().says(&format!("elbow init --global --client {client}"));
        }
        for (client, _, user) in HOOKS {
            let command = command_in(&lab, user, client);
            fire_before_edit(&lab, client, &command, "../other");
            assert!(!lab.dir.join("other/.git/elbow").exists());
            fire_before_edit(&lab, client, &command, ".");
            assert_eq!(lab.claims().len(), 1, "{command}");
            lab.advance("1h");
        }
    });
}

#[test]
fn clients_are_found_on_the_path_or_by_their_settings() {
    let lab = Lab::new();
    let found = |prefix: &str| lab.try_sh(&format!("{prefix} elbow init --dry-run --json")).json()["clients"].take();
    assert_eq!(found(""), json!(["claude", "codex"]));
    lab.sh("mkdir -p ~/.gemini ~/bin ~/xdg/opencode && touch ~/bin/cursor-agent ~/bin/copilot");
    assert_eq!(found(""), json!(["gemini"]));
    assert_eq!(found("PATH=~/bin:$PATH XDG_CONFIG_HOME=~/xdg"), json!(["gemini", "opencode", "cursor", "copilot"]));
    lab.elbow("init --client opencode").exits(0);
    assert_eq!(found(""), Value::from(["gemini", "opencode"]));
}

#[test]
fn the_block_goes_where_the_client_reads_and_hides_nothing() {
    let reads_agents = r#"mkdir ~/.gemini; echo '{"context": {"fileName": ["AGENTS.md"]}}' > ~/.gemini/settings.json"#;
    for (client, layout, expected) in [
        ("gemini", "echo a > AGENTS.md", "GEMINI.md"),
        ("gemini", "echo a > AGENTS.md; echo @AGENTS.md > GEMINI.md", "AGENTS.md"),
        ("gemini", reads_agents, "AGENTS.md"),
        ("opencode", "echo c > CLAUDE.md", "CLAUDE.md"),
        ("opencode", "echo c > CLAUDE.md; echo a > AGENTS.md", "AGENTS.md"),
        ("copilot", "true", "AGENTS.md"),
        ("cursor", "true", "AGENTS.md"),
    ] {
        let lab = Lab::new();
        lab.sh(layout);
        let check = |_| assert_eq!(lab.sh(&format!("grep -l '{BLOCK}' *.md")).trim(), expected, "{client}: {layout}");
        round_trip_with(&lab, &format!("--client {client}"), check);
    }
    let lab = Lab::new();
    lab.write("CLAUDE.md", "Mine.\n");
    lab.elbow("init --client codex --client opencode").exits(0).says("opencode reads the new AGENTS.md");
}
