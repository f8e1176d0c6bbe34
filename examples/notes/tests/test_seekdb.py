import os
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING

import pytest

from notes.embedding import embed
from notes.notebook import Notebook
from tests.samples import AWKWARD_TEXTS, BY_BOTH, BY_TOPIC, BY_WORDS, LIBRARY

if TYPE_CHECKING:
    from notes.stores.seekdb import SeekdbStore

pytestmark = pytest.mark.seekdb


@pytest.fixture(scope="module")
def store(tmp_path_factory: pytest.TempPathFactory) -> Iterator["SeekdbStore"]:
    """One engine for the module, since it takes seconds to start."""
    if not os.environ.get("CI") and find_spec("pyseekdb") is None:
        pytest.skip("pyseekdb is not installed")
    from notes.stores.seekdb import SeekdbStore

    with closing(SeekdbStore(tmp_path_factory.mktemp("db", numbered=False))) as store:
        yield store


@pytest.fixture
def notebook(store: "SeekdbStore") -> Notebook:
    store.clear()
    return Notebook(store)


@pytest.mark.contract("upsert_preserves_text")
def test_text_comes_back_unchanged(notebook: Notebook) -> None:
    for note_id, text in AWKWARD_TEXTS.items():
        notebook.save(note_id, "draft")
        notebook.save(note_id, text)
        notebook.save(f"new-{note_id}", text)

    assert {note_id: notebook.read(note_id) for note_id in AWKWARD_TEXTS} == AWKWARD_TEXTS
    assert {note_id: notebook.read(f"new-{note_id}") for note_id in AWKWARD_TEXTS} == AWKWARD_TEXTS
    assert notebook.read("absent") is None


@pytest.mark.contract("upsert_preserves_text")
def test_saving_again_replaces_the_note_in_both_indexes(notebook: Notebook) -> None:
    notebook.save("picnic", "soup ferry")
    notebook.save("plan", "bake bread")
    notebook.save("plan", "ferry ticket")

    assert notebook.store.matching("bread", 10) == []
    assert notebook.store.matching("ticket", 10) == ["plan"]
    assert notebook.store.nearest(embed("flight"), 10) == ["plan", "picnic"]


@pytest.mark.contract("search_order")
def test_full_text_and_hybrid_order(notebook: Notebook) -> None:
    for note_id, text in LIBRARY.items():
        notebook.save(note_id, text)

    assert notebook.store.matching("bread", 10) == BY_WORDS
    assert notebook.store.nearest(embed("bread"), 10) == BY_TOPIC
    assert notebook.search("bread") == BY_BOTH
