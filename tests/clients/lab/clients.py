"""What differs between the clients: how each is started, and what its tools are called."""

import json
import subprocess
import threading
import uuid
from abc import ABC, abstractmethod
from pathlib import Path

from lab.project import PATIENCE, Project, write
from lab.wire import Call, Json


class Client(ABC):
    name: str
    # The field that gives the client's own session id in its first line of output.
    session_field: str
    # The session id, where the client is given one instead.
    session: str | None = None

    def __init__(self, project: Project, model_url: str) -> None:
        self.project = project
        self.model_url = model_url

    @abstractmethod
    def prepare(self, cwd: Path) -> dict[str, str]:
        """Does what a user does before working in `cwd`, and returns the client's environment."""

    @abstractmethod
    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        """A headless run. Without `may_edit` an edit needs the user's approval, which nobody is there to give.

        With no prompt, Claude Code stays and reads its prompts from standard input.
        """

    @abstractmethod
    def edit(self, path: Path, old: str, new: str) -> Call:
        """Replaces a line."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def spawn(self, prompt: str) -> Call:
        """Starts a subagent."""

    @abstractmethod
    def mcp(self, tool: str, arguments: Json) -> Call:
        """Calls a tool of the server that `elbow init` registered."""


class Claude(Client):
    name = "claude"
    session_field = "session_id"

    def prepare(self, cwd: Path) -> dict[str, str]:
        return self.project.env | {
            "ANTHROPIC_BASE_URL": self.model_url,
            "ANTHROPIC_API_KEY": "scripted",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        tools = "Read,Bash,Agent" + (",Edit,Write" if may_edit else "")
        output = ["--output-format=stream-json", "--verbose"]
        given = prompt or "--input-format=stream-json"
        return ["claude", "--print", given, *output, "--permission-mode=default", f"--allowedTools={tools}"]

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def spawn(self, prompt: str) -> Call:
        return Call("Agent", {"description": "Help", "prompt": prompt, "run_in_background": False})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp__elbow__{tool}", arguments)


class Codex(Client):
    name = "codex"
    session_field = "thread_id"

    def prepare(self, cwd: Path) -> dict[str, str]:
        env = self.project.env | {"SCRIPTED_KEY": "scripted"}
        config = self.project.home / ".codex/config.toml"
        if not config.exists():
            write(config, "")
        # Trust is given through the requests that the terminal's two dialogs make, so the hashes are Codex's own.
        with _AppServer(self._codex("app-server"), cwd, env) as server:
            server.configure("projects", {str(self.project.root): {"trust_level": "trusted"}})
            [found] = server.ask("hooks/list", {"cwds": [str(cwd)]})["data"]
            assert not found["warnings"] + found["errors"], f"Codex objects to the hooks: {found}"
            server.configure("hooks.state", {h["key"]: {"trusted_hash": h["currentHash"]} for h in found["hooks"]})
        return env

    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        return self._codex("exec", "--json", *([] if may_edit else ["--sandbox=read-only"]), prompt)

    def edit(self, path: Path, old: str, new: str) -> Call:
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self._from_script("apply_patch", patch)

    def shell(self, command: str) -> Call:
        return self._from_script("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def spawn(self, prompt: str) -> Call:
        return Call("spawn_agent", {"task_name": "help", "message": prompt, "fork_turns": "none"}, "collaboration")

    def mcp(self, tool: str, arguments: Json) -> Call:
        return self._from_script(f"mcp__elbow__{tool}", arguments)

    def _codex(self, *arguments: str) -> list[str]:
        provider = f'name="scripted", base_url="{self.model_url}/v1", env_key="SCRIPTED_KEY", wire_api="responses"'
        settings = ['model_provider="scripted"', f"model_providers.scripted={{{provider}}}", "analytics.enabled=false"]
        return ["codex", *(f"--config={setting}" for setting in settings), *arguments]

    @staticmethod
    def _from_script(tool: str, argument: Json | str) -> Call:
        """Codex's default model calls tools from JavaScript."""
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Client):
    name = "gemini"
    session_field = "session_id"

    def prepare(self, cwd: Path) -> dict[str, str]:
        write(self.project.home / ".gemini/trustedFolders.json", json.dumps({str(self.project.folder): "TRUST_FOLDER"}))
        settings = self.project.home / ".gemini/settings.json"
        own = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
        write(settings, json.dumps((json.loads(settings.read_text()) if settings.exists() else {}) | own))
        return self.project.env | {"GEMINI_API_KEY": "scripted", "GOOGLE_GEMINI_BASE_URL": self.model_url}

    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        tools = "run_shell_command,invoke_agent,mcp_elbow_*" + (",replace,write_file" if may_edit else "")
        output = "--output-format=stream-json"
        return ["gemini", "--model=gemini-2.5-pro", output, f"--allowed-tools={tools}", f"--prompt={prompt}"]

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("replace", {"file_path": str(path), "instruction": "Edit", "old_string": old, "new_string": new})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def spawn(self, prompt: str) -> Call:
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": prompt})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"mcp_elbow_{tool}", arguments)


class Opencode(Client):
    name = "opencode"
    session_field = "sessionID"

    def prepare(self, cwd: Path) -> dict[str, str]:
        provider = {"options": {"baseURL": f"{self.model_url}/v1", "apiKey": "scripted"}}
        config = {"model": "anthropic/claude-sonnet-4-5", "provider": {"anthropic": provider}, "snapshot": False}
        switches = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        return (
            self.project.env
            | {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches}
            # It installs its plugin library at start, and with no network would try for over a minute.
            | {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "PWD": str(cwd), "npm_config_offline": "true"}
        )

    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        permissions = [] if may_edit else ["env", 'OPENCODE_PERMISSION={"edit": "ask"}']
        return [*permissions, "opencode", "run", "--format=json", "--title=Test", prompt]

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def spawn(self, prompt: str) -> Call:
        return Call("task", {"description": "Help", "prompt": prompt, "subagent_type": "general"})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"elbow_{tool}", arguments)


class Copilot(Client):
    name = "copilot"

    def prepare(self, cwd: Path) -> dict[str, str]:
        write(self.project.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(self.project.folder)]}))
        return self.project.env | {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model_url,
            "COPILOT_PROVIDER_API_KEY": "scripted",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            # It unpacks itself here, once for all tests.
            "COPILOT_PKG_CACHE_HOME": str(self.project.folder.parent / "copilot"),
        }

    def command(self, prompt: str, *, may_edit: bool) -> list[str]:
        self.session = str(uuid.uuid4())
        tools = [f"--allow-tool={tool}" for tool in ["shell", "elbow", *(["write"] if may_edit else [])]]
        return ["copilot", "--allow-all-paths", f"--session-id={self.session}", *tools, "-p", prompt]

    def edit(self, path: Path, old: str, new: str) -> Call:
        return Call("edit", {"path": str(path), "old_str": old, "new_str": new})

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run"})

    def spawn(self, prompt: str) -> Call:
        return Call("task", {"name": "help", "description": "Help", "prompt": prompt, "agent_type": "general-purpose"})

    def mcp(self, tool: str, arguments: Json) -> Call:
        return Call(f"elbow-{tool}", arguments)


class _AppServer:
    """Codex's JSON-RPC interface, on standard input and output."""

    def __init__(self, command: list[str], cwd: Path, env: dict[str, str]) -> None:
        self._process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._watchdog = threading.Timer(PATIENCE, self._process.terminate)

    def __enter__(self) -> "_AppServer":
        self._watchdog.start()
        self.ask("initialize", {"clientInfo": {"name": "tests", "version": "1"}})
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._watchdog.cancel()

    def ask(self, method: str, params: Json) -> Json:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps({"id": method, "method": method, "params": params}), file=self._process.stdin, flush=True)
        for message in map(json.loads, self._process.stdout):
            if message.get("id") == method:
                assert "result" in message, f"Codex refused {method}: {message}"
                result: Json = message["result"]
                return result
        raise AssertionError(f"Codex ended without answering {method}")

    def configure(self, key: str, value: Json) -> None:
        edit = {"keyPath": key, "value": value, "mergeStrategy": "upsert"}
        self.ask("config/batchWrite", {"edits": [edit], "reloadUserConfig": True})
