"""Finds the marks that the project's hooks would give to the cases of modules that were never imported.

It shows the hooks a stand-in for each case: an empty function with that case's file, name and fixtures.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import io
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import pytest
from contractbox_compat import path_argument, root_of
from contractbox_source import Source


def find_marks_from_hooks(
    session: pytest.Session, items: list[pytest.Item], parents: dict[Path, pytest.Collector]
) -> dict[Path, set[frozenset[str]]] | None:
    """For each module, the sets of marks that its cases would get. None if a hook cannot tell."""
    config = session.config
    others = [plugin for plugin in config.pluginmanager.get_plugins() if not adds_marks(plugin)]
    on_each, on_all = (
        config.pluginmanager.subset_hook_caller(name, others)
        for name in ("pytest_itemcollected", "pytest_collection_modifyitems")
    )
    if not on_each.get_hookimpls() and not on_all.get_hookimpls():
        return {module: {frozenset(mark.name for mark in parent.iter_markers())} for module, parent in parents.items()}
    try:
        with unseen(config):
            cases = {module: list(make_stand_ins(module, parent)) for module, parent in parents.items()}
            stand_ins = [case for of_module in cases.values() for case in of_module]
            for case in stand_ins:
                # Unlike the hook for all cases, a conftest's applies only below its folder.
                if any(adds_marks(hook.plugin) for hook in case.ihook.pytest_itemcollected.get_hookimpls()):
                    on_each(item=case)
            on_all(session=session, config=config, items=[*items, *stand_ins])
    except (Exception, pytest.skip.Exception, pytest.fail.Exception):
        return None
    return {
        module: {frozenset(mark.name for mark in case.iter_markers()) for case in cases[module]} for module in cases
    }


def adds_marks(plugin: object) -> bool:
    """Whether it is the project's own, and its text shows that it may."""
    module = plugin if inspect.ismodule(plugin) else inspect.getmodule(type(plugin))
    file = Path(getattr(module, "__file__", None) or "")
    is_own = file.is_file() and "site-packages" not in file.parts and file.parent != Path(__file__).parent
    return is_own and not module.__name__.startswith("_pytest.") and b"add_marker" in file.read_bytes()


@contextlib.contextmanager
def unseen(config: pytest.Config) -> Iterator[None]:
    """What the hooks print, warn of or deselect the second time is not part of the run."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(mock.patch.object(config.hook, "pytest_deselected"))
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        yield


def make_stand_ins(path: Path, parent: pytest.Collector) -> Iterator[pytest.Item]:
    module: Any = pytest.Module.from_parent(parent, **path_argument(parent.config, path))
    module._obj = types.ModuleType(path.stem)
    module._obj.__file__ = str(path)
    source = Source.read(path, root_of(parent.config))
    nodes = ast.walk(source.tree) if source else []
    functions = [node for node in nodes if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    tests = [(node.name, node.args.args) for node in functions if module.funcnamefilter(node.name)]
    for name, arguments in tests or [("test", [])]:

        def body() -> None: ...

        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        fixtures = [inspect.Parameter(argument.arg, kind) for argument in arguments if argument.arg != "self"]
        body.__name__, body.__signature__ = name, inspect.Signature(fixtures)
        yield pytest.Function.from_parent(module, name=name, callobj=body)
