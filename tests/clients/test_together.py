"""Every client at once, in one checkout."""

from itertools import pairwise

from conftest import CLIENTS
from lab.project import CONTENT, write


def test_each_is_told_stopped_and_one_session_across_hook_shell_and_mcp(project, start):
    for name in CLIENTS:
        write(project.root / f"{name}.txt", CONTENT)
    project.commit()
    agents = [start(name) for name in CLIENTS]

    for agent in agents:
        assert "Elbowroom" not in agent.edit(f"{agent.name}.txt")
        agent.shell(f"elbow claim --resource {agent.name}-shell")
        agent.mcp("claim", resource=f"{agent.name}-mcp")
    endings = (".txt", "-shell", "-mcp")
    assert project.holders() == {agent.name + ending: agent.session for agent in agents for ending in endings}
    assert len(project.elbow("status")["sessions"]) == len(agents)

    for holder, agent in pairwise([*agents, agents[0]]):
        path = f"{holder.name}.txt"
        assert agent.edit(path, "three", "3").count(f"{path} was leased for editing by {holder.name}#") == 1
        assert f"uncommitted work of {holder.name}#" in agent.shell(f"rm {path}")
        assert project.read(path) == "one\n2\n3\n"
        agent.mcp("message", to=holder.session, text=f"greetings from {agent.name}")
        assert holder.shell("true").count(f"greetings from {agent.name}") == 1

    for agent in agents:
        agent.finish()
    assert project.holders() == {}
