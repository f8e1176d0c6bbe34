"""Reciprocal rank fusion: one order from several, without comparing their scores."""

from collections import defaultdict

# Large enough that a place in two rankings beats the first place in one.
DAMPING = 60


def fuse(*rankings: list[str]) -> list[str]:
    scores: dict[str, float] = defaultdict(float)
    for ranking in rankings:
        for place, note_id in enumerate(ranking, start=1):
            scores[note_id] += 1 / (DAMPING + place)
    return sorted(scores, key=lambda note_id: scores[note_id], reverse=True)
