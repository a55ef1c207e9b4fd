"""The board and messages, over MCP."""

import pytest

AUTH = "src/auth.txt"


def plan(project):
    for key, title in [("e1", "Rotate tokens"), ("e2", "Fix the invoices")]:
        project.elbow("item", "add", title, "--key", key, "--session", "planner")


def test_one_claims_and_the_other_is_refused_takes_a_free_item_and_is_heard(project, start, client, other):
    plan(project)
    first, second = start(client), start(other)

    assert "Claimed e1" in first.mcp("claim", key="e1")
    refusal = second.mcp("claim", key="e1")
    assert f"held by {client}#" in refusal
    assert "Fix the invoices" in refusal
    second.mcp("claim", key="e2")
    second.mcp("message", to="e1", text="the token table is moving")

    assert "the token table is moving" in first.edit(AUTH)
    assert "the token table is moving" not in first.shell("true")
    assert "delivered to" in second.mcp("message")
    assert project.holders() == {"e1": first.session, "e2": second.session, AUTH: first.session}


# A headless opencode exits as its turn stops; test_opencode.py has one that stays.
@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_a_message_that_waits_at_the_stop_keeps_the_turn_going_three_times_at_most(project, start, client):
    agent = start(client)

    for count in range(3):
        project.elbow("message", client, f"word number {count}", "--session", "peer")
        assert f"word number {count}" in agent.stop()
    project.elbow("message", client, "one too many", "--session", "peer")

    agent.finish()


def test_a_claim_after_clear_belongs_to_the_new_conversation(project, start):
    plan(project)
    before = start("claude", stays=True)
    before.mcp("claim", key="e1")

    after = before.clear()
    after.mcp("claim", key="e2", paths=["src"])

    assert "claimed by" not in after.edit(AUTH)
    holders = project.holders()
    assert holders["e2"] == holders["src"] == holders[AUTH] == after.process.events("system")[-1]["session_id"]
    assert holders["e2"] != before.session


@pytest.mark.parametrize("client", ["claude", "codex", "opencode", "copilot"])
def test_a_subagents_call_is_the_subagents_session(project, start, client):
    plan(project)
    parent = start(client)
    subagent = parent.spawn()
    subagent.mcp("claim", next=True)
    subagent.edit(AUTH)

    holders = project.holders()
    assert holders["e1"] == holders[AUTH]
    assert holders[AUTH].startswith(f"{parent.session}/")


def test_codex_takes_part_from_a_read_only_sandbox(project, start):
    plan(project)
    codex = start("codex", may_edit=False)

    assert "MCP" in codex.shell("elbow claim e1")
    assert "Claimed e1" in codex.mcp("claim", key="e1")
    assert "No news" in codex.shell("elbow news")
