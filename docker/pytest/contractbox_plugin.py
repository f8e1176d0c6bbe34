"""Selects a suite's cases and records what pytest did with them, one JSON line per event.

It decides nothing: src/policy/judge.ts does, from the events that src/policy/events.ts describes.
"""

from __future__ import annotations

import ast
import inspect
import itertools
import json
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from _pytest.mark.expression import Expression
from _pytest.skipping import xfailed_key

Wrapper = Generator[None, Any, None]

SETTINGS = "CONTRACT_PYTEST"
MAX_REASON = 400
MAX_UNCERTAIN_MARKS = 10
FILTER_OPTIONS = {
    "keyword": "-k",
    "deselect": "--deselect",
    "lf": "--lf",
    "stepwise": "--stepwise",
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
}
CASE_ID = pytest.StashKey[str]()
IN_CALL = pytest.StashKey[bool]()
RETURNED = pytest.StashKey[object]()

# Only the first session gets the settings, so a pytest that a test starts records nothing.
unclaimed = [os.environ.pop(SETTINGS)] if SETTINGS in os.environ else []
# Bound now, because a test may patch json.dumps.
encode = json.JSONEncoder(separators=(",", ":")).encode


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


class EventLog:
    """Unbuffered appends: a line survives os._exit, and those of xdist's workers do not interleave."""

    def __init__(self, config: pytest.Config, path: str) -> None:
        self.file = open(path, "ab", buffering=0)  # noqa: SIM115
        config.add_cleanup(self.file.close)

    def write(self, kind: str, **fields: object) -> None:
        self.file.write(encode({"type": kind, **fields}).encode() + b"\n")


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


class Selection:
    """Which cases belong to the suite, and their names."""

    def __init__(self, config: pytest.Config, settings: dict[str, Any]) -> None:
        self.config = config
        self.by_project: bool = settings["byProject"]
        self.marker = Marker(settings["marker"])
        self.given_marker: str = config.option.markexpr
        self.names: Counter[str] = Counter()
        self.extra_paths = find_extra_paths(config, settings["paths"])
        self.bounds: set[Path] = set()
        if settings["filtered"] and self.extra_paths:
            # pytest would run the union of the suite's paths and the user's, which filters nothing.
            config.args = self.extra_paths
            self.bounds = {absolute(config, path.partition("::")[0]) for path in settings["paths"]}
        config.addinivalue_line("markers", "contract(*names): the obligations that this case proves")
        for name in sorted(self.marker.names):
            config.addinivalue_line("markers", f"{name}: selects the cases of a required suite")

    def pytest_sessionstart(self) -> None:
        if self.by_project and self.config.option.markexpr != self.given_marker:
            self.marker = Marker(self.config.option.markexpr)

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.name(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A later -m displaces the suite's own, but must only narrow it."""
        displaced = not self.by_project and self.config.option.markexpr != self.marker.text
        kept: list[pytest.Item] = []
        dropped: list[pytest.Item] = []
        for item in items:
            outside = self.bounds and self.bounds.isdisjoint((item.path, *item.path.parents))
            (dropped if outside or (displaced and not self.marker.matches(item)) else kept).append(item)
        if dropped:
            self.config.hook.pytest_deselected(items=dropped)
            items[:] = kept

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            self.name(item)

    def name(self, item: pytest.Item) -> str:
        """A node id can repeat, and xdist's loadgroup changes it. This name is unique and stays."""
        if CASE_ID not in item.stash:
            self.names[item.nodeid] += 1
            count = self.names[item.nodeid]
            item.stash[CASE_ID] = item.nodeid if count == 1 else f"{item.nodeid} #{count}"
        return item.stash[CASE_ID]


class Inventory:
    """What was selected, and what belongs to the suite but was left out."""

    def __init__(self, config: pytest.Config, log: EventLog, selection: Selection) -> None:
        self.config = config
        self.log = log
        self.selection = selection
        self.marked_at_first: dict[pytest.Item, bool] = {}
        self.skipped: dict[Path, dict[str, object]] = {}
        self.ignored: set[Path] = set()
        self.complete = False

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.marked_at_first[item] = self.selection.marker.matches(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        result = yield
        if result.excinfo is None and result.get_result().skipped:
            # Before pytest 8, a package is known by its __init__.py.
            path = collector.path.parent if collector.path.name == "__init__.py" else collector.path
            self.skipped[path] = explain(self.config, result.get_result())

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> Wrapper:
        result = yield
        if result.excinfo is None and result.get_result():
            self.ignored.add(collection_path)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self) -> None:
        self.complete = True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Wrapper:
        # pytest calls this even after a collection that was cut short.
        if self.complete:
            # Before the other hooks: one may raise, and xdist's lets the workers start.
            self.record_selection(session)
        yield

    def record_selection(self, session: pytest.Session) -> None:
        selected = dict.fromkeys(session.items)
        for item in selected:
            contracts = {str(name): None for mark in item.iter_markers("contract") for name in mark.args}
            self.log.write("case", id=self.selection.name(item), contracts=list(contracts))
        for item in self.marked_at_first:
            if item not in selected and self.selection.marker.matches(item):
                self.log.write("deselected", id=self.selection.name(item), **locate(item))
        self.record_unread_modules(session)
        options = [flag for name, flag in FILTER_OPTIONS.items() if getattr(self.config.option, name, None)]
        self.log.write(
            "collected",
            count=len(selected),
            filters=options + self.selection.extra_paths,
            addopts=environment_addopts(),
            optimized=sys.flags.optimize > 0,
        )

    def record_unread_modules(self, session: pytest.Session) -> None:
        modules: dict[Path, dict[str, object]] = {}
        for path in self.ignored:
            for module in find_test_modules(self.config, path):
                if any(map(session.isinitpath, (module, *module.parents))):
                    modules[module] = {"reason": "ignored by a conftest or a plugin"}
        for path, cause in self.skipped.items():
            modules.update(
                dict.fromkeys(find_test_modules_below(self.config, path) if path.is_dir() else [path], cause)
            )
        marked_folders = self.find_folders_marked_by_hook() if modules else set()
        for module, cause in sorted(modules.items()):
            if module.parent in marked_folders or self.selection.marker.may_match(module, self.config.rootpath):
                name = relative(self.config, module)
                self.log.write("collector", id=name, outcome="skipped", **{"file": name, **cause})

    def find_folders_marked_by_hook(self) -> set[Path]:
        """Where a hook gave the marker to every case, it would have given it to a skipped module's too."""
        by_hook: dict[Path, bool] = {}
        for item, at_first in self.marked_at_first.items():
            folder = item.path.parent
            by_hook[folder] = by_hook.get(folder, True) and not at_first and self.selection.marker.matches(item)
        return {folder for folder, marked in by_hook.items() if marked}


class Results:
    """Records reports as they are made, since retry plugins never publish some of them."""

    def __init__(self, config: pytest.Config, log: EventLog) -> None:
        self.config = config
        self.log = log

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Wrapper:
        watch_unittest_method(item)
        item.stash[IN_CALL] = True
        yield
        item.stash[IN_CALL] = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        raised = call.excinfo
        result = yield
        if result.excinfo is not None:
            return
        report = result.get_result()
        report.contractbox_id = item.stash.get(CASE_ID, item.nodeid)
        phase = "subtest" if item.stash.get(IN_CALL, False) else call.when
        raised = raised or call.excinfo
        xfail = item.stash.get(xfailed_key, None)
        if raised and report.passed:
            reason = f"a hook reported a pass after {raised.exconly()}"[:MAX_REASON]
            self.record(report, phase, "failed", {**locate(item), "reason": reason})
        elif phase == "call" and not raised and xfail:
            self.record(report, phase, "xpassed", {**locate(item), "reason": str(xfail.reason)[:MAX_REASON]})
        elif phase == "call" and report.passed and never_started(item.stash.get(RETURNED, None)):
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


class Marker:
    """A marker expression. The empty one matches every case."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = re.sub(r"""\w+\s*=\s*("[^"]*"|'[^']*'|[-\w]+)""", "", text)
        self.names = set(re.findall(r"[^\s(),]+", bare)) - {"and", "or", "not"}
        try:
            self.expression: Any = Expression.compile(text) if text else None
        except Exception as error:  # Its class depends on pytest's version.
            raise pytest.UsageError(f"the suite's marker {text!r} is not a marker expression: {error}") from None

    def matches(self, item: pytest.Item) -> bool:
        def has(name: str, /, **wanted: object) -> bool:
            return any(wanted.items() <= mark.kwargs.items() for mark in item.iter_markers(name))

        return self.holds(has)

    def may_match(self, module: Path, root: Path) -> bool:
        """Whether some case of a module that was never imported could match. In doubt, it could."""
        if module.suffix != ".py":
            return self.holds_for(set())
        source = Source.read(module, root)
        if source is None:
            return True
        certain = set() if "=" in self.text else source.find_module_marks()
        uncertain = (source.find_marks(source.tree, set()) & self.names) - certain
        if len(uncertain) > MAX_UNCERTAIN_MARKS:
            return True
        choices = (chosen for size in range(len(uncertain) + 1) for chosen in itertools.combinations(uncertain, size))
        return any(self.holds_for(certain.union(chosen)) for chosen in choices)

    def holds_for(self, marks: set[str]) -> bool:
        return self.holds(lambda name, /, **_: name in marks)

    def holds(self, has: Callable[..., bool]) -> bool:
        return self.expression is None or bool(self.expression.evaluate(has))


class Source:
    """The marks that a module's text shows, with those it imports from the project's other modules."""

    def __init__(self, path: Path, root: Path, tree: ast.Module) -> None:
        self.path = path
        self.root = root
        self.tree = tree
        self.folders = [folder for folder in path.parents if folder == root or root in folder.parents]
        self.imports = [
            (alias.asname or alias.name, self.resolve(node, alias))
            for node in ast.walk(tree)
            if isinstance(node, (ast.Import, ast.ImportFrom))
            for alias in node.names
        ]

    @staticmethod
    @cache
    def read(path: Path, root: Path) -> Source | None:
        try:
            return Source(path, root, ast.parse(path.read_bytes()))
        except (OSError, SyntaxError, ValueError):
            return None

    def find_module_marks(self) -> set[str]:
        """The marks that every case is sure to have."""
        values = [
            node.value
            for node in self.tree.body
            if isinstance(node, ast.Assign) and dotted(node.targets[0]) == "pytestmark"
        ]
        marks = [mark for value in values[-1:] for mark in getattr(value, "elts", [value])]
        names = (dotted(getattr(mark, "func", mark)).rpartition(".") for mark in marks)
        return {name for owner, _, name in names if self.is_mark(owner)}

    def find_marks(self, tree: ast.AST, seen: set[tuple[Path, str]]) -> set[str]:
        marks: set[str] = set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and self.is_mark(dotted(node.value)):
                marks.add(node.attr)
            elif isinstance(node, ast.Call) and dotted(node.func) == "getattr" and node.args[1:]:
                if self.is_mark(dotted(node.args[0])) and isinstance(node.args[1], ast.Constant):
                    marks.add(str(node.args[1].value))
            elif isinstance(node, ast.alias):
                marks |= self.follow(node.asname or node.name, seen) if node.name != "*" else set()
            elif isinstance(node, ast.arg):
                # A fixture in a conftest may mark some of its parameters.
                for folder in self.folders:
                    marks |= self.follow_import([folder], ["conftest", node.arg], seen)
            elif isinstance(node, (ast.Name, ast.Attribute)):
                marks |= self.follow(dotted(node), seen)
        return marks

    def follow(self, name: str, seen: set[tuple[Path, str]]) -> set[str]:
        """The marks behind a name: an alias, a list of parameters, a fixture or a base class."""
        if not name or (self.path, name) in seen:
            return set()
        seen.add((self.path, name))
        marks: set[str] = set()
        for node in self.tree.body:
            targets = getattr(node, "targets", [getattr(node, "target", None)])
            if name == getattr(node, "name", None) or name in map(dotted, targets):
                marks |= self.find_marks(node, seen)
        for local, (folders, parts) in self.imports:
            if local == "*":
                marks |= self.follow_import(folders, parts[:-1] + name.split("."), seen)
            elif f"{name}.".startswith(f"{local}."):
                marks |= self.follow_import(folders, parts + name[len(local) :].split(".")[1:], seen)
        return marks

    def follow_import(self, folders: list[Path], parts: list[str], seen: set[tuple[Path, str]]) -> set[str]:
        for folder in folders if len(parts) > 1 else []:
            module = folder.joinpath(*parts[:-1])
            for path in (module.with_suffix(".py"), module / "__init__.py"):
                if may_define_marks(path) and (source := Source.read(path, self.root)):
                    return source.follow(parts[-1], seen)
        return set()

    def resolve(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[list[Path], list[str]]:
        parts = ".".join(filter(None, (getattr(node, "module", None), alias.name))).split(".")
        level = getattr(node, "level", 0)
        if level:
            return list(self.path.parents)[level - 1 : level], parts
        return [*self.folders, self.root / "src"], parts

    def is_mark(self, name: str) -> bool:
        return name.rpartition(".")[2] == "mark" or any(
            local == name and parts == ["pytest", "mark"] for local, (_, parts) in self.imports
        )


@cache
def may_define_marks(path: Path) -> bool:
    """Most imports are of application code, which is not worth parsing."""
    return path.is_file() and re.search(rb"pytest|marks|markers", path.read_bytes()) is not None


def dotted(node: ast.AST | None) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def find_extra_paths(config: pytest.Config, paths: list[str]) -> list[str]:
    """The paths and node ids that are neither the suite's nor, like testpaths, a path in the project's addopts."""
    typed = Counter([*map(str, config.invocation_params.args), *environment_addopts()]) - Counter(paths)
    configured = {arg for arg in config.getini("addopts") if "::" not in arg and arg not in typed}
    return [path for path in Counter(config.option.file_or_dir) - Counter(paths) if path not in configured]


def environment_addopts() -> list[str]:
    return shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))


def find_test_modules(config: pytest.Config, path: Path) -> Iterator[Path]:
    """The test modules at or below a path, less those that the configuration leaves out on every machine."""
    option = config.option
    if any(absolute(config, ignored) == path for ignored in option.ignore or []):
        return
    if any(fnmatch(str(path), str(absolute(config, glob))) for glob in option.ignore_glob or []):
        return
    if not path.is_dir():
        if path.suffix == ".py" and matches_any(path, config.getini("python_files")):
            yield path
    elif not (matches_any(path, config.getini("norecursedirs")) or (path / "pyvenv.cfg").exists()):
        yield from find_test_modules_below(config, path)


def find_test_modules_below(config: pytest.Config, folder: Path) -> Iterator[Path]:
    for child in folder.iterdir():
        if not (child.is_symlink() and child.is_dir()):
            yield from find_test_modules(config, child)


def matches_any(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(str(path), f"*/{glob}") if "/" in glob else fnmatch(path.name, glob) for glob in patterns)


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
            item.stash[RETURNED] = method()
            return item.stash[RETURNED]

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


def explain(config: pytest.Config, report: Any) -> dict[str, object]:
    """The cause in one line and, if it lies in the project, its place."""
    cause = report.longrepr
    crash = getattr(cause, "reprcrash", None)
    if isinstance(cause, (tuple, list)):
        path, line, text = cause
        text = text.removeprefix("Skipped: ")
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
    file = relative(config, config.rootpath / path)
    if not path or not line or file.startswith("..") or "site-packages" in file:
        return {"reason": reason}
    return {"reason": reason, "file": file, "line": line}


def locate(item: pytest.Item) -> dict[str, object]:
    file, line, _ = item.location
    return {"file": file} if line is None else {"file": file, "line": line + 1}


def absolute(config: pytest.Config, path: str) -> Path:
    return Path(os.path.normpath(config.invocation_params.dir / path))


def relative(config: pytest.Config, path: Path) -> str:
    return os.path.relpath(path, config.rootpath)
