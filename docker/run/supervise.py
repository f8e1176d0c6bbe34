"""Runs the steps that arrive on standard input, one JSON request a line. src/steps/supervisor.ts is the other end.

Each message on standard output is a line "KIND SIZE [NAME]" and that many bytes. The artifacts come last, on standard
error, as a tar.
"""

import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import time

RESULTS = "/out"
RECORDS = f"{RESULTS}/records"
GRACE_SECONDS = 5
POLL_SECONDS = 0.05
MAX_READ_BACK = 1 << 20
OOM_COUNTERS = ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"]

# A server that an earlier step left running still writes to that step's pipe.
pipes: list[int] = []
sent: dict[str, int] = {}


def main() -> None:
    os.makedirs(RECORDS, exist_ok=True)
    early = None
    for line in sys.stdin:
        request = json.loads(line)
        if request["do"] == "start":
            early = start(request["step"])
            # Now there is time for it.
            import collect
        elif request["do"] == "run":
            run(request["step"], early or start(request["step"]))
            early = None
        elif request["do"] == "stop":
            return
        else:
            import collect

            with contextlib.suppress(OSError):
                os.chdir(request["cwd"])
            collect.send(sys.stderr.buffer, RESULTS, request["artifacts"])
            return


def start(step: dict) -> subprocess.Popen:
    for path, text in step.get("files", {}).items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
    reader, writer = os.pipe()
    pipes.append(reader)
    waits = step.get("waits", False)
    options = {"stdout": writer, "stderr": writer, "start_new_session": True}
    try:
        return subprocess.Popen(
            step["command"],
            stdin=subprocess.PIPE if waits else subprocess.DEVNULL,
            # Its folder may come only with the checkout.
            cwd="/" if waits and not os.path.isdir(step["cwd"]) else step["cwd"],
            env={**os.environ, **step.get("env", {})},
            **options,
        )
    except (OSError, ValueError) as error:
        return subprocess.Popen(["/bin/sh", "-c", 'echo "$0"; exit 127', str(error)], **options)
    finally:
        os.close(writer)


def run(step: dict, process: subprocess.Popen) -> None:
    kills = count_oom_kills()
    if process.stdin:
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), b"\n")
    timed_out = not relay(process, step["seconds"])
    if timed_out:
        # An interrupt first, so that the tests say where they were and write their report.
        signal_group(process, signal.SIGINT)
        relay(process, GRACE_SECONDS)
        signal_group(process, signal.SIGKILL)
    status = process.wait()
    send_records()
    outcome = {
        "exitCode": status if status >= 0 else 128 - status,
        "timedOut": timed_out,
        "outOfMemory": count_oom_kills() > kills,
        "files": {path: read_back(path) for path in step.get("readBack", [])},
    }
    send("ended", json.dumps(outcome).encode())


def signal_group(process: subprocess.Popen, number: int) -> None:
    # The group may have ended, or hold only what sudo started.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


def relay(process: subprocess.Popen, seconds: float) -> bool:
    """Copies output and records until the process ends (True) or the time is up."""
    deadline = time.monotonic() + seconds
    next_records = 0.0
    while (now := time.monotonic()) < deadline:
        has_ended = process.poll() is not None
        wait = 0 if has_ended else POLL_SECONDS if pipes else 0.001
        for pipe in select.select(pipes, [], [], wait)[0]:
            if chunk := os.read(pipe, 1 << 20):
                send("output", chunk)
            else:
                pipes.remove(pipe)
                os.close(pipe)
        if has_ended:
            return True
        if now > next_records:
            send_records()
            next_records = now + POLL_SECONDS
    return False


def send_records() -> None:
    """What the test runners have added to their records. Sent as it comes, so that an interrupt loses none."""
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(RECORDS)):
            with open(f"{RECORDS}/{name}", "rb") as record:
                record.seek(sent.get(name, 0))
                while chunk := record.read(1 << 20):
                    send("record", chunk, name)
                sent[name] = record.tell()


def send(kind: str, content: bytes, name: str = "") -> None:
    sys.stdout.buffer.write(f"{kind} {len(content)} {name}\n".encode() + content)
    sys.stdout.buffer.flush()


def read_back(path: str) -> str | None:
    """None if it is past the limit."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_READ_BACK + 1)
    except OSError:
        return ""
    return content.decode(errors="replace") if len(content) <= MAX_READ_BACK else None


def count_oom_kills() -> int:
    for counters in filter(os.path.exists, OOM_COUNTERS):
        with open(counters) as lines:
            return sum(int(line.split()[1]) for line in lines if line.startswith("oom_kill "))
    return 0


if __name__ == "__main__":
    main()
