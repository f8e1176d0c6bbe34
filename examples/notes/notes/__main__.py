"""Serves a SQLite notebook on loopback, with the token in NOTES_TOKEN. NOTES_REDIS_URL adds a rate limit."""

import argparse
import os
from contextlib import closing, suppress
from pathlib import Path

from notes.limits import RateLimit
from notes.notebook import Notebook
from notes.server import NotesServer
from notes.stores.sqlite import SqliteStore


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m notes", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--port", type=int, default=8080)
    args = parser.parse_args()
    token = os.environ.get("NOTES_TOKEN") or parser.error("set NOTES_TOKEN")
    with (
        closing(SqliteStore(args.file)) as store,
        NotesServer(Notebook(store), token, args.port) as server,
        suppress(KeyboardInterrupt),
    ):
        if url := os.environ.get("NOTES_REDIS_URL"):
            server.allows = RateLimit(url, requests=600, seconds=60).allows
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
