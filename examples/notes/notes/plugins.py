"""Importer plugins. Each says what identifies a document, so that a second import replaces the first."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from notes.notebook import Notebook


class PluginError(Exception):
    pass


@dataclass(frozen=True)
class Plugin:
    name: str
    identify: Callable[[str], str]


def load_plugin(name: str, root: Path, lock: Path) -> Plugin:
    """Run a plugin's code, but only the very bytes that the lock names."""
    file = root / f"{name}.py"
    locked = json.loads(lock.read_bytes())["files"].get(f"{name}.py")
    if locked is None:
        raise PluginError(f"{name} is not in the lock")
    code = file.read_bytes()
    if hashlib.sha256(code).hexdigest() != locked:
        raise PluginError(f"{name} does not match the lock")
    namespace: dict[str, Any] = {"__name__": name}
    exec(compile(code, file, "exec"), namespace)
    return Plugin(name, namespace["identify"])


def import_document(notebook: Notebook, plugin: Plugin, account: str, document: str) -> str:
    """Save the document and return its note's id, which no other account or plugin shares."""
    identity = plugin.identify(document)
    if not identity:
        raise PluginError(f"{plugin.name} cannot identify the document")
    digest = hashlib.sha256(json.dumps([account, identity]).encode()).hexdigest()
    note_id = f"{plugin.name}-{digest[:32]}"
    notebook.save(note_id, document)
    return note_id
