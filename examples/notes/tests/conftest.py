import secrets
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Thread

import pytest

from notes.notebook import Notebook
from notes.server import NotesServer
from notes.stores.sqlite import SqliteStore


@pytest.fixture
def sqlite_store(tmp_path: Path) -> Iterator[SqliteStore]:
    with closing(SqliteStore(tmp_path / "notes.db")) as store:
        yield store


@pytest.fixture
def server(sqlite_store: SqliteStore) -> Iterator[NotesServer]:
    """The real server, on a free loopback port."""
    with NotesServer(Notebook(sqlite_store), token=secrets.token_hex()) as server:
        thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.shutdown()
        thread.join()
