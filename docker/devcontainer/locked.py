"""locked.py sh RECIPE ARGUMENT...: runs a recipe on the packages that locks.json names for this machine, if any."""

import json
import os
import subprocess
import sys
from pathlib import Path


def main(*command: str) -> None:
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    lock = json.loads(Path(__file__).with_name("locks.json").read_text()).get(f"linux/{architecture}", {})
    request = " ".join(command[2:])
    if packages := lock.get("conda", {}).get(request):
        os.environ["CONDA_LOCKED"] = json.dumps(list(packages.items()))
    if status := subprocess.call(command):
        sys.exit(status)
    digest = lock.get("go", {}).get(request)
    if digest and digest != Path("/out/go-digest").read_text().strip():
        sys.exit(f"Go {request} does not match its lock")


if __name__ == "__main__":
    main(*sys.argv[1:])
