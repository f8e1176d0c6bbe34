"""Compiles ahead, on the suite's own Python, so that no run has to.

bytecode.py pip        all of the venv, as pip does
bytecode.py uv         its downloaded packages, except files that warn: after uv, those warn during the run
bytecode.py checkout   the checkout and pytest's plugins, for contractbox_bytecode.py to hand out
"""

import compileall
import contextlib
import importlib.util
import marshal
import os
import shutil
import sys
import warnings
from pathlib import Path

SERVER = Path(__file__).with_name("contractbox_bytecode.py")
specification = importlib.util.spec_from_file_location(SERVER.stem, SERVER)
store = importlib.util.module_from_spec(specification)
specification.loader.exec_module(store)

SITE = Path(sys.prefix, "lib", "python{}.{}".format(*sys.version_info), "site-packages")


def main(what: str) -> None:
    if what == "pip":
        for_each(compile_always, modules_below(SITE, set()))
    elif what == "uv":
        # The files of a lower image have been compiled there.
        started = SERVER.stat().st_ctime
        local = files_of(record.parent for record in SITE.glob("*.dist-info/direct_url.json"))
        modules = modules_below(SITE, {"tests", "test"})
        for_each(compile_if_silent, [file for file in modules if file.stat().st_ctime >= started and file not in local])
    else:
        os.makedirs(store.FOLDER, exist_ok=True)
        compile_always(shutil.copy(SERVER, store.FOLDER))
        modules = modules_below(Path("/workspace"), {".git", "node_modules", ".venv"})
        plugins = [file.parent for file in SITE.glob("*-info/entry_points.txt") if b"[pytest11]" in file.read_bytes()]
        for_each(store_module, modules)
        for_each(store_rewritten, [*filter(is_test, modules), *files_of(plugins)])


def for_each(work, files: list) -> None:
    if len(files) < 50:
        list(map(work, files))
        return
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(work, files, 16)


def modules_below(root: Path, skipped: set) -> list:
    found = []
    for folder, children, names in os.walk(root):
        children[:] = [child for child in children if child not in skipped]
        found += [Path(folder, name) for name in names if name.endswith(".py")]
    return [file for file in found if not file.is_symlink()]


def files_of(distributions) -> set:
    records = [folder / "RECORD" for folder in distributions if (folder / "RECORD").exists()]
    names = [line.split(",")[0] for record in records for line in record.read_text(errors="replace").splitlines()]
    return {SITE / name for name in names if name.endswith(".py")}


def is_test(file: Path) -> bool:
    return file.name == "conftest.py" or file.name.startswith("test_") or file.name.endswith("_test.py")


@contextlib.contextmanager
def unless_it_warns():
    """What fails or warns is left for the run, where it does so as in CI."""
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


def compile_always(file: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compileall.compile_file(file, quiet=2)


def compile_if_silent(file: Path) -> None:
    with unless_it_warns():
        compileall.compile_file(file, quiet=2)


def store_module(file: Path) -> None:
    with unless_it_warns():
        save("python", file, compile(file.read_bytes(), str(file), "exec", dont_inherit=True))


class DefaultConfig:
    """Should pytest ask for any other setting, nothing is stored."""

    def getini(self, name: str) -> bool:
        return {store.PASS_HOOK: False}[name]


def store_rewritten(file: Path) -> None:
    with unless_it_warns():
        from _pytest.assertion import rewrite

        # pytest stamps its cache with the file's status or, since 9.2, with a hash of its source.
        stamp, code = rewrite._rewrite_test(file, DefaultConfig())
        if isinstance(stamp, os.stat_result):
            save(rewrite.PYC_TAIL, file, (None, code))
        elif stamp == importlib.util.source_hash(file.read_bytes()):
            save(rewrite.PYC_TAIL, file, (stamp, code))


def save(compiler: str, file: Path, code) -> None:
    data = marshal.dumps(code)
    entry = store.entry_of(compiler, str(file), file.read_bytes())
    Path(f"{entry}.{os.getpid()}").write_bytes(data)
    os.replace(f"{entry}.{os.getpid()}", entry)


if __name__ == "__main__":
    main(sys.argv[1])
