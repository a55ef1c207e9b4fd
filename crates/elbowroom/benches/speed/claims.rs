//! Hooks and commands, alone and among many claims.

use serde_json::json;

use crate::scene::Scene;
use crate::timing::{Case, compare};

const ME: &str = "de3498a1-0931-4595-81f6-5c6847eaefbb";

/// 10,000 live claims from 50 sessions. Of the 1,000 patterns, half start with a wildcard or lie along the
/// edited path, where no index can pass them by.
pub(crate) fn crowded() -> Scene {
    let scene = Scene::new();
    for session in 0..50 {
        let id = format!("{session:08x}-0931-4595-81f6-5c6847eaefbb");
        scene.fire("claude", &id, "UserPromptSubmit", json!({}));
        let files = (0..180).map(|file| format!("src/{}/f{session}_{file}.ts", ["app", "lib", "ui"][file % 3]));
        let patterns = (session * 20..session * 20 + 20).map(|n| match n % 4 {
            0 => format!("packages/p{n}/**"),
            1 => format!("src/feature{n}/**/*.{{ts,tsx}}"),
            2 => format!("src/**/widget{n}*.ts"),
            _ => format!("**/generated{n}/*.json"),
        });
        let claim = || scene.elbow(["claim", "--session", &id, "--ttl", "1d", "--reason", "part of the benchmark"]);
        assert!(claim().arg("--file").args(files).output().unwrap().status.success());
        assert!(claim().args(patterns).output().unwrap().stdout.starts_with(b"Claimed"));
    }
    scene
}

pub(crate) fn pre_edit_hook() {
    let (alone, crowd) = (Scene::new(), crowded());
    // Each round edits a new file, so each takes a new lease: the most that this hook writes.
    let edit = |scene: &Scene, client, path: String| scene.hook(client, ME, "PreToolUse", scene.edit(client, &path));
    let mut cases = Vec::new();
    for (scene, name) in [(&alone, "alone"), (&crowd, "10,000 claims")] {
        for client in ["claude", "codex"] {
            let new_file = move |round| edit(scene, client, format!("src/app/{client}{round}.ts"));
            cases.push(Case::new(format!("elbow hook {client}, {name}"), new_file));
        }
    }
    let held = |round| edit(&crowd, "claude", format!("packages/p4/file{round}.ts"));
    cases.push(Case::new("elbow hook claude, 10,000 claims, told of one", held).saying("claimed by"));
    match std::env::var("PEER") {
        Ok(peer) => cases.push(Case::new("agent-file-claim hook, alone", {
            let alone = &alone;
            move |round| {
                let mut command = alone.command(&peer);
                command.arg("hook");
                (command, edit(alone, "claude", format!("src/app/peer{round}.ts")).1)
            }
        })),
        Err(_) => println!("PEER is not set, so the peer is left out. scripts/bench installs it."),
    }
    compare("Pre-edit hook", 600, cases);
}

pub(crate) fn commands() {
    for (scene, name) in [(Scene::new(), "alone"), (crowded(), "among 10,000 claims")] {
        let scene = &scene;
        let command = |line: &'static str, says| {
            let run = move |_| (scene.elbow(line.split(' ').chain(["--session", ME])), String::new());
            Case::new(format!("elbow {line}"), run).saying(says)
        };
        let hook = |event: &'static str| {
            Case::new(format!("hook: {event}"), move |_| scene.hook("claude", ME, event, json!({})))
        };
        let cases = vec![
            command("claim --file src/app/mine.ts", "Claimed"),
            command("claim docs/guide/*.md", "Claimed"),
            command("check src/app/other.ts", "Clear"),
            command("preflight --staged", "passed"),
            command("status", "Mode"),
            command("owners", ""),
            command("activity", ""),
            hook("SessionStart").saying(""),
            hook("Stop"),
        ];
        compare(&format!("Commands, {name}"), 100, cases);
    }
}
