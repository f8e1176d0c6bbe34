"""Resolves and installs conda-forge packages. Reads CONDA_MIRROR.

conda.py resolve SUBDIR SPEC...   prints the packages as JSON
conda.py install PREFIX SPEC...   installs them, or exactly those in CONDA_LOCKED
"""

import asyncio
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, "/opt/tools")
import rattler  # noqa: E402

CHANNEL = rattler.Channel(os.environ.get("CONDA_MIRROR") or "conda-forge")
# Some mirrors refuse a request without a User-Agent, and the installer's own client sends none.
CLIENT = rattler.Client.default_client(user_agent=f"contractbox py-rattler/{rattler.__version__}")
# Those of Debian 13, so that any machine can resolve for any platform.
SYSTEM = {"__unix": "0", "__linux": "5.10", "__glibc": "2.41"}


def main(action: str, target: str, *specs: str) -> None:
    # After a failure other downloads still write there, and an error in tidying up would hide the cause.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        if action == "resolve":
            print(json.dumps([describe(record) for record in asyncio.run(resolve(target, specs, cache))]))
        else:
            asyncio.run(install(Path(target), specs, cache))


async def resolve(subdir: str, specs: tuple[str, ...], cache: str) -> list[rattler.RepoDataRecord]:
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in SYSTEM.items()
    ]
    gateway = rattler.Gateway(cache_dir=Path(cache), client=CLIENT)
    records = await rattler.solve([CHANNEL], specs, gateway, [subdir, "noarch"], virtual_packages=system)
    return sorted(records, key=lambda record: record.file_name)


async def install(prefix: Path, specs: tuple[str, ...], cache: str) -> None:
    if locked := os.environ.get("CONDA_LOCKED"):
        records = [locked_record(file, sha256) for file, sha256 in json.loads(locked)]
    else:
        records = await resolve(str(rattler.Subdir.current()), specs, cache)
    print("Installing", ", ".join(record.file_name for record in records), flush=True)
    reporting = asyncio.create_task(report_progress(records, Path(cache)))
    await rattler.install(records, prefix, cache_dir=Path(cache), show_progress=False, client=CLIENT)
    reporting.cancel()
    # It records each package's URL, which may hold a mirror's password.
    shutil.rmtree(prefix / "conda-meta")


async def report_progress(records: list[rattler.RepoDataRecord], cache: Path) -> None:
    """The installer has only bars for a terminal, so this looks at what it has unpacked."""
    waiting = {re.sub(r"\.(conda|tar\.bz2)$", "", record.file_name) for record in records}
    while waiting:
        await asyncio.sleep(0.2)
        for name in sorted(name for name in waiting if (cache / name / "info/index.json").exists()):
            waiting.remove(name)
            print(f"Fetched {name} ({len(records) - len(waiting)} of {len(records)})", flush=True)


def describe(record: rattler.RepoDataRecord) -> tuple[str, str]:
    return f"{record.subdir}/{record.file_name}", record.sha256.hex()


def locked_record(file: str, sha256: str) -> rattler.RepoDataRecord:
    subdir, file_name = file.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(name, version, rattler.BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256))
    return rattler.RepoDataRecord(package, file_name, f"{CHANNEL.base_url.rstrip('/')}/{file}", CHANNEL.base_url)


if __name__ == "__main__":
    status = 0
    try:
        main(*sys.argv[1:])
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        status = 1
    # The installer's threads can crash the interpreter as it shuts down.
    sys.stdout.flush()
    os._exit(status)
