"""Which cases a run must execute."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest
from _pytest.mark.expression import Expression
from contractbox_compat import path_of
from contractbox_log import absolute

MAX_UNCERTAIN_MARKS = 10


class Selection:
    marker: Marker

    def requires(self, item: pytest.Item) -> bool:
        """Whether it is a fault to deselect this case."""
        return False

    def describe(self) -> dict[str, object]:
        """What else may have narrowed the run."""
        return {}


class CommandSelection(Selection):
    """A command selects what it likes. Its marker only tells which skipped modules concern it."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.config.option.markexpr)


class SuiteSelection(Selection):
    """Every case that has the suite's marker, under the suite's paths."""

    def __init__(self, config: pytest.Config, suite: dict[str, Any]) -> None:
        self.config = config
        self.by_project: bool = suite["byProject"]
        self.given_marker: str = config.option.markexpr
        self.has_own_marker = suite["marker"] is not None
        self.marker = Marker(suite["marker"] if self.has_own_marker else self.given_marker)
        self.extra_paths = find_extra_paths(config, suite["paths"])
        self.bounds: set[Path] = set()
        if suite["filtered"] and self.extra_paths:
            # pytest would run the union of the suite's paths and the user's, which filters nothing.
            config.args = self.extra_paths
            self.bounds = {absolute(config, path.partition("::")[0]) for path in suite["paths"]}
        for name in sorted(self.marker.names if self.has_own_marker else []):
            config.addinivalue_line("markers", f"{name}: selects the cases of a required suite")

    def requires(self, item: pytest.Item) -> bool:
        return self.marker.matches(item)

    def describe(self) -> dict[str, object]:
        return {"paths": self.extra_paths, "addopts": environment_addopts(), "hasOwnMarker": self.has_own_marker}

    def pytest_sessionstart(self) -> None:
        if self.by_project and self.config.option.markexpr != self.given_marker:
            self.marker = Marker(self.config.option.markexpr)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A later -m displaces the suite's own, but must only narrow it."""
        displaced = not self.by_project and self.config.option.markexpr != self.marker.text
        kept: list[pytest.Item] = []
        dropped: list[pytest.Item] = []
        for item in items:
            outside = self.bounds and self.bounds.isdisjoint((path_of(item), *path_of(item).parents))
            (dropped if outside or (displaced and not self.marker.matches(item)) else kept).append(item)
        if dropped:
            self.config.hook.pytest_deselected(items=dropped)
            items[:] = kept


class Marker:
    """A marker expression. The empty one matches every case."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = re.sub(r"""\w+\s*=\s*("[^"]*"|'[^']*'|[-\w]+)""", "", text)
        self.names = set(re.findall(r"[^\s(),]+", bare)) - {"and", "or", "not"}
        try:
            self.expression: Any = Expression.compile(text) if text else None
        except Exception as error:  # Its class depends on pytest's version.
            raise pytest.UsageError(f"the marker {text!r} is not a marker expression: {error}") from None

    def matches(self, item: pytest.Item) -> bool:
        def has(name: str, /, **wanted: object) -> bool:
            return any(wanted.items() <= mark.kwargs.items() for mark in item.iter_markers(name))

        return self.holds(has)

    def may_match(self, module: Path, root: Path, given: frozenset[str]) -> bool:
        """Whether some case of a module that was never imported could match, with these marks. In doubt, it could."""
        from contractbox_source import Source

        if module.suffix != ".py":
            return self.holds_for(set(given))
        source = Source.read(module, root)
        if source is None:
            return True
        certain = set() if "=" in self.text else source.find_module_marks() | given
        uncertain = ((source.find_marks(source.tree, set()) | given) & self.names) - certain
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
