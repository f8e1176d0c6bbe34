"""Sockets in the network of the engine's machine, from which every container can be reached.

As a program, this runs in a second container on that network, and hands new sockets to the suite's container. It shares
that container's processes, so it ends with it.
"""

import contextlib
import os
import socket
import threading
from collections.abc import Callable

CHUNK = 1 << 16
MEETING_PLACE = "/run/contract/sockets.sock"
START_SECONDS = 60


class EngineNetwork:
    def __init__(self, image: str) -> None:
        self.image = image
        self.lock = threading.Lock()
        self.provider: socket.socket | None = None

    def open(self) -> None:
        """Only for the first published port, since most suites have none."""
        if self.provider:
            return
        import subprocess

        with socket.socket(socket.AF_UNIX) as server:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(MEETING_PLACE)
            server.bind(MEETING_PLACE)
            server.listen()
            server.settimeout(START_SECONDS)
            options = ["--detach", "--rm", "--network=host", f"--pid=container:{socket.gethostname()}"]
            command = ["docker", "run", *options, self.image, "/usr/bin/python3", "-E", "-S", __file__]
            started = subprocess.run(command, capture_output=True, text=True)
            if started.returncode:
                raise OSError(started.stderr.strip())
            self.provider = server.accept()[0]

    def connect(self, kind: int, addresses: list[tuple[str, int]]) -> socket.socket:
        """To the first that answers."""
        for address in addresses:
            with self.lock:
                self.provider.sendall(bytes([family_of(address[0]), kind]))
                descriptors = socket.recv_fds(self.provider, 1, 1)[1]
            for connection in (socket.socket(fileno=descriptor) for descriptor in descriptors):
                if connection.connect_ex(address) == 0:
                    return connection
                connection.close()
        raise ConnectionRefusedError


def provide_sockets() -> None:
    with socket.socket(socket.AF_UNIX) as suite:
        suite.connect(f"/proc/1/root{MEETING_PLACE}")
        while request := suite.recv(2):
            try:
                with socket.socket(*request) as new:
                    socket.send_fds(suite, [b"+"], [new.fileno()])
            except OSError:
                suite.sendall(b"-")


def family_of(host: str) -> int:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def copy(source: socket.socket, target: socket.socket, before: Callable[[bytes], None] | None = None) -> None:
    """One direction of a connection. Its end is passed on, and a failure ends both directions."""
    try:
        while chunk := source.recv(CHUNK):
            if before:
                before(chunk)
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)
    except OSError:
        for end in (source, target):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def in_background(work: Callable, *arguments: object) -> threading.Thread:
    def until_closed() -> None:
        with contextlib.suppress(OSError):
            work(*arguments)

    thread = threading.Thread(target=until_closed, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    provide_sockets()
