"""supervise.py REQUEST_JSON: runs pytest once a line arrives on standard input, within a time limit.

pytest's output goes to standard output. However it ends, the results and artifacts follow on standard error, as a tar.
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
GRACE_SECONDS = 5
OOM_COUNTERS = ["/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"]


def main(request: dict) -> None:
    cwd = request["cwd"]
    command = ["/opt/venv/bin/python", "/opt/contract/pytest/contractbox_launch.py", "--wait", cwd, *request["args"]]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    pytest = subprocess.Popen(command, **streams, cwd=cwd if os.path.isdir(cwd) else "/", start_new_session=True)
    # Only now, so that pytest does not wait for it.
    import collect

    if not sys.stdin.readline():
        return
    os.chdir(cwd)
    with contextlib.suppress(BrokenPipeError):
        os.write(pytest.stdin.fileno(), b"\n")

    timed_out = not relay(pytest, request["seconds"])
    if timed_out:
        # An interrupt first, so that pytest says where it was and writes its report.
        os.killpg(pytest.pid, signal.SIGINT)
        if not relay(pytest, GRACE_SECONDS):
            os.killpg(pytest.pid, signal.SIGKILL)
    status = pytest.wait()
    outcome = {"exitCode": status if status >= 0 else 128 - status, "timedOut": timed_out, "outOfMemory": oom_killed()}
    collect.send(sys.stderr.buffer, RESULTS, request["artifacts"], outcome)


def relay(process: subprocess.Popen, seconds: float) -> bool:
    """Copies output until the process ends (True) or the time is up. A daemon that it left may hold the pipe open."""
    deadline = time.monotonic() + seconds
    output = process.stdout.fileno()
    while (remaining := deadline - time.monotonic()) > 0:
        has_ended = process.poll() is not None
        if select.select([output], [], [], 0 if has_ended else min(remaining, 0.05))[0]:
            chunk = os.read(output, 1 << 20)
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
            if not chunk:
                time.sleep(0.001)
        if has_ended:
            return True
    return False


def oom_killed() -> bool:
    for counters in filter(os.path.exists, OOM_COUNTERS):
        with open(counters) as lines:
            return any(line.startswith("oom_kill ") and int(line.split()[1]) > 0 for line in lines)
    return False


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
