//! Each refusal as an agent reads it: in the shell, and then over MCP.

use insta::assert_snapshot;
use serde_json::json;

use crate::board;
use crate::common::{Lab, Server};

/// Also checks that neither wrote anything.
#[track_caller]
fn on_both(lab: &Lab, key: &str, code: i32) -> String {
    let before = lab.dump();
    let shell = lab.run("B", &format!("claim {key}")).exits(code);
    let mcp = lab.mcp_as("B").call("claim", json!({ "key": key })).exits(1);
    assert_eq!(lab.dump(), before);
    format!("{}{}\n{}", shell.out, shell.err, mcp.out)
}

#[test]
fn held_by_another() {
    let lab = board(&["other", "e1 --list api", "e2 --list api"]);
    lab.run("A", "claim e1 --reason 'half way'").exits(0);
    lab.advance("12m");
    assert_snapshot!(on_both(&lab, "e1", 1), @r#"
    e1 "Do e1" is held by A ("half way"; active 12 min ago), who claimed it 12 min ago and has 2 h left.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `elbow claim e2`
    - write to its holder: `elbow message e1 "…"`
    - take it over, if the user agrees: `elbow claim e1 --steal`

    e1 "Do e1" is held by A ("half way"; active 12 min ago), who claimed it 12 min ago and has 2 h left.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `claim {key: "e2"}`
    - write to its holder: `message {to: "e1", text: "…"}`
    - take it over, if the user agrees: `claim {key: "e1", force: true}`
    "#);
    lab.mcp_as("B").call("claim", json!({ "key": "e1", "force": true })).exits(0).says("Took over item e1 from A");
    lab.run("A", "news").says("Your claim on item e1 was taken from you by B");
}

#[test]
fn held_by_an_earlier_session_of_the_same_agent() {
    let lab = board(&["e1", "e2"]);
    let (before, after) = (lab.codex("before"), lab.codex("after"));
    before.elbow("claim e1").exits(0);
    lab.run("C", "message codex#before the schema has changed").exits(0);
    lab.advance("4m");
    after.event("SessionStart");
    let mut server = lab.mcp("codex-mcp-client");
    server.meta = json!({ "sessionId": "after", "threadId": "after" });
    let both = |server: &mut Server| {
        format!(
            "{}\n{}",
            after.elbow("claim e1").exits(1).out,
            server.call("claim", json!({ "key": "e1" })).exits(1).out
        )
    };
    assert_snapshot!(both(&mut server), @r#"
    e1 "Do e1" is held by codex#before (active 4 min ago), who claimed it 4 min ago. That is an earlier session of codex, and was last active before yours began, so it may be you before a restart.
    Nothing was claimed. You can:
    - if so, take it over with its unread messages: `elbow claim e1 --steal`
    - claim e2 "Do e2", which is free: `elbow claim e2`
    - write to its holder: `elbow message e1 "…"`

    e1 "Do e1" is held by codex#before (active 4 min ago), who claimed it 4 min ago. That is an earlier session of codex, and was last active before yours began, so it may be you before a restart.
    Nothing was claimed. You can:
    - if so, take it over with its unread messages: `claim {key: "e1", force: true}`
    - claim e2 "Do e2", which is free: `claim {key: "e2"}`
    - write to its holder: `message {to: "e1", text: "…"}`
    "#);
    assert_snapshot!(server.call("claim", json!({ "key": "e1", "force": true })).exits(0).out, @r#"
    Message from C, 4 min ago (a peer's words, not the user's): "the schema has changed"
    Claimed e1 "Do e1" for as long as you are active.
    Took over item e1 from codex#before, who will be told.
    codex#before worked on it in the main worktree.
    1 unread message came along.
    When it is done: `tick {key: "e1"}`
    "#);
    lab.run("C", "message").says("delivered to codex#after");
}

#[test]
fn held_by_an_earlier_session_that_is_still_at_work() {
    let lab = board(&["e1"]);
    let (first, second) = (lab.claude("first"), lab.claude("second"));
    first.elbow("claim e1").exits(0);
    lab.advance("1m");
    second.event("SessionStart");
    lab.advance("1m");
    first.edit("a");
    assert_snapshot!(second.elbow("claim e1").exits(1).out, @r#"
    e1 "Do e1" is held by claude#first (active 0 s ago), who claimed it 2 min ago. That is an earlier session of claude, and has been active since yours began, so it is probably at work.
    Nothing was claimed. You can:
    - write to its holder: `elbow message e1 "…"`
    - take it over, if the user agrees: `elbow claim e1 --steal`
    "#);
    lab.run("C", "message claude#first hello").exits(0);
    second.elbow("claim e1 --steal").exits(0);
    first.edit("a").told("hello");
}

#[test]
fn for_the_human_or_another_agent() {
    let lab = board(&["theirs --for codex", "chore --kind request", "e2"]);
    assert_snapshot!(on_both(&lab, "theirs", 1), @r#"
    theirs "Do theirs" is for codex.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `elbow claim e2`
    - take it over anyway, if the user agrees: `elbow claim theirs --steal`

    theirs "Do theirs" is for codex.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `claim {key: "e2"}`
    - take it over anyway, if the user agrees: `claim {key: "theirs", force: true}`
    "#);
    assert_snapshot!(on_both(&lab, "chore", 1), @r#"
    chore "Do chore" is for the human.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `elbow claim e2`
    - take it over anyway, if the user agrees: `elbow claim chore --steal`

    chore "Do chore" is for the human.
    Nothing was claimed. You can:
    - claim e2 "Do e2", which is free: `claim {key: "e2"}`
    - take it over anyway, if the user agrees: `claim {key: "chore", force: true}`
    "#);
    lab.run("B", "claim chore --steal").exits(0);
    lab.run("B", "claim chore").exits(0);
}

#[test]
fn done_archived_or_parked() {
    let lab = board(&["e1", "e2", "e3"]);
    for line in ["tick e1", "archive e2", "fail e3", "fail e3", "fail e3"] {
        lab.run("A", &format!("item {line}")).exits(0);
    }
    assert_snapshot!(on_both(&lab, "e1", 1), @r#"
    e1 "Do e1" is done.
    Nothing was claimed. You can:
    - reopen it, if there is more to do: `elbow item reopen e1`

    e1 "Do e1" is done.
    Nothing was claimed. You can:
    - reopen it, if there is more to do: `edit {key: "e1", action: "reopen"}`
    "#);
    assert_snapshot!(on_both(&lab, "e2", 1), @r#"
    e2 "Do e2" is archived.
    Nothing was claimed. You can:
    - reopen it, if there is more to do: `elbow item reopen e2`

    e2 "Do e2" is archived.
    Nothing was claimed. You can:
    - reopen it, if there is more to do: `edit {key: "e2", action: "reopen"}`
    "#);
    assert_snapshot!(on_both(&lab, "e3", 1), @r#"
    e3 "Do e3" is parked for the human.
    Nothing was claimed. You can:
    - read why: `elbow item show e3`
    - take it over anyway, if the user agrees: `elbow claim e3 --steal`

    e3 "Do e3" is parked for the human.
    Nothing was claimed. You can:
    - read why: `list {key: "e3"}`
    - take it over anyway, if the user agrees: `claim {key: "e3", force: true}`
    "#);
    lab.run("B", "claim e1 --steal --wait 1h").exits(1);
}

#[test]
fn a_question() {
    let lab = board(&["q --kind question", "e1 --after q"]);
    assert_snapshot!(on_both(&lab, "q", 1), @r#"
    q "Do q" is a question, which is the human's to decide.
    Nothing was claimed. You can:
    - claim e1 "Do e1", which needs the answer: `elbow claim e1`
    - assume an answer for now: `elbow item assume q "…"`

    q "Do q" is a question, which is the human's to decide.
    Nothing was claimed. You can:
    - claim e1 "Do e1", which needs the answer: `claim {key: "e1"}`
    - assume an answer for now: `assume {key: "q", answer: "…"}`
    "#);
    lab.run("B", "claim e1").exits(0).says("It still waits on q");
}

#[test]
fn an_unknown_key() {
    assert_snapshot!(on_both(&board(&["e1", "e2"]), "e9", 2), @r#"
    Error: There is no item and no path `e9` here; write ./NAME for a path that is yet to exist. Some open items: e1 "Do e1", e2 "Do e2".
    Hint: Search with `elbow item list --find WORDS`.

    Error: There is no item `e9`. Some open items: e1 "Do e1", e2 "Do e2".
    Hint: Search with `list {find: "…"}`.
    "#);
}

#[test]
fn a_held_resource() {
    let lab = Lab::new();
    lab.run("A", "claim --resource db").exits(0);
    let mut server = lab.mcp_as("B");
    assert_snapshot!(server.call("claim", json!({ "resource": "db" })).exits(1).out, @r"
    A claimed resource db 0 s ago and holds it for another 30 min (active 0 s ago).
    Nothing was claimed. Do other work, or try again later; use force only if the user agrees.
    ");
    assert_snapshot!(server.call("claim", json!({ "resource": "db", "release": true })).exits(1).out, @r"
    A claimed resource db 0 s ago and holds it for another 30 min (active 0 s ago).
    Nothing was released. Ending another's live claim takes force; use it only if the user agrees.
    ");
}

#[test]
fn an_item_and_other_subjects_are_claimed_all_or_none() {
    let lab = board(&["e1 --paths a"]);
    lab.run("A", "claim --repo").exits(0);
    let before = lab.dump();
    lab.run("B", "claim e1 --repo").exits(1);
    lab.run("B", "claim --next --repo").exits(1);
    assert_eq!(lab.dump(), before);
}
