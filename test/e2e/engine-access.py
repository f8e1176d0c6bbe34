"""The cases that engine-access.test.ts runs in a suite with docker = true."""

import contextlib
import io
import os
import socket
import subprocess
import time
import uuid

import pytest
from testcontainers.core.container import DockerContainer

import docker

IMAGE = os.environ["IMAGE"]
FREE_PORT = int(os.environ["FREE_PORT"])
ECHO = """
import socket, threading
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("", 7000))
threading.Thread(target=lambda: [udp.sendto(*udp.recvfrom(99)) for _ in range(99)]).start()
tcp = socket.create_server(("", 7000))
print("listening", flush=True)
while True:
    with tcp.accept()[0] as client:
        client.sendall(client.makefile("rb").read())
"""
SERVER = ["python", "-c", ECHO]
engine = docker.from_env()


def cli(*words, **options):
    return subprocess.run(["docker", *words], capture_output=True, text=True, **options)


def await_server(container):
    assert b"listening" in next(engine.containers.get(container).logs(stream=True))


def echo(port, host="localhost", message=b"hello" * 200_000):
    with socket.create_connection((host, port), timeout=20) as connection:
        connection.sendall(message)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read() == message


def port_of(container, name="7000/tcp"):
    container.reload()
    return int(container.ports[name][0]["HostPort"])


def test_fixed_port_is_open_at_once_and_closed_with_its_container():
    for _round in range(2):
        container = cli("run", "-d", "-p", f"127.0.0.1:{FREE_PORT}:7000", IMAGE, *SERVER, check=True).stdout.strip()
        socket.create_connection(("localhost", FREE_PORT)).close()
        await_server(container)
        assert echo(FREE_PORT)
        cli("rm", "--force", container, check=True)
        with pytest.raises(ConnectionRefusedError):
            echo(FREE_PORT)


def test_random_port_on_a_network_of_its_own():
    network = engine.networks.create(uuid.uuid4().hex)
    ports = {"7000/tcp": ("127.0.0.1", None)}
    container = engine.containers.run(IMAGE, SERVER, detach=True, ports=ports, network=network.name)
    await_server(container.id)
    assert echo(port_of(container))


def test_udp():
    container = engine.containers.run(IMAGE, SERVER, detach=True, ports={"7000/udp": ("127.0.0.1", None)})
    await_server(container.id)
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.settimeout(20)
        client.sendto(b"hello", ("127.0.0.1", port_of(container, "7000/udp")))
        assert client.recv(99) == b"hello"


def test_testcontainers():
    with DockerContainer(IMAGE).with_command(SERVER).with_exposed_ports(7000) as container:
        await_server(container.get_wrapped_container().id)
        assert container.get_container_host_ip() == "localhost"
        assert echo(container.get_exposed_port(7000))


def test_port_closes_when_its_container_ends_by_itself():
    container = engine.containers.run(IMAGE, ["sleep", "2"], detach=True, ports={"7000/tcp": ("127.0.0.1", None)})
    port = port_of(container)
    with pytest.raises(ConnectionRefusedError):
        for _attempt in range(300):
            with contextlib.suppress(ConnectionResetError):
                socket.create_connection(("localhost", port)).close()
            time.sleep(0.1)


def test_port_that_the_tests_hold_is_refused():
    with socket.create_server(("127.0.0.1", FREE_PORT)):
        done = cli("run", "-d", "-p", f"127.0.0.1:{FREE_PORT}:7000", IMAGE, "sleep", "60")
    assert done.returncode != 0 and f"port {FREE_PORT}" in done.stderr


def test_a_container_of_the_user_stays_out_of_reach():
    with pytest.raises(ConnectionRefusedError):
        echo(port_of(engine.containers.get(os.environ["USERS_CONTAINER"]), "8000/tcp"))


def test_input_output_and_status_pass():
    done = cli("run", "--rm", "-i", IMAGE, "sh", "-c", "cat; exit 7", input="line\n" * 100_000)
    assert (done.returncode, done.stdout) == (7, "line\n" * 100_000)


def test_exec_and_copy(tmp_path):
    container = engine.containers.run(IMAGE, ["sleep", "60"], detach=True)
    (tmp_path / "big").write_bytes(bytes(3_000_000))
    cli("cp", str(tmp_path / "big"), f"{container.id}:/big", check=True)
    assert container.exec_run(["stat", "--format=%s", "/big"]).output == b"3000000\n"


def test_build():
    image, _log = engine.images.build(fileobj=io.BytesIO(f"FROM {IMAGE}\nLABEL made={uuid.uuid4()}".encode()), rm=True)
    assert "made" in image.labels
    image.remove(noprune=True)


def test_errors_pass():
    with pytest.raises(docker.errors.NotFound):
        engine.api.start(uuid.uuid4().hex)
