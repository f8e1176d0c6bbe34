"""Records what a pytest run did, one JSON line per event. hook.py makes every pytest load it.

It decides nothing: src/runners/pytest/events.ts reads the record, and src/policy judges it.
It must work on Python 3.8 and pytest 6, and do no harm on older ones.
"""

from __future__ import annotations

import importlib.util
import itertools
import json
import os
import re
import sys
from typing import Any

import pytest
from contractbox_compat import PYTEST_VERSION, Wrapper
from contractbox_log import MAX_REASON, EventLog, Record, explain

# The settings of a suite's own pytest. Those of every other one are in a file, since tox and others clear variables.
VARIABLE = "CONTRACT_PYTEST"
SETTINGS_FILE = "/out/pytest.json"
KEPT_BYTECODE = f"{sys.prefix}/.bytecode/contractbox_bytecode.py"


# Innermost, since with an old pluggy pytest's own wrapper would keep an error from us.
@pytest.hookimpl(hookwrapper=True, trylast=True)
def pytest_cmdline_parse(pluginmanager: Any) -> Wrapper:
    """The first hook. A wrong option or a broken conftest ends the run here."""
    use_kept_bytecode()
    settings = read_settings()
    record = pluginmanager.contractbox_record = settings and Record.open(settings)
    result = yield
    if record and result.excinfo:
        end(record, result)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> Wrapper:
    record = getattr(config.pluginmanager, "contractbox_record", None)
    if record:
        options = [name for name, value in vars(config.option).items() if value]
        record.log.write("start", options=options, isSuite="suite" in record.settings)
    result = yield
    if record:
        end(record, result)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    record = getattr(config.pluginmanager, "contractbox_record", None)
    from_controller = getattr(config, "workerinput", {}).get(VARIABLE)
    if record and PYTEST_VERSION < 6:
        record.log.write("error", reason=f"pytest {pytest.__version__} is too old to be recorded: use 6 or later")
    elif record:
        config.pluginmanager.register(Session(config, record), "contractbox-session")
        record_cases(config, record.log, record.settings)
    elif from_controller:
        log = EventLog(from_controller["record"])
        config.add_cleanup(log.close)
        record_cases(config, log, from_controller)


def use_kept_bytecode() -> None:
    """The image has the checkout's modules compiled, outside the checkout."""
    if "contractbox_bytecode" not in sys.modules and os.path.exists(KEPT_BYTECODE):
        spec = importlib.util.spec_from_file_location("contractbox_bytecode", KEPT_BYTECODE)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.serve()


def read_settings() -> dict[str, Any] | None:
    if VARIABLE in os.environ:
        return json.loads(os.environ.pop(VARIABLE))
    try:
        with open(SETTINGS_FILE, "rb") as file:
            return json.load(file)
    except (OSError, ValueError):
        return None


def record_cases(config: pytest.Config, log: EventLog, settings: dict[str, Any]) -> None:
    from contractbox_inventory import Inventory, Names
    from contractbox_modules import SkippedModules
    from contractbox_results import Results
    from contractbox_selection import CommandSelection, SuiteSelection

    names = Names()
    selection = SuiteSelection(config, settings["suite"]) if "suite" in settings else CommandSelection(config)
    plugins: list[object] = [names, selection, Results(config, log)]
    if settings["judged"]:
        config.addinivalue_line("markers", "contract(*names): the obligations that this case proves")
    if settings.get("inventory", True):
        plugins += [
            Inventory(config, log, names, selection),
            SkippedModules(config, log, selection, settings["judged"]),
        ]
    for plugin in plugins:
        config.pluginmanager.register(plugin, f"contractbox-{type(plugin).__name__.lower()}")


def end(record: Record, result: Any) -> None:
    status = 0
    if result.excinfo:
        error = result.excinfo[1]
        is_usage = isinstance(error, pytest.UsageError) or type(error).__name__ == "ConftestImportFailure"
        # argparse puts its usage line before the error.
        text = re.sub(r"(?s)^usage: .*?: error: |^\S+: error: ", "", str(error)).strip().partition("\n")[0]
        record.log.write("error", reason=(text if is_usage else f"{type(error).__name__}: {text}")[:MAX_REASON])
        status = 4 if is_usage else 1
    elif isinstance(result.get_result(), int):
        status = int(result.get_result())
    record.close(status)


class Session:
    """The whole run, which under xdist only the controller sees."""

    def __init__(self, config: pytest.Config, record: Record) -> None:
        self.config = config
        self.record = record
        self.log = record.log
        self.workers = itertools.count()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        # xdist itself refuses workers that collect different cases, so one list is enough.
        is_first = next(self.workers) == 0
        node.workerinput[VARIABLE] = {**self.record.settings, "record": self.record.path, "inventory": is_first}

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        if error:
            self.log.write("crash", reason=f"{node.gateway.id}: {error}"[:MAX_REASON])

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.log.write("collector", id=report.nodeid, outcome="failed", **explain(self.config, report))

    @pytest.hookimpl(tryfirst=True)
    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.log.write("error", reason=excinfo.exconly().partition("\n")[0][:MAX_REASON])

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        """Before a hook can change it."""
        self.record.status = int(exitstatus)
