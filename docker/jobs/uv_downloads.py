"""uv_downloads.py FOLDER: writes the list of Pythons that uv may download, for UV_PYTHON_DOWNLOADS_JSON_URL.

uv's own list points at GitHub. Each download of ours is a few lines that start conda-forge's Python of that version,
and install it first if the image lacks it. So uv chooses among Pythons by its own rules, as it does in CI.
"""

import io
import json
import platform
import re
import subprocess
import sys
import tarfile
from pathlib import Path

INSTALLED = Path("/opt/hostedtoolcache/python")
MINORS = range(8, 16)
FREE_THREADED_MINORS = range(13, 16)
PYPY_MINORS = range(8, 12)
# Stands for the newest patch of a version that is not installed yet.
NEWEST_PATCH = 99
# uv edits this file of each Python that it installs, and requires its first line.
SYSCONFIG = "# system configuration generated and used by the sysconfig module\nbuild_time_vars = {}\n"
LAUNCHER = """#!/bin/sh
sh {script} {name} >&2 && exec {prefix}/bin/python "$@"
"""


def main(folder: Path) -> None:
    folder.mkdir()
    names = [f"3.{minor}" for minor in MINORS] + [f"3.{minor}t" for minor in FREE_THREADED_MINORS]
    names += [f"pypy3.{minor}" for minor in PYPY_MINORS] + [prefix.name for prefix in INSTALLED.iterdir()]
    downloads = {name: describe(name, folder) for name in names}
    (folder / "list.json").write_text(json.dumps(downloads))


def describe(name: str, folder: Path) -> dict:
    minor = int(re.findall(r"\d+", name)[1])
    archive = folder / f"{name}.tar.gz"
    pack(archive, name, minor)
    return {
        "name": "pypy" if name.startswith("pypy") else "cpython",
        "arch": {"family": platform.machine(), "variant": None},
        "os": "linux",
        "libc": "gnu",
        "major": 3,
        "minor": minor,
        "patch": patch_of(name),
        "prerelease": "",
        "url": archive.as_uri(),
        "sha256": None,
        "variant": "freethreaded" if name.endswith("t") else None,
    }


def patch_of(name: str) -> int:
    python = INSTALLED / name / "bin/python"
    if not python.exists():
        return NEWEST_PATCH
    return int(subprocess.check_output([python, "-I", "-c", "import sys; print(sys.version_info.micro)"]))


def pack(archive: Path, name: str, minor: int) -> None:
    launcher = LAUNCHER.format(script=Path(__file__).with_name("python.sh"), name=name, prefix=INSTALLED / name)
    program = "pypy" if name.startswith("pypy") else "python"
    version = f"3.{minor}{'t' if name.endswith('t') else ''}"
    files = {f"bin/{program}{suffix}": launcher for suffix in ("", "3", f"3.{minor}", version)}
    files[f"lib/{program}{version}/_sysconfigdata__linux.py"] = SYSCONFIG
    with tarfile.open(archive, "w:gz") as tar:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"python/{path}")
            entry.size, entry.mode = len(text), 0o755
            tar.addfile(entry, io.BytesIO(text.encode()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
