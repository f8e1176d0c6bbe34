"""Topic vectors from a word list, so that search needs no model."""

import re

TOPICS = (
    {"bake", "bread", "dough", "flour", "oven", "soup", "yeast"},
    {"airport", "ferry", "flight", "hotel", "passport", "ticket", "train"},
    {"compost", "prune", "roses", "seeds", "soil", "tomatoes", "weeds"},
)
DIMENSIONS = len(TOPICS) + 1


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def embed(text: str) -> list[float]:
    found = words(text)
    # The constant keeps a text without a topic off the zero vector, which has no cosine distance.
    return [*(float(sum(word in topic for word in found)) for topic in TOPICS), 0.1]
