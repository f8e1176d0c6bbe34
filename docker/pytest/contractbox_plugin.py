"""Selects a suite's cases and records what pytest did with them, one JSON line per event.

It decides nothing: src/policy/judge.ts does, from the events that src/policy/events.ts describes.
The next word tells pytest to use this module's cached bytecode: PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import itertools
import json
import os
from typing import Any

import pytest
from contractbox_inventory import Inventory
from contractbox_log import MAX_REASON, EventLog, explain
from contractbox_results import Results
from contractbox_selection import Selection

SETTINGS = "CONTRACT_PYTEST"
# Only the first session gets the settings, so a pytest that a test starts records nothing.
unclaimed = [os.environ.pop(SETTINGS)] if SETTINGS in os.environ else []


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    worker = getattr(config, "workerinput", None)
    settings = json.loads(unclaimed.pop()) if unclaimed else (worker or {}).get(SETTINGS)
    if settings is None:
        return
    log = EventLog(config, settings["events"])
    selection = Selection(config, settings)
    plugins: list[object] = [selection, Results(config, log)]
    if worker is None:
        plugins.append(Session(config, log, settings))
    if settings.get("inventory", True):
        plugins.append(Inventory(config, log, selection))
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"contractbox-{type(plugin).__name__.lower()}")


class Session:
    """The start and the end of the whole run, which under xdist only the controller sees."""

    def __init__(self, config: pytest.Config, log: EventLog, settings: dict[str, Any]) -> None:
        self.config = config
        self.log = log
        self.settings = settings
        self.workers = itertools.count()
        log.write("start")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # xdist itself refuses workers that collect different cases, so one list is enough.
        node.workerinput[SETTINGS] = {**self.settings, "inventory": next(self.workers) == 0}

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self.log.write("crash", reason=f"{node.gateway.id}: {error}"[:MAX_REASON])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.log.write("collector", id=report.nodeid, outcome="failed", **explain(self.config, report))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.log.write("finish", status=int(exitstatus))
