"""Starts pytest in two steps: its slow imports at once, and the run when a line arrives on standard input."""

import contextlib
import importlib
import os
import runpy
import sys


def main(when: str, *args: str) -> None:
    if when == "--wait":
        import_pytest()
        if not sys.stdin.readline():
            sys.exit(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        # The checkout may have changed while we waited, so nothing imported from it can be kept.
        if any(file.startswith("/workspace/") for file in imported_files()):
            os.execv(sys.executable, [sys.executable, __file__, "--now", *args])
        sys.path_importer_cache.clear()
        importlib.invalidate_caches()

    scripts = [os.path.join(prefix, "bin", "pytest") for prefix in (sys.prefix, sys.base_prefix)]
    script = next(filter(os.path.exists, scripts), None)
    if not script:
        sys.exit("pytest is not installed. Add it to the dependencies that [python] in contracts.toml installs.")
    # The very script that CI runs. Unlike `python -m pytest`, it does not make the current folder importable.
    sys.argv = [script, *args]
    runpy.run_path(script, run_name="__main__")


def import_pytest() -> None:
    # Whatever fails here fails again, with its message, in the run.
    with contextlib.suppress(Exception):
        importlib.import_module("pytest")
        for name in importlib.import_module("_pytest.config").default_plugins:
            importlib.import_module(f"_pytest.{name}")


def imported_files() -> list:
    return [str(getattr(module, "__dict__", {}).get("__file__")) for module in list(sys.modules.values())]


if __name__ == "__main__":
    main(*sys.argv[1:])
