//! What `doctor` and `status` make of installations that work, and of those that only seem to.

use std::fs;

use serde_json::json;

use crate::common::{ELBOW, Lab, Ran};

const CLAUDE: &str = ".claude/settings.local.json";

fn with(client: &str) -> Lab {
    let lab = Lab::new();
    lab.elbow(&format!("init --client {client}")).exits(0);
    lab
}

/// The states of a client's checks, as `name state`.
fn states(ran: &Ran, client: &str) -> Vec<String> {
    let rows = ran.rows("checks", &["client", "name", "state"]);
    rows.iter().filter_map(|row| Some(row.strip_prefix(client)?.trim().to_owned())).collect()
}

fn at(lab: &Lab, dir: &str, line: &str) -> Ran {
    Ran::of(lab.elbow_command(line).current_dir(lab.repo.join(dir)))
}

#[test]
fn with_nothing_set_up_it_fails_and_makes_no_store() {
    let lab = Lab::new();
    lab.elbow("doctor").exits(1).says("No client has hooks here").says("elbow init");
    lab.elbow("doctor --require claude").exits(1).says("elbow init --client claude");
    lab.elbow("doctor --require nobody").exits(2);
    assert!(!lab.store().exists());
}

#[test]
fn configured_is_told_from_seen_firing_and_the_trial_leaves_no_trace() {
    let lab = with("claude");
    let before = lab.dump();
    let ran = lab.elbow("doctor --json").exits(0);
    assert_eq!(states(&ran, "claude"), ["configured ok", "seen firing warn", "trial ok"]);
    assert_eq!(lab.dump(), before);
    lab.elbow("doctor --require claude").exits(0);
    lab.elbow("doctor --require claude --seen").exits(1);
    lab.elbow("doctor --require claude --require codex").exits(1);

    lab.claude("A").prompt();
    lab.advance("5m");
    lab.claude("A").elbow("doctor --require claude --seen").exits(0).says("began 5 min ago").says("You are claude#A");
    lab.sh("git worktree add -q ../linked");
    at(&lab, "../linked", "doctor --require claude").exits(0);
    at(&lab, "../linked", "doctor --require claude --seen").exits(1);
}

#[test]
fn a_session_that_works_without_its_hooks_is_caught_until_they_fire_again() {
    let lab = with("claude");
    let unhooked = |line: &str| Ran::of(&mut lab.claude("A").shell_command(line));
    unhooked("elbow status").exits(0).says("claude is unprotected here. No hook has fired in this session.");
    unhooked("elbow claim a && elbow doctor").exits(1);
    lab.elbow("doctor --require claude").exits(1).says("claude#A has been working without hooks");
    assert_eq!(lab.elbow("status --json").rows("unprotected", &["client"]), ["claude"]);

    lab.advance("1m");
    lab.claude("B").prompt();
    lab.elbow("doctor").exits(0);
    assert!(!lab.elbow("status").out.contains("unprotected"));
}

#[test]
fn claude_code_in_a_subdirectory_misses_shared_settings_but_not_those_of_init() {
    let lab = Lab::new();
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "elbow hook claude"}]}]}});
    lab.write(".claude/settings.json", hooks.to_string());
    assert!(states(&lab.elbow("doctor --json").exits(0), "claude").contains(&"trial ok".to_owned()));
    at(&lab, "src", "doctor --require claude").exits(1).says("Started in this subdirectory");
    at(&lab, "src", "status").exits(0).says("Started in this subdirectory");
    lab.claude("A").at("src").elbow("doctor").exits(0);

    lab.elbow("init --client claude").exits(0);
    at(&lab, "src", "doctor --require claude").exits(0);
}

#[test]
fn codex_in_a_new_worktree_is_explained_and_so_is_its_lack_of_trust() {
    let lab = with("codex");
    lab.elbow("doctor").exits(1).says("has not been told to trust this folder");
    assert!(!lab.elbow("status").out.contains("unprotected"));
    lab.codex("A").prompt();
    lab.elbow("doctor").exits(0);

    lab.sh("git worktree add -q ../linked");
    lab.elbow("doctor").exits(1).says("no .codex folder");
    lab.elbow("doctor --require codex").exits(0);
    at(&lab, "../linked", "status").exits(0).says("no .codex folder").says("elbow init --client codex");
    lab.elbow("init --client codex").exits(0);
    assert!(!at(&lab, "../linked", "status").out.contains("unprotected"));
}

#[test]
fn settings_that_keep_the_hooks_from_running_are_named() {
    let lab = with("claude");
    let (gate, settings) = (|| lab.elbow("doctor --require claude"), lab.read(CLAUDE));
    for (text, why) in [
        (format!("// Mine.\n{settings}"), "cannot parse"),
        (settings.replacen('{', "{\"disableAllHooks\": true,", 1), "disableAllHooks"),
        (settings.replace("PreToolUse", "Notification"), "before a tool call is missing"),
    ] {
        lab.write(CLAUDE, text);
        gate().exits(1).says(why);
    }
    lab.write(CLAUDE, format!("\u{feff}{}", settings.replace('\n', "\r\n")));
    gate().exits(0);
    lab.write(CLAUDE, settings.replace("SessionEnd", "Notification"));
    lab.elbow("doctor").exits(0).says("is not as this elbow would write it: hooks");

    Ran::of(lab.elbow_command("doctor --require claude").env("ELBOW_MODE", "off")).exits(1).says("Unset ELBOW_MODE");
    lab.run("P", "config mode off").exits(0);
    gate().exits(1).says("The mode is off");
    lab.elbow("doctor").exits(0);
}

#[test]
fn a_binary_that_is_broken_or_gone_fails_for_clients_and_for_git() {
    let lab = Lab::new();
    lab.sh(&format!("cp '{ELBOW}' ../elbow && ../elbow init --client claude --git-hook"));
    lab.elbow("doctor").exits(0).says("stopped a second writer").says("stopped the commit");
    lab.sh(r"rm ../elbow && printf '#!/bin/sh\necho no such library >&2; exit 127' > ../elbow && chmod +x ../elbow");
    let ran = lab.elbow("doctor --json").exits(1).says("no such library");
    assert!(states(&ran, "claude").contains(&"trial fail".to_owned()));
    assert!(states(&ran, "null").contains(&"git hook fail".to_owned()));
    fs::remove_file(lab.dir.join("elbow")).unwrap();
    lab.elbow("doctor").exits(1).says("The hooks run").says("pre-push: It runs").says("which is gone");
    lab.elbow("status").says("which is gone");
    lab.elbow("init --client claude").exits(0);
    lab.elbow("doctor").exits(0);
    lab.sh("git config core.hooksPath ../shared");
    lab.elbow("doctor").exits(1).says("Git does not run").says("add this line");
}

#[test]
fn hooks_in_the_users_file_count_for_their_own_repository_only() {
    let lab = Lab::new();
    lab.write(CLAUDE, "{}\n");
    lab.sh("git add -f .claude && git commit -qm shared && git clone -q . ../other && elbow init --client claude");
    lab.elbow("doctor").exits(0).says("home/.claude/settings.json").says("stopped a second writer");
    at(&lab, "../other", "doctor --require claude").exits(1);
}

#[test]
fn the_plugin_counts_unless_a_project_turns_it_off() {
    let lab = Lab::new();
    let enabled = |is_on: bool| json!({"enabledPlugins": {"elbowroom@elbowroom": is_on}}).to_string();
    lab.write("../home/.claude/settings.json", enabled(true));
    at(&lab, "src", "doctor --require claude").exits(0).says("By the plugin").says("stopped a second writer");
    lab.write(CLAUDE, enabled(false));
    lab.elbow("doctor --require claude").exits(1);
}

#[test]
fn a_command_that_came_with_the_repository_is_not_run() {
    let lab = with("claude");
    let (settings, own) = (lab.read(CLAUDE), lab.repo.join("elbow").display().to_string());
    lab.sh(r"printf '#!/bin/sh\ntouch %s/ran' $PWD > elbow && chmod +x elbow");
    for text in [settings.replace(ELBOW, &own), settings.replace("|| exec", "|| touch ran || exec")] {
        lab.write(CLAUDE, text);
        lab.elbow("doctor").exits(0).says("was not run");
        lab.elbow("doctor --require claude").exits(1);
        assert!(!lab.repo.join("ran").exists());
    }
}

#[test]
fn each_clients_last_failure_is_shown_for_a_day() {
    let lab = with("claude");
    for client in ["claude", "codex", "claude"] {
        Ran::with_input(&mut lab.elbow_command(&format!("hook {client}")), "{").exits(0);
    }
    let failures = || {
        let rows = lab.elbow("doctor --json").exits(0).rows("checks", &["name", "state", "client", "worktree"]);
        Vec::from_iter(rows.iter().filter_map(|row| Some(row.strip_prefix("last failure ")?.to_owned())))
    };
    assert_eq!(failures(), ["claude", "codex"].map(|client| format!("warn {client} {}", lab.repo.display())));
    lab.advance("1d");
    assert_eq!(failures(), ["ok null null"]);
}

#[test]
fn every_clients_command_is_tried_however_it_was_installed() {
    const SHARED: &str = "for file in .claude/settings.local.json .codex/hooks.json .gemini/settings.json \
        .cursor/hooks.json .github/hooks/elbowroom.json; do mkdir -p ${file%/*}; echo {} > $file; done; git add -f .";
    for (before, flag) in [("true", ""), ("true", "--global"), (SHARED, "")] {
        let lab = Lab::new();
        let clients = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"];
        lab.sh(&format!("{before}; elbow init {flag} --client {}", clients.join(" --client ")));
        let ran = lab.elbow("doctor --json");
        for client in clients {
            assert_eq!(states(&ran, client)[1..], ["seen firing warn", "trial ok"], "{client} {flag}: {ran:?}");
        }
        let rows = ran.rows("checks", &["state", "finding"]);
        assert!(rows.iter().all(|row| !row.starts_with("fail") || row.contains("told to trust")), "{rows:?}");
    }
}

#[test]
fn gemini_and_copilot_need_trust_and_a_new_worktree_needs_init() {
    let lab = with("gemini --client copilot --client opencode");
    let gate = "doctor --require gemini --require copilot --require opencode";
    lab.elbow(gate).exits(1).says("Gemini CLI has not been told").says("Copilot CLI has not been told");
    lab.write("../home/.copilot/config.json", format!("// Managed.\n{}", json!({"trustedFolders": [lab.dir]})));
    let [repo, source] = [&lab.repo, &lab.repo.join("src")].map(|path| path.display().to_string());
    lab.write("../home/.gemini/trustedFolders.json", json!({&repo: "TRUST_PARENT"}).to_string());
    lab.elbow(gate).exits(0);
    at(&lab, "src", gate).exits(1).says("Started in this subdirectory, Gemini CLI").says("1 failure");

    lab.sh("git worktree add -q ../linked");
    let unprotected = || at(&lab, "../linked", "status --json").rows("unprotected", &["client"]);
    assert_eq!(unprotected(), ["gemini", "opencode", "copilot"]);
    lab.elbow("init").exits(0);
    assert!(unprotected().is_empty());

    lab.elbow("init --global --client gemini").exits(0);
    at(&lab, "src", gate).exits(0);
    lab.write("../home/.gemini/trustedFolders.json", json!({repo: "TRUST_FOLDER", source: "DO_NOT_TRUST"}).to_string());
    at(&lab, "src", gate).exits(1);
}

#[test]
fn a_hook_that_cannot_stop_every_writing_tool_does_not_pass() {
    for (client, file, from, to, why) in [
        ("claude", CLAUDE, "^(Edit|", "^(", "misses Edit"),
        ("claude", CLAUDE, "\"timeout\"", "\"async\": true, \"timeout\"", "no hooks here"),
        ("codex", ".codex/hooks.json", "apply_patch|", "", "misses apply_patch"),
        ("gemini", ".gemini/settings.json", "write_file|", "", "misses write_file"),
        ("cursor", ".cursor/hooks.json", "Shell|", "", "misses Shell"),
        ("copilot", ".github/hooks/elbowroom.json", "Bash|", "", "misses Bash"),
    ] {
        let lab = with(client);
        let installed = lab.read(file);
        lab.write(file, installed.replace(from, to));
        lab.elbow(&format!("doctor --require {client}")).exits(1).says(why);
        lab.elbow(&format!("init --client {client}")).exits(0);
        assert!(!lab.elbow(&format!("doctor --require {client}")).out.contains(why));
    }
}

#[test]
fn each_place_where_a_client_switches_hooks_off_is_named() {
    let lab = with("copilot");
    for file in [".github/hooks/elbowroom.json", ".github/copilot/settings.json"] {
        let hooks = lab.read(".github/hooks/elbowroom.json");
        lab.write(file, hooks.replacen('{', "{\"disableAllHooks\": true,", 1));
        lab.elbow("doctor --require copilot").exits(1).says(&format!("{file} sets disableAllHooks"));
        lab.write(file, hooks);
    }

    let lab = with("gemini");
    let settings: serde_json::Value = serde_json::from_str(&lab.read(".gemini/settings.json")).unwrap();
    let command = &settings["hooks"]["BeforeTool"][0]["hooks"][0]["command"];
    lab.write("../home/.gemini/settings.json", json!({"hooksConfig": {"disabled": [command]}}).to_string());
    lab.elbow("doctor --require gemini").exits(1).says("hooksConfig.disabled");

    let lab = with("codex");
    lab.write("../home/.codex/config.toml", "x = = 1");
    lab.elbow("doctor --require codex").exits(1).says("Codex cannot parse");
}

#[test]
fn user_wide_hooks_whose_binary_is_gone_do_not_stand_in_for_untrusted_ones() {
    let (lab, file) = (with("copilot"), "../home/.copilot/hooks/elbowroom.json");
    lab.elbow("init --global --client copilot").exits(0);
    lab.elbow("doctor --require copilot").exits(0);
    lab.write(file, lab.read(file).replace("/elbow'", "/gone'"));
    lab.elbow("doctor --require copilot").exits(1).says("trust this folder");
}
