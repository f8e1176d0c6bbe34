import secrets
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest
from pg8000.native import Connection, identifier

from notes.notebook import Notebook
from notes.server import NotesServer
from notes.stores.postgres import connect
from notes.stores.sqlite import SqliteStore
from tests.prerequisites import prerequisite


@pytest.fixture
def sqlite_store(tmp_path: Path) -> Iterator[SqliteStore]:
    with closing(SqliteStore(tmp_path / "notes.db")) as store:
        yield store


@pytest.fixture
def database() -> Iterator[Connection]:
    """An empty PostgreSQL database for this case alone."""
    url = prerequisite("NOTES_POSTGRES_URL")
    name = f"notes_{secrets.token_hex(6)}"
    with connect(url) as admin:
        admin.run(f"CREATE DATABASE {identifier(name)}")
        with connect(urlsplit(url)._replace(path=name).geturl()) as db:
            yield db
        admin.run(f"DROP DATABASE {identifier(name)}")


@pytest.fixture
def server(sqlite_store: SqliteStore) -> Iterator[NotesServer]:
    """The real server, on a free loopback port."""
    with NotesServer(Notebook(sqlite_store), token=secrets.token_hex()) as server:
        thread = Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.shutdown()
        thread.join()
