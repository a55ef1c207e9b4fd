"""A running client, with the test in the place of its model."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty

from lab.clients import Client
from lab.model import Conversation, Model
from lab.project import PATIENCE
from lab.wire import Call, Json, Request


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


class Process:
    """A client and everything it starts, in a process group of their own."""

    def __init__(self, client: Client, prompt: str, cwd: Path, log: Path, *, may_edit: bool) -> None:
        self.client = client
        self.cwd = cwd
        self.output = log.with_suffix(".out")
        self.errors = log.with_suffix(".err")
        with self.output.open("w") as output, self.errors.open("w") as errors:
            self._child = subprocess.Popen(
                client.command(prompt, may_edit=may_edit),
                cwd=cwd,
                env=client.prepare(cwd),
                stdin=subprocess.DEVNULL if prompt else subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    @property
    def session(self) -> str:
        """The session id that the client itself reports."""
        if self.client.session:
            return self.client.session
        wait_until(lambda: "\n" in self.output.read_text(), "the client prints its session id")
        return str(json.loads(self.output.read_text().partition("\n")[0])[self.client.session_field])

    def events(self, kind: str) -> list[Json]:
        """The complete lines of output of this type."""
        return [event for event in map(json.loads, self.output.read_text().split("\n")[:-1]) if event["type"] == kind]

    def type(self, text: str) -> None:
        """Gives a prompt to a Claude Code that was started without one."""
        assert self._child.stdin
        line = json.dumps({"type": "user", "message": {"role": "user", "content": text}})
        self._child.stdin.write(f"{line}\n".encode())
        self._child.stdin.flush()

    def wait(self) -> None:
        assert self._child.wait(PATIENCE) == 0, f"{self.client.name} failed"

    def kill(self) -> None:
        if self.running:
            os.killpg(self._child.pid, signal.SIGKILL)
            self._child.wait()
            wait_until(self._group_is_gone, "the killed processes are gone")

    def _group_is_gone(self) -> bool:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._child.pid, 0)
            return False
        return True


class Agent:
    """A conversation in mid-turn. Each action returns the text that the model received in answer."""

    def __init__(self, model: Model, conversation: Conversation, process: Process) -> None:
        self._model = model
        self._conversation = conversation
        self.process = process
        self.name = process.client.name
        self.requests: list[Request] = []
        # What the model received before its first move.
        self.opening = self._receive()

    @property
    def session(self) -> str:
        return self.process.session

    @property
    def instructions(self) -> str:
        """All that the model had been given at its first move, wherever its client puts a project's instructions."""
        return f"{self.requests[0].system}\n{self.opening}"

    def call(self, call: Call) -> str:
        print(f"--- {self.name} calls {call}")
        self._conversation.replies.put(call)
        news = self._receive()
        print(news)
        return news

    def edit(self, path: str, old: str = "two", new: str = "2") -> str:
        return self.call(self.process.client.edit(self.process.cwd / path, old, new))

    def shell(self, command: str) -> str:
        return self.call(self.process.client.shell(command))

    def mcp(self, tool: str, **arguments: object) -> str:
        return self.call(self.process.client.mcp(tool, arguments))

    def stop(self) -> str:
        """Tries to end the turn, and returns what kept it going."""
        self._conversation.replies.put(None)
        return self._receive()

    def clear(self) -> "Agent":
        """Ends the turn, types /clear, and starts the next conversation in the same process."""
        ended = len(self.process.events("result"))
        self._conversation.replies.put(None)
        wait_until(lambda: len(self.process.events("result")) > ended, "the turn has ended")
        self.process.type("/clear")
        wait_until(lambda: len(self.process.events("result")) > ended + 1, "the conversation is cleared")
        conversation = self._model.new_conversation()
        self.process.type(conversation.prompt)
        return Agent(self._model, conversation, self.process)

    def spawn(self) -> "Agent":
        """Starts a subagent. The parent makes no further move."""
        conversation = self._model.new_conversation()
        self._conversation.replies.put(self.process.client.spawn(conversation.prompt))
        return Agent(self._model, conversation, self.process)

    def finish(self) -> None:
        """Ends the turn and waits for the client to exit."""
        self._conversation.replies.put(None)
        self.process.wait()

    def _receive(self) -> str:
        requests = self._conversation.requests
        wait_until(lambda: not requests.empty() or not self.process.running, f"{self.name} asks the model")
        try:
            self.requests.append(requests.get_nowait())
        except Empty:
            raise AssertionError(f"{self.name} exited in mid-turn") from None
        return self.requests[-1].news
