"""Turns the install of an earlier lock into, file for file, the install of this one.

A package stays only if it is a downloaded wheel whose entry in the lock is unchanged. All else is removed as if it
had never been there. Where packages share a file, the order of their installs matters, so nothing stays.
"""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from commands import VENV, create_venv
from inventory import distributions, name_and_version, record_of, was_built_here

STATE = VENV / "installed-lock.json"


def install_exactly(install: Callable[[], None], packages: list[dict], settings: object) -> None:
    downloaded = [package for package in packages if "://" in package.get("source", {}).get("registry", "")]
    entries = {f"{package['name']} {package['version']}": digest_of(package) for package in downloaded}
    if STATE.exists():
        earlier = json.loads(STATE.read_text())
        same = {pin for pin, entry in entries.items() if earlier["entries"].get(pin) == entry}
        if earlier["settings"] != digest_of(settings) or not update(install, same, set(earlier["own"])):
            start_again()
    if not STATE.exists():
        earlier = {"own": sorted(set(paths_below(VENV)) - {f"{VENV}/.lock"})}
        install()
    STATE.write_text(json.dumps({"entries": entries, "settings": digest_of(settings), "own": earlier["own"]}))


def update(install: Callable[[], None], same: set[str], own: set[str]) -> bool:
    """False if the result could differ from a whole install. `own` are the paths of the empty venv."""
    before = {folder: files_of(folder) for folder in distributions(VENV)}
    kept = {folder for folder in before if " ".join(name_and_version(folder)) in same and not was_built_here(folder)}
    if shares_files(before, before.keys() - kept, own):
        return False
    remove(file for folder in before.keys() - kept for file in before[folder])
    install()
    after = {folder: before[folder] if folder in kept else files_of(folder) for folder in distributions(VENV)}
    # uv has removed those that are still in the lock but no longer needed.
    if shares_files(before, kept - after.keys(), own) or shares_files(after, after.keys() - kept, own):
        return False
    remove(file for folder in kept - after.keys() for file in before[folder])
    return True


def files_of(distribution: Path) -> set[str]:
    return {os.path.normpath(os.path.join(distribution.parent, row[0])) for row in record_of(distribution)}


def shares_files(files: dict[Path, set[str]], changed: set[Path], own: set[str]) -> bool:
    owners = Counter(file for group in [own, *files.values()] for file in group)
    return any(owners[file] > 1 for folder in changed for file in files[folder])


def remove(files) -> None:
    """With the folders that this empties: those would still import."""
    folders = set()
    for file in map(Path, files):
        file.unlink(missing_ok=True)
        folders.update(folder for folder in file.parents if VENV in folder.parents)
    for folder in sorted(folders, reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def start_again() -> None:
    for path in VENV.iterdir():
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    create_venv(with_pip=False)


def paths_below(folder: Path) -> list[str]:
    return [os.path.join(parent, name) for parent, _folders, names in os.walk(folder) for name in names]


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]
