"""Installs a project's Python dependencies in /opt/venv, from the current folder.

install.py INSTALLER_JSON dependencies   what uv.lock pins from elsewhere
install.py INSTALLER_JSON project        the packages of the repository; for other installers, everything
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

VENV = Path("/opt/venv")
INSTALLED_LOCK = VENV / "installed-lock.json"
PIP_SCRIPT = '#!/bin/sh\nexec /opt/venv/bin/python /opt/python/bin/pip "$@"\n'
LOCAL_SOURCES = {"editable", "directory", "path"}


def main(installer: dict, stage: str) -> None:
    if not (VENV / "pyvenv.cfg").exists():
        create_venv(with_pip=installer["kind"] != "uv")
    if installer["kind"] == "commands":
        for command in installer["commands"]:
            print("$", command, flush=True)
            run("bash", "-e", "-o", "pipefail", "-c", command)
    elif installer["kind"] == "requirements":
        install_requirements(installer["files"])
    elif stage == "dependencies":
        install_locked_dependencies(selection_of(installer))
    else:
        if installer["locked"]:
            # Against the index that the lock names: a mirror would make every lock look stale.
            run("env", "--unset=UV_DEFAULT_INDEX", "uv", "lock", "--check")
        # uv would reuse a wheel that it built from other sources.
        local = [package["name"] for package in locked_packages() if LOCAL_SOURCES & package["source"].keys()]
        run("uv", "sync", *selection_of(installer), *(f"--reinstall-package={name}" for name in local))


def create_venv(with_pip: bool) -> None:
    if not with_pip:
        run("uv", "venv", "--quiet", "--no-project", "--no-config", "--python=/opt/python/bin/python", str(VENV))
        return
    # An installer that is told to use "the system's Python" then still reaches the tests.
    run("/opt/python/bin/python", "-I", "-m", "venv", "--system-site-packages", "--without-pip", str(VENV))
    # The system's pip serves the venv too, which saves seconds on a second copy.
    for name in ("pip", "pip3"):
        (VENV / "bin" / name).write_text(PIP_SCRIPT)
        (VENV / "bin" / name).chmod(0o755)


def install_requirements(files: list[str]) -> None:
    # As pip does: one hash makes hashes compulsory. --no-config keeps a project's uv settings from what pip would do.
    hashed = any("--hash" in line.split("#")[0] for file in files for line in read_lines(file))
    flags = ["--no-config", "--index-strategy=unsafe-best-match", *(["--require-hashes"] if hashed else [])]
    run("uv", "pip", "install", *flags, *(f"--requirements={file}" for file in files))


def read_lines(file: str) -> list[str]:
    return Path(file).read_text(errors="replace").splitlines()


def install_locked_dependencies(selection: list[str]) -> None:
    packages = locked_packages()
    earlier = json.loads(INSTALLED_LOCK.read_text()) if INSTALLED_LOCK.exists() else None
    entries = json.loads(json.dumps(packages, default=str))
    # On top of an earlier lock, uv would keep a package whose version is the same but whose hash is not.
    reinstall = [f"--reinstall-package={entry['name']}" for entry in entries if earlier and entry not in earlier]
    if os.environ.get("UV_DEFAULT_INDEX"):
        install_from_mirror(selection, packages, reinstall)
        indexed = {package["name"] for package in packages if package["source"] == main_index(packages)}
        reinstall = [flag for flag in reinstall if flag.split("=")[1] not in indexed]
    run("uv", "sync", *selection, "--no-install-local", *reinstall)
    INSTALLED_LOCK.write_text(json.dumps(entries))


def install_from_mirror(selection: list[str], packages: list[dict], reinstall: list[str]) -> None:
    """`uv sync --frozen` downloads from the lock's own URLs, so ask the mirror for the same versions and hashes."""
    others = [
        f"--no-emit-package={package['name']}" for package in packages if package["source"] != main_index(packages)
    ]
    with tempfile.NamedTemporaryFile(suffix=".txt") as pins:
        run("uv", "export", "--quiet", *selection, *others, f"--output-file={pins.name}")
        run("uv", "pip", "install", "--no-deps", *reinstall, f"--requirements={pins.name}")


def main_index(packages: list[dict]) -> dict:
    """The source that most packages come from: the index that the mirror stands in for."""
    counts = Counter(package["source"]["registry"] for package in packages if "registry" in package["source"])
    remote = [index for index, _count in counts.most_common() if "://" in index]
    return {"registry": remote[0] if remote else None}


def selection_of(installer: dict) -> list[str]:
    groups = installer.get("groups")
    # --dev, unlike --group=dev, is content with a project that has no such group.
    chosen = ["--dev" if group == "dev" else f"--group={group}" for group in (["dev"] if groups is None else groups)]
    return [
        "--frozen",
        *([] if groups is None else ["--no-default-groups"]),
        *chosen,
        *(f"--extra={extra}" for extra in installer["extras"]),
        *(["--all-packages"] if installer["allPackages"] else []),
    ]


def locked_packages() -> list[dict]:
    lock = next(file for folder in [Path.cwd(), *Path.cwd().parents] if (file := folder / "uv.lock").exists())
    return tomllib.loads(lock.read_text(encoding="utf-8-sig")).get("package", [])


def run(*command: str) -> None:
    if status := subprocess.call(command):
        sys.exit(status)


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), sys.argv[2])
    except (OSError, tomllib.TOMLDecodeError) as error:
        sys.exit(f"cannot read the requirements or uv.lock: {error}")
