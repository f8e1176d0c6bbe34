"""The file of events, and how a cause and its place are written in it."""

from __future__ import annotations

import json
import os
import re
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
