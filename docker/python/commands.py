"""How the installers start other programs. Run by itself, it makes an empty venv."""

import json
import os
import subprocess
import sys
from pathlib import Path

VENV = Path("/opt/venv")
# By its path, since a project may depend on another uv.
UV = "/opt/tools/bin/uv"
IS_TRACED = "CONTRACT_STRACE" in os.environ
STRACE = json.loads(os.environ.pop("CONTRACT_STRACE", "[]"))


def run(*command: str) -> None:
    run_untraced(*STRACE, *command)


def run_untraced(*command: str) -> None:
    """Several times as fast for many files. Only for a command that looks for no new name in the checkout."""
    if status := subprocess.call(command):
        sys.exit(status)


def create_venv(with_pip: bool) -> None:
    python = "/opt/python/bin/python"
    if not with_pip:
        run_untraced(UV, "venv", "--quiet", "--no-project", "--no-config", f"--python={python}", str(VENV))
        return
    # An installer that is told to use "the system's Python" then still reaches the tests.
    run_untraced(python, "-I", "-m", "venv", "--system-site-packages", "--without-pip", str(VENV))
    # The system's pip serves the venv too, which saves seconds on a second copy.
    for name in ("pip", "pip3"):
        (VENV / "bin" / name).write_text('#!/bin/sh\nexec /opt/venv/bin/python /opt/python/bin/pip "$@"\n')
        (VENV / "bin" / name).chmod(0o755)


if __name__ == "__main__":
    create_venv(with_pip=True)
