"""Brings a PostgreSQL database up to date with the SQL files in notes/migrations."""

from collections.abc import Sequence
from pathlib import Path

from pg8000.native import Connection

MIGRATIONS = tuple(sorted((Path(__file__).parents[1] / "migrations").glob("*.sql")))


def migrate(db: Connection, files: Sequence[Path] = MIGRATIONS) -> list[str]:
    """Apply all the pending files or none, and return their names."""
    db.run("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)")
    db.run("BEGIN")
    try:
        db.run("LOCK TABLE migrations")
        applied = {name for (name,) in db.run("SELECT name FROM migrations")}
        pending = [file for file in files if file.stem not in applied]
        for file in pending:
            db.run(file.read_text(encoding="utf-8"))
            db.run("INSERT INTO migrations VALUES (:name)", name=file.stem)
    except BaseException:
        db.run("ROLLBACK")
        raise
    db.run("COMMIT")
    return [file.stem for file in pending]
