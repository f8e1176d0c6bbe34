"""trace.py ROOT COMMAND...: runs the command and prints to /out/reads which files and folders below ROOT it read.

The result of an install or a build is reused for as long as those stay the same. Where the kernel cannot tell,
the answer is "everything".
"""

import ctypes
import json
import os
import select
import struct
import subprocess
import sys
from pathlib import Path

ACCESS, ATTRIB, OPEN, MOVED_FROM, DELETE, OVERFLOW, IS_DIR = 0x1, 0x4, 0x20, 0x40, 0x200, 0x4000, 0x40000000
EVENT = struct.Struct("iIII")
libc = ctypes.CDLL(None)


class Tracer:
    def __init__(self, root: str) -> None:
        self.descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.watched: dict[int, str] = {}
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.complete = self.descriptor >= 0
        for folder in list(folders_below(root)):
            watch = libc.inotify_add_watch(
                self.descriptor, os.fsencode(folder), ACCESS | ATTRIB | OPEN | MOVED_FROM | DELETE
            )
            self.watched[watch] = os.path.relpath(folder, root)
            self.complete &= watch >= 0
        # Some file systems accept a watch and then report nothing.
        os.listdir(root)
        self.drain()
        self.complete &= "" in self.folders
        self.folders.clear()

    def drain(self, wait: float = 0) -> None:
        while self.complete and select.select([self.descriptor], [], [], wait)[0]:
            events, offset, wait = os.read(self.descriptor, 1 << 20), 0, 0
            while offset < len(events):
                watch, mask, _cookie, length = EVENT.unpack_from(events, offset)
                offset += EVENT.size + length
                self.note(watch, mask, os.fsdecode(events[offset - length : offset].rstrip(b"\0")))

    def note(self, watch: int, mask: int, name: str) -> None:
        if mask & OVERFLOW:
            self.complete = False
            return
        path = os.path.normpath(os.path.join(self.watched[watch], name))
        if not mask & IS_DIR:
            self.files.add(path)
        elif mask & ACCESS:
            self.folders.add("" if path == "." else path)


def folders_below(root: str):
    for folder, children, _files in os.walk(root):
        if os.path.basename(folder) == ".git":
            children.clear()
        yield folder


def main(root: str, *command: str) -> int:
    tracer = Tracer(root)
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while tracer.complete and process.poll() is None:
        tracer.drain(wait=0.02)
    process.wait()
    tracer.drain()
    reads = {"files": sorted(tracer.files), "folders": sorted(tracer.folders)} if tracer.complete else "everything"
    Path("/out/reads").write_text(json.dumps(reads))
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
