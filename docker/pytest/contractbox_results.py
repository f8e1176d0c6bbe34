"""Records the outcome of each phase of each case."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import Any

import pytest
from _pytest.skipping import xfailed_key
from contractbox_compat import Wrapper, stash_of
from contractbox_log import MAX_REASON, EventLog, explain, locate


class Results:
    """Records reports as they are made, since retry plugins never publish some of them."""

    def __init__(self, config: pytest.Config, log: EventLog) -> None:
        self.config = config
        self.log = log

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self.log.write("begin", id=name_of(item))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        watch_unittest_method(item)
        item.contractbox_in_call = True
        yield
        item.contractbox_in_call = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        raised = call.excinfo
        result = yield
        if result.excinfo is not None:
            return
        report = result.get_result()
        report.contractbox_id = name_of(item)
        phase = "subtest" if getattr(item, "contractbox_in_call", False) else call.when
        raised = raised or call.excinfo
        xfail = stash_of(item).get(xfailed_key, None)
        if raised and report.passed:
            reason = f"a hook reported a pass after {raised.exconly()}"[:MAX_REASON]
            self.record(report, phase, "failed", {**locate(item), "reason": reason})
        elif phase == "call" and not raised and xfail:
            self.record(report, phase, "xpassed", {**locate(item), "reason": str(xfail.reason)[:MAX_REASON]})
        elif phase == "call" and report.passed and never_started(getattr(item, "contractbox_returned", None)):
            reason = "its body never ran: nothing awaited or iterated it"
            self.record(report, phase, "failed", {**locate(item), "reason": reason})
        elif outcome_of(report) != "passed":
            self.record(report, phase, outcome_of(report), {**locate(item), **explain(self.config, report)})
        elif phase in ("call", "teardown"):
            self.log.write("report", id=report.contractbox_id, phase=phase, outcome="passed")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A plugin may spoil a report later, or make up its own, as xdist does for a crashed worker."""
        if outcome_of(report) != "passed" and not hasattr(report, "contractbox_recorded"):
            phase = report.when if report.when in ("setup", "teardown") else "call"
            self.record(report, phase, outcome_of(report), explain(self.config, report))

    def record(self, report: Any, phase: str, outcome: str, details: dict[str, object]) -> None:
        report.contractbox_recorded = True
        name = getattr(report, "contractbox_id", report.nodeid)
        self.log.write("report", id=name, phase=phase, outcome=outcome, **details)


def name_of(item: pytest.Item) -> str:
    return getattr(item, "contractbox_id", item.nodeid)


def watch_unittest_method(item: Any) -> None:
    """unittest passes a coroutine or generator method that it only called. Keep what it returned, to look at it."""
    case: Any = getattr(item, "_testcase", None)
    if not hasattr(case, "_callTestMethod"):
        return
    body = inspect.unwrap(item.obj)
    if not (inspect.iscoroutinefunction(body) or inspect.isgeneratorfunction(body) or inspect.isasyncgenfunction(body)):
        return
    call_method = type(case)._callTestMethod
    is_stock = call_method is sys.modules["unittest"].TestCase._callTestMethod

    def watch(method: Callable[[], object]) -> object:
        def keep_result() -> object:
            item.contractbox_returned = method()
            return item.contractbox_returned

        return call_method(case, keep_result if is_stock or not inspect.iscoroutinefunction(method) else method)

    case._callTestMethod = watch


def never_started(result: object) -> bool:
    if inspect.iscoroutine(result):
        return inspect.getcoroutinestate(result) == inspect.CORO_CREATED
    if inspect.isgenerator(result):
        return inspect.getgeneratorstate(result) == inspect.GEN_CREATED
    return inspect.isasyncgen(result)


def outcome_of(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail") and not report.failed:
        return "xpassed" if report.passed else "xfailed"
    return report.outcome if report.outcome in ("passed", "skipped") else "failed"
