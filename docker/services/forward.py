"""forward.py ROUTES_JSON: listens at each [address, port, target] and passes connections on to that port of localhost.

It exits once it listens, and a child goes on until the container ends.
"""

import json
import os
import socket
import sys
import threading
from contextlib import suppress

sys.path.insert(0, "/opt/contract/run")
from forward_sockets import copy, in_background  # noqa: E402


def main(routes: list) -> None:
    listeners = []
    for address, port, target in routes:
        try:
            listeners.append((socket.create_server((address, port), backlog=1024), target))
        except OSError as error:
            sys.exit(f"port {port}: {os.strerror(error.errno)}")
        if address == "127.0.0.1":
            with suppress(OSError):
                listeners.append((socket.create_server(("::1", port), family=socket.AF_INET6, backlog=1024), target))
    if os.fork():
        return
    os.setsid()
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    for listener, target in listeners:
        in_background(serve, listener, target)
    threading.Event().wait()


def serve(listener: socket.socket, target: int) -> None:
    while True:
        in_background(connect, listener.accept()[0], target)


def connect(client: socket.socket, target: int) -> None:
    with client, socket.create_connection(("127.0.0.1", target)) as server:
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        requests = in_background(copy, client, server)
        copy(server, client)
        requests.join()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
