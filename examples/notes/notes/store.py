"""What the service needs from a database."""

from typing import Protocol


class Store(Protocol):
    def upsert(self, note_id: str, text: str, vector: list[float]) -> None:
        """Add a note, or replace the one with that id."""

    def get(self, note_id: str) -> str | None:
        """The note's text, exactly as it was given."""

    def matching(self, query: str, limit: int) -> list[str]:
        """Ids of the notes that hold a word of the query, best first."""

    def nearest(self, vector: list[float], limit: int) -> list[str]:
        """Ids by cosine distance, nearest first."""
