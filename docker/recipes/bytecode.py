"""bytecode.py FOLDER: compiles its Python files, and its tests as pytest would, so that no run has to.

Runs on the suite's own Python. A file that warns is left alone: in CI it is compiled during the run, where a
warning may be an error.
"""

import compileall
import contextlib
import multiprocessing
import os
import sys
import warnings
from importlib import metadata
from pathlib import Path

PYTEST_CONFIGS = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}


def main(root: Path) -> None:
    is_venv = root == Path(sys.prefix)
    files = list(files_below(root, skipped={"tests", "test"} if is_venv else {".git", "node_modules"}))
    modules = [file for file in files if file.suffix == ".py"]
    rewritten = plugin_modules() if is_venv else [file for file in modules if is_test(file)]
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(compile_module, modules, 32)
        if not is_venv and any(uses_pass_hook(file) for file in files):
            return
        pool.map(rewrite_module, rewritten, 8)


def files_below(root: Path, skipped: set):
    for folder, children, names in os.walk(root):
        children[:] = [child for child in children if child not in skipped]
        yield from (file for name in names if not (file := Path(folder, name)).is_symlink())


def is_test(file: Path) -> bool:
    return file.name == "conftest.py" or file.name.startswith("test_") or file.name.endswith("_test.py")


def uses_pass_hook(file: Path) -> bool:
    """That setting changes how pytest rewrites a test, and its cache does not notice."""
    return file.name in PYTEST_CONFIGS and b"enable_assertion_pass_hook" in file.read_bytes()


def plugin_modules() -> list:
    """pytest rewrites every module of a distribution that has a plugin."""
    plugins = [dist for dist in metadata.distributions() if any(e.group == "pytest11" for e in dist.entry_points)]
    return [Path(file.locate()) for dist in plugins for file in dist.files or [] if file.suffix == ".py"]


def compile_module(file: Path) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        compileall.compile_file(file, quiet=2)


def rewrite_module(file: Path) -> None:
    # These are pytest's private functions. Without them, pytest does this work itself in each run.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        from _pytest.assertion import rewrite

        warnings.simplefilter("error")
        cached = file.parent / "__pycache__" / (file.stem + rewrite.PYC_TAIL)
        if rewrite._read_pyc(file, cached) is None:
            stat, code = rewrite._rewrite_test(file, None)
            cached.parent.mkdir(exist_ok=True)
            with cached.open("wb") as output:
                rewrite._write_pyc_fp(output, stat, code)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
