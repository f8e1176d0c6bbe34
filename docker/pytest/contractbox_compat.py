"""What differs between pytest 6 and later versions."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from collections.abc import Generator

    Wrapper = Generator[None, Any, None]
else:
    Wrapper = None

# A pytest that is installed from a clone without tags calls itself 0.1 or "unknown".
PYTEST_VERSION = 7 if hasattr(pytest, "StashKey") else 6 if hasattr(pytest, "console_main") else 5


def path_of(node: Any) -> Path:
    return node.path if PYTEST_VERSION > 6 else Path(node.fspath)


def root_of(config: Any) -> Path:
    return config.rootpath if PYTEST_VERSION > 6 else Path(config.rootdir)


def stash_of(item: Any) -> Any:
    return item.stash if PYTEST_VERSION > 6 else item._store


def path_argument(config: Any, path: Path) -> dict[str, object]:
    """How a node's constructor takes its path."""
    return {"path": path} if PYTEST_VERSION > 6 else {"fspath": type(config.rootdir)(path)}
