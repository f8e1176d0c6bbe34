"""forward.py ROUTES_JSON: listens at each [address, port, target] and passes connections on to that port of localhost.

It exits once it listens, and a child goes on until the container ends.
"""

import json
import os
import socket
import sys
import threading
from contextlib import suppress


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
    for listener in listeners:
        threading.Thread(target=serve, args=listener).start()
    threading.Event().wait()


def serve(listener: socket.socket, target: int) -> None:
    while True:
        with suppress(OSError):
            threading.Thread(target=connect, args=(listener.accept()[0], target)).start()


def connect(client: socket.socket, target: int) -> None:
    with suppress(OSError), client, socket.create_connection(("127.0.0.1", target)) as server:
        requests = threading.Thread(target=copy, args=(client, server))
        requests.start()
        copy(server, client)
        requests.join()


def copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
