"""What opencode's plugin does when a turn stops."""

import pytest

from lab.agent import Agent
from lab.clients import Opencode
from lab.model import Model
from test_wake import Terminal


@pytest.fixture
def seated(project):
    """An opencode in its own interface, where it stays after a turn."""
    model = Model()
    conversation, client = model.new_conversation(), Opencode(project, model.url)
    command = ["opencode", "--prompt", conversation.prompt]
    terminal = Terminal(client, command, client.prepare(project.root), project.root)
    try:
        yield Agent(model, conversation, terminal)
    finally:
        terminal.close()
        model.close()


def test_a_message_that_waits_at_the_stop_starts_another_turn(project, seated):
    project.elbow("message", "opencode", "the tests are red", "--session", "peer")

    assert seated.stop().count("the tests are red") == 1


def test_a_headless_run_leaves_that_message_waiting(project, start):
    first = start("opencode")
    project.elbow("message", "opencode", "the tests are red", "--session", "peer")

    first.finish()

    assert "the tests are red" in project.run("elbow", "news", "--session", first.session)
