"""terminal.py COLUMNS ROWS COMMAND...: runs a command in a pseudo-terminal, relayed to standard input and output.

Each line "COLUMNS ROWS" on descriptor 3 resizes it. The exit status is the command's.
"""

import fcntl
import os
import pty
import select
import struct
import sys
import termios

KEYS, SCREEN, SIZES = 0, 1, 3


def main(columns: str, rows: str, *command: str) -> int:
    pid, terminal = pty.fork()
    if pid == 0:
        os.close(SIZES)
        resize(0, columns, rows)
        os.execvp(command[0], command)
    relay(terminal)
    # Closing it hangs up on a command that is still running.
    os.close(terminal)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    return status if status >= 0 else 128 - status


def relay(terminal: int) -> None:
    while True:
        for source in select.select([terminal, KEYS, SIZES], [], [])[0]:
            try:
                data = os.read(source, 1 << 16)
            except OSError:
                # How Linux says that the command's side was closed.
                return
            if not data:
                return
            if source == SIZES:
                resize(terminal, *data.decode().split()[-2:])
            else:
                os.write(terminal if source == KEYS else SCREEN, data)


def resize(terminal: int, columns: str, rows: str) -> None:
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", int(rows), int(columns), 0, 0))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
