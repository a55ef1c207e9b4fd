"""`doctor` says that a client is protected exactly when the real one runs the hooks."""

import json
import shutil
import subprocess

from lab.clients import Codex
from lab.project import write

AUTH = "src/auth.txt"


def failures(project, client, *options, cwd=None):
    command = ["elbow", "doctor", "--require", client, "--json", *options]
    done = subprocess.run(command, cwd=cwd or project.root, env=project.env, capture_output=True, check=False)
    found = [check["finding"] for check in json.loads(done.stdout)["checks"] if check["state"] == "fail"]
    assert done.returncode == bool(found)
    return " ".join(found)


def test_a_client_is_seen_firing_once_it_has_run(project, start, client):
    assert "Not yet" in failures(project, client, "--seen")
    agent = start(client)
    agent.edit(AUTH)
    assert failures(project, client, "--seen") == ""
    assert "0 failures" in agent.shell(f"elbow doctor --require {client}")


def test_the_gate_agrees_with_the_client_in_a_subdirectory(project, start, client):
    agent = start(client, project.root / "src")
    predicted = failures(project, client, cwd=project.root / "src")
    agent.edit("auth.txt")
    assert bool(project.holders()) == (predicted == ""), predicted


def test_codexs_own_record_of_trust_is_read(fresh):
    linked = fresh.add_worktree()
    fresh.elbow("init")
    assert "not been told to trust" in failures(fresh, "codex")
    Codex(fresh, "http://127.0.0.1:1").prepare(fresh.root)
    assert failures(fresh, "codex") == failures(fresh, "codex", cwd=linked) == ""

    fresh.run(shutil.copy(shutil.which("elbow"), fresh.folder), "init")
    assert "have changed" in failures(fresh, "codex")


def test_codex_in_a_new_worktree_is_told_why_it_has_no_hooks(project, start):
    linked = project.add_worktree()
    codex = start("codex", linked)
    codex.edit(AUTH)
    assert project.holders() == {}
    assert "no .codex folder" in failures(project, "codex", cwd=linked)
    assert "no .codex folder" in codex.shell("elbow status")


def test_claude_code_in_a_subdirectory_is_told_why_it_has_no_hooks(fresh, start):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": "elbow hook claude"}]}]}
    write(fresh.root / ".claude/settings.json", json.dumps({"hooks": hooks}))
    claude = start("claude", fresh.root / "src")
    claude.edit("auth.txt")
    assert fresh.holders() == {}
    assert "Started in this subdirectory" in claude.shell("elbow status")
    assert failures(fresh, "claude") == ""


def test_the_plugin_is_recognised_as_claude_code_installs_it(fresh):
    fresh.run("claude", "plugin", "marketplace", "add", "/mnt/marketplace")
    fresh.run("claude", "plugin", "install", "elbowroom@elbowroom")
    assert failures(fresh, "claude") == ""
    fresh.run("claude", "plugin", "disable", "elbowroom@elbowroom")
    assert "no hooks" in failures(fresh, "claude")
