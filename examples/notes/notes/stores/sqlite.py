"""Notes in SQLite: the store that needs no installation. Every search reads every note."""

import json
import math
import sqlite3
from pathlib import Path

from notes.embedding import words


class SqliteStore:
    def __init__(self, file: Path) -> None:
        # The server answers one request at a time, though not always on the thread that opened the store.
        self._db = sqlite3.connect(file, autocommit=True, check_same_thread=False)
        self._db.execute("CREATE TABLE IF NOT EXISTS notes (id TEXT PRIMARY KEY, body TEXT, embedding TEXT)")

    def upsert(self, note_id: str, text: str, vector: list[float]) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (note_id, text, json.dumps(vector)))

    def get(self, note_id: str) -> str | None:
        row = self._db.execute("SELECT body FROM notes WHERE id = ?", (note_id,)).fetchone()
        return row[0] if row else None

    def matching(self, query: str, limit: int) -> list[str]:
        terms = set(words(query))
        rows = self._db.execute("SELECT id, body FROM notes")
        ranked = sorted((-sum(word in terms for word in words(body)), note_id) for note_id, body in rows)
        return [note_id for hits, note_id in ranked if hits][:limit]

    def nearest(self, vector: list[float], limit: int) -> list[str]:
        rows = self._db.execute("SELECT id, embedding FROM notes")
        ranked = sorted((_cosine_distance(vector, json.loads(stored)), note_id) for note_id, stored in rows)
        return [note_id for _, note_id in ranked[:limit]]

    def close(self) -> None:
        self._db.close()


def _cosine_distance(a: list[float], b: list[float]) -> float:
    return 1 - math.sumprod(a, b) / (math.hypot(*a) * math.hypot(*b))
