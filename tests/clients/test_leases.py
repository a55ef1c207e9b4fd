"""What an agent's model learns when it edits, alone and beside another."""

import json
import re

import pytest

from lab.project import CONTENT, HOOK_FILES

AUTH, BILLING = "src/auth.txt", "src/billing.txt"
REFUSALS = {"claude": "haven't granted it yet", "codex": "approval request failed", "copilot": "Permission denied"}


def names(told, holder, path):
    """Whether one line gives both the holder and the path as the repository spells it."""
    return any(
        re.search(rf"{holder.name}#[0-9a-f]{{8}}", line) and f" {path}" in f" {line}" for line in told.split("\n")
    )


def test_each_client_is_told_of_the_others_lease(project, start):
    claude, codex = start("claude"), start("codex")
    claude.edit(AUTH)
    codex.edit(BILLING)

    assert names(codex.edit(AUTH, "three", "3"), claude, AUTH)
    assert names(claude.edit(BILLING, "three", "3"), codex, BILLING)
    assert project.read(AUTH) == project.read(BILLING) == "one\n2\n3\n"
    assert project.holders() == {AUTH: claude.session, BILLING: codex.session}


def test_enforce_leaves_a_leased_file_unchanged_until_the_holder_is_done(project, start, client, other):
    project.elbow("config", "mode", "enforce")
    holder, agent = start(other), start(client)
    holder.edit(AUTH)

    assert names(agent.edit(AUTH, "three", "3"), holder, AUTH)
    assert project.read(AUTH) == "one\n2\nthree\n"

    holder.finish()
    agent.edit(AUTH, "three", "3")
    assert project.read(AUTH) == "one\n2\n3\n"


# Headless, Gemini CLI offers no tool that needs permission, and opencode exits when it is refused.
@pytest.mark.parametrize("client", REFUSALS)
@pytest.mark.parametrize("contended", [False, True], ids=["free", "leased"])
def test_an_edit_still_needs_the_users_permission(project, start, client, other, contended):
    if contended:
        holder = start(other)
        holder.edit(AUTH)
    before = project.read(AUTH)

    told = start(client, may_edit=False).edit(AUTH, "three", "3")

    assert REFUSALS[client] in told
    assert project.read(AUTH) == before
    # The others hear of a lease only after a call has run.
    if contended and client in ("claude", "codex"):
        assert names(told, holder, AUTH)


def test_a_lone_agent_receives_what_it_would_without_hooks(project, start, client):
    def work():
        agent = start(client)
        received = [agent.opening, agent.shell(f"cat {AUTH}"), agent.edit(AUTH), agent.shell("false")]
        leased = project.holders().get(AUTH) == agent.session
        agent.finish()
        (project.root / AUTH).write_text(CONTENT)
        # Ids and timings differ from run to run.
        return leased, [re.sub(r"[-.0-9a-f]*\d[-.0-9a-f]*", "0", text) for text in received]

    leased, with_hooks = work()
    assert leased
    for name in HOOK_FILES:
        # Gemini CLI's file also has the MCP server, whose instructions reach the model.
        rest = json.dumps(json.loads(project.read(name)) | {"hooks": {}}) if name.endswith(".json") else ""
        (project.root / name).write_text(rest)
    leased, without_hooks = work()
    assert not leased
    assert with_hooks == without_hooks
