"""restamp.py DIST_INFO...: tells uv that these local packages, which a cached step installed, are still up to date.

uv judges that by when the inodes of a project's files last changed, which differs in each container of an image.
`uv run` would therefore build the project again in every run. If a file that the build used had changed, the steps
would not have come from the cache. Where this guesses wrong, uv only builds again.
"""

import contextlib
import json
import os
import subprocess
import sys

WATCHED_FILES = ["pyproject.toml", "setup.py", "setup.cfg"]


def restamp(distribution: str) -> None:
    with open(f"{distribution}/direct_url.json") as file:
        project = json.load(file)["url"].removeprefix("file://")
    with open(f"{distribution}/uv_cache.json") as file:
        stamp = json.load(file)
    files = [path for name in WATCHED_FILES if os.path.exists(path := f"{project}/{name}")]
    stamp["timestamp"] = as_time(max(os.stat(path).st_ctime_ns for path in files))
    for name, known in stamp.get("directories", {}).items():
        if known is not None:
            stamp["directories"][name] = identify(f"{project}/{name}")
    with open(f"{distribution}/uv_cache.json", "w") as file:
        json.dump(stamp, file)


def identify(folder: str) -> dict | int:
    """When it was made, or else its inode. Both change when a container first writes below it, so that comes first."""
    os.chmod(folder, os.stat(folder).st_mode)
    made = int(subprocess.check_output(["/usr/bin/stat", "--format=%.9W", folder]).replace(b".", b""))
    return as_time(made) if made else os.stat(folder).st_ino


def as_time(nanoseconds: int) -> dict:
    return dict(zip(["secs_since_epoch", "nanos_since_epoch"], divmod(nanoseconds, 10**9), strict=True))


if __name__ == "__main__":
    for path in sys.argv[1:]:
        with contextlib.suppress(OSError, ValueError, KeyError):
            restamp(path)
