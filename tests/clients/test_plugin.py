"""The Claude Code plugin, installed from the repository's marketplace, alone and beside `elbow init`."""

import json

import pytest

from lab.project import CONTENT, write
from lab.wire import Call

MARKETPLACE = "/mnt/marketplace"
AUTH = "src/auth.txt"


def test_claude_code_finds_no_fault_in_it(fresh):
    for folder in (MARKETPLACE, f"{MARKETPLACE}/packaging/claude-plugin"):
        assert "Validation passed" in fresh.run("claude", "plugin", "validate", "--strict", folder)


@pytest.mark.parametrize("with_init", [False, True], ids=["alone", "beside-init"])
def test_everything_happens_once(fresh, start, with_init):
    write(fresh.home / ".claude/settings.json", json.dumps({"permissions": {"allow": ["mcp__plugin_elbowroom_elbow"]}}))
    fresh.run("claude", "plugin", "marketplace", "add", MARKETPLACE)
    fresh.run("claude", "plugin", "install", "elbowroom@elbowroom")
    if with_init:
        fresh.elbow("init", "--client", "claude")
        fresh.commit()
    peer, agent = start("claude"), start("claude", fresh.root / "src")

    [opened] = [event for event in agent.process.events("system") if event["subtype"] == "init"]
    assert {server["status"] for server in opened["mcp_servers"]} == {"connected"}
    [claim] = [tool for tool in opened["tools"] if tool.endswith("__claim")]
    assert agent.opening.count("Elbowroom coordinates the coding agents") == 1
    agent.call(Call(claim, {"resource": "port"}))
    peer.edit(AUTH)
    assert fresh.holders() == {AUTH: peer.session, "port": agent.session}

    fresh.elbow("message", agent.session, "the tests are red", "--session", "lead")
    assert agent.shell("true").count("the tests are red") == 1

    assert agent.shell("git reset --hard").count("discards uncommitted work") == 1
    assert fresh.read(AUTH) != CONTENT
    agent.shell("git reset --hard")
    assert fresh.read(AUTH) == CONTENT
    assert peer.shell("true").count("Your uncommitted work was removed") == 1
