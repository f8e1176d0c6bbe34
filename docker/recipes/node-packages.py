"""Installs Node packages. Reads npm_config_registry, the user's mirror.

node-packages.py add PACKAGE       installs a package manager beside Node
node-packages.py install MANAGER   installs exactly what the lock file in the current folder names
"""

import base64
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

MIRROR = urlsplit(os.environ.pop("npm_config_registry", ""))  # noqa: SIM112
# The managers write the registry's URL into node_modules, so its login takes another way.
MIRROR_URL = f"{MIRROR.scheme}://{MIRROR.netloc.rpartition('@')[2]}{MIRROR.path.rstrip('/')}/" if MIRROR.netloc else ""
LOGIN = f"{unquote(MIRROR.username)}:{unquote(MIRROR.password or '')}" if MIRROR.username else ""
CACHED_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock")


def main(action: str, name: str) -> None:
    for variable in ("pnpm_config_registry", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as scratch:
        write_settings(Path(scratch, "npmrc"))
        if action == "add":
            run("npm", "install", "--global", "--force", "--loglevel=error", f"--cache={scratch}", "--", name)
            return
        # A cache would answer for a file of the checkout, even after that file has changed.
        has_files = any(b"file:" in lock.read_bytes() for lock in map(Path, CACHED_LOCKS) if lock.exists())
        cache = scratch if has_files else "/cache"
        # node-gyp would download the headers that are already here.
        os.environ.update(npm_config_nodedir="/opt/node", npm_config_cache=f"{cache}/npm")
        if name == "npm":
            install_with_npm()
        elif name == "pnpm":
            run("pnpm", "install", "--frozen-lockfile")
        # A project may keep its own Yarn, which the installed one then starts.
        elif output("yarn", "--version").startswith("1."):
            install_with_classic_yarn(cache)
        else:
            install_with_berry()


def write_settings(file: Path) -> None:
    """The user's level of settings, so a registry in the project's own .npmrc still wins."""
    lines = ["audit=false", "fund=false"]
    if MIRROR_URL:
        lines.append(f"registry={MIRROR_URL}")
    if LOGIN:
        scope = MIRROR_URL.partition(":")[2]
        lines += [f'{scope}:_auth="{base64.b64encode(LOGIN.encode()).decode()}"', f"{scope}:always-auth=true"]
    file.write_text("\n".join(lines))
    os.environ["NPM_CONFIG_USERCONFIG"] = str(file)


def install_with_npm() -> None:
    """After an error about the lock it prints its whole manual, which would push the cause out of our report."""
    with subprocess.Popen(["npm", "ci"], stderr=subprocess.PIPE) as npm:
        sys.stderr.buffer.write(npm.stderr.read().partition(b" Clean install a project")[0])
    sys.exit(npm.returncode)


def install_with_classic_yarn(cache: str) -> None:
    """Its lock names each download's URL, so the mirror takes the place of the public registries there for a while."""
    command = ("yarn", "install", "--frozen-lockfile", "--non-interactive", f"--cache-folder={cache}/yarn")
    if not MIRROR_URL:
        run(*command)
        return
    lock = Path("yarn.lock")
    original = mirrored = lock.read_bytes()
    for program in ("npm", "yarn"):
        public = output("env", "--chdir=/", "--unset=NPM_CONFIG_USERCONFIG", program, "config", "get", "registry")
        mirrored = mirrored.replace(f'"{public.rstrip("/")}/'.encode(), f'"{MIRROR_URL}'.encode())
    lock.write_bytes(mirrored)
    run("env", f"YARN_REGISTRY={MIRROR_URL}", *command)
    lock.write_bytes(original)


def install_with_berry() -> None:
    """It reads none of npm's settings."""
    settings = {
        "YARN_ENABLE_TELEMETRY": "0",
        "YARN_NPM_REGISTRY_SERVER": MIRROR_URL.rstrip("/"),
        "YARN_NPM_AUTH_IDENT": LOGIN,
        "YARN_NPM_ALWAYS_AUTH": LOGIN and "true",
    }
    os.environ.update({name: value for name, value in settings.items() if value})
    run("yarn", "install", "--immutable")


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def run(*command: str) -> None:
    subprocess.check_call(command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
