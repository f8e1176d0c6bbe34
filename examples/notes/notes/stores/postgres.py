"""Notes in PostgreSQL with pgvector."""

import json
from urllib.parse import unquote, urlsplit

from pg8000.native import Connection

from notes.embedding import words
from notes.stores.migrate import migrate


def connect(url: str) -> Connection:
    parts = urlsplit(url)
    return Connection(
        user=unquote(parts.username or "postgres"),
        password=parts.password and unquote(parts.password),
        host=parts.hostname,
        port=parts.port or 5432,
        database=unquote(parts.path.removeprefix("/")),
    )


class PostgresStore:
    def __init__(self, db: Connection) -> None:
        migrate(db)
        self._db = db

    def upsert(self, note_id: str, text: str, vector: list[float]) -> None:
        self._db.run(
            """INSERT INTO notes (id, body, embedding) VALUES (:id, :body, :vector)
               ON CONFLICT (id) DO UPDATE SET body = excluded.body, embedding = excluded.embedding""",
            id=note_id,
            body=text,
            vector=json.dumps(vector),
        )

    def get(self, note_id: str) -> str | None:
        rows = self._db.run("SELECT body FROM notes WHERE id = :id", id=note_id)
        return rows[0][0] if rows else None

    def matching(self, query: str, limit: int) -> list[str]:
        rows = self._db.run(
            """SELECT id FROM notes, to_tsquery('simple', :terms) AS terms
               WHERE to_tsvector('simple', body) @@ terms
               ORDER BY ts_rank(to_tsvector('simple', body), terms) DESC, id LIMIT :limit""",
            terms=" | ".join(words(query)),
            limit=limit,
        )
        return [note_id for (note_id,) in rows]

    def nearest(self, vector: list[float], limit: int) -> list[str]:
        rows = self._db.run(
            "SELECT id FROM notes WHERE embedding IS NOT NULL ORDER BY embedding <=> :vector LIMIT :limit",
            vector=json.dumps(vector),
            limit=limit,
        )
        return [note_id for (note_id,) in rows]
