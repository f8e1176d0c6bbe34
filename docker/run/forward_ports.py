"""Makes the ports that the tests' containers publish answer on this container's localhost, as on a CI runner."""

import contextlib
import errno
import socket
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from forward_sockets import CHUNK, EngineNetwork, copy, family_of, in_background

POLL_SECONDS = 0.5
KINDS = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}
LOOPBACK = {"": ["127.0.0.1", "::1"], "0.0.0.0": ["127.0.0.1"], "::": ["::1"]}

Address = tuple[str, int]


class Port(NamedTuple):
    container: str
    kind: int
    host: str
    number: int


class PublishedPorts:
    def __init__(self, list_containers: Callable[[], list[dict]], image: str) -> None:
        self.list_containers = list_containers
        self.network = EngineNetwork(image)
        self.lock = threading.Lock()
        # Only those that the tests started. A container of the user's must not make a test pass.
        self.started: set[str] = set()
        self.problems: dict[str, str] = {}
        self.listeners: dict[Port, socket.socket] = {}
        self.targets: dict[Port, list[Address]] = {}
        in_background(self.poll)

    def poll(self) -> None:
        """A container may also end, or restart, with no request from the tests."""
        while True:
            time.sleep(POLL_SECONDS)
            self.update()

    def update(self) -> None:
        """Listens on the ports that are published now, and on no others."""
        with self.lock, contextlib.suppress(OSError):
            containers = self.list_containers() if self.started else []
            running = [container for container in containers if container["Id"] in self.started]
            earlier, self.targets = self.targets, dict(entry for container in running for entry in ports_of(container))
            for port in self.listeners.keys() - self.targets.keys():
                with self.listeners.pop(port) as listener, contextlib.suppress(OSError):
                    listener.shutdown(socket.SHUT_RDWR)
            for port in self.targets.keys() - earlier.keys():
                try:
                    self.listen(port)
                except OSError as error:
                    # The first two say that it is not an address of localhost here.
                    if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                        self.problems[port.container] = f"cannot publish port {port.number} on localhost: {error}"

    def listen(self, port: Port) -> None:
        self.network.open()
        is_tcp = port.kind == socket.SOCK_STREAM
        listener = socket.socket(family_of(port.host), port.kind)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, is_tcp)
        listener.bind((port.host, port.number))
        if is_tcp:
            listener.listen(1024)
        self.listeners[port] = listener
        in_background(self.serve_tcp if is_tcp else self.serve_udp, listener, port)

    def serve_tcp(self, listener: socket.socket, port: Port) -> None:
        while True:
            in_background(self.forward_tcp, listener.accept()[0], port)

    def forward_tcp(self, client: socket.socket, port: Port) -> None:
        with client, self.network.connect(port.kind, self.targets.get(port, [])) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            upload = in_background(copy, client, server)
            copy(server, client)
            upload.join()

    def serve_udp(self, listener: socket.socket, port: Port) -> None:
        def copy_replies(server: socket.socket, client: Address) -> None:
            server.settimeout(90)
            with contextlib.suppress(OSError):
                while True:
                    listener.sendto(server.recv(CHUNK), client)
            del servers[client]

        servers: dict[Address, socket.socket] = {}
        while (received := listener.recvfrom(CHUNK))[1]:
            datagram, client = received
            with contextlib.suppress(OSError):
                if not (server := servers.get(client)):
                    # A datagram is never refused at once, so the container's own address comes first.
                    server = servers[client] = self.network.connect(port.kind, self.targets.get(port, [])[::-1])
                    in_background(copy_replies, server, client)
                server.send(datagram)


def ports_of(container: dict) -> Iterator[tuple[Port, list[Address]]]:
    """Each published port, with where it leads in the engine's network."""
    networks = (container.get("NetworkSettings") or {}).get("Networks") or {}
    own = [network["IPAddress"] for network in networks.values() if network.get("IPAddress")]
    for port in container.get("Ports") or []:
        if port.get("PublicPort") and port["Type"] in KINDS:
            for host in LOOPBACK.get(port.get("IP", ""), [port.get("IP")]):
                # An engine may publish a port outside its own network, as a desktop's and a rootless one do.
                addresses = [(host, port["PublicPort"]), *((ip, port["PrivatePort"]) for ip in own)]
                yield Port(container["Id"], KINDS[port["Type"]], host, port["PublicPort"]), addresses
