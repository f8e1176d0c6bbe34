"""Runs an agent's Python script in a container that sees one folder and no network."""

import os
import secrets
import subprocess
from pathlib import Path


def run_script(script: str, folder: Path, image: str, timeout: float = 60) -> subprocess.CompletedProcess[str]:
    name = f"notes-sandbox-{secrets.token_hex(6)}"
    # --mount is read as CSV, so a quoted field may hold any path.
    source = f"source={folder.resolve()}".replace('"', '""')
    command = [
        *("docker", "run", "--rm", "--interactive", "--pull=never", f"--name={name}"),
        *("--network=none", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
        # What the script writes must belong to the caller.
        f"--user={os.getuid()}:{os.getgid()}",
        *(f'--mount=type=bind,"{source}",target=/notes', "--workdir=/notes"),
        *("--", image, "python3", "-"),
    ]
    try:
        return subprocess.run(command, input=script, capture_output=True, encoding="utf-8", timeout=timeout)
    except subprocess.TimeoutExpired:
        # Killing the docker client leaves its container running.
        subprocess.run(["docker", "rm", "--force", name], capture_output=True)
        raise
