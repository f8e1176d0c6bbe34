"""Installs a project's Python dependencies in /opt/venv, from the current folder, and describes them in /out/inventory.

install.py INSTALLER_JSON dependencies   what uv.lock pins from elsewhere
install.py INSTALLER_JSON project        the packages of the repository; for other installers, everything
"""

import json
import sys
import tomllib
from pathlib import Path

import inventory
import locked
import requirements
import unpinned
from commands import IS_TRACED, VENV, create_venv, run


def main(installer: dict, stage: str) -> None:
    kind = installer["kind"]
    if not (VENV / "pyvenv.cfg").exists():
        create_venv(with_pip=kind != "uv")
    pinned = None
    if kind == "commands":
        for command in installer["commands"]:
            print("$", command, flush=True)
            run("bash", "-e", "-o", "pipefail", "-c", command)
    elif kind == "requirements":
        pinned = requirements.install(installer["files"])
    elif stage == "dependencies":
        pinned = locked.install_dependencies(installer)
    else:
        pinned = locked.install_project(installer)
    # A dev container keeps no record. What commands made is looked at later, where looking is not traced.
    if not IS_TRACED or kind == "commands":
        return
    prefixes = [VENV] if kind == "uv" else [Path("/opt/python"), VENV]
    # A name that is pinned for the tests is still free as a build backend.
    found = unpinned.describe(None if pinned is None else pinned - inventory.backends(VENV))
    Path("/out/inventory").write_text(json.dumps({**inventory.describe(prefixes, with_others=False), **found}))


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), sys.argv[2])
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        sys.exit(f"cannot read the requirements, pyproject.toml or uv.lock: {error}")
