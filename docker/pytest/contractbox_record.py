"""The record of one pytest run. A run that a test starts gets none."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterator
from typing import Any

from contractbox_log import EventLog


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
