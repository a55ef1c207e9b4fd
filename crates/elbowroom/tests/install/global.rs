//! `init --global`.

use serde_json::json;

use crate::common::{Lab, Ran, Server};
use crate::every_client::{ALL, HOOKS, command_in, fire_before_edit};
use crate::{round_trip_with, settings, tree};

fn init(lab: &Lab) -> Ran {
    lab.elbow(&format!("init --global {ALL}")).exits(0)
}

fn offers_tools(lab: &Lab, dir: &str) -> bool {
    let mut command = lab.elbow_command("mcp --global");
    let mut server = Server::start(command.current_dir(lab.repo.join(dir)), "tests");
    server.ask("tools/list", json!({}))["result"]["tools"].as_array().is_some_and(|tools| !tools.is_empty())
}

#[test]
fn it_writes_only_the_users_settings_and_needs_no_repository() {
    let lab = Lab::empty();
    let before = tree(&lab);
    lab.elbow(&format!("init --global --dry-run {ALL}")).exits(0).says("Would create");
    assert_eq!(tree(&lab), before);
    round_trip_with(&lab, &format!("--global {ALL}"), |init| {
        insta::assert_snapshot!(init.out.replace(lab.home.to_str().unwrap(), "~").split("\n\n").next().unwrap(), @r"
        Created ~/.claude/settings.json (MCP approvals, hooks)
        Created ~/.claude.json (MCP server)
        Created ~/.codex/config.toml (MCP server)
        Created ~/.codex/hooks.json (hooks)
        Created ~/.config/opencode/plugins/elbowroom.ts (plugin)
        Created ~/.copilot/hooks/elbowroom.json (hooks)
        Created ~/.copilot/mcp-config.json (MCP server)
        Created ~/.cursor/hooks.json (hooks)
        Created ~/.cursor/mcp.json (MCP server)
        Created ~/.gemini/settings.json (MCP server, hooks)
        ");
        assert_eq!(settings(&lab, "../home/.claude.json")["mcpServers"]["elbow"]["args"], json!(["mcp", "--global"]));
        assert_eq!(lab.sh("ls -A; stat -c %a ~/.claude.json"), "600\n");
    });
}

#[test]
fn it_and_a_projects_install_come_and_go_independently() {
    let lab = Lab::new();
    // With this tracked, the project's hooks are in the user's file too.
    lab.write(HOOKS[0].1, "{}");
    lab.sh("git add . && git commit -qm share");
    init(&lab);
    round_trip_with(&lab, ALL, drop);
    lab.elbow("deinit --global").exits(0);
    lab.elbow(&format!("init {ALL}")).exits(0);
    round_trip_with(&lab, &format!("--global {ALL}"), drop);
}

#[test]
fn it_stays_out_of_a_repository_where_the_mode_is_off() {
    let lab = Lab::new();
    init(&lab);
    assert!(offers_tools(&lab, "src"));
    lab.elbow("config mode off").exits(0);
    let before = lab.dump();
    for (client, _, user) in HOOKS {
        fire_before_edit(&lab, client, &command_in(&lab, user, client), ".");
    }
    assert!(!offers_tools(&lab, "src"));
    assert_eq!(lab.dump(), before);
}

#[test]
fn it_stays_out_of_a_home_that_is_a_repository_but_not_of_those_inside_it() {
    let lab = Lab::new();
    init(&lab);
    assert!(!offers_tools(&lab, "../home"));
    lab.sh("cd ~ && git init -q && mkdir notes && git init -q project");
    for (client, _, user) in HOOKS {
        lab.advance("1h");
        for dir in ["../home", "../home/notes", "../home/project"] {
            fire_before_edit(&lab, client, &command_in(&lab, user, client), dir);
        }
    }
    Ran::with_input(lab.elbow_command("hook claude --global").current_dir(&lab.home), "nonsense").exits(0);
    assert!(!offers_tools(&lab, "../home/notes") && offers_tools(&lab, "../home/project"));
    assert!(!lab.home.join(".git/elbow").exists());
    assert_eq!(lab.try_sh("cd ~/project && elbow owners --json").rows("claims", &["subject"]), ["a.txt"]);
}
