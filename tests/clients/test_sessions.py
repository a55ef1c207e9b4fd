"""One conversation is one session, whichever way it calls, for as long as its client runs."""

import pytest

AUTH = "src/auth.txt"
CLAIM = "elbow claim 'src/**' --reason 'rotate tokens'"


def test_shell_and_hook_are_one_session(project, start, client):
    agent = start(client)
    agent.shell(CLAIM)

    assert "rotate tokens" not in agent.edit(AUTH)
    assert project.holders() == {"src/**": agent.session, AUTH: agent.session}


@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "copilot"])
def test_a_subagents_shell_call_is_the_subagents_session(project, start, client):
    parent = start(client)
    subagent = parent.spawn()
    subagent.shell(CLAIM)
    subagent.edit(AUTH)

    holders = project.holders()
    assert holders["src/**"] == holders[AUTH]
    assert holders[AUTH].startswith(f"{parent.session}/")


def test_two_windows_of_one_client_are_two_sessions(project, start, client):
    agents = [start(client), start(client)]
    for agent in agents:
        agent.shell("name=port; elbow claim --resource $name --from 1")
        agent.mcp("claim", resource="slot", **{"from": 1})

    sessions = [agent.session for agent in agents]
    assert [session for _, session in sorted(project.holders().items())] == sessions * 2


def test_a_claim_from_the_shell_reaches_the_other_client(project, start, client, other):
    start(client).shell(CLAIM)

    assert "rotate tokens" in start(other).edit(AUTH)


def hold_claims(project, agent):
    agent.shell(f"{CLAIM} && elbow claim --repo")
    agent.edit(AUTH)
    assert list(project.holders().values()) == [agent.session] * 3


def test_claims_are_free_after_exit(project, start, client):
    agent = start(client)
    hold_claims(project, agent)

    agent.finish()

    assert project.holders() == {}


def test_claims_are_free_after_the_client_is_killed(project, start, client):
    agent = start(client)
    hold_claims(project, agent)

    agent.process.kill()

    assert project.holders() == {}
