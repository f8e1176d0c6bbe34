"""collect.py PATTERN...: writes the regular files that match to standard output, as a tar."""

import glob
import io
import os
import stat
import sys
import tarfile

# The host enforces the limits. Stopping here too saves sending what it would drop.
MAX_BYTES = 500_000_000
MAX_FILES = 10_000


def send(output, results: str, patterns: list[str]) -> None:
    with tarfile.open(fileobj=output, mode="w|") as tar:
        add_file(tar, os.path.join(results, "junit.xml"), "junit.xml")
        room, left_out = MAX_BYTES, 0
        for count, file in enumerate(matching_files(patterns)):
            size = os.lstat(file).st_size
            if size <= room and count < MAX_FILES and add_file(tar, file, f"files{file}"):
                room -= size
            else:
                left_out += 1
        add_bytes(tar, "left-out", str(left_out).encode())
    output.flush()


def matching_files(patterns: list[str]) -> list[str]:
    """A folder stands for all that is in it."""
    expanded = [form for pattern in patterns for form in (pattern, f"{pattern}/**")]
    matches = {
        os.path.abspath(path) for form in expanded for path in glob.glob(form, recursive=True, include_hidden=True)
    }
    # pytest links each temporary folder under a second name.
    return sorted(path for path in matches if os.path.isfile(path) and os.path.realpath(path) == path)


def add_file(tar: tarfile.TarFile, file: str, name: str) -> bool:
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as content:
            status = os.fstat(content.fileno())
            if not stat.S_ISREG(status.st_mode):
                return False
            # Read first: a daemon that the tests left may still be shortening it.
            data = content.read(min(status.st_size, MAX_BYTES))
    except OSError:
        return False
    add_bytes(tar, name, data)
    return True


def add_bytes(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(data)
    tar.addfile(entry, io.BytesIO(data))


if __name__ == "__main__":
    send(sys.stdout.buffer, "/nonexistent", sys.argv[1:])
