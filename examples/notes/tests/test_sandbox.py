import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from notes.sandbox import run_script
from tests.prerequisites import prerequisite

pytestmark = pytest.mark.local_agent


@pytest.fixture
def image() -> str:
    return prerequisite("NOTES_SANDBOX_IMAGE")


@pytest.fixture
def folder() -> Iterator[Path]:
    """Under $TMPDIR, which the engine sees at the same path."""
    with TemporaryDirectory(prefix="notes, shared ") as name:
        yield Path(name)


@pytest.mark.contract("shared_folder")
def test_files_travel_in_and_out(image: str, folder: Path) -> None:
    (folder / "note.txt").write_text("bake bread on friday")
    script = "from pathlib import Path; Path('title.txt').write_text(Path('note.txt').read_text().title())"

    done = run_script(script, folder, image)

    assert done.returncode == 0, done.stderr
    assert (folder / "title.txt").read_text() == "Bake Bread On Friday"
    assert (folder / "title.txt").stat().st_uid == os.getuid()


@pytest.mark.contract("shared_folder")
def test_a_failing_script_is_reported(image: str, folder: Path) -> None:
    done = run_script("open('absent.txt')", folder, image)

    assert done.returncode == 1
    assert "FileNotFoundError" in done.stderr


@pytest.mark.contract("sandbox_confined")
def test_the_script_gets_one_folder_and_no_network(image: str, folder: Path) -> None:
    (folder / "shared").mkdir()
    private = folder / "private.txt"
    private.write_text("not for the agent")
    script = f"""
import os
print("sees private:", os.path.exists({str(private)!r}) or os.path.exists("../private.txt"))
print("read-only root:", bool(os.statvfs("/").f_flag & os.ST_RDONLY))
print("routes:", len(open("/proc/net/route").readlines()[1:]))
"""

    done = run_script(script, folder / "shared", image)

    assert done.stdout.splitlines() == ["sees private: False", "read-only root: True", "routes: 0"], done.stderr
