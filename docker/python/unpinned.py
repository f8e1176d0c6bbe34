"""unpinned.py NAME...: prints a digest of what the index now lists for those packages.

While it equals the one taken at an install, that install would choose the same again. Both come from uv's cache.
Should its format change, they differ, and the install is repeated.
"""

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from commands import UV


def describe(pinned: set[str] | None) -> dict:
    """After an install in which only the `pinned` names could not move. None if it may have asked elsewhere too."""
    cache = Path(os.environ["UV_CACHE_DIR"])
    if pinned is None or any(cache.glob("flat-index-v*/**/*.*")):
        return {"isPinned": False}
    pages = [page for page in pages_in(cache) if page.stem not in pinned]
    if not pages:
        return {"isPinned": True}
    command = [sys.executable, "-ESB", __file__, *(page.stem for page in pages)]
    return {"isPinned": False, "shortcut": {"command": command, "output": digest_of(cache, pages)}}


def pages_in(cache: Path) -> list[Path]:
    return sorted(page for page in cache.glob("simple-v*/**/*.*") if page.suffix != ".lock" and page.is_file())


def digest_of(cache: Path, pages: list[Path]) -> str:
    digest = hashlib.sha256()
    for page in pages:
        data = page.read_bytes()
        # A page ends with the response's headers and times, and then the length of those.
        digest.update(bytes(page.relative_to(cache)) + data[: -8 - int.from_bytes(data[-8:], "little")])
    return digest.hexdigest()


def main(*names: str) -> None:
    with tempfile.TemporaryDirectory() as cache:
        command = [UV, "pip", "compile", "--no-config", "--no-deps", f"--cache-dir={cache}", "-"]
        env = {**os.environ, "UV_HTTP_RETRIES": "0", "UV_HTTP_TIMEOUT": "10"}
        if status := subprocess.run(command, input="\n".join(names).encode(), stdout=sys.stderr, env=env).returncode:
            sys.exit(status)
        print(digest_of(Path(cache), pages_in(Path(cache))))


if __name__ == "__main__":
    main(*sys.argv[1:])
