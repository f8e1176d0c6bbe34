"""Which files of a checkout any process opened or changed, and which folders it listed."""

import ctypes
import os
import select
import struct
import subprocess
import threading

ACCESS, OPEN, MOVE_SELF, OVERFLOW, IS_DIR = 0x1, 0x20, 0x800, 0x4000, 0x40000000
EVENT = struct.Struct("iIII")
libc = ctypes.CDLL(None)


class FileWatcher:
    """inotify reports reads. It misses a hard link and a rename onto a file, so changes are found by comparing."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.known_folders, self.known_files = list_checkout(root)
        self.before = {file: self.state_of(file) for file in self.known_files}
        self.events: list[bytes] = []
        self.reading = threading.Lock()
        self.descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.watched = {self.watch(folder): folder for folder in self.known_folders}
        self.is_complete = -1 not in self.watched
        # Some file systems accept a watch and then report nothing.
        os.listdir(root)
        self.collect(wait=0)
        self.is_complete &= bool(self.events)
        self.events.clear()

    def watch(self, folder: str) -> int:
        path = os.fsencode(os.path.join(self.root, folder))
        return libc.inotify_add_watch(self.descriptor, path, ACCESS | OPEN | MOVE_SELF)

    def __enter__(self) -> "FileWatcher":
        threading.Thread(target=self.keep_collecting, daemon=True).start()
        return self

    def keep_collecting(self) -> None:
        while self.is_complete:
            self.collect(wait=None)

    def collect(self, wait: float | None) -> None:
        if self.is_complete and select.select([self.descriptor], [], [], wait)[0]:
            with self.reading:
                while select.select([self.descriptor], [], [], 0)[0]:
                    self.events.append(os.read(self.descriptor, 1 << 20))

    def __exit__(self, *_error: object) -> None:
        self.collect(wait=0)
        with self.reading:
            events, offset = b"".join(self.events), 0
        while offset < len(events):
            watch, mask, _cookie, length = EVENT.unpack_from(events, offset)
            offset += EVENT.size + length
            self.note(watch, mask, os.fsdecode(events[offset - length : offset].rstrip(b"\0")))
        self.files.update(file for file, state in self.before.items() if self.state_of(file) != state)
        self.folders.update(name for name in self.known_folders if not os.path.isdir(os.path.join(self.root, name)))

    def note(self, watch: int, mask: int, name: str) -> None:
        if mask & OVERFLOW:
            self.is_complete = False
            return
        path = os.path.join(self.watched[watch], name).rstrip("/")
        if mask & MOVE_SELF:
            # Under its new name, anything in it may have been looked for.
            self.files.update(file for file in self.known_files if file.startswith(f"{path}/"))
            self.folders.update(folder for folder in self.known_folders if f"{folder}/".startswith(f"{path}/"))
        elif mask & IS_DIR:
            if mask & ACCESS:
                self.folders.add(path)
        elif name:
            self.files.add(path)

    def state_of(self, file: str) -> tuple | None:
        try:
            status = os.lstat(os.path.join(self.root, file))
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns, status.st_nlink


def list_checkout(root: str) -> tuple[list[str], set[str]]:
    """Without the folders that an earlier install made, such as node_modules: the image below stands for those."""
    command = ["git", "-C", root, "ls-files", "-z", "--others", "--directory"]
    untracked = set(os.fsdecode(subprocess.run(command, capture_output=True).stdout).split("\0"))
    folders, files = [], set()
    for parent, children, names in os.walk(root):
        folder = parent[len(root) + 1 :]
        children[:] = [child for child in children if os.path.join(folder, child, "") not in untracked]
        folders.append(folder)
        files.update(os.path.join(folder, name) for name in names)
    return folders, files
