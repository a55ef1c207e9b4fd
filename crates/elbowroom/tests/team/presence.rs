//! What teammates see and hear of each other, through hooks.

use serde_json::json;

use crate::common::{Agent, Lab, Standin};
use crate::{eventually, hears, pair};

fn holder(lab: &Lab, key: &str) -> Option<String> {
    lab.elbow(&format!("item show {key} --json")).exits(0).json()["holder"]["name"].as_str().map(str::to_owned)
}

#[test]
fn an_edit_reaches_a_teammates_check_hook_and_preflight_and_stops_nobody() {
    let (team, _server, alice, bob) = pair();
    bob.elbow("config mode enforce").exits(0);
    let (a, b) = (alice.claude("A"), bob.codex("B"));
    a.replace("a", "one", "a secret line");
    a.event("Stop");
    let checked = eventually(|| Some(bob.elbow("check a")).filter(|ran| ran.out.contains("claude#A@alice")));
    checked.exits(0).says("in a clone of @alice");

    b.event("SessionStart").told("claude#A@alice");
    b.edit("a").told("claude#A@alice").says("a clone of @alice");
    bob.sh("git branch base && git branch -q -u base && git commit -qam mine");
    let preflight = bob.run("p", "preflight --upstream --json");
    assert!(preflight.rows("overlaps", &["name", "same_worktree"]).contains(&"claude#A@alice false".to_owned()));

    let stored = bob.dump()
        + &std::fs::read(&team.database).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default();
    assert!(!stored.contains("secret"));
    a.event("SessionEnd");
    eventually(|| (!bob.elbow("status").out.contains("@alice")).then_some(()));
}

#[test]
fn messages_reach_a_person_an_agent_a_path_and_an_item_once() {
    let (_team, _server, alice, bob) = pair();
    bob.run("b", "message @alice 'For the person'").exits(0).says("@alice");
    bob.run("b", "message claude 'For the agent'").exits(0);
    bob.run("b", "message @nobody Hello").exits(2).says("@alice, @bob");
    bob.run("b", "item add Hers --key hers --for @alice --paths src/auth").exits(0);
    bob.run("b", "message hers 'For the holder'").exits(0);
    bob.run("b", "claim hers").exits(1);

    let a = alice.claude("A");
    let mut heard = hears(&a, "For the agent");
    let (told, claimed) = a.shell_with_result("elbow claim --next");
    heard += &(told.text + &claimed.unwrap().exits(0).says("hers").out);
    bob.run("b", "message src/auth/login.ts 'For the path'").exits(0);
    bob.run("b", "message claude#A@alice 'For the session'").exits(0);
    heard += &hears(&a, "For the session");
    heard += &a.elbow("news").out;
    for text in ["person", "agent", "holder", "path", "session"] {
        assert_eq!(heard.matches(&format!("For the {text}")).count(), 1, "{text}: {heard}");
    }
    alice.elbow("status").exits(0);
    let sent = bob.run("b", "message --json").json();
    assert!(sent["sent"].as_array().unwrap().iter().all(|it| it["delivered"][0]["name"] == "claude#A@alice"), "{sent}");
}

#[test]
fn a_teammates_fact_is_told_by_a_hook() {
    let (_team, _server, alice, bob) = pair();
    let id = bob.run("b", "fact add 'Tokens expire hourly' --path src/auth --json").exits(0).json()["id"].clone();
    alice.elbow("status").exits(0);
    alice.claude("A").edit("src/auth/login.ts").told("Tokens expire hourly");
    bob.run("b", &format!("fact forget {id} --reason Wrong")).exits(0);
    assert_eq!(alice.elbow("check src/auth --json").json()["facts"], json!([]));
}

#[test]
fn an_items_areas_end_when_a_teammate_takes_or_ticks_it() {
    let (_team, _server, alice, bob) = pair();
    bob.run("b", "item add One --key one --paths src/auth --paths a").exits(0);
    bob.run("b", "item add Two --key two --paths a").exits(0);
    alice.run("a", "claim two").exits(0);
    alice.run("a", "claim one").exits(0);
    assert_eq!(alice.tier("src/auth/login.ts"), "hard");
    bob.run("b", "claim one --steal").exits(0);
    alice.run("a", "news").says("b@bob");
    assert_eq!(
        [alice.tier("src/auth/login.ts"), alice.tier("a")],
        ["clear", "hard"],
        "the other item has that path too"
    );
    bob.run("b", "item tick two").exits(0);
    assert_eq!(alice.tier("a"), "clear");
}

#[test]
fn a_dead_process_frees_its_items_at_its_clones_next_call() {
    let (_team, _server, alice, bob) = pair();
    let (client, tied) = (Standin::start(), Standin::start());
    let a = alice.claude("A").with_env("CLAUDE_PID", client.pid());
    a.prompt();
    a.elbow("item add One --key one").exits(0);
    a.elbow("item add Two --key two").exits(0);
    a.elbow("claim one").exits(0);
    alice.run("s", &format!("claim two --pid {}", tied.pid())).exits(0);
    drop((client, tied));
    assert!(holder(&bob, "two").is_some(), "a server judges no process, even on its own machine");
    alice.elbow("owners").exits(0);
    assert_eq!([holder(&bob, "one"), holder(&bob, "two")], [None, None]);
}

#[test]
fn a_card_is_sent_again_when_it_changes_while_its_session_is_idle() {
    let (team, server, alice, bob) = pair();
    let tool = Standin::start();
    for claim in ["--file a --ttl 1h", "brief/ --ttl 5m", &format!("tied/ --pid {}", tool.pid()), "kept/"] {
        alice.run("idle", &format!("claim {claim}")).exits(0);
    }
    let seen = || {
        (0..2).for_each(|_| drop(alice.elbow("owners").exits(0)));
        let mut held = bob.elbow("owners --stale --json").rows("claims", &["subject", "name"]);
        held.sort();
        held.join(", ").replace("@alice", "")
    };
    assert_eq!(seen(), "a idle, brief idle, kept idle, tied idle");
    alice.run("thief", "claim --file a --steal --ttl 1h").exits(0);
    assert_eq!(seen(), "a thief, brief idle, kept idle, tied idle");
    drop(tool);
    assert_eq!(seen(), "a thief, brief idle, kept idle");
    team.advance("6m", &server, &[&alice, &bob]);
    assert_eq!(seen(), "a thief, kept idle");
}

#[test]
fn a_long_command_keeps_its_task_and_a_quiet_session_loses_it() {
    let (team, server, alice, bob) = pair();
    let a = alice.claude("A");
    a.prompt();
    a.elbow("item add One --key one").exits(0);
    a.elbow("claim one").exits(0);
    a.around(crate::common::Agent::bash("sleep 2400"), || {
        team.advance("40m", &server, &[&alice, &bob]);
        bob.run("b", "claim one").exits(1);
    });
    a.event("Stop");
    alice.elbow("status").exits(0);
    team.advance("31m", &server, &[&alice, &bob]);
    bob.run("b", "claim one").exits(0);
    hears(&a, "b@bob");
}

#[test]
fn a_parent_gets_its_messages_while_its_subagents_are_running_elbow() {
    for subagents in [&["one"][..], &["one", "two"]] {
        let (_team, _server, alice, bob) = pair();
        let a = alice.claude("A");
        a.prompt();
        for id in subagents {
            a.subagent(id).fire("PreToolUse", Agent::bash("elbow claim --next --wait 1h"));
        }
        alice.elbow("status").exits(0);
        bob.run("b", "message claude#A 'Mind the schema'").exits(0);
        hears(&a, "Mind the schema");
    }
}

#[test]
fn messages_follow_a_session_through_clear() {
    let (_team, _server, alice, bob) = pair();
    let client = Standin::start();
    let [old, new] = ["A", "B"].map(|id| alice.claude(id).with_env("CLAUDE_PID", client.pid()));
    old.prompt();
    alice.elbow("status").exits(0);
    old.event("SessionEnd");
    bob.run("b", "message claude#A 'Still for you'").exits(0);
    let heard = new.fire("SessionStart", json!({ "source": "clear" })).text;
    assert!(!heard.contains("Still") || !new.elbow("news").out.contains("Still"));
    if !heard.contains("Still") {
        hears(&new, "Still for you");
    }
}

#[test]
fn a_teammates_session_and_paths_cannot_be_taken_over_from_here() {
    let (_team, _server, alice, bob) = pair();
    bob.run("b", "claim src --repo").exits(0);
    let id = alice.elbow("owners --json").json()["claims"][0]["session"].as_str().unwrap().to_owned();
    alice.run(&id, "release --repo").exits(2).says("another clone");
    alice.run("a", "adopt b@bob --steal").exits(2);
    alice.run("b@bob", "release --repo").exits(1);
    alice.run("b", "release --repo").exits(1);
    alice.run("a", "release --all --steal").exits(0);
    alice.run("a", "gc").exits(0);
    assert_eq!([alice.claims().len(), bob.claims().len()], [2, 2]);
}

#[test]
fn gc_clears_a_teammates_stale_claims() {
    let (team, server, alice, bob) = pair();
    bob.run("b", "claim src --repo --ttl 1m").exits(0);
    team.advance("2m", &server, &[&alice, &bob]);
    assert_eq!(alice.elbow("status --json").json()["stale_count"], 2);
    alice.elbow("gc").exits(0);
    assert_eq!(alice.elbow("status --json").json()["stale_count"], 0);
}

#[test]
fn a_message_that_was_fetched_but_never_read_passes_to_the_next_holder() {
    let (_team, _server, alice, bob) = pair();
    let a = alice.claude("A");
    a.prompt();
    a.elbow("item add Task --key task").exits(0);
    let unhooked = |line: &str| crate::common::Ran::of(&mut a.shell_command(&format!("elbow {line}"))).exits(0);
    unhooked("claim task");
    bob.run("b", "message task Important").exits(0);
    assert!(!unhooked("release task").out.contains("Important"), "it is left to the hooks");
    assert_eq!(bob.run("b", "message --json").json()["sent"][0]["delivered"], json!([]));
    bob.run("c", "claim task").exits(0).says("Important");
}

#[test]
fn a_name_that_two_teammates_share_is_no_recipient() {
    let (team, server, alice, bob) = pair();
    [&alice, &bob].iter().for_each(|lab| drop(lab.run("job", "intent Working").exits(0)));
    team.member("carol", &server).run("c", "message job Hello").exits(2).says(":job` or `@").says("full id");
}
