"""Installs uv.lock. Each function returns the names that are pinned, or None if the lock had to be made again."""

import os
import re
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import update
from commands import UV, run, run_untraced

MIRROR = re.sub(r"//[^/]*@", "//", os.environ.get("UV_DEFAULT_INDEX", ""))


def install_dependencies(installer: dict) -> set[str] | None:
    is_relocked = installer["staleLock"] == "update" and relock()
    selection = selection_of(installer)
    sync = [UV, "sync", *selection, "--no-install-local"]
    # This looks for all that the install will look for, so the install itself need not be slowed by a trace.
    run(*sync, "--dry-run", "--quiet")
    packages = locked_packages()
    index = main_index(packages)

    def install() -> None:
        if MIRROR:
            install_from_mirror(selection, [package for package in packages if registry_of(package) != index])
        run_untraced(*sync)

    update.install_exactly(install, packages, settings())
    # Without a mirror, uv asks the index for nothing but what builds need.
    return None if is_relocked else {package["name"] for package in packages if MIRROR}


def install_project(installer: dict) -> set[str] | None:
    if installer["staleLock"] == "fail":
        relock("--check")
    is_relocked = installer["staleLock"] == "update" and relock()
    run(UV, "sync", *selection_of(installer))
    return None if is_relocked else set()


def relock(*options: str) -> bool:
    """Whether `uv lock` changed the lock. A mirror would make each look stale, so meanwhile the lock names that."""
    lock = nearest("uv.lock")
    if not lock:
        run(UV, "lock", *options)
        return True
    original = lock.read_bytes()
    index = main_index(locked_packages()) if MIRROR else ""
    own, mirrored = (f'registry = "{url}"'.encode() for url in (index, MIRROR or index))
    given = original.replace(own, mirrored)
    if given != original:
        lock.write_bytes(given)
    run(UV, "lock", *options)
    result = lock.read_bytes()
    if given != original:
        lock.write_bytes(original if result == given else result.replace(mirrored, own))
    return result != given


def install_from_mirror(selection: list[str], others: list[dict], *options: str) -> None:
    """`uv sync --frozen` downloads from the lock's own URLs, so ask the mirror for the same versions and hashes."""
    left_out = [f"--no-emit-package={package['name']}" for package in others]
    with tempfile.NamedTemporaryFile(suffix=".txt") as pins:
        run_untraced(UV, "export", "--quiet", *selection, *left_out, f"--output-file={pins.name}")
        run_untraced(UV, "pip", "install", "--no-deps", *options, f"--requirements={pins.name}")


def main_index(packages: list[dict]) -> str:
    """The index that the mirror stands in for: the most used of those that the project does not name, else of all."""
    counts = Counter(index for index in map(registry_of, packages) if index and "://" in index)
    named = str(settings())
    return min(counts, key=lambda index: (index.rstrip("/") in named, -counts[index]), default="")


def registry_of(package: dict) -> str | None:
    return package.get("source", {}).get("registry")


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
    return read_toml(nearest("uv.lock")).get("package", [])


def settings() -> list[dict]:
    """uv's own, here and at the root of the workspace."""
    folders = [Path.cwd(), (nearest("uv.lock") or Path("uv.lock")).parent]
    manifests = [read_toml(folder / "pyproject.toml").get("tool", {}).get("uv", {}) for folder in folders]
    return [*manifests, read_toml(nearest("uv.toml"))]


def nearest(name: str) -> Path | None:
    return next((file for folder in [Path.cwd(), *Path.cwd().parents] if (file := folder / name).exists()), None)


def read_toml(file: Path | None) -> dict:
    return tomllib.loads(file.read_text(encoding="utf-8-sig")) if file and file.exists() else {}
