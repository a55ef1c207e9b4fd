//! `init` and `deinit`, through the real binary. That the clients act on what is written is shown by `tests/clients`.

#[path = "../common/mod.rs"]
mod common;
mod every_client;
mod global;
mod leftovers;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use common::{ELBOW, Lab, Ran};
use insta::assert_snapshot;
use serde_json::{Value, json};

const CLAUDE: &str = ".claude/settings.local.json";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const USER_CONFIG: &str = "../home/.codex/config.toml";
const CLAUDE_STATE: &str = "../home/.claude.json";
const BLOCK: &str = "<!-- elbowroom:begin -->";

/// Every file, link and folder of the lab with its mode and content, apart from the store and git's own data.
fn tree(lab: &Lab) -> BTreeMap<PathBuf, String> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![lab.dir.clone()]);
    while let Some(path) = pending.pop() {
        let metadata = path.symlink_metadata().unwrap();
        let content = if path.ends_with(".git") && metadata.is_dir() {
            pending.extend(Some(path.join("info")).filter(|info| info.exists()));
            String::new()
        } else if metadata.is_dir() {
            let children = fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
            pending.extend(children.filter(|child| !child.ends_with(".elbow")));
            String::new()
        } else if metadata.is_symlink() {
            fs::read_link(&path).unwrap().display().to_string()
        } else {
            fs::read(&path).unwrap().escape_ascii().to_string()
        };
        found.insert(path, format!("{:o} {content}", metadata.permissions().mode()));
    }
    found
}

/// Runs `init` and then `check`, and asserts that a second `init` changes nothing and `deinit` undoes everything.
#[track_caller]
fn round_trip(lab: &Lab, check: impl FnOnce(Ran)) {
    round_trip_with(lab, "", check);
}

#[track_caller]
fn round_trip_with(lab: &Lab, flags: &str, check: impl FnOnce(Ran)) {
    let (before, init) = (tree(lab), format!("init {flags}"));
    let first = lab.elbow(&init).exits(0);
    let installed = tree(lab);
    check(first);
    lab.elbow(&init).exits(0).says("nothing to change");
    assert_eq!(tree(lab), installed);
    lab.elbow(if flags.contains("--global") { "deinit --global" } else { "deinit" }).exits(0);
    assert_eq!(tree(lab), before);
}

fn settings(lab: &Lab, path: &str) -> Value {
    let text = lab.read(path);
    let root = jsonc_parser::cst::CstRootNode::parse(text.trim_start_matches('\u{feff}'), &Default::default());
    root.unwrap().to_serde_value().unwrap()
}

fn commands(lab: &Lab, path: &str, event: &str) -> Vec<String> {
    let groups = settings(lab, path)["hooks"][event].as_array().cloned().unwrap_or_default();
    let handlers = groups.iter().flat_map(|group| group["hooks"].as_array().unwrap());
    handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
}

fn hook_command(client: &str) -> String {
    let binary = Path::new(ELBOW).canonicalize().unwrap().display().to_string().replace('\'', r"'\''");
    format!("test ! -x '{binary}' || exec '{binary}' hook {client}")
}

fn writable_roots(lab: &Lab, path: &str) -> Vec<PathBuf> {
    let config: toml_edit::DocumentMut = lab.read(path).parse().unwrap();
    let roots = config["sandbox_workspace_write"]["writable_roots"].as_array().unwrap();
    roots.iter().map(|root| root.as_str().unwrap().into()).collect()
}

/// Runs a hook command as Claude Code would before an edit of `a` in `dir`.
fn fire(lab: &Lab, command: &str, dir: &Path) {
    let payload = json!({
        "session_id": "A", "cwd": dir, "hook_event_name": "PreToolUse", "tool_use_id": "call",
        "tool_name": "Edit", "tool_input": {"file_path": dir.join("a")},
    });
    let ran = Ran::with_input(lab.command("sh").current_dir(dir).args(["-c", command]), payload.to_string());
    assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str()), (0, "", ""));
}

#[test]
fn a_fresh_repository_is_wired_and_only_the_instructions_show_in_git() {
    let lab = Lab::new();
    round_trip(&lab, |init| {
        assert_snapshot!(init.out.replace(lab.home.to_str().unwrap(), "HOME"), @r"
        Created HOME/.claude.json (MCP server)
        Created .claude/settings.local.json (MCP approvals, hooks, sandbox grant)
        Created .codex/config.toml (MCP server, sandbox grant)
        Created .codex/hooks.json (hooks)
        Updated .git/info/exclude (ignore rules)
        Created AGENTS.md (instructions)
        Created CLAUDE.md (instructions)

        Left for you:
        - No client was found, so this is for Claude Code and Codex. Name any other with --client.
        - Before using Codex in a worktree that you add later, run `elbow init` again.
        - Start `codex` here once, and trust the folder and the hooks when it asks. Until then `codex exec` skips the hooks silently.
        ");
        assert_eq!(lab.sh("git status --porcelain"), "?? AGENTS.md\n?? CLAUDE.md\n");
        assert_eq!(writable_roots(&lab, CODEX_CONFIG), [lab.store()]);
        assert_eq!(settings(&lab, CLAUDE)["sandbox"], json!({"filesystem": {"allowWrite": [lab.store()]}}));
        assert!(!lab.store().join("originals.json").exists());
    });
    assert!(lab.store().join("elbow.db").exists());
    lab.elbow("deinit").exits(0).says("Nothing to remove");
}

#[test]
fn every_event_runs_the_one_command() {
    let lab = Lab::new();
    lab.elbow("init").exits(0);
    let mut listing = String::new();
    for (client, path) in [("claude", CLAUDE), ("codex", CODEX_HOOKS)] {
        let events: BTreeMap<String, Value> = serde_json::from_value(settings(&lab, path)["hooks"].take()).unwrap();
        for (event, groups) in events {
            let mut commands = commands(&lab, path, &event);
            commands.retain(|command| *command != hook_command("wake"));
            if ["CwdChanged", "FileChanged"].contains(&&*event) && commands.is_empty() {
                continue;
            }
            assert_eq!(commands, [hook_command(client)]);
            let (timeout, tools) = (&groups[0]["hooks"][0]["timeout"], groups[0]["matcher"].as_str().unwrap_or("-"));
            listing += &format!("{client} {event} {timeout} {tools}\n");
        }
    }
    assert_snapshot!(listing, @r"
    claude PostToolUse 10 Edit|Write|MultiEdit|NotebookEdit|Bash|Read
    claude PostToolUseFailure 10 Edit|Write|MultiEdit|NotebookEdit|Bash
    claude PreToolUse 10 ^(Edit|Write|MultiEdit|NotebookEdit|Bash|mcp__elbow__.*)$
    claude SessionEnd 10 -
    claude SessionStart 10 -
    claude Stop 10 -
    claude SubagentStart 10 -
    claude SubagentStop 10 -
    claude UserPromptSubmit 10 -
    codex Interrupt 3 -
    codex PostToolUse 10 apply_patch|Bash
    codex PreToolUse 10 apply_patch|Bash
    codex SessionEnd 3 -
    codex SessionStart 10 -
    codex Stop 10 -
    codex SubagentStart 10 -
    codex SubagentStop 10 -
    codex UserPromptSubmit 10 -
    ");
}

#[test]
fn the_mcp_server_is_registered_beside_the_users_own_and_their_credentials_are_not_copied() {
    let lab = Lab::new();
    let (project, binary) = (lab.repo.to_str().unwrap(), Path::new(ELBOW).canonicalize().unwrap());
    round_trip(&lab, |_| assert_eq!(lab.sh("stat -c %a ~/.claude.json"), "600\n"));

    let state = json!({"primaryApiKey": "hush", "projects": {project: {"allowedTools": [], "mcpServers": {}}}});
    lab.write(CLAUDE_STATE, format!("{state:#}"));
    lab.write(CODEX_CONFIG, "[mcp_servers.other]\ncommand = 'other'\n");
    round_trip(&lab, |_| {
        let servers = &settings(&lab, CLAUDE_STATE)["projects"][project]["mcpServers"];
        assert_eq!(servers["elbow"], json!({"type": "stdio", "command": binary, "args": ["mcp"]}));
        let config: toml_edit::DocumentMut = lab.read(CODEX_CONFIG).parse().unwrap();
        assert_eq!(config["mcp_servers"]["elbow"]["command"].as_str(), binary.to_str());
        assert_eq!(config["mcp_servers"]["other"]["command"].as_str(), Some("other"));
        let allowed = settings(&lab, CLAUDE)["permissions"]["allow"].to_string();
        assert!(allowed.contains("mcp__elbow__claim") && !allowed.contains("restore"), "{allowed}");
        lab.try_sh("grep -r hush .git").exits(1);
    });

    let own = json!({"command": "elbow", "args": ["mcp", "--session", "mine"]});
    lab.write(CLAUDE_STATE, json!({"projects": {project: {"mcpServers": {"elbow": own}}}}).to_string());
    lab.write(CODEX_CONFIG, "[mcp_servers.elbow]\ncommand = 'wrapper'\n");
    round_trip(&lab, |init| assert!(!init.out.contains("MCP server"), "{init:#?}"));
}

#[test]
fn a_dry_run_reports_the_same_changes_and_writes_nothing() {
    for lab in [Lab::new(), Lab::empty()] {
        let before = tree(&lab);
        lab.elbow("init --dry-run").exits(0).says("Would create .codex/hooks.json");
        let planned = lab.elbow("init --dry-run --json").exits(0).json();
        assert_eq!(tree(&lab), before);
        assert!(!Path::new(planned["store"].as_str().unwrap()).exists());
        assert_eq!(lab.elbow("init --json").json()["changes"], planned["changes"]);
    }
}

#[test]
fn clients_can_be_added_one_at_a_time() {
    let lab = Lab::new();
    lab.write(".git/info/exclude", "no-final-newline");
    let before = tree(&lab);
    lab.elbow("init --client claude").exits(0);
    assert!(!lab.repo.join(".codex").exists());
    lab.elbow("init --client codex").exits(0);
    lab.elbow("init --client codex --client claude").exits(0).says("nothing to change");
    lab.elbow("init --client emacs").exits(2).says("claude, codex");
    assert_eq!(lab.elbow("deinit --json").exits(0).rows("changes", &["action"]).len(), 7);
    assert_eq!(tree(&lab), before);
}

const OWN_HOOKS: &str = r#"{
  "model": "opus",
  "hooks": {
    "Stop": [
      {
        "hooks": [{ "type": "command", "command": "say done" }]
      }
    ]
  }
}
"#;

#[test]
fn json_as_people_save_it_is_kept_around_our_entries() {
    let commented = OWN_HOOKS.replace("\"opus\",", "\"opus\", // the big one\n  /* ours */");
    for text in [
        OWN_HOOKS.to_owned(),
        commented,
        OWN_HOOKS.replace("    ]\n  }", "    ],\n  },"),
        OWN_HOOKS.replace("  ", "\t"),
        OWN_HOOKS.replace('\n', "\r\n"),
        OWN_HOOKS.replacen('\n', "\r\n", 2),
        format!("\u{feff}{OWN_HOOKS}"),
        OWN_HOOKS.trim_end().to_owned(),
    ] {
        let lab = Lab::new();
        lab.write(CLAUDE, &text);
        lab.write(CODEX_HOOKS, &text);
        round_trip(&lab, |_| {
            assert_eq!(commands(&lab, CLAUDE, "Stop"), ["say done".to_owned(), hook_command("claude")]);
            let edited = lab.read(CLAUDE);
            assert!(edited.starts_with(&text[..text.find("}]").unwrap()]), "{edited}");
            assert_eq!(edited.contains("\n  "), text.contains("\n  "), "{edited}");
            assert_eq!(edited.replace("\r\n", "").contains('\n'), text.replace("\r\n", "").contains('\n'));
        });
    }
}

#[test]
fn layouts_that_editing_cannot_keep_come_back_all_the_same() {
    let one_line = OWN_HOOKS.split_whitespace().collect::<String>();
    let empty_levels = r#"{"hooks": {"Stop": []}, "sandbox": {"filesystem": {}}}"#;
    for text in ["", "\n", "\u{feff}", "{}", "{ }\n", "// nothing yet\n", &one_line, empty_levels] {
        let lab = Lab::new();
        lab.write(CLAUDE, text);
        lab.sh("mkdir .codex && rm -r .git/info");
        round_trip(&lab, |_| assert_eq!(commands(&lab, CLAUDE, "PreToolUse"), [hook_command("claude")]));
    }
}

#[test]
fn toml_as_people_save_it_is_kept_around_the_grant() {
    let listed = "# mine\n[sandbox_workspace_write] # wide\nwritable_roots = [\n\t'/x', # cache\n\t'/y' # data\n]\n";
    for (text, own_roots) in [
        ("", 0),
        ("# only a comment\n", 0),
        ("model = 'o'  # why", 0),
        ("[sandbox_workspace_write]\nnetwork_access = true\n\n[tui]\nx = 1\n", 0),
        ("sandbox_workspace_write.network_access = true\n", 0),
        ("sandbox_workspace_write = { writable_roots = ['/x'] }\n", 1),
        ("[sandbox_workspace_write]\nwritable_roots = [ ] # none\n", 0),
        (listed, 2),
        (&format!("\u{feff}{}", listed.replace('\n', "\r\n")), 2),
    ] {
        let lab = Lab::new();
        lab.write(CODEX_CONFIG, text);
        round_trip(&lab, |_| {
            let (roots, edited) = (writable_roots(&lab, CODEX_CONFIG), lab.read(CODEX_CONFIG));
            assert!(roots.contains(&lab.store()) && roots.len() == own_roots + 1, "{edited}");
            let mut others = text.lines().filter(|line| !line.contains("writable_roots"));
            assert!(others.all(|line| edited.lines().any(|kept| kept == line)), "{edited}");
        });
    }
}

#[test]
fn what_the_user_changed_after_init_survives_deinit() {
    let lab = Lab::new();
    lab.write(CLAUDE, "{}");
    lab.write("AGENTS.md", "Before.\n");
    lab.elbow("init").exits(0);
    let own = json!({"type": "command", "command": "say done"});
    let mut rewritten = settings(&lab, CLAUDE);
    rewritten["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(own.clone());
    lab.write(CLAUDE, rewritten.to_string());
    lab.write(CODEX_CONFIG, format!("# A note.\n{}", lab.read(CODEX_CONFIG)));
    lab.write("AGENTS.md", lab.read("AGENTS.md") + "After.\n");

    lab.elbow("deinit").exits(0);

    assert_eq!(settings(&lab, CLAUDE), json!({"hooks": {"Stop": [{"hooks": [own]}]}}));
    assert_eq!(lab.read(CODEX_CONFIG), "# A note.\n");
    assert_eq!(lab.read("AGENTS.md"), "Before.\nAfter.\n");
}

#[test]
fn deinit_needs_no_store_and_takes_no_settings_from_it() {
    for record in [None, Some("damaged"), Some(r#"{"files": {"PATH": "{\"model\": 1}"}, "empty_folders": []}"#)] {
        let lab = Lab::new();
        lab.write(CLAUDE, OWN_HOOKS);
        let before = tree(&lab);
        lab.elbow("init").exits(0);
        match record.map(|record| record.replace("PATH", lab.repo.join(CLAUDE).to_str().unwrap())) {
            Some(record) => lab.write(".git/elbow/originals.json", record),
            None => fs::remove_dir_all(lab.store()).unwrap(),
        }
        lab.elbow("deinit").exits(0);
        assert_eq!(tree(&lab), before);
    }
}

#[test]
fn links_and_permissions_are_kept() {
    let lab = Lab::new();
    lab.write("../dotfiles/claude.json", OWN_HOOKS);
    lab.write("local [1]/config.toml", "model = 'o'\n");
    lab.sh("chmod 640 ../dotfiles/claude.json && mkdir .claude && ln -s 'local [1]' .codex");
    lab.sh(&format!("ln -s ../../dotfiles/claude.json {CLAUDE}"));
    round_trip(&lab, |_| {
        assert_eq!(commands(&lab, "../dotfiles/claude.json", "Stop").len(), 2);
        assert!(lab.repo.join(CLAUDE).is_symlink());
        assert_eq!(lab.repo.join(CLAUDE).metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert!(!lab.sh("git status --porcelain --untracked-files").contains("local [1]"));
    });
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_nothing_is_written() {
    for (path, content, reason) in [
        (CLAUDE, &b"{\"hooks\": "[..], "line 1"),
        (CLAUDE, b"{\"a\": 1 \"b\": 2}", "line 1"),
        (CLAUDE, b"{\"sandbox\": true}", "\"sandbox\" is not an object"),
        (CLAUDE, b"\xff\xfe{\0}\0", "not UTF-8"),
        (CODEX_HOOKS, b"[]", "not hold a JSON object"),
        (CODEX_HOOKS, b"{\"hooks\": {\"Stop\": {}}}", "\"Stop\" is not a list"),
        (CODEX_CONFIG, b"a = 1\nb = ", "line 2"),
        (CODEX_CONFIG, b"[sandbox_workspace_write]\nwritable_roots = '/x'", "not a list"),
        (USER_CONFIG, b"[[", "line 1"),
        ("AGENTS.md", b"<!-- elbowroom:begin -->\nMy own words.\n", "do not pair up"),
    ] {
        let lab = Lab::new();
        lab.write(path, content);
        let before = tree(&lab);
        lab.elbow("init").exits(2).says(path.trim_start_matches("../")).says(reason);
        assert_eq!(tree(&lab), before);
        assert!(!lab.store().exists());
    }
}

#[test]
fn settings_that_a_client_would_ignore_are_pointed_out() {
    let lab = Lab::new();
    lab.write(CLAUDE, "{} // mine");
    lab.write(CODEX_HOOKS, "\u{feff}{}");
    lab.write(USER_CONFIG, "default_permissions = 'careful'\n");
    lab.elbow("init --client claude --client codex")
        .exits(0)
        .says("Claude Code ignores it")
        .says("Codex ignores it")
        .says("permission profile");
}

#[test]
fn a_moved_binary_is_followed_in_place_and_a_missing_one_blocks_nothing() {
    let lab = Lab::new();
    lab.sh(r#"mkdir "../it's \$HOME" && cp "$(command -v elbow)" "../it's \$HOME" && ../it*/elbow init"#);
    let old = commands(&lab, CLAUDE, "PreToolUse").remove(0);
    fire(&lab, &old, &lab.repo);
    assert_eq!(lab.claims(), ["file a A"]);
    lab.sh("rm ../it*/elbow");
    fire(&lab, &old, &lab.repo);
    let mut hooks = settings(&lab, CODEX_HOOKS);
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [{"command": "say done"}]}));
    lab.write(CODEX_HOOKS, hooks.to_string());

    lab.elbow("init").exits(0);

    assert!([CLAUDE_STATE, CODEX_CONFIG].iter().all(|path| !lab.read(path).contains("$HOME")));
    assert_eq!(commands(&lab, CLAUDE, "PreToolUse"), [hook_command("claude")]);
    assert_eq!(commands(&lab, CODEX_HOOKS, "Stop"), [hook_command("codex"), "say done".to_owned()]);
}

#[test]
fn a_moved_repository_loses_its_old_grants() {
    let mut lab = Lab::new();
    lab.sh("mv ../repo '../old #1' && cd '../old #1' && elbow init && mv '../old #1' ../new");
    lab.repo = lab.dir.join("new");

    lab.elbow("init").exits(0);

    assert_eq!(writable_roots(&lab, CODEX_CONFIG), [lab.store()]);
    assert_eq!(settings(&lab, CLAUDE)["sandbox"]["filesystem"]["allowWrite"], json!([lab.store()]));
}

#[test]
fn shared_files_are_left_alone_and_user_wide_hooks_run_only_in_their_repository() {
    for sharing in ["git add . && git commit -qm share", "printf '!*.json\\n!*.toml\\n' > .gitignore"] {
        let lab = Lab::new();
        for (path, text) in [(CLAUDE, "{}"), (CODEX_HOOKS, "{}"), (CODEX_CONFIG, "")] {
            lab.write(path, text);
        }
        lab.sh(&format!("{sharing} && cp -R . ../other && cd ../other && elbow init"));
        let user_wide = || commands(&lab, "../home/.claude/settings.json", "PreToolUse");
        round_trip(&lab, |_| {
            assert_eq!([CLAUDE, CODEX_HOOKS, CODEX_CONFIG].map(|path| lab.read(path)), ["{}", "{}", ""]);
            assert_eq!(writable_roots(&lab, USER_CONFIG), [lab.dir.join("other/.git/elbow"), lab.store()]);
            assert_eq!(commands(&lab, "../home/.codex/hooks.json", "Stop").len(), 2);
            fire(&lab, &user_wide()[0], &lab.repo);
            fire(&lab, &user_wide()[0], &lab.home);
            assert!(lab.claims().is_empty());
            fire(&lab, &user_wide()[1], &lab.repo.join("src"));
            assert_eq!(lab.claims(), ["file src/a A"]);
        });
    }
}

#[test]
fn the_grant_never_masks_the_users_writable_roots() {
    let lab = Lab::new();
    lab.elbow("init").exits(0);
    let own_roots = "[sandbox_workspace_write]\nwritable_roots = ['~/cache']\n";
    lab.write(USER_CONFIG, own_roots);

    lab.elbow("init").exits(0).says("Updated .codex/config.toml (sandbox grant)");
    assert!(!lab.read(CODEX_CONFIG).contains("writable_roots"));
    assert_eq!(writable_roots(&lab, USER_CONFIG), ["~/cache".into(), lab.store()]);

    lab.write(CODEX_CONFIG, own_roots);
    lab.sh("git add -f .codex/config.toml && git commit -qm share");
    lab.elbow("init").exits(0).says(&format!("--add-dir {}", lab.store().display())).says("codex mcp add");
    assert_eq!([lab.read(USER_CONFIG), lab.read(CODEX_CONFIG)], [own_roots; 2]);
}

#[test]
fn the_block_goes_once_into_the_file_that_each_client_reads() {
    for (layout, expected) in [
        ("echo a > AGENTS.md; printf c > CLAUDE.md", "AGENTS.md CLAUDE.md"),
        ("printf 'a\\r\\n' > AGENTS.md", "AGENTS.md"),
        ("echo a > AGENTS.md; ln -s AGENTS.md CLAUDE.md", "AGENTS.md"),
        ("ln -s AGENTS.md CLAUDE.md", "AGENTS.md"),
        ("echo c > CLAUDE.md; ln -s CLAUDE.md AGENTS.md", "CLAUDE.md"),
        ("echo a > AGENTS.md; echo 'See @./AGENTS.md' > CLAUDE.md", "AGENTS.md"),
        ("printf '```\\n@AGENTS.md\\n```\\n' > CLAUDE.md", "AGENTS.md CLAUDE.md"),
        ("mkdir .claude; echo c > .claude/CLAUDE.md", ".claude/CLAUDE.md AGENTS.md"),
        ("echo a > AGENTS.md; echo o > AGENTS.override.md", "AGENTS.md AGENTS.override.md"),
    ] {
        let lab = Lab::new();
        lab.sh(layout);
        round_trip(&lab, |_| {
            let files = tree(&lab).into_iter().flat_map(|(path, content)| vec![path; content.matches(BLOCK).count()]);
            let names = files.map(|path| path.strip_prefix(&lab.repo).unwrap().display().to_string());
            assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{layout}");
        });
    }
}

#[test]
fn an_outdated_block_is_rewritten_where_it_stands() {
    let lab = Lab::new();
    lab.write("AGENTS.md", format!("Above.\n{BLOCK}\nOutdated.\n<!-- elbowroom:end -->\nBelow.\n"));
    lab.elbow("init").exits(0);
    let routine = include_str!("../../src/install/routine.md");
    assert_eq!(lab.read("AGENTS.md"), format!("Above.\n{BLOCK}\n{routine}<!-- elbowroom:end -->\nBelow.\n"));
}

#[test]
fn every_worktree_is_wired_from_any_of_them() {
    let mut lab = Lab::new();
    let store = lab.store();
    lab.sh("git worktree add -q ../linked && git worktree add -q ../gone && rm -r ../gone");
    lab.repo = lab.dir.join("linked/src");
    round_trip(&lab, |_| {
        assert_eq!(commands(&lab, &format!("../../repo/{CLAUDE}"), "Stop"), [hook_command("claude")]);
        for worktree in ["../../repo", ".."] {
            assert_eq!(writable_roots(&lab, &format!("{worktree}/{CODEX_CONFIG}")), [store.as_path()]);
        }
        assert_eq!(
            lab.sh("git status --porcelain; git -C ../../repo status --porcelain"),
            "?? AGENTS.md\n?? CLAUDE.md\n"
        );
    });
}

#[test]
fn a_bare_repository_is_wired_in_each_worktree() {
    let mut lab = Lab::new();
    lab.sh("git clone -q --bare . ../bare.git && cd ../bare.git && git worktree add -q ../one && git worktree add -q ../two");
    lab.try_sh("cd ../bare.git && elbow init").exits(2).says("not in a worktree");
    lab.repo = lab.dir.join("one");
    lab.elbow("init").exits(0).says("Start Claude Code at the top of a worktree");
    assert_eq!(commands(&lab, &format!("../two/{CLAUDE}"), "Stop"), [hook_command("claude")]);
    assert_eq!(commands(&lab, &format!("../two/{CODEX_HOOKS}"), "Stop"), [hook_command("codex")]);
    assert_eq!(lab.sh("git -C ../two status --porcelain"), "");
}

#[test]
fn outside_git_the_current_folder_becomes_the_project_unless_it_is_home() {
    let lab = Lab::empty();
    lab.elbow("deinit").exits(2);
    round_trip(&lab, |_| {
        assert_eq!(writable_roots(&lab, CODEX_CONFIG), [lab.repo.join(".elbow")]);
        fire(&lab, &commands(&lab, CLAUDE, "PreToolUse")[0], &lab.repo);
    });
    assert_eq!(lab.claims(), ["file a A"]);
    lab.try_sh("cd ~ && elbow init").exits(2).says("home folder");
    assert!(!lab.home.join(".elbow").exists());
}
