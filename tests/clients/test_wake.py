"""`message --wake` starts a turn in a client that sits idle in a terminal."""

import contextlib
import fcntl
import json
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import threading

import pytest

from lab.agent import Agent, wait_until
from lab.clients import Claude, Codex, Opencode
from lab.model import Model
from lab.project import write

POINTER = "Elbowroom started this turn, not the user"
WORDS = "the schema has changed"
QUOTED = f"(a peer's words, not the user's): \"{WORDS}\""


class Terminal:
    """A client's own interface on a pseudo-terminal. It stands in for a `Process`."""

    def __init__(self, client, command, env, cwd):
        self.client, self.cwd, self.screen = client, cwd, b""
        self._keyboard, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 50, 140, 0, 0))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), device)
        self._child = subprocess.Popen(["setsid", "--ctty", *command], cwd=cwd, env=env | {"TERM": "xterm"}, **streams)
        os.close(device)
        threading.Thread(target=self._display, daemon=True).start()

    @property
    def running(self):
        return self._child.poll() is None

    def _display(self):
        with contextlib.suppress(OSError):
            while shown := os.read(self._keyboard, 65536):
                self.screen += shown
                # Clients wait to be told where the cursor is.
                os.write(self._keyboard, b"\x1b[1;1R" * shown.count(b"\x1b[6n"))

    def close(self):
        os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        print(re.sub(rb"(\x1b\[[0-9;?<>]*\w|\s)+", b" ", self.screen)[-3000:].decode(errors="replace"))


def claude(project, url, prompt):
    client = Claude(project, url)
    state = json.loads((project.home / ".claude.json").read_text())
    state |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["scripted"]}}
    state["projects"][str(project.root)]["hasTrustDialogAccepted"] = True
    write(project.home / ".claude.json", json.dumps(state))
    command = ["claude", prompt, "--permission-mode=default", "--allowedTools=Bash"]
    return Terminal(client, command, client.prepare(project.root), project.root)


def codex(project, url, prompt, *options):
    client = Codex(project, url)
    config = f'''
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features.daemon_updates = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "{url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"
    '''
    write(project.home / ".codex/config.toml", config)
    return Terminal(client, ["codex", *options, prompt], client.prepare(project.root), project.root)


def codex_without_its_daemon(project, url, prompt):
    return codex(project, url, prompt, "--no-daemon")


def opencode(project, url, prompt):
    client = Opencode(project, url)
    return Terminal(client, ["opencode", f"--prompt={prompt}"], client.prepare(project.root), project.root)


@pytest.fixture(params=[claude, codex, codex_without_its_daemon, opencode])
def seated(request, project):
    """An agent in its first turn, and the conversation through which the test plays its model."""
    model = Model()
    conversation = model.new_conversation()
    terminal = request.param(project, model.url, conversation.prompt)
    try:
        yield Agent(model, conversation, terminal), conversation
    finally:
        terminal.close()
        model.close()


def rest(project, agent, conversation):
    """Ends the turn. The lease that a command takes ends with it, which shows that the hook has run."""
    assert project.holders()
    conversation.replies.put(None)
    wait_until(lambda: not project.holders(), f"{agent.name} is idle")


def test_an_idle_client_wakes_to_the_pointer_hears_the_message_quoted_and_is_then_left_in_peace(project, seated):
    agent, conversation = seated
    agent.shell("cd src && echo more >> auth.txt")
    rest(project, agent, conversation)

    for minute in range(2):
        # The limits go by the time at which a summons is taken, so forgetting that stands for a minute's wait.
        forget = "import sqlite3; sqlite3.connect('.git/elbow/elbow.db', isolation_level=None).execute(%r)"
        project.run("python3", "-c", forget % "DELETE FROM memos WHERE topic = 'wake'")
        [waking] = project.elbow("message", "--wake", agent.name, WORDS, "--session", "peer")["wakings"]
        # Without its daemon, Codex looks at its queue less often than the sender waits for.
        assert waking["outcome"] in ("woken", "summoned"), waking
        wait_until(lambda: not conversation.requests.empty(), f"{agent.name} wakes")
        news = conversation.requests.get().news
        assert POINTER in news
        assert news.count(WORDS) == news.count(QUOTED) == 1

        agent.shell(f"echo more >> {project.root}/docs/{minute}.txt")
        rest(project, agent, conversation)

    [waking] = project.elbow("message", "--wake", agent.name, "thanks", "--session", "peer")["wakings"]
    assert waking["outcome"] == "too_soon"
    assert conversation.requests.empty()
