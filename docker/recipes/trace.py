"""trace.py ROOT CALLS COMMAND...: runs the command, and adds to /out/reads a line on what it used below ROOT.

The result of an install or a build is reused for as long as all that stays the same. CALLS says whose system calls
tell which names were looked for:

all      the command's and its children's
chosen   those that the command starts with the words in CONTRACT_STRACE. It vouches that the rest look for none.
none     nobody's, so every name counts
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from trace_calls import read_calls, strace_command
from trace_files import FileWatcher

BUILD_TOOLS = ["cc", "gcc", "c++", "g++", "make", "pkg-config", "pg_config"]
STAND_IN = '#!/bin/sh\n: >"${0%/*}/called"\necho "${0##*/}: not installed yet" >&2\nexit 127\n'
# How Python and Node read a size from a file's status. The system call is the one that only asks whether it exists.
SIZE = re.compile(rb"\b(getsize|st_size|ST_SIZE)\b|\bl?stat(s|Sync)?\b.{0,200}\.size\b", re.DOTALL)
CODE = re.compile(r"\.(py|[cm]?[jt]s|sh|bash|mk)$|(^|/)(package\.json|[^./]+)$")
MAX_CODE_BYTES = 2**20


def main(root: str, whose: str, *command: str) -> int:
    with tempfile.TemporaryDirectory() as work:
        log = f"{work}/calls"
        strace = [] if whose == "none" else strace_command(log)
        env = {**os.environ, "PATH": f"{os.environ['PATH']}:{add_stand_ins(work)}"}
        if whose == "chosen":
            env["CONTRACT_STRACE"] = json.dumps(strace)
        with FileWatcher(root) as watcher:
            status = subprocess.call([*(strace if whose == "all" else []), *command], env=env)
        calls = read_calls(log, root) if strace else None
        report = {
            "reads": reads_of(watcher, calls, command),
            "needsCompiler": os.path.exists(f"{work}/bin/called"),
            "needsRoot": bool(calls and calls.ran_setuid),
        }
    with open("/out/reads", "a") as output:
        print(json.dumps(report), file=output)
    return status if status >= 0 else 128 - status


def add_stand_ins(work: str) -> str:
    """They record a call. A build may go on without its optional C code, so a failure would not tell."""
    os.mkdir(f"{work}/bin")
    for name in BUILD_TOOLS:
        with open(os.open(f"{work}/bin/{name}", os.O_WRONLY | os.O_CREAT, 0o755), "w") as script:
            script.write(STAND_IN)
    return f"{work}/bin"


def reads_of(watcher: FileWatcher, calls, command: tuple[str, ...]) -> dict | str:
    lists_all = ".git/index" in watcher.files
    # Through Git's index, a command can learn of any file without opening it.
    if not watcher.is_complete or (lists_all and not (calls and calls.index_gave_only_names)):
        return "everything"
    files = set(watcher.files)
    if calls:
        files |= calls.measured
    if may_ask_for_sizes(watcher, command):
        files |= calls.probed & watcher.known_files if calls else watcher.known_files
    elif calls and not lists_all:
        # A walk or an import asks only whether a file is there. Who asks after one by name may want its size.
        unlisted = (path for path in calls.probed & watcher.known_files if os.path.dirname(path) not in watcher.folders)
        files.update(path for path in unlisted if not path.endswith(".py"))
    return {
        "files": sorted(files),
        "folders": sorted(watcher.folders),
        "probed": sorted(calls.probed - files) if calls else "all",
    }


def may_ask_for_sizes(watcher: FileWatcher, command: tuple[str, ...]) -> bool:
    """Whether the command does, or any code of the checkout that was read."""
    texts = [os.fsencode(" ".join(command))]
    for path in (Path(watcher.root, name) for name in watcher.files & watcher.known_files if CODE.search(name)):
        if path.is_file() and os.access(path, os.R_OK) and path.stat().st_size <= MAX_CODE_BYTES:
            texts.append(path.read_bytes())
    return any(map(SIZE.search, texts))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
