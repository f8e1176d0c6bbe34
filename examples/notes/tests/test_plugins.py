import shutil
from pathlib import Path

import pytest

from notes.notebook import Notebook
from notes.plugins import PluginError, import_document, load_plugin
from notes.stores.sqlite import SqliteStore
from tests.prerequisites import prerequisite

pytestmark = pytest.mark.plugin_identity

LOCK = Path(__file__).parents[1] / "plugins.lock.json"

# A document, a later form of the same one, and a different one.
DOCUMENTS = {
    "mail": (
        "Message-ID: <1@example.org>\n\nThe ferry leaves at nine.",
        "X-Label: travel\nmessage-id: <1@example.org>\n\nThe ferry leaves at nine.",
        "Message-ID: <2@example.org>\n\nThe ferry leaves at nine.",
    ),
    "bookmark": (
        "https://example.org/bread\nTo try",
        "https://EXAMPLE.org/bread#method\nTried it",
        "https://example.org/soup\nTo try",
    ),
}


@pytest.fixture
def root() -> Path:
    return Path(prerequisite("NOTES_PLUGIN_ROOT"))


@pytest.fixture
def notebook(sqlite_store: SqliteStore) -> Notebook:
    return Notebook(sqlite_store)


@pytest.mark.contract("stable_identity")
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_second_import_replaces_only_the_same_accounts_note(name: str, root: Path, notebook: Notebook) -> None:
    plugin = load_plugin(name, root, LOCK)
    first, later, different = DOCUMENTS[name]

    at_home = import_document(notebook, plugin, "home", first)
    at_work = import_document(notebook, plugin, "work", first)
    assert import_document(notebook, plugin, "home", later) == at_home
    another = import_document(notebook, plugin, "home", different)

    assert [notebook.read(note_id) for note_id in (at_home, at_work, another)] == [later, first, different]


@pytest.mark.contract("stable_identity")
@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_without_an_identity_is_refused(name: str, root: Path, notebook: Notebook) -> None:
    with pytest.raises(PluginError, match="cannot identify"):
        import_document(notebook, load_plugin(name, root, LOCK), "home", "just some words")


@pytest.mark.contract("only_locked_code_runs")
@pytest.mark.parametrize(("name", "reason"), [("mail", "does not match the lock"), ("extra", "is not in the lock")])
def test_changed_or_unlisted_code_never_runs(name: str, reason: str, root: Path, tmp_path: Path) -> None:
    shutil.copyfile(root / "mail.py", tmp_path / f"{name}.py")
    with (tmp_path / f"{name}.py").open("a") as file:
        file.write("raise AssertionError('the plugin ran')\n")

    with pytest.raises(PluginError, match=reason):
        load_plugin(name, tmp_path, LOCK)
