//! What has to ask git about the worktree, through every interface, beside `git status`.

use serde_json::json;

use crate::commands::command;
use crate::limit::{GIT_STATUS, Limit};
use crate::mcp::Server;
use crate::scene::{Scene, bash, source};
use crate::timing::{Case, Timed, compare};
use crate::web::Board;

const ROUNDS: usize = 60;
const ONE_SCAN: Limit = Limit::Git(1.5);

pub(crate) fn scans(scene: &Scene) -> Vec<Timed> {
    for name in ["commit", "undo", "restore", "adopt"] {
        scene.write(&format!("src/app/{name}.ts"), source(1, 5 << 10));
    }
    scene.sh("git add src/app && git commit -qm subjects");
    scene.ask("planner", "changes");
    let (mut server, board) = (Server::start(scene, "scanner"), Board::start(scene));

    let status = |_| {
        let mut git = scene.command("git");
        git.args(["--no-optional-locks", "status", "--porcelain"]);
        (git, String::new())
    };
    let hook = |name, event: &'static str, fields: serde_json::Value| {
        Case::new(name, move |_| scene.hook("claude", "scanning", event, fields.clone())).saying("").within(ONE_SCAN)
    };
    let by =
        |session: &'static str, line: &'static str| Case::new(format!("`{line}`"), move |_| scene.typed(session, line));
    let edit = |name: &'static str| move |round| scene.whole_edit(name, &format!("src/app/{name}.ts"), round + 10);
    let lose = |round| {
        edit("restore")(round);
        scene.write("src/app/restore.ts", source(1, 5 << 10));
    };
    let cases = vec![
        Case::new(GIT_STATUS, status).saying("f199.ts").within(Limit::None),
        hook("Hook: a session starts", "SessionStart", json!({})),
        hook("Hook: a prompt", "UserPromptSubmit", json!({})),
        hook("Hook: before a script", "PreToolUse", bash("make")),
        hook("Hook: after a script", "PostToolUse", bash("make")),
        hook("Hook: before `git reset --hard`", "PreToolUse", bash("git reset --hard")).within(Limit::Git(2.5)),
        command(scene, "preflight --staged", "passed").within(ONE_SCAN),
        command(scene, "changes", "uncommitted").within(ONE_SCAN),
        Case::sampled("MCP: `changes`", |_| server.call("changes", &json!({}))).saying("uncommitted").within(ONE_SCAN),
        Case::sampled("Web: `scan`", |_| board.ask("scan", &json!({}))).saying("null").within(ONE_SCAN),
        by("undo", "undo").after(edit("undo")).saying("Took back").within(Limit::Git(3.0)),
        by("restore", "restore src/app/restore.ts").after(lose).saying("Restored").within(Limit::Git(3.0)),
        by("heir", "adopt adopt --steal").after(edit("adopt")).saying("").within(ONE_SCAN),
    ];
    let mut timed = compare(ROUNDS, cases);
    // It moves HEAD, which would give the others more to do.
    let commit = by("commit", "commit -m one").after(edit("commit")).saying("Committed").within(Limit::Linear);
    timed.extend(compare(ROUNDS, vec![commit]));
    timed
}
