"""Which names a command looked for, from its system calls. inotify sees neither a `stat` nor a name that is absent."""

import codecs
import functools
import os
import re
import stat
import subprocess

CALL = re.compile(rb"(\d+) +(\w+)\((.*)")
NAME = re.compile(rb'(?:(?:AT_FDCWD|\d+)<([^>]*)>, )?"((?:[^"\\]|\\.)*)"')
FOLDER = re.compile(rb"(?:AT_FDCWD|fchdir\(\d+)<([^>]*)>")
# These act on a file's size or time without opening it.
MEASURING = re.compile(rb'"[^"]*/(stat|du|ls|find|make|rsync)", ')
# Of the index, these tell only which files there are and whether any differs from HEAD.
NAMING = re.compile(
    rb'"[^"]*/git", \["[^"]*"(, "(-C|-c|--git-dir|--work-tree)", "[^"]*"(\.\.\.)?|, "--[^"]*"(\.\.\.)?)*, '
    rb'("(describe|log|rev-list|rev-parse|archive)"|"ls-files"(, "(-z|--recurse-submodules|--full-name)")*\]'
    rb'|"status", "--porcelain", "--untracked-files=no"\]|"diff(-index)?", "--quiet"(, "HEAD")?\])'
)


def strace_command(log: str) -> list[str]:
    """The words to put before a command. None where ptrace does not work, as under emulation."""
    # As a daemon, strace keeps nobody waiting for a server that the command leaves running.
    words = ["/usr/bin/strace", "--daemonize", "--follow-forks", "--seccomp-bpf", "-qq", "--decode-fds=path"]
    words += ["--signal=none", "--verbose=execve", "--trace=%file,fchdir", "--output-append-mode", f"--output={log}"]
    tried = subprocess.run([*words, "/usr/bin/test", "!", "-e", "/absent"], capture_output=True)
    if tried.returncode or tried.stderr:
        return []
    with open(log, "rb") as lines:
        return words if any(b'"/absent"' in line and b"execve" not in line for line in lines) else []


class Calls:
    def __init__(self) -> None:
        self.probed: set[str] = set()
        self.measured: set[str] = set()
        self.index_gave_only_names = False
        self.ran_setuid = False


def read_calls(log: str, root: str) -> Calls:
    programs: dict[bytes, bytes] = {}
    folders: set[bytes] = set()
    moves: list[bytes] = []
    measuring: set[bytes] = set()
    names: set[tuple[bytes, bytes, bool]] = set()
    index_readers = []
    calls = Calls()
    with open(log, "rb") as lines:
        for line in lines:
            if not (match := CALL.match(line)):
                continue
            process, call, rest = match.groups()
            folders.update(FOLDER.findall(line))
            found = NAME.findall(rest)
            if call == b"execve" and found:
                programs[process], found = rest, found[:1]
                (measuring.add if MEASURING.match(rest) else measuring.discard)(process)
                calls.ran_setuid |= is_setuid(unescape(found[0][1]))
            elif call == b"chdir":
                moves += [name for _folder, name in found]
            elif call.startswith(b"open") and found and found[0][1].endswith(b"/index") and b".git" in rest:
                index_readers.append(programs.get(process, b""))
            names.update((folder, name, process in measuring) for folder, name in found if name)
    calls.index_gave_only_names = bool(index_readers) and all(map(NAMING.match, index_readers))

    # Older calls do not show the folder that a relative name starts from, so it counts from each that was ever current.
    current = {unescape(folder) for folder in folders}
    for move in dict.fromkeys(map(unescape, moves)):
        current |= set(filter(os.path.isdir, [real_folder(os.path.join(folder, move)) for folder in current]))
    for folder, name, is_measured in names:
        starts = ["/"] if name.startswith(b"/") else [unescape(folder)] if folder else current
        paths = (path for start in starts for path in meanings(os.path.join(start, unescape(name))))
        inside = (path[len(root) + 1 :] for path in paths if path.startswith(f"{root}/"))
        (calls.measured if is_measured else calls.probed).update(inside)
    return calls


def meanings(path: str) -> list[str]:
    """The name itself, and what it leads to through links."""
    folder, name = os.path.split(path)
    real = os.path.normpath(os.path.join(real_folder(folder), name))
    return [os.path.normpath(path), real, *([os.path.realpath(real)] if os.path.islink(real) else [])]


real_folder = functools.cache(os.path.realpath)


def unescape(text: bytes) -> str:
    return os.fsdecode(codecs.escape_decode(text)[0] if b"\\" in text else text).split("\0")[0]


def is_setuid(program: str) -> bool:
    return os.path.isfile(program) and bool(os.stat(program).st_mode & stat.S_ISUID)
