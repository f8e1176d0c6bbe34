"""Installs in /opt/venv the wheels that a uv.lock pins by SHA-256. The request, with the files, is on standard input.

All projects share the result and the download cache, so no code of a package may run here. uv reads no settings and
builds nothing, and after it has installed, nothing starts the venv's Python.
"""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import update
from commands import UV, create_venv, run_untraced
from locked import MIRROR, install_from_mirror, locked_packages, main_index, registry_of, selection_of, settings

NO_WHEEL = re.compile(r"Distribution `([\w.-]+)==.*--no-build")


def main(files: dict[str, str], folder: str, installer: dict) -> None:
    with tempfile.TemporaryDirectory() as root:
        for name, content in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_bytes(base64.b64decode(content))
        Path(root, folder).mkdir(parents=True, exist_ok=True)
        os.chdir(Path(root, folder))
        create_venv(with_pip=False)
        os.environ["UV_NO_CONFIG"] = "1"
        packages = locked_packages()
        update.install_exactly(lambda: install(selection_of(installer), packages), packages, settings())


def install(selection: list[str], packages: list[dict]) -> None:
    index = main_index(packages)
    left = [package for package in packages if not is_pinned(package) or (MIRROR and registry_of(package) != index)]

    def sync() -> list[str]:
        return [UV, "sync", "--no-build", *selection, *(f"--no-install-package={package['name']}" for package in left)]

    # Only uv knows which wheels fit this platform.
    while lacking := NO_WHEEL.search(subprocess.run([*sync(), "--dry-run"], capture_output=True, text=True).stderr):
        if any(package["name"] == lacking[1] for package in left):
            break
        left.append({"name": lacking[1]})
    if MIRROR:
        install_from_mirror(selection, left, "--no-build", "--require-hashes")
    else:
        run_untraced(*sync())


def is_pinned(package: dict) -> bool:
    wheels = package.get("wheels", [])
    hashed = all(wheel.get("hash", "").startswith("sha256:") for wheel in wheels)
    return bool(wheels) and hashed and "://" in (registry_of(package) or "")


if __name__ == "__main__":
    main(**json.load(sys.stdin))
