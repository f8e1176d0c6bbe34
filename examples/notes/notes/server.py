"""The HTTP API: PUT and GET /notes/ID, and GET /search?q=QUERY. Every request needs the bearer token."""

import hmac
import json
import re
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from notes.notebook import Notebook

MAX_NOTE_BYTES = 16 * 1024
NOTE_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


class Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class NotesServer(HTTPServer):
    def __init__(self, notebook: Notebook, token: str, port: int = 0) -> None:
        if not token:
            raise ValueError("the token must not be empty")
        super().__init__(("127.0.0.1", port), Handler)
        self.notebook = notebook
        self.token = token
        # Whether a client, named by its address, may make another request.
        self.allows: Callable[[str], bool] = lambda _client: True


class Handler(BaseHTTPRequestHandler):
    server: NotesServer
    # One stalled client would otherwise hold up all the others.
    timeout = 10

    def _answer(self) -> None:
        try:
            if not self.server.allows(self.client_address[0]):
                raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "too many requests")
            self._check_token()
            status, document = HTTPStatus.OK, self._route()
        except Refusal as refusal:
            status, document = refusal.status, {"error": str(refusal)}
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = _answer

    def _check_token(self) -> None:
        given = self.headers.get("Authorization", "")
        if not hmac.compare_digest(given.encode(), f"Bearer {self.server.token}".encode()):
            raise Refusal(HTTPStatus.UNAUTHORIZED, "the token is missing or wrong")

    def _route(self) -> dict[str, object]:
        url = urlsplit(self.path)
        notebook = self.server.notebook
        if (self.command, url.path) == ("GET", "/search"):
            return {"ids": notebook.search(parse_qs(url.query).get("q", [""])[0])}
        if not url.path.startswith("/notes/"):
            raise Refusal(HTTPStatus.NOT_FOUND, "no such route")
        note_id = unquote(url.path.removeprefix("/notes/"))
        if not NOTE_ID.fullmatch(note_id):
            raise Refusal(HTTPStatus.BAD_REQUEST, "an id is up to 64 lower-case letters, digits and hyphens")
        if self.command == "PUT":
            notebook.save(note_id, self._read_text())
        text = notebook.read(note_id)
        if text is None:
            raise Refusal(HTTPStatus.NOT_FOUND, f"there is no note {note_id}")
        return {"id": note_id, "text": text}

    def _read_text(self) -> str:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch(r"[0-9]{1,18}", length):
            raise Refusal(HTTPStatus.LENGTH_REQUIRED, "a note needs a Content-Length")
        if int(length) > MAX_NOTE_BYTES:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"a note is at most {MAX_NOTE_BYTES} bytes")
        try:
            return self.rfile.read(int(length)).decode()
        except UnicodeDecodeError:
            raise Refusal(HTTPStatus.BAD_REQUEST, "a note must be UTF-8") from None
