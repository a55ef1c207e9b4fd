//! The Claude Code plugin's hooks act exactly where those of `elbow init` do not.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{ELBOW, Lab, Ran};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packaging/claude-plugin");
const SETTINGS: &str = ".claude/settings.local.json";

fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

fn command(event: &str) -> String {
    json(format!("{PLUGIN}/hooks/hooks.json"))["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap().to_owned()
}

/// Whether the plugin leases a file for a Claude Code that was started in `dir`.
#[track_caller]
fn acts_in(lab: &Lab, dir: &str) -> bool {
    let (agent, dir) = (lab.claude("A").at(dir), lab.repo.join(dir));
    let mut hook = lab.command("sh");
    hook.args(["-c", &command("PreToolUse")]).current_dir(&dir).env("CLAUDE_PROJECT_DIR", &dir);
    let ran = Ran::with_input(&mut hook, agent.payload("PreToolUse", agent.edit_call("new")).to_string()).exits(0);
    assert_eq!((&*ran.out, &*ran.err), ("", ""));
    let leases = Ran::of(lab.elbow_command("owners --json").current_dir(&dir)).rows("claims", &["session"]);
    agent.event("SessionEnd").silent();
    !leases.is_empty()
}

#[test]
fn it_has_the_version_and_the_events_of_init() {
    assert_eq!(json(format!("{PLUGIN}/.claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
    let lab = Lab::new();
    lab.elbow("init --client claude").exits(0);
    let events = |mut settings: Value| {
        for groups in settings["hooks"].as_object_mut().unwrap().values_mut() {
            groups.as_array_mut().unwrap().iter_mut().for_each(|group| _ = group["hooks"][0]["command"].take());
        }
        settings["hooks"].to_string().replace("mcp__plugin_elbowroom_elbow__", "mcp__elbow__")
    };
    assert_eq!(events(json(format!("{PLUGIN}/hooks/hooks.json"))), events(json(lab.repo.join(SETTINGS))));
}

#[test]
fn it_stands_aside_between_init_and_deinit() {
    let lab = Lab::new();
    lab.sh("git worktree add -q ../linked");
    let acts = || [".", "src", "../linked"].map(|dir| acts_in(&lab, dir));
    assert_eq!(acts(), [true; 3]);
    lab.elbow("init --client claude").exits(0);
    assert_eq!(acts(), [false; 3]);
    lab.elbow("deinit").exits(0);
    assert_eq!(acts(), [true; 3]);
}

#[test]
fn a_users_hook_for_one_repository_leaves_it_the_others() {
    let lab = Lab::new();
    lab.write(SETTINGS, "{}\n");
    lab.sh("git add -f .claude && git commit -qm shared && git clone -q . ../other && elbow init --client claude");
    assert!(!acts_in(&lab, "."));
    assert!(acts_in(&lab, "../other"));
}

#[test]
fn it_acts_where_the_installed_hooks_would_not_run() {
    let lab = Lab::new();
    let binary = lab.dir.join("it's elbow");
    lab.sh(&format!(r#"cp '{ELBOW}' "../it's elbow" && "../it's elbow" init --client claude"#));
    assert!(!acts_in(&lab, "."));

    let settings = lab.read(SETTINGS);
    lab.write(SETTINGS, format!("// Claude Code takes no comments.\n{settings}"));
    assert!(acts_in(&lab, "."));

    lab.write(SETTINGS, settings);
    fs::remove_file(binary).unwrap();
    assert!(acts_in(&lab, "."));
}

#[test]
fn without_the_binary_it_blocks_nothing_and_tells_the_user() {
    let lab = Lab::new();
    let fire = |event| Ran::of(lab.command("/bin/sh").args(["-c", &command(event)]).env("PATH", &lab.home)).exits(0);
    assert_eq!(fire("PreToolUse").out, "");
    assert!(fire("SessionStart").json()["systemMessage"].as_str().unwrap().contains("on the PATH"));
}
