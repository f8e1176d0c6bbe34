"""Installs requirements files with uv, by pip's rules."""

import codecs
import re
from pathlib import Path

from commands import UV, VENV, run, run_untraced
from inventory import normalize

INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[ =]*['\"]?(.+?)['\"]?$")
FIND_LINKS = re.compile(r"(?:-f|--find-links)[ =]*(.+)")
# A name in the index, and not a path, a URL or an archive.
NAMED = re.compile(r"(?!.*\.(whl|zip|gz|bz2|xz|tgz|tar)\b)[A-Za-z0-9][^/@$]*$|--(require-hashes|pre|\w+-binary\b.*)$")
EXACT = re.compile(r"([\w.-]+) *(?:\[.*\])? *===? *[\w.!+-]+ *(?:$|--hash)")
HASHED = re.compile(r"([\w.-]+).*\s--hash")


def install(files: list[str]) -> set[str] | None:
    """Returns the names that are pinned, or None if something comes from outside the index."""
    seen: set[Path] = set()
    lines = [line for file in files for line in read_lines(Path(file), seen)]
    options = [f"--requirement={file}" for file in files]
    # We cannot see into a file that is downloaded, and uv looks for --find-links only beside the file that names it.
    folders = [match[1] for line in lines if (match := FIND_LINKS.match(line))]
    is_nested = any(file.parent != Path.cwd() for file in seen)
    if any(map(INCLUDE.match, lines)) or (is_nested and any(Path(folder).exists() for folder in folders)):
        run(f"{VENV}/bin/pip", "install", *options)
        return None
    # One hash anywhere makes hashes compulsory. --no-config keeps a project's uv settings from what pip would do.
    hashed = any(HASHED.match(line) or line == "--require-hashes" for line in lines)
    options += ["--no-config", "--index-strategy=unsafe-best-match", *(["--require-hashes"] if hashed else [])]
    (run_untraced if all(map(NAMED.match, lines)) else run)(UV, "pip", "install", *options)
    if any("://" in line or "$" in line for line in lines):
        return None
    return {normalize(match[1]) for line in lines if (match := EXACT.match(line) or HASHED.match(line))}


def read_lines(file: Path, seen: set[Path]) -> list[str]:
    """With the lines of each file that it includes, unless that is a URL."""
    if file.resolve() in seen:
        return []
    seen.add(file.resolve())
    data = file.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = "\n".join(data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace").splitlines())
    lines = []
    for line in map(str.strip, re.sub(r"(?m)(^|[ \t])#.*", "", text).replace("\\\n", " ").splitlines()):
        included = INCLUDE.match(line)
        if included and not re.search(r"://|\$", included[1]):
            lines += read_lines(file.parent / included[1], seen)
        elif line:
            lines.append(line)
    return lines
