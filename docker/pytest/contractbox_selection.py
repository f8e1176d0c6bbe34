"""Which cases belong to the suite."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from _pytest.mark.expression import Expression
from contractbox_log import absolute
from contractbox_source import Source

MAX_UNCERTAIN_MARKS = 10
CASE_ID = pytest.StashKey[str]()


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


def find_extra_paths(config: pytest.Config, paths: list[str]) -> list[str]:
    """The paths and node ids that are neither the suite's nor, like testpaths, a path in the project's addopts."""
    typed = Counter([*map(str, config.invocation_params.args), *environment_addopts()]) - Counter(paths)
    configured = {arg for arg in config.getini("addopts") if "::" not in arg and arg not in typed}
    return [path for path in Counter(config.option.file_or_dir) - Counter(paths) if path not in configured]


def environment_addopts() -> list[str]:
    return shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
