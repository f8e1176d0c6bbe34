"""inventory.py PREFIX...: prints, as JSON, the packages of those Pythons or venvs and a digest of their files."""

import csv
import hashlib
import json
import re
import sys
from pathlib import Path

# These differ between two builds of the same sources.
UNSTEADY = re.compile(r"\.(so|a|pyc)$|\.dist-info/uv_cache\.json$")


def describe(prefixes: list[Path]) -> dict:
    packages, digest = {}, hashlib.sha256()
    for prefix in prefixes:
        for folder in distributions(prefix):
            name, version = name_and_version(folder)
            packages[name] = version
            digest.update(repr((folder, sorted(row for row in record_of(folder) if is_steady(row)))).encode())
    return {"packages": {"python": dict(sorted(packages.items()))}, "digest": digest.hexdigest()}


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
    print(json.dumps(describe([Path(prefix) for prefix in sys.argv[1:]])))
