from pathlib import Path

import pytest
from pg8000.native import Connection, DatabaseError

from notes.notebook import Notebook
from notes.stores.migrate import MIGRATIONS, migrate
from notes.stores.postgres import PostgresStore

pytestmark = [pytest.mark.postgres, pytest.mark.contract("migration_history")]


def test_each_migration_runs_once(database: Connection) -> None:
    assert migrate(database) == ["001_notes", "002_embeddings"]
    assert migrate(database) == []


def test_an_upgrade_keeps_older_notes_searchable(database: Connection) -> None:
    migrate(database, MIGRATIONS[:1])
    database.run("INSERT INTO notes VALUES ('old', 'rye bread')")

    notebook = Notebook(PostgresStore(database))
    notebook.save("new", "bread and soup")

    assert notebook.read("old") == "rye bread"
    assert notebook.search("bread") == ["new", "old"]


def test_a_failed_upgrade_changes_nothing(database: Connection, tmp_path: Path) -> None:
    broken = tmp_path / "999_broken.sql"
    broken.write_text("ALTER TABLE missing ADD COLUMN title text")

    with pytest.raises(DatabaseError, match="missing"):
        migrate(database, [*MIGRATIONS, broken])

    assert database.run("SELECT to_regclass('notes')") == [[None]]
    assert database.run("SELECT name FROM migrations") == []
