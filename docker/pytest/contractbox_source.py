"""Reads the marks of a module that could not be imported from its text."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from pathlib import Path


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
    @lru_cache(maxsize=None)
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


@lru_cache(maxsize=None)
def may_define_marks(path: Path) -> bool:
    """Most imports are of application code, which is not worth parsing."""
    return path.is_file() and re.search(rb"pytest|marks|markers", path.read_bytes()) is not None


def dotted(node: ast.AST | None) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
