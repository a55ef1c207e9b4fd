"""A scratch repository with a home of its own, and the commands that a person runs in it."""

import json
import os
import subprocess
from pathlib import Path

from lab.wire import Json

# Seconds. Only a failing test waits this long.
PATIENCE = 60

FILES = ("src/auth.txt", "src/billing.txt", "docs/guide.txt")
HOOK_FILES = (
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".opencode/plugins/elbowroom.ts",
    ".github/hooks/elbowroom.json",
)
CONTENT = "one\ntwo\nthree\n"


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "repo"
        self.home = folder / "home"
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
        }
        # Login shells, which the clients use, get their PATH from /etc/profile.
        write(self.home / ".profile", f"PATH={self.env['PATH']}\n")
        write(self.home / ".gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n")
        for name in FILES:
            write(self.root / name, CONTENT)
        self.run("git", "init", "--initial-branch=main")
        self.commit()

    def run(self, *command: str, cwd: Path | None = None) -> str:
        """Runs a command that must succeed, and returns its output."""
        done = subprocess.run(
            command, cwd=cwd or self.root, env=self.env, input="", capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message=Work")

    def add_worktree(self) -> Path:
        path = self.folder / "linked"
        self.run("git", "worktree", "add", str(path))
        return path

    def elbow(self, *arguments: str) -> Json:
        reply: Json = json.loads(self.run("elbow", *arguments, "--json"))
        return reply

    def holders(self) -> dict[str, str]:
        """The session that holds each live claim, by subject."""
        return {claim["subject"]: claim["session"] for claim in self.elbow("owners")["claims"] if claim["live"]}

    def read(self, name: str) -> str:
        return (self.root / name).read_text()


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
