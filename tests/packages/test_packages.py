"""Each package, installed as its users would, in a home of its own."""

import filecmp
import functools
import json
import os
import shlex
import subprocess
import sys
import tarfile
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DIST, BINARY = (Path(os.environ[name]).resolve() for name in ("DIST", "BINARY"))
[ARCHIVE], [WHEEL] = DIST.glob("*.tar.gz"), DIST.glob("*.whl")


class Home:
    def __init__(self, path):
        self.path = path
        self.prefix = path / ".local"
        self.prefix.mkdir(parents=True)
        self.elbow = self.prefix / "bin/elbow"
        self.env = {"HOME": str(path), "PATH": f"{self.prefix}/bin:{os.environ['PATH']}"}

    def run(self, *command, code=0, cwd=None, env=None):
        done = subprocess.run(
            command, cwd=cwd or self.path, env=self.env | (env or {}), input="", capture_output=True, text=True
        )
        assert done.returncode == code, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    def hook_command(self, elbow):
        """Sets a new repository up, and returns the command that Claude Code would run."""
        self.run("git", "init", "project")
        self.run(elbow, "init", "--client", "claude", cwd=self.path / "project")
        settings = json.loads((self.path / "project/.claude/settings.local.json").read_text())
        return settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "a home")


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    """Serves the npm packages on loopback, so that npm itself chooses the platform's."""
    folder = tmp_path_factory.mktemp("registry")
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for path in DIST.glob("*.tgz"):
            with tarfile.open(path) as package:
                manifest = json.load(package.extractfile("package/package.json"))
            name, version = manifest["name"], manifest["version"]
            versions = {version: manifest | {"dist": {"tarball": f"{url}/{path.name}"}}}
            (folder / name).write_text(
                json.dumps({"name": name, "dist-tags": {"latest": version}, "versions": versions})
            )
            (folder / path.name).symlink_to(path)
        threading.Thread(target=server.serve_forever).start()
        yield url
        server.shutdown()


@pytest.fixture
def npm(home, registry):
    options = [f"--registry={registry}", "--ignore-scripts", "--no-audit", "--no-update-notifier"]
    return functools.partial(home.run, "npm", *options)


def unpack(home):
    home.run("tar", "-xzf", ARCHIVE, "-C", home.prefix, "--strip-components=1")


def pip(home, *arguments):
    home.run(sys.executable, "-m", "venv", "--without-pip", home.prefix)
    home.run(sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", home.prefix, *arguments)


@pytest.fixture(params=["archive", "wheel", "npm-global", "npm-project"])
def elbow(request, home, npm):
    """The command that each way of installing gives."""
    match request.param:
        case "archive":
            unpack(home)
        case "wheel":
            pip(home, "install", "--no-index", "--find-links", DIST, "elbowroom")
        case "npm-global":
            npm("install", "--global", "--prefix", home.prefix, "elbowroom")
        case "npm-project":
            npm("install", "--prefix", home.path, "elbowroom")
            return home.path / "node_modules/.bin/elbow"
    return home.elbow


def test_hooks_call_the_binary_itself_and_do_the_main_job(home, elbow):
    words = shlex.split(home.hook_command(elbow))
    called = Path(words[words.index("exec") + 1])
    assert called.is_relative_to(home.path)
    assert filecmp.cmp(called, BINARY, shallow=False)

    transcript = home.run(ROOT / "scripts/demo", env={"ELBOW": str(elbow)})
    assert "claimed by codex#" in transcript
    assert "This call discards uncommitted work of claude#" in transcript
    assert "Restored src/auth/login.ts" in transcript

    assert "no such" in home.run(elbow, "no such", code=2), "arguments and exit codes pass through whole"


def test_hooks_do_nothing_once_the_wheel_is_uninstalled(home):
    pip(home, "install", "--no-index", WHEEL)
    command = home.hook_command(home.elbow)
    pip(home, "uninstall", "--yes", "elbowroom")
    assert not home.elbow.exists()
    assert home.run("sh", "-c", command, cwd=home.path / "project") == ""


def test_npm_without_the_platforms_package_says_what_to_do(home, npm):
    npm("install", "--prefix", home.path, "--omit=optional", "elbowroom")
    assert "with its optional dependencies" in home.run(home.path / "node_modules/.bin/elbow", code=127)


def test_npm_on_a_mac_runs_the_binary_that_a_node_under_rosetta_chose(home, npm):
    npm("install", "--prefix", home.path, "elbowroom")
    [package] = home.path.glob("node_modules/elbowroom-*")
    package.rename(package.with_name("elbowroom-darwin-x64"))
    uname = home.prefix / "bin/uname"
    uname.parent.mkdir()
    uname.write_text("#!/bin/sh\necho Darwin arm64\n")
    uname.chmod(0o755)
    assert home.run(home.path / "node_modules/.bin/elbow", "--version").startswith("elbow ")


def test_the_archive_brings_the_manual_and_leaves_the_users_folders_private(home):
    share = home.prefix / "share"
    share.mkdir(mode=0o700)
    unpack(home)
    assert share.stat().st_mode & 0o777 == 0o700
    assert (share / "bash-completion/completions/elbow").read_text() == home.run(home.elbow, "completions", "bash")
    assert filecmp.cmp(share / "man/man1/elbow.1", ROOT / "docs/elbow.1", shallow=False)


def test_every_package_with_the_binary_has_the_licences():
    [for_platform] = DIST.glob("elbowroom-[a-z]*.tgz")
    with tarfile.open(ARCHIVE) as archive, zipfile.ZipFile(WHEEL) as wheel, tarfile.open(for_platform) as package:
        for paths in (archive.getnames(), wheel.namelist(), package.getnames()):
            assert {"LICENSE-APACHE", "LICENSE-MIT", "THIRD-PARTY-NOTICES.txt"} <= {Path(path).name for path in paths}
        notices = package.extractfile("package/THIRD-PARTY-NOTICES.txt").read().decode()
    assert "\nrusqlite " in notices
    assert "@codemirror/view" in notices
    assert "proptest" not in notices, "it is only used by tests"
