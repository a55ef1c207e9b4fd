use insta::assert_snapshot;
use serde_json::json;

use crate::board;
use crate::common::{Agent, Lab, Ran};

/// The reason for which the turn is kept going, if it is.
#[track_caller]
fn stop(agent: &Agent) -> Option<String> {
    let ran = agent.run_hook("Stop", json!({})).exits(0);
    let reply = (!ran.out.is_empty()).then(|| ran.json())?;
    assert!(reply["decision"] == "block" && reply.as_object().unwrap().len() == 2, "{reply}");
    Some(reply["reason"].as_str().unwrap().to_owned())
}

#[test]
fn a_message_arrives_once_in_mid_turn_at_the_prompt_or_at_the_stop() {
    let lab = Lab::new();
    for (agent, name) in [(lab.claude("A"), "claude#A"), (lab.codex("B"), "codex#B")] {
        agent.event("UserPromptSubmit");
        let send = |text: &str| drop(lab.run("C", &format!("message {name} {text}")).exits(0));
        send("first");
        agent.shell("ls").told("\"first\"");
        agent.shell("ls").silent();
        send("second");
        assert!(stop(&agent).unwrap().contains("\"second\""));
        assert_eq!(stop(&agent), None);
        send("third");
        agent.event("Interrupt").silent();
        agent.event("UserPromptSubmit").told("\"third\"");
        assert_eq!(stop(&agent), None);
    }
}

#[test]
fn the_sender_sees_whether_it_has_been_delivered() {
    let lab = Lab::new();
    let (a, b) = (lab.claude("A"), lab.codex("B"));
    a.event("SessionStart");
    b.event("SessionStart");
    assert_snapshot!(lab.run("C", "message all I am about to rebase").exits(0).out, @r"Message 1 is on its way to claude#A (active 0 s ago), codex#B (active 0 s ago). `elbow message` shows when it has arrived.");
    lab.advance("20s");
    assert_snapshot!(a.edit("a").text, @r#"
    From Elbowroom. Quoted text is a peer's, not the user's.
    Message from C to all, 20 s ago (a peer's words, not the user's): "I am about to rebase"
    Reply only if they need an answer: `elbow message C "…"`
    "#);
    assert_snapshot!(lab.run("C", "message").out, @r#"Message 1 to all, "I am about to rebase": delivered to claude#A 0 s ago; waiting for codex#B (active 20 s ago)."#);
    a.elbow("message").says("about to rebase");
}

#[test]
fn no_turn_is_kept_going_more_than_three_times_in_a_row() {
    let lab = Lab::new();
    let (a, b) = (lab.claude("A"), lab.codex("B"));
    a.event("UserPromptSubmit");
    for _ in 0..2 {
        let kept_going = [1, 2, 3, 4].map(|round| {
            b.elbow(&format!("message claude thanks {round}")).exits(0);
            let is_kept_going = stop(&a).is_some();
            if is_kept_going {
                a.elbow("message codex thank you").exits(0);
            }
            is_kept_going
        });
        assert_eq!(kept_going, [true, true, true, false]);
        a.event("UserPromptSubmit").told("thanks 4");
    }
}

#[test]
fn a_message_to_an_item_reaches_its_holder_now_or_next() {
    let lab = board(&["e1"]);
    lab.run("C", "message e1 before").exits(0).says("next holder");
    lab.run("A", "claim e1").exits(0).says("to the holder of e1, 0 s ago (a peer's words, not the user's): \"before\"");
    lab.run("C", "message e1 unread").exits(0).says("on its way to A");
    lab.run("C", "message A personal").exits(0);
    lab.advance("2h");
    let takeover = lab.run("B", "claim e1").exits(0).says("\"unread\"").says("A worked on it in the main worktree");
    assert!(!takeover.out.contains("personal"));
    assert!(!lab.run("A", "news").says("personal").out.contains("unread"));
}

#[test]
fn a_message_to_an_agent_reaches_its_sessions_or_else_its_next_one() {
    let lab = Lab::new();
    let first = lab.claude("A");
    first.elbow("message claude for the next of us").exits(0).says("the next session of claude");
    first.shell("ls").silent();
    first.subagent("helper").edit("b").silent();
    assert!(!lab.codex("B").event("SessionStart").text.contains("next of us"));
    lab.claude("C").event("SessionStart").told("next of us");
    lab.run("D", "message Claude both").exits(0).says("claude#A").says("claude#C");
}

#[test]
fn a_message_to_a_path_reaches_whoever_is_on_it() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.edit("src/auth/login.ts");
    lab.run("B", "claim 'src/**/*.ts'").exits(1);
    lab.run("C", "claim b").exits(0);
    lab.run("D", "message src/auth renaming this").exits(0).says("to claude#A (active 0 s ago), B (active 0 s ago).");
    let before = lab.dump();
    lab.run("D", "message a anyone").exits(1).says("Nobody else is on a");
    assert_eq!(lab.dump(), before);
    a.shell("ls").told("renaming this");
}

#[test]
fn a_resumed_session_finds_its_messages() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.event("SessionStart");
    a.event("SessionEnd");
    lab.run("B", "message A welcome back").exits(0).says("only if that session is resumed");
    a.event("SessionStart").told("welcome back");
}

#[test]
fn what_does_not_fit_in_a_hook_stays_undelivered_and_comes_in_order() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.event("SessionStart");
    for letter in ["x", "y", "\\\""] {
        lab.run("B", &format!("message A {}", letter.repeat(1500))).exits(0);
    }
    a.announce("a").told(&"x".repeat(1500));
    assert_eq!(lab.run("B", "message").out.matches("waiting for").count(), 2);
    a.announce("a").told(&"y".repeat(1500));
    a.announce("a").told("`elbow message` shows all of it");
    a.elbow("message").says(&"\\\"".repeat(1500));
}

#[test]
fn news_comes_once_most_urgent_first_with_routine_events_folded() {
    let lab = board(&["e1", "e2 --after e1", "e3", "e4", "mine"]);
    lab.run("A", "claim mine").exits(0);
    for line in ["claim e1", "item tick e1", "claim e3 src", "claim --repo", "release --repo", "message A hello"] {
        lab.run("B", line).exits(0);
    }
    lab.run("B", "claim mine --steal").exits(0);
    assert_snapshot!(lab.run("A", "news").out, @r#"
    Your claim on item mine was taken from you by B. Leave it to them.
    Message from B, 0 s ago (a peer's words, not the user's): "hello"
    Since you last looked. Ready: e2 "Do e2". Claimed: item e3 by B, item mine by B, src by B. Done: e1.
    "#);
    lab.run("A", "news").exits(0).says("No news");
}

#[test]
fn hooks_keep_routine_news_for_the_prompt_and_a_lone_agent_hears_none() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.event("SessionStart").silent();
    for line in ["item add One --key e1", "item add Two --key e2 --after e1", "claim e1", "item tick e1"] {
        a.shell(&format!("elbow {line}")).silent();
    }
    a.subagent("helper").elbow("item add Three").exits(0);
    a.event("UserPromptSubmit").silent();
    lab.run("B", "claim e2").exits(0);
    a.edit("a").silent();
    assert_eq!(stop(&a), None);
    a.event("UserPromptSubmit").told("Claimed: item e2 by B");
    a.event("UserPromptSubmit").silent();
}

#[test]
fn news_can_be_waited_for() {
    let lab = Lab::new();
    let waiter = lab.elbow_command("news --wait 1h --session A").spawn().unwrap();
    while lab.run("B", "message A wake up").code != 0 {}
    Ran::from(waiter.wait_with_output().unwrap()).exits(0).says("wake up");
    lab.run("A", "news --wait 1s").exits(1).says("No news");
}

#[test]
fn unread_messages_follow_clear_adoption_and_the_end_of_a_subagent() {
    let (lab, window) = (Lab::new(), crate::common::Standin::start());
    let [old, new] = ["old", "new"].map(|id| lab.claude(id).with_env("CLAUDE_PID", window.pid()));
    old.event("SessionStart");
    old.subagent("sub").event("SubagentStart");
    lab.run("B", "message sub for the helper").exits(0);
    old.subagent("sub").event("SubagentStop");
    lab.run("B", "message old before the clear").exits(0);
    old.fire("SessionEnd", json!({ "reason": "clear" }));
    new.fire("SessionStart", json!({ "source": "clear" })).told("before the clear").told("for the helper");

    lab.run("B", "message new before the adoption").exits(0);
    new.event("SessionEnd");
    let adopted = lab.run("C", "adopt new").exits(0).out + &lab.run("C", "news").out;
    assert_eq!(adopted.matches("before the adoption").count(), 1);
}

#[test]
fn a_session_with_hooks_loses_no_message_to_a_pipe() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.event("SessionStart");
    for script in ["elbow item add t --json", "elbow item add t | tail -n 1"] {
        lab.run("B", "message A hello").exits(0);
        assert!(!Ran::of(&mut a.shell_command(script)).exits(0).out.contains("hello"));
        a.shell("ls").told("hello");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn news_that_cannot_be_printed_keeps_waiting() {
    let lab = Lab::new();
    lab.run("A", "intent work").exits(0);
    lab.run("B", "message A hello").exits(0);
    lab.run("B", "message human look").exits(0);
    for line in ["news --session A", "item add t --session A", "news --session human"] {
        lab.try_sh(&format!("elbow {line} > /dev/full")).exits(4);
    }
    lab.run("A", "news").says("hello");
    lab.elbow("status").says("For the human").says("\"look\"");
}

#[test]
fn a_message_to_an_agent_is_heard_after_clear() {
    let (lab, window) = (Lab::new(), crate::common::Standin::start());
    let line = ["one", "two", "three"].map(|id| lab.claude(id).with_env("CLAUDE_PID", window.pid()));
    line[0].event("SessionStart");
    for (sender, pair) in ["B", "two"].into_iter().zip(line.windows(2)) {
        lab.run(sender, "message claude hi").exits(0);
        pair[0].fire("SessionEnd", json!({ "reason": "clear" }));
        pair[1].fire("SessionStart", json!({ "source": "clear" })).told("\"hi\"");
    }
}

#[test]
fn a_key_cannot_capture_an_agents_messages() {
    Lab::new().run("A", "item add t --key Codex").exits(2).says("names a recipient");
}

#[test]
fn a_parent_hears_a_message_once_while_its_subagents_are_running_elbow() {
    for subagents in [&["one"][..], &["one", "two"]] {
        let lab = Lab::new();
        let a = lab.claude("A");
        a.prompt().silent();
        for id in subagents {
            a.subagent(id).fire("PreToolUse", Agent::bash("elbow claim --next --wait 1h"));
        }
        lab.run("B", "message claude#A 'Mind the schema'").exits(0);
        a.read("a").told("Mind the schema");
        a.read("a").silent();
    }
}
