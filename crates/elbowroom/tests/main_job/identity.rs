use serde_json::json;

use crate::common::{Agent, Heard, Lab, Ran, Standin};

#[test]
fn shell_and_hook_are_one_session_and_two_conversations_are_two() {
    for client in [Lab::claude, Lab::codex] {
        let lab = Lab::new();
        Ran::of(&mut client(&lab, "one").shell_command("elbow claim src")).exits(0);
        client(&lab, "one").edit("src/a.mjs").silent();
        client(&lab, "two").edit("src/a.mjs").told("#one");
        lab.elbow("release src --session one").exits(0).says("Released src");
    }
}

#[test]
fn a_session_answers_to_its_id_its_name_and_its_handle() {
    let lab = Lab::new();
    let id = "3f9a2c71-0931-4595-81f6-5c6847eaefbb";
    lab.claude(id).event("SessionStart").silent();
    for name in [id, "claude#3f9a2c71", "3f9a2c71"] {
        assert_eq!(lab.run(name, "intent x --json").json()["session"], id);
    }
}

#[test]
fn with_no_identity_reads_work_and_writes_say_what_to_set() {
    let lab = Lab::new();
    for read in ["status", "owners", "check a", "preflight --staged", "activity", "integrity", "config", "gc"] {
        lab.elbow(read).exits(0);
        lab.run("A", read).exits(0);
    }
    for write in ["claim a", "release --all", "intent x", "log edit a", "done"] {
        lab.elbow(write).exits(2).says("--session NAME");
    }
    assert!(!lab.store().exists());
}

#[test]
fn a_terminal_is_a_session() {
    use rustix::pty;
    let lab = Lab::new();
    let open_terminal = || {
        let terminal = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&terminal).and_then(|()| pty::unlockpt(&terminal)).unwrap();
        let name = pty::ptsname(&terminal, Vec::new()).unwrap().into_string().unwrap();
        // A session leader that opens a terminal makes it its own.
        let ran = lab.try_sh(&format!("exec 3<>{name}; elbow claim --repo && elbow claim --repo; exit"));
        (terminal, ran)
    };
    let (_first, ran) = open_terminal();
    ran.exits(0);
    open_terminal().1.exits(1).says("human#");
}

#[test]
fn two_clients_variables_are_ambiguous_until_a_pre_tool_record_decides() {
    let lab = Lab::new();
    let inner = lab.codex("inner").with_env("CLAUDE_CODE_SESSION_ID", "outer");
    Ran::of(&mut inner.shell_command("elbow claim src")).exits(2).says("`claude#outer` or `codex#inner`");
    Ran::of(&mut inner.shell_command("elbow check src")).exits(0);
    inner.elbow("claim src").exits(0);
    assert_eq!(lab.claims(), ["area src inner"]);
}

#[test]
fn a_pre_tool_record_never_takes_a_strangers_command_or_stores_a_secret() {
    let lab = Lab::new();
    let command = "for f in a; do TOKEN=hunter2 elbow claim src --reason hunter2; done";
    lab.claude("A").fire("PreToolUse", Agent::bash(command)).silent();
    lab.elbow("done").exits(2);
    assert!(!lab.dump().contains("hunter2"));
    lab.elbow("claim src --reason hunter2").exits(0);
    assert_eq!(lab.claims(), ["area src A"]);
}

#[test]
fn sibling_subagents_conflict_and_neither_conflicts_with_the_parent() {
    let lab = Lab::new();
    for parent in [lab.claude("P"), lab.codex("Q")] {
        let (one, two) = (parent.subagent("one"), parent.subagent("two"));
        parent.elbow("claim --file a").exits(0);
        one.event("SubagentStart").silent();
        one.edit("a").silent();
        two.edit("a").told("#one");
        parent.edit("a").silent();

        one.elbow("claim --resource db").exits(0);
        two.elbow("claim --resource db").exits(1).says("#one");
        one.event("SubagentStop").silent();
        parent.subagent("never-started").event("SubagentStop").silent();
        parent.event("SubagentStop").silent();
        assert_eq!(lab.claims().len(), 1, "only the parent's claim is left");
        two.elbow("claim --resource db").exits(0);
        parent.event("SessionEnd").silent();
        assert_eq!(lab.tier("."), "clear");
        assert!(lab.claims().is_empty());
    }
}

#[test]
fn subagents_in_the_shell_at_once_are_told_apart_by_their_commands() {
    let lab = Lab::new();
    let [one, two, three] = ["one", "two", "three"].map(|id| lab.claude("P").subagent(id));
    let announce = |agent: &Agent, command: &str| agent.fire("PreToolUse", Agent::bash(command));
    announce(&one, "cd src && elbow claim 'auth/**'").silent();
    announce(&two, "elbow claim --repo");
    Ran::of(&mut one.shell_command("cd src && elbow claim 'auth/**'")).exits(0);
    assert_eq!(lab.claims(), ["area src/auth/** P/one"]);

    announce(&three, "elbow claim --repo").told("--session claude#three");
    Ran::of(&mut three.shell_command("elbow claim --repo")).exits(2).says("--session");
    Ran::of(&mut three.shell_command("elbow claim --repo --session claude#three")).exits(0);
}

#[test]
fn a_stopped_subagents_edits_pass_to_its_parent() {
    let lab = Lab::new();
    let child = lab.claude("P").subagent("one");
    child.edit("a").silent();
    child.event("SubagentStop").silent();
    assert_eq!(lab.elbow("check a --json").rows("overlaps", &["tier", "session"]), ["soft P"]);
}

#[test]
fn clients_started_under_a_session_are_its_children() {
    let lab = Lab::new();
    lab.run("lead", "claim src").exits(0);
    lab.claude("A").with_env("ELBOW_SESSION", "lead").edit("src/a.mjs").silent();
    let heard = lab.codex("B").with_env("ELBOW_SESSION", "lead").edit("src/a.mjs").told("claude#A");
    assert!(!heard.text.contains("lead"));
    lab.run("lead", "check src").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn under_codexs_daemon_another_terminals_variables_are_ignored() {
    use std::os::unix::process::CommandExt;
    let lab = Lab::new();
    lab.run("lead", "claim src").exits(0);
    let b = lab.codex("B").with_env("ELBOW_SESSION", "lead");
    // A shell under Codex's name stands for the daemon, which outlives the hook.
    let mut daemon = lab.command("bash");
    daemon.arg0("codex").args(["-c", "elbow hook codex; elbow claim --repo >&2", "app-server"]);
    daemon.envs([("ELBOW_SESSION", "lead"), ("ELBOW_MODE", "off"), ("CODEX_THREAD_ID", "B")]);
    let ran = Ran::with_input(&mut daemon, b.payload("PreToolUse", b.edit_call("src/a.mjs")).to_string());
    Heard::from(Ran { err: String::new(), ..ran }).told("claimed by lead");
    let owners = lab.elbow("owners --stale --json").rows("claims", &["kind", "session", "lapse"]);
    assert!(owners.contains(&"repo B session_ended".to_owned()), "{owners:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_client_that_crashes_in_mid_turn_is_no_peer_if_its_process_was_known() {
    use std::os::unix::process::CommandExt;
    for (program, is_known) in [("codex", true), ("unheard-of", false)] {
        let lab = Lab::new();
        let crashed = lab.codex("A");
        crashed.edit("a").silent();
        let mut client = lab.command("bash");
        client.arg0(program).args(["-c", "sh -c 'exec elbow hook codex'; kill -9 $$"]);
        Ran::with_input(&mut client, crashed.payload("PreToolUse", crashed.edit_call("b")).to_string());
        lab.advance("1m");
        assert_eq!(lab.codex("B").shell("git commit -am all").denied, !is_known, "{program}");
    }
}

#[test]
fn a_killed_clients_claims_are_free_at_the_next_look_and_stay_lost() {
    let lab = Lab::new();
    let process = Standin::start();
    let a = lab.claude("A").with_env("CLAUDE_PID", process.pid());
    a.elbow("claim --repo src --ttl 1d").exits(0);
    a.subagent("one").edit("a").silent();
    assert_eq!(lab.claims().len(), 3);
    drop(process);
    assert!(lab.claims().is_empty());
    lab.run("B", "check .").exits(0);

    let resumed = Standin::start();
    let a = lab.claude("A").with_env("CLAUDE_PID", resumed.pid());
    a.event("SessionStart").told("Your claim on the repo marker ended").says("Your claim on src ended");
    assert!(lab.claims().is_empty());
}

#[test]
fn a_pid_inherited_from_another_conversation_proves_nothing() {
    let lab = Lab::new();
    let outer = Standin::start();
    lab.claude("A").with_env("CLAUDE_PID", outer.pid()).with_env("CLAUDE_CODE_SESSION_ID", "outer").edit("a").silent();
    drop(outer);
    assert_eq!(lab.claims(), ["file a A"]);
}

#[test]
fn a_hooked_sessions_claim_lasts_until_it_goes_quiet_and_stays_lapsed() {
    let lab = Lab::new();
    let a = lab.claude("A");
    a.elbow("claim src").exits(0);
    a.elbow("claim --resource db --ttl 5h").exits(0);
    for _ in 0..3 {
        lab.advance("29m");
        a.event("UserPromptSubmit").silent();
    }
    assert_eq!(lab.tier("src"), "hard");
    lab.advance("30m");
    assert_eq!(lab.tier("src"), "stale");
    a.event("UserPromptSubmit").told("Your claim on src lapsed while you were quiet");
    assert_eq!(lab.claims(), ["resource db A"]);
}

#[test]
fn a_long_command_keeps_its_sessions_claims_for_two_hours_at_most() {
    for as_subagent in [false, true] {
        let lab = Lab::new();
        let a = lab.codex("A");
        a.elbow("claim src").exits(0);
        let runner = if as_subagent { a.subagent("one") } else { a };
        runner.fire("PreToolUse", Agent::bash("elbow check a; make test")).silent();
        Ran::of(&mut runner.shell_command("elbow check a")).exits(0);
        lab.advance("40m");
        assert_eq!(lab.tier("src"), "hard");
        lab.advance("80m");
        assert_eq!(lab.tier("src"), "stale");
    }
}

#[test]
fn check_is_a_heartbeat_unless_told_not_to_be() {
    for (flag, tier) in [("", "hard"), ("--no-touch", "stale")] {
        let lab = Lab::new();
        lab.claude("A").elbow("claim src").exits(0);
        lab.advance("20m");
        lab.run("A", &format!("check a {flag}")).exits(0);
        lab.advance("20m");
        assert_eq!(lab.tier("src"), tier);
    }
}

#[test]
fn after_clear_the_new_conversation_is_not_warned_about_itself() {
    let lab = Lab::new();
    let window = Standin::start();
    let [old, new] = ["old", "new"].map(|id| lab.claude(id).with_env("CLAUDE_PID", window.pid()));
    old.edit("src/a.mjs").silent();
    old.fire("SessionEnd", json!({ "reason": "clear" })).silent();
    new.fire("SessionStart", json!({ "source": "clear" })).silent();
    new.elbow("claim src").exits(0);
    new.edit("src/a.mjs").silent();
}

#[test]
fn a_session_that_is_long_over_keeps_its_name_its_work_and_its_messages() {
    let lab = Lab::new();
    let id = "3f9a2c71-0931-4595-81f6-5c6847eaefbb";
    let a = lab.claude(id);
    a.prompt();
    a.replace("a", "one", "first");
    a.subagent("a1715850e3767d530").event("SubagentStart");
    a.event("SessionEnd");
    lab.advance("2h");
    lab.elbow("gc").exits(0);
    let rows = || lab.database().query_row("SELECT count(*) FROM sessions WHERE id = ?1", [id], |row| row.get(0));
    assert_eq!(rows(), Ok(0));

    lab.elbow("changes").says("claude#3f9a2c71");
    for name in [id, "claude#3f9a2c71", "3f9a2c71"] {
        assert_eq!(lab.run(name, "status --json").json()["you"], id);
    }
    assert_eq!(lab.run("a1715850e3767d530", "status --json").json()["you"], format!("{id}/a1715850e3767d530"));
    lab.run("B", "message claude#3f9a2c71 'Welcome back'").exits(0);
    a.event("SessionStart").told("Welcome back");

    // The record of its earlier life runs out, and takes nothing of the present one along.
    for _ in 0..5 {
        lab.advance("6d");
        lab.run(id, "claim --repo --ttl 7d").exits(0);
    }
    lab.advance("1h");
    lab.elbow("gc").exits(0);
    assert_eq!((rows(), lab.claims().len()), (Ok(1), 1));
    lab.advance("31d");
    lab.elbow("gc").exits(0);
    lab.run("B", "undo --all --of claude#3f9a2c71").exits(0).says("Took back");
    lab.elbow("gc").exits(0).says("1 old session");
    assert_eq!(
        lab.database().query_row("SELECT count(*) FROM memos WHERE topic LIKE 'past%'", [], |row| row.get(0)),
        Ok(0)
    );
}

#[test]
fn a_name_that_a_past_session_shares_is_ambiguous() {
    let lab = Lab::new();
    let [first, second] = ["0931", "77c1"].map(|part| lab.claude(&format!("3f9a2c71-{part}-4595-81f6-5c6847eaefbb")));
    first.prompt();
    first.event("SessionEnd");
    lab.advance("2h");
    lab.elbow("gc").exits(0);
    second.prompt();
    lab.elbow("changes --of claude#3f9a2c71").exits(2).says("3f9a2c71-0931").says("full id");
}

#[test]
fn a_window_that_is_open_is_not_past_however_long_it_is_idle() {
    let (lab, window) = (Lab::new(), Standin::start());
    let within = |id| lab.claude(id).with_env("CLAUDE_PID", window.pid());
    within("A").replace("a", "one", "first");
    lab.advance("8d");
    lab.elbow("gc").exits(0);
    within("B").fire("SessionStart", serde_json::json!({ "source": "clear" }));
    assert_eq!(lab.run("B", "changes --mine --json").rows("changes", &["path"]), ["a"]);
}
