"""The record of one pytest run, and how a cause and its place are written in it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from contractbox_compat import root_of

MAX_REASON = 400
# Bound now, because a test may patch json.dumps.
encode = json.JSONEncoder(separators=(",", ":")).encode


class EventLog:
    """Unbuffered appends: a line survives os._exit, and those of xdist's workers do not interleave."""

    def __init__(self, path: str) -> None:
        self.file = open(path, "ab", buffering=0)  # noqa: SIM115
        self.close = self.file.close

    def write(self, kind: str, **fields: object) -> None:
        self.file.write(encode({"type": kind, **fields}).encode() + b"\n")


class Record:
    """While it is open, a file named after this process says so. Unlike a variable, no test clears that."""

    def __init__(self, settings: dict[str, Any], claim: str) -> None:
        self.settings = settings
        self.claim = claim
        self.status = 0
        # The names sort in the order in which the runs began.
        self.path = f"{settings['records']}/pytest-{time.time_ns()}-{os.getpid()}"
        self.log = EventLog(self.path)
        self.log.write("launch")
        os.close(os.open(claim, os.O_CREAT, 0o644))

    @staticmethod
    def open(settings: dict[str, Any]) -> Record | None:
        """A run that a test starts gets none."""
        claims = [f"{settings['records']}-open-{process}" for process in list_ancestry()]
        # A process that a test left in the background has lost its parents, but has pytest's own variable.
        is_in_test = re.search(r" \((setup|call|teardown)\)$", os.environ.get("PYTEST_CURRENT_TEST", ""))
        if "suite" not in settings and (is_in_test or any(map(os.path.exists, claims))):
            return None
        # A job may run pytest as another user.
        if not settings["judged"] and not (claims and os.access(settings["records"], os.W_OK)):
            return None
        return Record(settings, claims[0])

    def close(self, status: int) -> None:
        self.log.write("finish", status=self.status or status)
        self.log.close()
        with contextlib.suppress(OSError):
            os.unlink(self.claim)


def list_ancestry() -> Iterator[str]:
    """This process and its parents, each as its id and its start time, since an id may be used again."""
    process = str(os.getpid())
    with contextlib.suppress(OSError):
        while process != "0":
            with open(f"/proc/{process}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].decode().split()
            yield f"{process}-{fields[19]}"
            process = fields[1]


def explain(config: pytest.Config, report: Any) -> dict[str, object]:
    """The cause in one line and, if it lies in the project, its place."""
    cause = report.longrepr
    crash = getattr(cause, "reprcrash", None)
    if isinstance(cause, (tuple, list)):
        path, line, text = cause
        text = re.sub("^Skipped: ", "", text)
    elif crash is not None:
        path, line, text = crash.path, crash.lineno, crash.message
    else:
        path, line, text = "", None, str(cause or "")
    raised = re.findall(r"^E +(.+)", text, re.MULTILINE)
    if raised and report.when == "collect":
        text = raised[-1]
    elif raised and crash is None:
        text = raised[0]
    reason = str(getattr(report, "wasxfail", None) or text).strip().partition("\n")[0][:MAX_REASON]
    file = relative(config, root_of(config) / path)
    if not path or not line or file.startswith("..") or "site-packages" in file:
        return {"reason": reason}
    return {"reason": reason, "file": file, "line": line}


def locate(item: pytest.Item) -> dict[str, object]:
    file, line, _ = item.location
    return {"file": file} if line is None else {"file": file, "line": line + 1}


def absolute(config: pytest.Config, path: str) -> Path:
    return Path(os.path.normpath(config.invocation_params.dir / path))


def relative(config: pytest.Config, path: Path) -> str:
    return os.path.relpath(path, root_of(config))
