import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def _no_programs_and_no_hub(monkeypatch, tmp_path):
    """A client counts as found if it is on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "no programs"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "Zoë's $memory"


@pytest.fixture
def everlog(home):
    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "everlog", "--home", home, *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)

    return run


@pytest.fixture
def save(user_home):
    def write(name, content):
        path = user_home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
