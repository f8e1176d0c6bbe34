import os
import subprocess
from collections.abc import Callable

import pytest

from notes.server import NotesServer
from tests.prerequisites import prerequisite
from tests.samples import AWKWARD_TEXTS, BY_BOTH, LIBRARY

pytestmark = pytest.mark.compiled_cli

Outcome = tuple[int, str, str]
Cli = Callable[..., Outcome]


@pytest.fixture
def notesctl(server: NotesServer) -> Cli:
    """Runs the binary against the server, and gives its exit status, output and error output."""
    command = [prerequisite("NOTES_CLI"), "--server", f"http://127.0.0.1:{server.server_port}"]

    def run(*args: str, stdin: str = "", token: str = server.token) -> Outcome:
        env = {**os.environ, "NOTES_TOKEN": token}
        # Bytes, because text mode would translate line endings.
        done = subprocess.run([*command, *args], input=stdin.encode(), env=env, capture_output=True, timeout=30)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


@pytest.mark.contract("cli_round_trip")
def test_put_then_get(notesctl: Cli, server: NotesServer) -> None:
    for note_id, text in AWKWARD_TEXTS.items():
        assert notesctl("put", note_id, stdin=text) == (0, "", "")
        assert server.notebook.read(note_id) == text
        assert notesctl("get", note_id) == (0, text, "")


@pytest.mark.contract("cli_round_trip")
def test_search_prints_the_best_note_first(notesctl: Cli, server: NotesServer) -> None:
    for note_id, text in LIBRARY.items():
        server.notebook.save(note_id, text)

    assert notesctl("search", "salt&pepper", "#bread") == (0, "\n".join(BY_BOTH) + "\n", "")


@pytest.mark.contract("cli_reports_errors")
def test_the_servers_refusals_reach_the_user(notesctl: Cli) -> None:
    assert notesctl("get", "absent") == (1, "", "notesctl: 404 Not Found: there is no note absent\n")
    assert notesctl("get", "absent", token="stale") == (
        1,
        "",
        "notesctl: 401 Unauthorized: the token is missing or wrong\n",
    )


@pytest.mark.contract("cli_reports_errors")
def test_wrong_usage_exits_2(notesctl: Cli) -> None:
    status, output, errors = notesctl("get")

    assert (status, output) == (2, "")
    assert "usage: notesctl" in errors
