"""Reads a project and a pytest invocation from standard input, runs it, and prints what came of it."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        request = json.loads(sys.stdin.read().replace("<folder>", folder))
        project = Path(folder, "project")
        for name, text in request["files"].items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        records = Path(folder, "records")
        records.mkdir()
        run = subprocess.run(
            ["pytest", *request["args"]],
            cwd=project,
            env={**os.environ, **request["env"]},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        events = "".join(record.read_text() for record in records.iterdir())
        json.dump({"exitCode": run.returncode, "output": run.stdout, "events": events}, sys.stdout)


if __name__ == "__main__":
    main()
