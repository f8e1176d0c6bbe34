"""downloads.py COMMAND...: runs the command with caches for uv and pip that hold only what was downloaded.

Both would also keep wheels that they built or found in the checkout, and uv what an index listed. Any of those can be
out of date, so they go to a folder that lasts for this command alone. A cache of a form unknown here is not kept.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARED = Path("/cache/downloads")
OWN = Path("/cache/running")
# The number in each name is that of a format.
LINKED = ["uv/archive-v0", "uv/archive-v1", "uv/files-v0", "uv/git-v0", "uv/git-v1", "pip/http", "pip/http-v2"]
ABANDONED_SECONDS = 24 * 3600


def main(*command: str) -> int:
    OWN.mkdir(exist_ok=True)
    for folder in OWN.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                shutil.rmtree(folder)
    # On the same volume, since uv moves files between its folders.
    with tempfile.TemporaryDirectory(dir=OWN, ignore_cleanup_errors=True) as name:
        own = Path(name)
        for linked in LINKED:
            (SHARED / linked).mkdir(parents=True, exist_ok=True)
            (own / linked).parent.mkdir(exist_ok=True)
            (own / linked).symlink_to(SHARED / linked)
        copy_downloaded_wheels(SHARED, own)
        status = subprocess.call(
            command, env={**os.environ, "UV_CACHE_DIR": f"{own}/uv", "PIP_CACHE_DIR": f"{own}/pip"}
        )
        copy_downloaded_wheels(own, SHARED)
    return status if status >= 0 else 128 - status


def copy_downloaded_wheels(source: Path, target: Path) -> None:
    """Each is a small file that names the wheel's unpacked archive. That of a local wheel ends in .rev."""
    for pointer in source.glob("uv/wheels-v*/**/*.http"):
        copy = target / pointer.relative_to(source)
        with contextlib.suppress(OSError):
            if copy.exists() and copy.stat().st_mtime_ns >= pointer.stat().st_mtime_ns:
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            os.replace(shutil.copy2(pointer, copy.with_suffix(f".{os.urandom(8).hex()}")), copy)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
