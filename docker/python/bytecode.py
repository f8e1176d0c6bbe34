"""Compiles ahead, on the Python of one environment, so that no run has to.

bytecode.py all    every installed module, as pip does
bytecode.py kept   the installed modules that lack bytecode; and for contractbox_bytecode.py to hand out, the checkout
                   and pytest's plugins. Where a folder has very many, it takes those named on standard input, and
                   prints the folder. A file that warns is left out, so that it warns in the run as it does in CI.
"""

import compileall
import contextlib
import importlib.util
import itertools
import marshal
import os
import shutil
import struct
import sys
import warnings
from pathlib import Path

SERVER = Path(__file__).with_name("contractbox_bytecode.py")
specification = importlib.util.spec_from_file_location(SERVER.stem, SERVER)
store = importlib.util.module_from_spec(specification)
specification.loader.exec_module(store)

SITE = Path(sys.prefix, "lib", "python{}.{}".format(*sys.version_info), "site-packages")
WORKSPACE = Path("/workspace")
# What earlier calls compiled, in the project's cache.
EARLIER = Path("/cache/bytecode", importlib.util.source_hash(f"{sys.version} {SITE}".encode()).hex())
# Compiling more takes longer than learning which of them a run imports.
MANY_INSTALLED = 2000
MANY_IN_CHECKOUT = 300


def compile_all() -> None:
    for_each(compile_with_warnings_off, list(modules_below(SITE, set())))


def compile_kept(imported: list) -> None:
    def choose(root: Path, modules, limit: int) -> list:
        some = list(itertools.islice(modules, limit))
        if len(some) < limit:
            return some
        print(root)
        return [file for file in map(Path, imported) if root in file.parents and file.is_file()]

    lacking = (file for file in modules_below(SITE, {"tests", "test"}) if not has_bytecode(file))
    installed = [file for file in choose(SITE, lacking, MANY_INSTALLED) if not has_bytecode(file)]
    checkout, rewritten = [], []
    if (SITE / "_pytest").is_dir():
        os.makedirs(store.FOLDER, exist_ok=True)
        compile_with_warnings_off(shutil.copy(SERVER, store.FOLDER))
        checkout = choose(WORKSPACE, modules_below(WORKSPACE, {".git", "node_modules"}), MANY_IN_CHECKOUT)
        checkout = [file for file in checkout if "site-packages" not in file.parts]
        rewritten = [*filter(is_test, checkout), *plugin_files()]

    # A lower image may hold most of the installed ones, and the next such image needs them again.
    for file, _entry, code in compile_with_earlier("installed", [("python", file) for file in installed], 20_000):
        with contextlib.suppress(OSError):
            write_bytecode(file, code)
    tasks = [("python", file) for file in checkout]
    with unless_it_warns():
        compiler = store.name_of_rewriter(pytest_rewriter())
        tasks += [(compiler, file) for file in rewritten]
    for _file, entry, code in compile_with_earlier("served", tasks, 0):
        Path(store.FOLDER, entry).write_bytes(code)


def compile_with_earlier(name: str, tasks: list, spare: int) -> list:
    """Each file that compiles, its entry's name and its code. Up to `spare` entries that nobody asked for are kept."""
    if not tasks:
        return []
    earlier = EARLIER.with_suffix(f".{name}")
    known = {}
    with contextlib.suppress(OSError, EOFError, ValueError):
        known = marshal.loads(earlier.read_bytes())
    entries = {store.entry_of(compiler, str(file), file.read_bytes()): (compiler, file) for compiler, file in tasks}
    missing = [entry for entry in entries if entry not in known]
    if missing:
        known.update(zip(missing, for_each(compile_task, [entries[entry] for entry in missing])))
        EARLIER.parent.mkdir(exist_ok=True)
        partial = EARLIER.with_suffix(f".{os.urandom(8).hex()}")
        kept = known if len(known) <= len(entries) + spare else {entry: known[entry] for entry in entries}
        partial.write_bytes(marshal.dumps(kept))
        partial.replace(earlier)
    return [(file, entry, known[entry]) for entry, (_compiler, file) in entries.items() if known[entry]]


def for_each(work, items: list) -> list:
    if len(items) < 50:
        return list(map(work, items))
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        return pool.map(work, items, 16)


def modules_below(root: Path, skipped: set):
    for folder, children, names in os.walk(root):
        children[:] = [child for child in children if child not in skipped]
        if "pyvenv.cfg" in names:
            children.clear()
        files = (Path(folder, name) for name in names if name.endswith(".py"))
        yield from (file for file in files if not file.is_symlink() and os.access(file, os.R_OK))


def plugin_files() -> set:
    plugins = [file.parent for file in SITE.glob("*-info/entry_points.txt") if b"[pytest11]" in file.read_bytes()]
    records = [folder / "RECORD" for folder in plugins if (folder / "RECORD").exists()]
    names = [line.split(",")[0] for record in records for line in record.read_text(errors="replace").splitlines()]
    return {SITE / name for name in names if name.endswith(".py") and (SITE / name).is_file()}


def is_test(file: Path) -> bool:
    return file.name == "conftest.py" or file.name.startswith("test_") or file.name.endswith("_test.py")


def has_bytecode(file: Path) -> bool:
    return os.path.exists(importlib.util.cache_from_source(file))


def write_bytecode(file: Path, code: bytes) -> None:
    """In the form of PEP 552, checked by the source's time and size."""
    status = file.stat()
    header = importlib.util.MAGIC_NUMBER + struct.pack("<3I", 0, int(status.st_mtime) % 2**32, status.st_size % 2**32)
    target = Path(importlib.util.cache_from_source(file))
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(header + code)


@contextlib.contextmanager
def unless_it_warns():
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def compile_with_warnings_off(file: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compileall.compile_file(file, quiet=2)


def compile_task(task: tuple) -> bytes:
    """Empty if the file fails or warns."""
    compiler, file = task
    with unless_it_warns():
        if compiler == "python":
            return marshal.dumps(compile(file.read_bytes(), str(file), "exec", dont_inherit=True))
        # pytest stamps its cache with the file's status or, since 9.2, with a hash of its source.
        stamp, code = pytest_rewriter()._rewrite_test(file, DefaultConfig())
        if isinstance(stamp, os.stat_result):
            return marshal.dumps((None, code))
        if stamp == importlib.util.source_hash(file.read_bytes()):
            return marshal.dumps((stamp, code))
    return b""


def pytest_rewriter():
    return importlib.import_module("_pytest.assertion.rewrite")


class DefaultConfig:
    """Should pytest ask for any other setting, nothing is stored."""

    def getini(self, name: str) -> bool:
        return {store.PASS_HOOK: False}[name]


if __name__ == "__main__":
    if sys.argv[1] == "all":
        compile_all()
    else:
        compile_kept(os.fsdecode(sys.stdin.buffer.read()).splitlines())
