"""Reads a project and a pytest invocation from standard input, runs it, and prints what came of it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

LAUNCHER = "import sys; sys.path[0] = sys.argv.pop(1); import pytest; sys.exit(pytest.main())"


def main(plugin_folder: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        request = json.loads(sys.stdin.read().replace("<folder>", folder))
        project = Path(folder, "project")
        for name, text in request["files"].items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        events = Path(folder, "events")
        events.touch()
        run = subprocess.run(
            [sys.executable, "-c", LAUNCHER, plugin_folder, *request["args"]],
            cwd=project,
            env={**os.environ, **request["env"]},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        json.dump({"exitCode": run.returncode, "output": run.stdout, "events": events.read_text()}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
