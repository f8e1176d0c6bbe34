"""forward_api.py IMAGE: serves the engine's API to the tests, unchanged, and returns once it does.

It notes which containers and networks they make. It holds back each answer about a container until the ports that the
container publishes answer on localhost, so no test can learn of a port too early.
"""

import contextlib
import json
import os
import re
import socket
import sys
import threading

from forward_ports import PublishedPorts
from forward_sockets import CHUNK, copy, in_background

FOLDER = "/run/contract"
ENGINE = f"{FOLDER}/engine.sock"
SOCKET = "/var/run/docker.sock"
REQUEST = re.compile(rb"\w+ (?:/v[\d.]+)?(?:/libpod)?/(containers|networks)/([^/? ]+)(?:/(\w+))?")
NEW_ID = re.compile(rb'"Id": ?"([0-9a-f]{64})"', re.IGNORECASE)
WRONG_SOCKET = """The socket that was mounted for the tests does not lead to this engine.
Set TESTCONTAINERS_DOCKER_SOCKET_OVERRIDE to the socket's path on the engine's own machine."""


def main() -> None:
    try:
        ask(f"/containers/{socket.gethostname()}/json")
    except OSError as error:
        sys.exit(f"{WRONG_SOCKET}\n{error}")
    server = socket.socket(socket.AF_UNIX)
    server.bind(SOCKET)
    os.chmod(SOCKET, 0o666)
    server.listen(1024)
    if os.fork():
        return
    os.setsid()
    log = os.open(f"{FOLDER}/log", os.O_RDWR | os.O_CREAT)
    for stream in range(3):
        os.dup2(log, stream)
    ports = PublishedPorts(lambda: ask("/containers/json"), image=sys.argv[1])
    while True:
        in_background(Connection(server.accept()[0], ports).serve)


def connect_to_engine() -> socket.socket:
    engine = socket.socket(socket.AF_UNIX)
    engine.connect(ENGINE)
    return engine


def ask(path: str):
    with connect_to_engine() as engine, engine.makefile("rb") as answer:
        engine.sendall(f"GET {path} HTTP/1.0\r\nHost: engine\r\n\r\n".encode())
        head, _, body = answer.read().partition(b"\r\n\r\n")
    if head.split()[1:2] != [b"200"]:
        raise OSError(body.decode(errors="replace"))
    return json.loads(body)


class Connection:
    """Reads requests, to know what the next answer is about. Answers are only copied."""

    def __init__(self, client: socket.socket, ports: PublishedPorts) -> None:
        self.client, self.ports = client, ports
        self.creates: str | None = None
        self.answer = b""
        self.is_about_containers = False
        self.starts: str | None = None

    def serve(self) -> None:
        with self.client, connect_to_engine() as self.engine:
            requests = threading.Thread(target=self.copy_requests, daemon=True)
            requests.start()
            copy(self.engine, self.client, self.before_answer)
            requests.join()

    def copy_requests(self) -> None:
        with contextlib.suppress(OSError, ValueError), self.client.makefile("rb") as self.requests:
            while (head := self.read_head()) and self.copy_request(head):
                pass
            # After an upgrade, as for a terminal, what follows is not HTTP.
            while chunk := self.requests.read1(CHUNK):
                self.engine.sendall(chunk)
        with contextlib.suppress(OSError):
            self.engine.shutdown(socket.SHUT_WR)

    def read_head(self) -> bytes:
        lines = [self.requests.readline()]
        while lines[-1].strip():
            lines.append(self.requests.readline())
        return b"".join(lines)

    def copy_request(self, head: bytes) -> bool:
        """False if it is the last."""
        match = REQUEST.match(head)
        kind, name, action = (part.decode() for part in match.groups(b"")) if match else ("", "", "")
        self.creates, self.answer = kind if name == "create" else None, b""
        self.is_about_containers, self.starts = kind == "containers", None
        if action in ("start", "restart"):
            with contextlib.suppress(OSError):
                self.starts = ask(f"/containers/{name}/json")["Id"]
                self.ports.started.add(self.starts)
        self.engine.sendall(head)
        if re.search(rb"(?im)^upgrade:|\A\S+ \S+/(attach|exec/\w+/start)\b", head):
            return False
        if length := re.search(rb"(?im)^content-length: *(\d+)", head):
            self.copy_bytes(int(length[1]))
        size = re.search(rb"(?im)^transfer-encoding: *chunked", head)
        while size:
            self.engine.sendall(line := self.requests.readline())
            size = int(line.split(b";")[0], 16)
            self.copy_bytes(size + len(b"\r\n"))
        return True

    def copy_bytes(self, count: int) -> None:
        while count and (chunk := self.requests.read1(min(count, CHUNK))):
            self.engine.sendall(chunk)
            count -= len(chunk)

    def before_answer(self, chunk: bytes) -> None:
        if self.creates:
            self.answer += chunk
            if made := NEW_ID.search(self.answer):
                with open(f"{FOLDER}/{self.creates}", "ab") as record:
                    record.write(made[1] + b"\n")
                self.creates = None
        elif self.is_about_containers:
            self.is_about_containers = False
            self.ports.update()
            if problem := self.ports.problems.pop(self.starts, None):
                self.refuse(problem)

    def refuse(self, message: str) -> None:
        body = json.dumps({"message": message})
        head = ["HTTP/1.1 500 Error", "Content-Type: application/json", f"Content-Length: {len(body)}"]
        self.client.sendall("\r\n".join([*head, "Connection: close", "", body]).encode())
        raise ConnectionAbortedError(message)


if __name__ == "__main__":
    main()
