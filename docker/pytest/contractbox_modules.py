"""Records the modules that were skipped whole and may hold cases of the selection."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import pytest
from contractbox_compat import PYTEST_VERSION, Wrapper, path_of, root_of
from contractbox_log import EventLog, absolute, explain, relative
from contractbox_selection import Selection


class SkippedModules:
    """Unless the run is judged, only those that pytest itself counts as skips."""

    def __init__(self, config: pytest.Config, log: EventLog, selection: Selection, is_judged: bool) -> None:
        self.config = config
        self.log = log
        self.selection = selection
        self.is_judged = is_judged
        self.marked_at_first: dict[pytest.Item, bool] = {}
        self.skipped: dict[Path, tuple[pytest.Collector, dict[str, object]]] = {}
        self.ignored: set[Path] = set()
        self.modules: dict[Path, tuple[pytest.Collector, dict[str, object]]] = {}

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if self.is_judged:
            self.marked_at_first[item] = self.selection.marker.matches(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        result = yield
        if result.excinfo is None and result.get_result().skipped:
            path = path_of(collector)
            # Before pytest 8, a package is known by its __init__.py.
            key = path.parent if path.name == "__init__.py" else path
            self.skipped[key] = collector, explain(self.config, result.get_result())

    if PYTEST_VERSION > 6:

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_ignore_collect(self, collection_path: Path) -> Wrapper:
            self.note_ignored(collection_path, (yield))
    else:

        @pytest.hookimpl(hookwrapper=True, tryfirst=True)
        def pytest_ignore_collect(self, path: Any) -> Wrapper:
            self.note_ignored(Path(path), (yield))

    def note_ignored(self, path: Path, result: Any) -> None:
        if result.excinfo is None and result.get_result():
            self.ignored.add(path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not self.is_judged:
            for path, (_, cause) in self.skipped.items():
                self.record(path, cause)
            return
        given = set(map(Path, session._initialpaths))
        for path in self.ignored:
            for module in find_test_modules(self.config, path):
                if not given.isdisjoint((module, *module.parents)):
                    self.modules[module] = session, {"reason": "ignored by a conftest or a plugin"}
        for path, skip in self.skipped.items():
            below = find_test_modules_below(self.config, path) if path.is_dir() else [path]
            self.modules.update(dict.fromkeys(below, skip))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Wrapper:
        """Last of all, since it may call the project's hooks again."""
        yield
        marker = self.selection.marker if self.modules else None
        if marker and marker.text:
            from contractbox_stand_ins import find_marks_from_hooks

            parents = {module: parent for module, (parent, _) in self.modules.items()}
            given = find_marks_from_hooks(session, list(self.marked_at_first), parents)
            folders = self.find_folders_marked_by_hook()
            root = root_of(self.config)
            self.modules = {
                module: skip
                for module, skip in self.modules.items()
                if given is None
                or module.parent in folders
                or any(marker.may_match(module, root, marks) for marks in given[module])
            }
        for module in sorted(self.modules):
            self.record(module, self.modules[module][1])

    def record(self, module: Path, cause: dict[str, object]) -> None:
        name = relative(self.config, module)
        self.log.write("collector", id=name, outcome="skipped", **{"file": name, **cause})

    def find_folders_marked_by_hook(self) -> set[Path]:
        """Where some plugin gave the marker to every case, it would have given it to a skipped module's too."""
        by_hook: dict[Path, bool] = {}
        for item, at_first in self.marked_at_first.items():
            folder = path_of(item).parent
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
