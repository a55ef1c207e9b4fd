//! What `init` must not leave about, and what it must not keep quiet about.

use crate::common::{ELBOW, Lab};
use crate::every_client::ALL;
use crate::{CLAUDE, CLAUDE_STATE, USER_CONFIG, round_trip_with, tree};

#[test]
fn files_with_secrets_come_back_byte_for_byte_and_are_never_copied() {
    let json_files = [CLAUDE_STATE, "../home/.cursor/mcp.json", "../home/.gemini/settings.json", ".cursor/mcp.json"];
    for (json, toml) in [
        (r#"{"mcpServers":{"gh":{"env":{"T":"hush-é.hush"}}}}"#, "key = 'hush'"),
        (
            "{\n  \"key\": \"hush\",\n  \"mcpServers\": {},\n  \"projects\": {}\n}\n",
            "a.x = 'hush'\r\nb = 1\na.y = 2\n[mcp_servers] # hush\n[sandbox_workspace_write]\nwritable_roots = ['/x']\n",
        ),
    ] {
        for flags in [ALL.to_owned(), format!("--global {ALL}")] {
            let lab = Lab::new();
            json_files.iter().for_each(|file| lab.write(file, json));
            lab.write(USER_CONFIG, toml);
            let holders = || lab.sh("grep -rl hush .. | sort");
            let before = holders();
            round_trip_with(&lab, &flags, |_| assert_eq!(holders(), before));
        }
    }
}

#[test]
fn an_edit_to_a_file_whose_layout_is_recorded_stays() {
    for key in ["b", "much longer", ""] {
        let lab = Lab::new();
        lab.write(CLAUDE_STATE, r#"{"key":"a","mcpServers":{}}"#);
        lab.elbow("init --global --client claude").exits(0);
        lab.write(CLAUDE_STATE, lab.read(CLAUDE_STATE).replace(r#""a""#, &format!("{key:?}")));
        lab.elbow("deinit --global").exits(0);
        assert_eq!(crate::settings(&lab, CLAUDE_STATE)["key"], key);
    }
}

#[test]
fn a_record_that_holds_the_whole_file_is_read() {
    let (lab, original) = (Lab::new(), r#"{"model":"m"}"#);
    lab.write(CLAUDE, original);
    lab.elbow("init --client claude").exits(0);
    let record = serde_json::json!({"files": {lab.repo.join(CLAUDE).to_str().unwrap(): original}, "empty_folders": []});
    lab.write(".git/elbow/originals.json", record.to_string());
    lab.elbow("deinit").exits(0);
    assert_eq!(lab.read(CLAUDE), original);
}

#[test]
fn an_approval_that_the_user_had_given_stays() {
    let lab = Lab::new();
    lab.write(CLAUDE, r#"{"permissions": {"allow": ["mcp__elbow__claim"]}}"#);
    round_trip_with(&lab, "--client claude", drop);
}

#[test]
fn user_wide_hooks_move_with_their_repository() {
    let lab = Lab::new();
    lab.write(".cursor/hooks.json", "{}");
    lab.sh("git add . && git commit -qm share");
    let before = tree(&lab);
    lab.sh("cp -a . ../old && cd ../old && elbow init --client cursor && cd .. && cp -a old copy && mv old new");
    lab.sh("cd ../new && elbow init --client cursor && cd ../copy && elbow deinit");
    let hooks = lab.read("../home/.cursor/hooks.json");
    assert!(hooks.contains("/new/.git") && !hooks.contains("/old/.git"), "{hooks}");
    lab.sh("cd .. && mv new newer && cd newer && elbow deinit && cd .. && rm -rf newer copy");
    assert_eq!(tree(&lab), before);
}

#[test]
fn init_names_what_switches_its_hooks_off() {
    for (client, file, text) in [
        ("claude", ".claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
        ("gemini", ".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#),
        ("copilot", ".copilot/settings.json", r#"{"disableAllHooks": true}"#),
    ] {
        let lab = Lab::new();
        lab.write(&format!("../home/{file}"), text);
        for flag in ["", "--global"] {
            lab.elbow(&format!("init --client {client} {flag}")).exits(0).says(&format!("{file} sets"));
        }
    }
    let lab = Lab::new();
    lab.elbow("config mode off").exits(0);
    lab.elbow("init").exits(0).says("the mode is off");
}

#[test]
fn init_warns_of_a_binary_that_will_go_and_of_one_that_has_gone() {
    let lab = Lab::new();
    lab.sh("mkdir -p ../_npx/1");
    let cached = lab.repo.join("../_npx/1/elbow");
    std::fs::hard_link(ELBOW, &cached).or_else(|_| std::fs::copy(ELBOW, &cached).map(drop)).unwrap();
    assert!(lab.sh("../_npx/1/elbow init --global --client opencode && rm -r ../_npx").contains("in a cache"));
    let init = lab.elbow("init --client opencode --client cursor").exits(0);
    init.says("Run `elbow init --global --client opencode`").says("Before using opencode or Cursor in a worktree");
}

#[test]
fn a_folder_in_a_home_that_is_a_repository_is_told_to_become_one() {
    let lab = Lab::new();
    lab.try_sh("cd ~ && git init -q && mkdir project && cd project && elbow init").exits(2).says("git init");
}

#[test]
fn init_leaves_entries_that_a_colleague_has_committed() {
    let lab = Lab::new();
    lab.elbow(&format!("init {ALL}")).exits(0);
    lab.sh("git add -f . && git commit -qm share && git clone -q . ../clone");
    assert_eq!(lab.sh(&format!("cd ../clone && elbow init {ALL} >/dev/null && git status --porcelain")), "");
}
