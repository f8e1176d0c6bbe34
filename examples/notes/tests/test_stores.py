"""The same cases on both SQL stores. The postgres suite selects only the marked parameter."""

import pytest

from notes.embedding import embed
from notes.notebook import Notebook
from notes.stores.postgres import PostgresStore
from tests.samples import AWKWARD_TEXTS, BY_BOTH, BY_TOPIC, BY_WORDS, LIBRARY


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def notebook(request: pytest.FixtureRequest) -> Notebook:
    if request.param == "postgres":
        return Notebook(PostgresStore(request.getfixturevalue("database")))
    return Notebook(request.getfixturevalue("sqlite_store"))


@pytest.mark.contract("upsert_preserves_text")
def test_text_comes_back_unchanged(notebook: Notebook) -> None:
    for note_id, text in AWKWARD_TEXTS.items():
        notebook.save(note_id, "draft")
        notebook.save(note_id, text)

    assert {note_id: notebook.read(note_id) for note_id in AWKWARD_TEXTS} == AWKWARD_TEXTS
    assert notebook.read("absent") is None


@pytest.mark.contract("vector_search")
def test_saving_again_moves_the_vector(notebook: Notebook) -> None:
    notebook.save("picnic", "soup ferry")
    notebook.save("plan", "bake bread")
    assert notebook.store.nearest(embed("flight"), 1) == ["picnic"]

    notebook.save("plan", "ferry ticket")
    assert notebook.store.nearest(embed("flight"), 1) == ["plan"]


@pytest.mark.contract("vector_search")
def test_search_order(notebook: Notebook) -> None:
    for note_id, text in LIBRARY.items():
        notebook.save(note_id, text)

    assert notebook.store.matching("bread", 10) == BY_WORDS
    assert notebook.store.nearest(embed("bread"), 10) == BY_TOPIC
    assert notebook.search("bread") == BY_BOTH


def test_punctuation_in_a_query_is_not_an_operator(notebook: Notebook) -> None:
    notebook.save("loaf", "bread")

    assert notebook.store.matching("!bread & (it's", 10) == ["loaf"]
    assert notebook.store.matching("&", 10) == []
