"""What `elbow init` writes takes effect wherever a client is started."""

import json
import shutil
from pathlib import Path

import pytest

from lab.project import write

AUTH = "src/auth.txt"


def assert_wired(project, agent, path=AUTH):
    """The hooks lease the file, and the shell, sandboxed or not, can write to the store."""
    agent.edit(path)
    agent.shell("elbow claim --resource database")
    assert project.holders() == {AUTH: agent.session, "database": agent.session}


def assert_served(project, agent):
    """The MCP server is there, needs no approval, and knows who is calling."""
    agent.mcp("claim", resource="port")
    assert project.holders()["port"] == agent.session


def test_in_the_main_checkout(project, start, client):
    agent = start(client)
    assert agent.instructions.count("elbow preflight --staged") == 1
    assert_wired(project, agent)
    assert_served(project, agent)


# Gemini CLI reads only the settings of the folder that it starts in, as `init` says.
@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "copilot"])
def test_in_a_subdirectory(project, start, client):
    agent = start(client, project.root / "src")
    assert_wired(project, agent, "auth.txt")
    assert_served(project, agent)


def test_after_a_global_install_alone(fresh, start, client):
    fresh.elbow("init", "--global")
    agent = start(client, fresh.root / "src")
    agent.edit("auth.txt")
    assert fresh.holders() == {AUTH: agent.session}
    assert_served(fresh, agent)


def test_a_global_install_beside_the_projects_doubles_nothing(project, start, client):
    project.elbow("init", "--global")
    project.elbow("intent", "rotate tokens", "--session", "peer")
    project.elbow("claim", "src", "--reason", "new login", "--session", "peer")
    agent = start(client)
    assert agent.instructions.count("rotate tokens") == 1
    project.elbow("message", client, "the tests are red", "--session", "peer")

    told = agent.edit(AUTH)

    assert told.count("new login") == told.count("the tests are red") == 1
    assert_served(project, agent)
    assert project.holders() == {"src": "peer", AUTH: agent.session, "port": agent.session}


def test_copilot_is_itself_through_claude_codes_hooks_alone(fresh, start):
    fresh.elbow("init", "--client", "claude")
    copilot = start("copilot")
    assert_wired(fresh, copilot)
    copilot.spawn().edit("src/billing.txt")

    assert fresh.holders()["src/billing.txt"].startswith(f"{copilot.session}/")
    assert {session["agent"] for session in fresh.elbow("status")["sessions"]} == {"copilot"}
    assert "hook failed" not in fresh.run("elbow", "status")


def test_in_a_linked_worktree(fresh, start, client):
    linked = fresh.add_worktree()
    fresh.elbow("init")
    agent = start(client, linked)
    assert_wired(fresh, agent)
    assert_served(fresh, agent)


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize("git_dir", ["project.git", ".git", ".bare"])
def test_in_a_worktree_of_a_bare_repository(fresh, start, client, git_dir):
    container = fresh.folder / "container"
    fresh.run("git", "clone", "--bare", ".", str(container / git_dir))
    if git_dir == ".bare":
        write(container / ".git", "gitdir: ./.bare\n")
    fresh.run("git", "worktree", "add", "../main", "main", cwd=container / git_dir)
    fresh.root = container / "main"
    fresh.elbow("init")
    agent = start(client)
    assert_wired(fresh, agent)
    assert_served(fresh, agent)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_where_the_clients_files_are_tracked(fresh, start, client):
    write(fresh.root / ".claude/settings.local.json", "{}\n")
    write(fresh.root / ".codex/hooks.json", '{"hooks": {}}\n')
    write(fresh.root / ".gemini/settings.json", "{}\n")
    write(fresh.root / ".github/hooks/elbowroom.json", '{"version": 1, "hooks": {}}\n')
    write(fresh.root / ".codex/config.toml", "# Shared by the team.\n")
    fresh.commit()
    fresh.elbow("init", "--client", client)
    assert_wired(fresh, start(client))


def test_codex_is_sandboxed_and_keeps_the_users_writable_roots(fresh, start):
    granted = fresh.folder / "granted"
    granted.mkdir()
    write(fresh.home / ".codex/config.toml", f'[sandbox_workspace_write]\nwritable_roots = ["{granted}"]\n')
    fresh.elbow("init")
    codex = start("codex")

    assert "Read-only file system" in codex.shell(f"touch {granted}/file .git/file")
    assert (granted / "file").exists()
    assert_wired(fresh, codex)


def test_in_claude_codes_sandbox(project, start):
    write(project.home / ".claude/settings.json", json.dumps({"sandbox": {"enabled": True, "failIfUnavailable": True}}))
    claude = start("claude", project.root / "src")

    assert "Read-only file system" in claude.shell("touch ../docs/file")
    # That command's target was leased before it ran.
    claude.shell("elbow release --all")
    assert_wired(project, claude, "auth.txt")


@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "copilot"])
def test_the_users_own_instructions_still_reach_the_model(fresh, start, client):
    write(fresh.root / "AGENTS.md", "Indent with three spaces.\n")
    fresh.elbow("init", "--client", client, "--client", "claude")

    opening = start(client).instructions

    assert opening.count("Indent with three spaces.") == opening.count("elbow preflight --staged") == 1


def test_hooks_and_the_server_need_no_elbow_on_the_path(fresh, start, client):
    fresh.elbow("init", "--client", client)
    path = fresh.env["PATH"]
    tools = fresh.folder / "tools"
    tools.mkdir()
    (tools / "node").symlink_to(shutil.which("node"))
    fresh.env["PATH"] = path.replace(str(Path(shutil.which("elbow")).parent), str(tools))
    write(fresh.home / ".profile", f"PATH={fresh.env['PATH']}\n")
    agent = start(client)
    fresh.env["PATH"] = path

    assert "not found" in agent.shell("elbow status")
    agent.edit(AUTH)
    assert fresh.holders() == {AUTH: agent.session}
    assert_served(fresh, agent)


def test_work_goes_on_once_the_binary_is_gone(fresh, start, client):
    binary = fresh.folder / "elbow"
    shutil.copy(shutil.which("elbow"), binary)
    fresh.run(str(binary), "init")
    binary.unlink()

    assert "hook" not in start(client).edit(AUTH)
    assert fresh.read(AUTH) == "one\n2\nthree\n"
    assert fresh.holders() == {}
