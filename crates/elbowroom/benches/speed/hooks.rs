//! The hooks that run around tool calls and ask git nothing.

use serde_json::json;

use crate::OPTIONS;
use crate::clients::CLIENTS;
use crate::filling::held_folder;
use crate::limit::{Limit, SHELL};
use crate::scene::{Scene, bash, source};
use crate::timing::{Case, Timed, compare, run};

const ROUNDS: usize = 300;
const ME: &str = "de3498a1-0931-4595-81f6-5c6847eaefbb";
const KNOWN: &str = "src/app/known.ts";
const EDITED: &str = "src/app/edited.ts";

pub(crate) fn around_calls(scene: &Scene) -> Vec<Timed> {
    for round in 0..ROUNDS {
        scene.write(&format!("src/app/small{round}.ts"), source(round, 5 << 10));
        scene.write(&format!("src/app/large{round}.ts"), source(round, 50 << 10));
    }
    [KNOWN, EDITED].iter().for_each(|path| scene.write(path, source(0, 50 << 10)));
    scene.sh("git add src/app && git commit -qm subjects && sync");
    scene.fire("claude", ME, "UserPromptSubmit", json!({}));
    scene.whole_edit(ME, KNOWN, 1);

    let hook = |event, fields| scene.hook("claude", ME, event, fields);
    // Each round has a file of its own, and so takes a new lease: the most that this hook writes.
    let before = |what: &str, stem: String| {
        let edit = move |round| hook("PreToolUse", scene.edit(&format!("{stem}{round}.ts")));
        Case::new(format!("Before an edit: {what}"), edit).within(Limit::Edit)
    };
    let told = |round| {
        scene.hook("claude", &format!("told{round}"), "PreToolUse", scene.edit(&format!("packages/q2/{round}.ts")))
    };
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": scene.repo.join(KNOWN) } });
    let looking = "git log --oneline | head -5 && rg -n 'fn main' src; sed -n 1,40p README";
    let other = |event| move |round| scene.hook("claude", &format!("{event}{round}"), event, json!({}));
    let begin = |event| {
        move |round| {
            scene.fire("claude", &format!("{event}{round}"), "PreToolUse", scene.edit(&format!("{event}{round}")))
        }
    };
    let subagent = |event| move |round: usize| hook(event, json!({ "agent_id": format!("helper{round}") }));
    let cases = vec![
        before("a new file", "src/app/new".into()),
        before("told of a peer's claim", format!("{}/file", held_folder())).saying("claimed by"),
        before("saving a 5 KB file", "src/app/small".into()),
        before("saving a 50 KB file", "src/app/large".into()),
        Case::new("Before an edit: a 50 KB file, saved already", |_| hook("PreToolUse", scene.edit(KNOWN)))
            .within(Limit::Edit),
        Case::new("Before a session's first edit: told of a fact", told).saying("holds here").within(Limit::Edit),
        Case::new("After an edit of a 50 KB file", |_| hook("PostToolUse", scene.edit(EDITED)))
            .after(|round| scene.begin_edit(ME, EDITED, round + 1)),
        Case::new("After a read", |_| hook("PostToolUse", read.clone())),
        Case::new("Before a command that only reads", |_| hook("PreToolUse", bash(looking))),
        Case::new("After a command that only reads", |_| hook("PostToolUse", bash(looking))),
        Case::new("A turn stops", other("Stop")).after(begin("Stop")),
        Case::new("A subagent stops", subagent("SubagentStop"))
            .after(move |round| drop(run(subagent("SubagentStart")(round)))),
        Case::new("A session ends", other("SessionEnd")).after(begin("SessionEnd")),
    ];
    compare(ROUNDS, cases)
}

pub(crate) fn of_each_client(scene: &Scene) -> Vec<Timed> {
    let shell = |_| {
        let mut command = scene.command("/bin/sh");
        command.args(["-c", ":"]);
        (command, String::new())
    };
    let (mut cases, mut stems) = (vec![Case::new(SHELL, shell).within(Limit::None)], Vec::new());
    for client in CLIENTS {
        client.start_turn(scene);
        for installed in [None].into_iter().chain(client.install(scene).map(Some)) {
            let (how, limit) =
                if installed.is_some() { (", as installed", Limit::EditInShell) } else { ("", Limit::Edit) };
            let stem = format!("src/app/client{}_", cases.len());
            stems.push(stem.clone());
            let edit = move |round| client.before_edit(scene, installed.as_deref(), &format!("{stem}{round}.ts"));
            cases.push(Case::new(format!("{}{how}", client.title), edit).saying("").within(limit));
        }
    }
    if let Some(peer) = &OPTIONS.peer {
        let edit = move |round| {
            let mut command = scene.command(peer);
            command.arg("hook");
            (command, CLIENTS[0].before_edit(scene, None, &format!("src/app/peer{round}.ts")).1)
        };
        cases.push(Case::new("For scale: `agent-file-claim` 0.1.0, with no others' claims", edit).within(Limit::None));
    }
    let timed = compare(ROUNDS, cases);
    // A payload that was not understood would be quick too.
    for stem in stems {
        let checked = scene.typed("planner", &format!("check {stem}0.ts")).0.output().unwrap();
        assert_eq!(checked.status.code(), Some(1), "{stem}0.ts was not leased");
    }
    timed
}
