"""Notes in embedded SeekDB."""

import os
from contextlib import ExitStack, closing
from pathlib import Path

import pylibseekdb
import pyseekdb

from notes.embedding import DIMENSIONS, words


class SeekdbStore:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("TELEMETRY_ENABLED", "false")
        self._resources = ExitStack()
        self._resources.callback(pylibseekdb.close)
        pylibseekdb.open(db_dir=str(folder))
        client = self._resources.enter_context(pyseekdb.Client(path=str(folder)))
        # At its default level the engine writes over a megabyte of log a second.
        with closing(pylibseekdb.connect(database="test")) as connection:
            connection.cursor().execute("ALTER SYSTEM SET syslog_level = 'WARN'")
        self._notes = client.get_or_create_collection(
            "notes",
            configuration=pyseekdb.HNSWConfiguration(dimension=DIMENSIONS, distance="cosine"),
            # The default function downloads a model.
            embedding_function=None,
        )

    def upsert(self, note_id: str, text: str, vector: list[float]) -> None:
        self._notes.upsert(ids=[note_id], documents=[text], embeddings=[vector])

    def get(self, note_id: str) -> str | None:
        documents = self._notes.get(ids=[note_id], include=["documents"])["documents"]
        return documents[0] if documents else None

    def matching(self, query: str, limit: int) -> list[str]:
        terms = " ".join(words(query))
        if not terms:
            return []
        # Unlike get(), hybrid_search() orders full-text matches by relevance.
        found = self._notes.hybrid_search(
            query={"where_document": {"$contains": terms}, "n_results": limit}, n_results=limit
        )
        return list(found["ids"][0])

    def nearest(self, vector: list[float], limit: int) -> list[str]:
        # The vector index is built in the background, and a saved note must be found at once.
        self._notes.refresh_index()
        return list(self._notes.query(query_embeddings=[vector], n_results=limit)["ids"][0])

    def clear(self) -> None:
        if ids := self._notes.get(limit=self._notes.count() or 1, include=[])["ids"]:
            self._notes.delete(ids=ids)

    def close(self) -> None:
        self._resources.close()
