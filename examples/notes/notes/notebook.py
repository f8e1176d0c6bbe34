"""Saving and searching notes, on any store."""

from notes.embedding import embed
from notes.ranking import fuse
from notes.store import Store

CANDIDATES = 50


class Notebook:
    def __init__(self, store: Store) -> None:
        self.store = store

    def save(self, note_id: str, text: str) -> None:
        self.store.upsert(note_id, text, embed(text))

    def read(self, note_id: str) -> str | None:
        return self.store.get(note_id)

    def search(self, query: str, limit: int = 10) -> list[str]:
        """Hybrid search: by the query's words and by its topic."""
        by_words = self.store.matching(query, CANDIDATES)
        by_topic = self.store.nearest(embed(query), CANDIDATES)
        return fuse(by_words, by_topic)[:limit]
