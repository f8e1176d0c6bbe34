"""mirror_locks.py [--hide] LOCK...: makes each uv.lock name the user's mirror, in UV_DEFAULT_INDEX, and its files.

Otherwise `uv sync --locked` would call the lock stale, and `--frozen` would download from the lock's own hosts.
Versions and hashes stay as they are. With --hide, Git is told not to show the change.
"""

import base64
import html
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

sys.path.append(str(Path(__file__).parent.parent / "python"))
from locked import MIRROR, locked_packages, main_index, registry_of

TIMEOUT_SECONDS = 30


def rewrite(lock: Path) -> None:
    os.chdir(lock.parent)
    packages = locked_packages()
    index = main_index(packages)
    if index in ("", MIRROR):
        return
    moved = [package for package in packages if registry_of(package) == index]
    with ThreadPoolExecutor(16) as pool:
        urls = {old: new for found in pool.map(find_files, moved) for old, new in found.items()}
    text = lock.read_bytes().decode().replace(f'registry = "{index}"', f'registry = "{MIRROR}"')
    lock.write_bytes(re.sub(r'(?<=url = ")[^"]+', lambda url: urls.get(url[0], url[0]), text).encode())


def find_files(package: dict) -> dict[str, str]:
    """The mirror's URL for each of the lock's. A file that it lacks keeps its own."""
    request = Request(f"{MIRROR.rstrip('/')}/{package['name']}/", headers={"Accept": "text/html", "User-Agent": "pip"})
    if login := urlsplit(os.environ["UV_DEFAULT_INDEX"]).netloc.rpartition("@")[0]:
        pair = unquote(login if ":" in login else f"{login}:")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair.encode()).decode()}")
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as page:
            links = re.findall(r"""href=["']([^"'#]+)""", page.read().decode(errors="replace"))
            offered = {name_of(link): urljoin(page.url, html.unescape(link)) for link in links}
    except OSError:
        return {}
    urls = (file["url"] for file in [package.get("sdist", {}), *package.get("wheels", [])] if "url" in file)
    return {url: offered[name_of(url)] for url in urls if name_of(url) in offered}


def name_of(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


if __name__ == "__main__":
    for file in [Path(name) for name in sys.argv[1:] if name != "--hide"]:
        try:
            rewrite(file)
        except (ValueError, KeyError, TypeError, AttributeError):
            # uv says what is wrong with it.
            continue
        if "--hide" in sys.argv:
            subprocess.call(["git", "-C", file.parent, "update-index", "--skip-worktree", file.name])
