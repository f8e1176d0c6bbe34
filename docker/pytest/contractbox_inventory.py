"""Records what was selected, and what belongs to the suite but was left out."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import pytest
from contractbox_log import EventLog, Wrapper, absolute, explain, locate, relative
from contractbox_selection import Selection, environment_addopts

FILTER_OPTIONS = {
    "keyword": "-k",
    "deselect": "--deselect",
    "lf": "--lf",
    "stepwise": "--stepwise",
    "collectonly": "--collect-only",
    "setuponly": "--setup-only",
    "setupplan": "--setup-plan",
}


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
