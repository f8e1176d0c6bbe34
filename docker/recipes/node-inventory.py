"""Prints, as JSON, the versions of each Node package that is installed for the current folder."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def installed(modules: Path) -> Iterator[tuple[str, str]]:
    """Links are left out: they lead to a workspace, or to a package in pnpm's folder."""
    for package in (*modules.glob("[!.@]*"), *modules.glob("@*/*")):
        if not package.is_symlink():
            with suppress(OSError, ValueError, KeyError):
                manifest = json.loads((package / "package.json").read_bytes())
                yield manifest["name"], manifest["version"]
            yield from installed(package / "node_modules")
    for nested in modules.glob(".pnpm/*/node_modules"):
        yield from installed(nested)


def plugged() -> list[tuple[str, str]]:
    """Yarn's Plug'n'Play has no node_modules."""
    lock = Path("yarn.lock").read_text(errors="replace") if Path(".pnp.cjs").exists() else ""
    return re.findall(r'^  resolution: "(.+)@npm:([^":]+)', lock, re.MULTILINE)


if __name__ == "__main__":
    versions = defaultdict(set)
    for name, version in (*installed(Path("node_modules")), *plugged()):
        versions[str(name)].add(str(version))
    print(json.dumps({name: ", ".join(sorted(found)) for name, found in sorted(versions.items())}))
