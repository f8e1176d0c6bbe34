"""Starts pytest in two steps: its slow imports at once, and the run when a line arrives on standard input."""

import contextlib
import gc
import importlib
import os
import runpy
import sys

WORKSPACE = "/workspace/"


def main(when: str, folder: str, *args: str) -> None:
    if when == "--wait":
        import_pytest()
        if not sys.stdin.readline():
            sys.exit(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        # The checkout changed while we waited, so a start that it could have altered is made again.
        if not os.path.samefile(".", folder) or depends_on_checkout():
            os.chdir(folder)
            os.execv(sys.executable, [sys.executable, __file__, "--now", folder, *args])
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
    gc.disable()
    # Whatever fails here fails again, with its message, in the run.
    with contextlib.suppress(Exception):
        importlib.import_module("pytest")
        config = importlib.import_module("_pytest.config")
        for name in config.default_plugins:
            importlib.import_module(f"_pytest.{name}" if name in config.builtin_plugins else name)
    # These objects last to the end, so no collection needs to visit them.
    gc.freeze()
    gc.enable()


def depends_on_checkout() -> bool:
    """Whether a module came from the checkout, or would come from there now."""
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    if any(str(file).startswith(WORKSPACE) for file in files):
        return True
    folders = [path for path in sys.path if f"{path}/".startswith(WORKSPACE) and os.path.isdir(path)]
    names = {name.partition(".")[0] for path in folders for name in os.listdir(path)}
    return not names.isdisjoint({*sys.modules, "sitecustomize", "usercustomize"})


if __name__ == "__main__":
    main(*sys.argv[1:])
