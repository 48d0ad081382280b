"""No test, and no benchmark, can reach the clients or the memory of whoever runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Does what a careless test might. The paths are those that the `owner` fixture fills.
CARELESS = """
from everlog import Memory

def sync():
    with Memory() as memory:
        memory.add("a stray record")
        return memory.sync().files
"""
AS_TESTS = """
import pytest

@pytest.fixture(scope="session")
def synced_early():
    return sync()

def test_sync(synced_early):
    assert synced_early == sync() == 0
"""
AS_BENCHMARK = """
import measure

with measure.scratch():
    assert sync() == 0
"""


@pytest.fixture
def owner(tmp_path):
    """A home with transcripts in it, and the variables that lead there."""
    home = tmp_path / "owner"
    history = [sys.executable, ROOT / "examples" / "history.py", home / ".claude"]
    subprocess.run(history, check=True)
    folders = {
        "HOME": home,
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "CODEX_HOME": home / ".codex",
        "GEMINI_CLI_HOME": home,
        "XDG_DATA_HOME": home / "data",
        "EVERLOG_HOME": home / "everlog",
    }
    return home, os.environ | {name: str(folder) for name, folder in folders.items()}


@pytest.mark.parametrize("way", ["tests", "benchmark"])
def test_the_owners_home_is_neither_read_nor_written(tmp_path, owner, way):
    home, environment = owner
    before = set(home.rglob("*"))
    folder = tmp_path / "checkout" / way
    folder.mkdir(parents=True)
    if way == "tests":
        shutil.copy(ROOT / "tests" / "conftest.py", folder)
        (folder / "test_careless.py").write_text(CARELESS + AS_TESTS)
        command = ["-m", "pytest", "--basetemp", tmp_path / "temporary"]
    else:
        shutil.copy(ROOT / "benchmarks" / "measure.py", folder)
        command = ["-c", CARELESS + AS_BENCHMARK]

    subprocess.run([sys.executable, *command], cwd=folder, env=environment, check=True)
    assert set(home.rglob("*")) == before


def test_without_isolation_the_same_code_would_reach_it(owner):
    home, environment = owner
    script = f"{CARELESS}\nassert sync() > 0"
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert (home / "everlog" / "archive").is_dir()
