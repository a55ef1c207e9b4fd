"""Packs an `elbow` that was built on this machine as an archive, a wheel and npm packages."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NAME = "elbowroom"
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
NOTICES = "THIRD-PARTY-NOTICES.txt"
COMPLETIONS = {
    "bash": "bash-completion/completions/elbow",
    "fish": "fish/vendor_completions.d/elbow.fish",
    "zsh": "zsh/site-functions/_elbow",
}

Json = dict[str, Any]


@dataclass(frozen=True)
class Platform:
    rust: str
    wheels: list[str]
    os: str
    cpu: str

    @property
    def npm_package(self) -> str:
        return f"{NAME}-{self.os}-{self.cpu}"


def linux(machine: str, cpu: str) -> Platform:
    """The binary is static, so it runs beside any C library."""
    wheels = [f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"]
    return Platform(f"{machine}-unknown-linux-gnu", wheels, "linux", cpu)


# By what `uname -sm` prints. The versions of macOS are the oldest that Rust builds for by default.
PLATFORMS = {
    "Linux x86_64": linux("x86_64", "x64"),
    "Linux aarch64": linux("aarch64", "arm64"),
    "Darwin x86_64": Platform("x86_64-apple-darwin", ["macosx_10_12_x86_64"], "darwin", "x64"),
    "Darwin arm64": Platform("aarch64-apple-darwin", ["macosx_11_0_arm64"], "darwin", "arm64"),
}


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


class Release:
    def __init__(self, binary: Path, target: Platform, stage: Path, out: Path) -> None:
        self.target, self.stage, self.out = target, stage, out
        metadata = run("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target.rust}")
        self.crates: list[Json] = json.loads(metadata)["packages"]
        [self.crate] = (crate for crate in self.crates if crate["name"] == NAME)
        self.version: str = self.crate["version"]
        if run(binary, "--version").split() != ["elbow", self.version]:
            sys.exit(f"{binary} is not elbow {self.version}.")
        if target.os == "linux" and "INTERP" in run("readelf", "--program-headers", binary):
            sys.exit(f"{binary} needs shared libraries. Install the static C library, and build it again.")

        # What every package is made of: a prefix such as /usr/local, and the papers that go with it.
        self.prefix, self.papers = stage / "prefix", stage / "papers"
        copy(binary, self.prefix / "bin/elbow")
        copy(ROOT / "docs/elbow.1", self.prefix / "share/man/man1/elbow.1")
        for shell, name in COMPLETIONS.items():
            write(self.prefix / "share" / name, run(binary, "completions", shell))
        for name in ["README.md", "CHANGELOG.md", *LICENCES]:
            copy(ROOT / name, self.papers / name)
        write(self.papers / NOTICES, self.notices())

    def notices(self) -> str:
        """The licences of the code that is compiled in. A text that several crates share is given once."""
        tree = ["cargo", "tree", "--locked", f"--package={NAME}", "--edges=normal,no-proc-macro", "--prefix=none"]
        linked = {tuple(line.split()[:2]) for line in run(*tree).splitlines()}
        listed: list[str] = []
        holders: dict[str, list[str]] = {}
        for crate in self.crates:
            if crate["source"] and (crate["name"], f"v{crate['version']}") in linked:
                listed.append(f"{crate['name']} {crate['version']}: {crate['license']}")
                for path in sorted(Path(crate["manifest_path"]).parent.rglob("*")):
                    if path.name.upper().startswith(("LICEN", "COPYING", "COPYRIGHT", "NOTICE")) and path.is_file():
                        text = path.read_text(encoding="utf-8", errors="replace").strip()
                        holders.setdefault(text, []).append(crate["name"])
        listed.append("The Rust standard library: MIT OR Apache-2.0")
        if self.target.os == "linux":
            listed.append("The GNU C Library: LGPL-2.1-or-later. To link with another, build elbow from its source.")
        scripts = ROOT / "crates/elbowroom/src/web/vendor/LICENSES.txt"
        holders[scripts.read_text(encoding="utf-8").strip()] = ["The web board's scripts"]
        texts = (f"{'=' * 80}\n{', '.join(names)}\n\n{text}\n" for text, names in holders.items())
        return "\n".join(["elbow contains:\n", *listed, "", *texts])

    def archive(self) -> None:
        """It lists no folders, since unpacking those would change the permissions of the user's own."""

        def unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
            member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
            return member

        name = f"{NAME}-{self.version}-{self.target.rust}"
        with tarfile.open(self.out / f"{name}.tar.gz", "w:gz", compresslevel=6) as archive:
            for source, place in ((self.prefix, name), (self.papers, f"{name}/share/doc/{NAME}")):
                for file in sorted(filter(Path.is_file, source.rglob("*"))):
                    archive.add(file, place / file.relative_to(source), filter=unowned)

    def wheel(self) -> None:
        """The binary is the wheel's script, so no Python stands before it."""
        folder = self.stage / "wheel"
        data, info = (folder / f"{NAME}-{self.version}.{suffix}" for suffix in ("data", "dist-info"))
        shutil.copytree(self.prefix / "bin", data / "scripts")
        shutil.copytree(self.prefix / "share", data / "data/share")
        for name in [*LICENCES, NOTICES]:
            copy(self.papers / name, info / "licenses" / name)
        metadata = [
            "Metadata-Version: 2.4",
            f"Name: {NAME}",
            f"Version: {self.version}",
            f"Summary: {self.crate['description']}",
            f"Keywords: {','.join(self.crate['keywords'])}",
            f"License-Expression: {self.crate['license']}",
            *(f"License-File: {name}" for name in [*LICENCES, NOTICES]),
            "Description-Content-Type: text/markdown",
        ]
        write(info / "METADATA", "\n".join([*metadata, "", (ROOT / "README.md").read_text(encoding="utf-8")]))
        tags = "".join(f"Tag: py3-none-{tag}\n" for tag in self.target.wheels)
        write(info / "WHEEL", f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\n{tags}")
        run(sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", self.out)

    def npm(self) -> None:
        """One package has this platform's binary. The other, the same everywhere, lets npm choose among them."""
        own: Json = {"os": [self.target.os], "cpu": [self.target.cpu], "preferUnplugged": True}
        self.npm_package(
            self.target.npm_package, own, {"elbow": self.prefix / "bin/elbow", NOTICES: self.papers / NOTICES}
        )
        chooser: Json = {
            "bin": {"elbow": "elbow"},
            "os": sorted({each.os for each in PLATFORMS.values()}),
            "optionalDependencies": {each.npm_package: self.version for each in PLATFORMS.values()},
        }
        self.npm_package(NAME, chooser, {"elbow": ROOT / "packaging/npm-launcher.sh"})

    def npm_package(self, name: str, fields: Json, files: dict[str, Path]) -> None:
        folder = self.stage / name
        for file, source in (files | {paper: ROOT / paper for paper in ["README.md", *LICENCES]}).items():
            copy(source, folder / file)
        shared = {field: self.crate[field] for field in ("version", "description", "keywords", "license")}
        write(folder / "package.json", json.dumps({"name": name, **shared, **fields}, indent=2) + "\n")
        run("npm", "pack", "--loglevel=error", "--no-update-notifier", "--pack-destination", self.out, cwd=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the packages")
    arguments = parser.parse_args()
    here = f"{platform.system()} {platform.machine()}"
    if here not in PLATFORMS:
        parser.error(f"there are no packages for {here}")
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file")
    with tempfile.TemporaryDirectory() as stage:
        release = Release(arguments.binary.resolve(), PLATFORMS[here], Path(stage), arguments.out.resolve())
        release.out.mkdir(parents=True, exist_ok=True)
        release.archive()
        release.wheel()
        release.npm()


if __name__ == "__main__":
    main()
