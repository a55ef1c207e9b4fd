from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import pytest

from lab.agent import Agent, Process
from lab.clients import Claude, Client, Codex, Copilot, Gemini, Opencode
from lab.model import Model
from lab.project import Project

CLIENTS: dict[str, type[Client]] = {kind.name: kind for kind in (Claude, Codex, Gemini, Opencode, Copilot)}


class Start(Protocol):
    def __call__(self, name: str, cwd: Path | None = None, *, may_edit: bool = True, stays: bool = False) -> Agent: ...


@pytest.fixture(params=CLIENTS)
def client(request: pytest.FixtureRequest) -> str:
    """Runs the test once for each client."""
    return str(request.param)


@pytest.fixture
def other(client: str) -> str:
    """A client that `client` is not."""
    return next(name for name in CLIENTS if name != client)


@pytest.fixture
def fresh(tmp_path: Path) -> Project:
    """The repository before `elbow init`."""
    return Project(tmp_path)


@pytest.fixture
def project(fresh: Project) -> Project:
    """The repository after `elbow init`, with the instructions committed."""
    fresh.elbow("init")
    fresh.commit()
    return fresh


@pytest.fixture
def start(fresh: Project) -> Iterator[Start]:
    """Starts a client and returns once it waits for its model's first move."""
    model = Model()
    processes: list[Process] = []

    def start_agent(name: str, cwd: Path | None = None, *, may_edit: bool = True, stays: bool = False) -> Agent:
        conversation = model.new_conversation()
        log = fresh.folder / f"{name}-{len(processes)}"
        client = CLIENTS[name](fresh, model.url)
        prompt = "" if stays else conversation.prompt
        processes.append(Process(client, prompt, cwd or fresh.root, log, may_edit=may_edit))
        if stays:
            processes[-1].type(conversation.prompt)
        return Agent(model, conversation, processes[-1])

    yield start_agent
    for process in processes:
        process.kill()
        print(f"--- {process.output.name}\n{process.output.read_text()[-3000:]}{process.errors.read_text()[-3000:]}")
    model.close()
