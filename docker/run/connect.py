"""connect.py PORT: joins standard input and output to that port of localhost."""

import contextlib
import os
import socket
import sys
import threading


def send(server: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := os.read(0, 1 << 16):
            server.sendall(chunk)
        server.shutdown(socket.SHUT_WR)


def main(port: str) -> None:
    with socket.create_connection(("localhost", int(port))) as server:
        threading.Thread(target=send, args=(server,), daemon=True).start()
        while chunk := server.recv(1 << 16):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(str(error))
