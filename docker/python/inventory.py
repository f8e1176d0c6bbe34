"""inventory.py [--others] PREFIX...: prints, as JSON, the packages of those Pythons or venvs, and their digest.

With --others, the digest also covers whatever else this container's commands have made.
"""

import csv
import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

# These differ between two builds of the same sources.
UNSTEADY = re.compile(r"\.(so|a|o|pyc|log)$|\.dist-info/uv_cache\.json$")
# Logs, caches and our own files; and Python's packages, which are known by their records.
PASSED_OVER = ["/tmp", "/var", "/run", "/out", "/opt/contract", "/home/runner/work", "*/site-packages", "*/.git"]
PASSED_OVER += ["/etc/hostname", "/etc/hosts", "/etc/resolv.conf"]
PASSED_OVER += ["*/.cache", "*/.npm", "*/pnpm/store", "*/.local/state", "*/go/telemetry", "*/pkg/mod/cache"]


def describe(prefixes: list[Path], with_others: bool) -> dict:
    packages, digest = {}, hashlib.sha256()
    for prefix in prefixes:
        for folder in distributions(prefix):
            name, version = name_and_version(folder)
            packages[name] = version
            digest.update(repr((folder, sorted(row for row in record_of(folder) if is_steady(row)))).encode())
    for file in other_files() if with_others else []:
        with open(file, "rb") as content:
            digest.update(os.fsencode(file) + hashlib.file_digest(content, "sha256").digest())
    return {"packages": {"python": dict(sorted(packages.items()))}, "digest": digest.hexdigest()}


def other_files() -> list[str]:
    """Those written since the container started, when the engine wrote /etc/hostname. The checkout's own are not."""
    pruned = [word for path in PASSED_OVER for word in ("-path", path, "-prune", "-o")]
    made = names_from("/usr/bin/find", "/", "-xdev", *pruned, "-type", "f", "-cnewer", "/etc/hostname", "-print0")
    tracked = {f"/workspace/{name}" for name in names_from("/usr/bin/git", "-C", "/workspace", "ls-files", "-z")}
    # A Node package is known by its manifest.
    kept = (file for file in made - tracked if "/node_modules/" not in file or file.endswith("/package.json"))
    return sorted(file for file in kept if not UNSTEADY.search(file) and os.access(file, os.R_OK))


def names_from(*command: str) -> set[str]:
    return set(os.fsdecode(subprocess.run(command, capture_output=True).stdout).split("\0")) - {""}


def distributions(prefix: Path) -> list[Path]:
    """conda links python3.1 to python3.12."""
    return sorted({folder.resolve() for folder in prefix.glob("lib/python3*/site-packages/*-*.*-info")})


def name_and_version(distribution: Path) -> tuple[str, str]:
    name, version, *_python = [*distribution.stem.split("-"), ""]
    return normalize(name), version


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def record_of(distribution: Path) -> list[list[str]]:
    record = distribution / "RECORD"
    lines = record.read_text(errors="replace").splitlines() if record.is_file() else []
    return [row for row in csv.reader(lines) if row]


def is_steady(row: list[str]) -> bool:
    return not UNSTEADY.search(row[0])


def was_built_here(distribution: Path) -> bool:
    return (distribution / "uv_build.json").exists()


def backends(prefix: Path) -> set[str]:
    """What made the wheels that were built here."""
    wheels = [
        (folder / "WHEEL").read_text(errors="replace") for folder in distributions(prefix) if was_built_here(folder)
    ]
    names = {normalize(name) for wheel in wheels for name in re.findall(r"(?m)^Generator: *([\w.-]+)", wheel)}
    return names | ({"setuptools", "wheel"} if "bdist-wheel" in names else set())


if __name__ == "__main__":
    print(json.dumps(describe([Path(word) for word in sys.argv[1:] if word != "--others"], "--others" in sys.argv)))
