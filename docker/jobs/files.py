"""Finds files by the patterns of GitHub Actions, from the current folder.

files.py hash RESULT PATTERN...            writes to the file RESULT what hashFiles() gives
files.py copy FOLDER HIDDEN PATTERN...     copies what upload-artifact would take; hidden files if HIDDEN is "true"
"""

import glob
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path


class Pattern:
    def __init__(self, line: str) -> None:
        text = line.lstrip("!")
        self.excludes = (len(line) - len(text)) % 2 == 1
        self.path = os.path.abspath(os.path.expanduser(text.strip()))
        literal = re.split(r"[*?[]", self.path)[0]
        self.root = literal if literal == self.path else os.path.dirname(literal)
        # A folder stands for all that is below it.
        forms = (glob.translate(form, recursive=True, include_hidden=True) for form in (self.path, f"{self.path}/**"))
        self.regex = re.compile("|".join(forms))


def parse(arguments: tuple[str, ...]) -> list[Pattern]:
    lines = (line.strip() for argument in arguments for line in argument.splitlines())
    return [Pattern(line) for line in lines if line and not line.startswith("#")]


def roots_of(patterns: list[Pattern]) -> list[str]:
    roots = dict.fromkeys(pattern.root for pattern in patterns if not pattern.excludes)
    return [root for root in roots if not any(str(parent) in roots for parent in Path(root).parents)]


def find(patterns: list[Pattern], hidden: bool = True) -> Iterator[str]:
    """The last pattern that matches a file decides."""
    for root in roots_of(patterns):
        for file in walk(root, hidden, ()):
            matching = [pattern for pattern in patterns if pattern.regex.match(file)]
            if matching and not matching[-1].excludes:
                yield file


def walk(path: str, hidden: bool, above: tuple[str, ...]) -> Iterator[str]:
    if not hidden and os.path.basename(path).startswith("."):
        return
    if os.path.isfile(path):
        yield path
    elif os.path.isdir(path) and (real := os.path.realpath(path)) not in above:
        for name in sorted(os.listdir(path)):
            yield from walk(os.path.join(path, name), hidden, (*above, real))


def hash_files(result: str, *lines: str) -> None:
    files = [file for file in find(parse(lines)) if file.startswith(f"{os.getcwd()}/")]
    digests = b"".join(hashlib.sha256(Path(file).read_bytes()).digest() for file in files)
    Path(result).write_text(hashlib.sha256(digests).hexdigest() if files else "")


def copy_files(folder: str, hidden: str, *lines: str) -> None:
    patterns = parse(lines)
    shutil.rmtree(folder, ignore_errors=True)
    files = list(find(patterns, hidden == "true"))
    for file in files:
        root = os.path.commonpath(roots_of(patterns))
        target = Path(folder, os.path.relpath(file, os.path.dirname(root) if root == file else root))
        target.parent.mkdir(parents=True, exist_ok=True)
        # As on GitHub, permissions are lost.
        shutil.copyfile(file, target)
    print(f"{len(files)} files match.")


if __name__ == "__main__":
    {"hash": hash_files, "copy": copy_files}[sys.argv[1]](*sys.argv[2:])
