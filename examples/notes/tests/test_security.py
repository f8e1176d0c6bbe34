import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote

import pytest

from notes.server import MAX_NOTE_BYTES, NotesServer

pytestmark = pytest.mark.security


def call(server: NotesServer, method: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, Any]:
    with closing(HTTPConnection("127.0.0.1", server.server_port, timeout=10)) as connection:
        connection.request(method, path, body, {"Authorization": f"Bearer {server.token}", **headers})
        response = connection.getresponse()
        return response.status, json.load(response)


@pytest.mark.contract("token_required")
@pytest.mark.parametrize("header", ["", "Bearer ", "Bearer {token}0", "Basic {token}", "Bearer é"])
def test_a_wrong_token_neither_reads_nor_writes(server: NotesServer, header: str) -> None:
    server.notebook.save("diary", "private")
    wrong = header.format(token=server.token)

    for method, path in [("GET", "/notes/diary"), ("GET", "/search?q=private"), ("PUT", "/notes/diary")]:
        assert call(server, method, path, Authorization=wrong) == (401, {"error": "the token is missing or wrong"})
    assert call(server, "GET", "/notes/diary") == (200, {"id": "diary", "text": "private"})


@pytest.mark.contract("token_required")
def test_the_server_does_not_start_without_a_token(server: NotesServer) -> None:
    with pytest.raises(ValueError, match="must not be empty"):
        NotesServer(server.notebook, token="")


@pytest.mark.contract("bad_input_refused")
@pytest.mark.parametrize("note_id", ["../diary", "diary\n", "x" * 65], ids=["path", "newline", "long"])
def test_a_malformed_id_is_refused(server: NotesServer, note_id: str) -> None:
    status, _ = call(server, "PUT", f"/notes/{quote(note_id, safe='')}", b"")

    assert status == 400
    assert server.notebook.read(note_id) is None


@pytest.mark.contract("bad_input_refused")
def test_the_size_limit_applies_before_the_body_is_read(server: NotesServer) -> None:
    assert call(server, "PUT", "/notes/full", b"x" * MAX_NOTE_BYTES)[0] == 200
    assert call(server, "PUT", "/notes/over", None, **{"Content-Length": str(MAX_NOTE_BYTES + 1)})[0] == 413
    assert server.notebook.read("over") is None


@pytest.mark.contract("bad_input_refused")
def test_a_note_must_be_utf8(server: NotesServer) -> None:
    assert call(server, "PUT", "/notes/binary", b"\xff\xfe") == (400, {"error": "a note must be UTF-8"})


@pytest.mark.contract("text_stays_text")
def test_sql_in_a_note_or_a_query_is_only_text(server: NotesServer) -> None:
    text = "'); DELETE FROM notes; --"
    server.notebook.save("diary", "private")

    assert call(server, "PUT", "/notes/snippet", text.encode()) == (200, {"id": "snippet", "text": text})
    assert call(server, "GET", f"/search?q={quote(text)}") == (200, {"ids": ["snippet", "diary"]})
    assert server.notebook.read("diary") == "private"
