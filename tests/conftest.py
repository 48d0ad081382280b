"""Every test runs in a scratch HOME, out of reach of the machine's own clients."""

import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from everlog import Memory

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("EVERLOG_TEST_DATA") or Path(__file__).parents[1] / "data").resolve()
# Read before HOME moves: converted models outlive a test run, so they are fetched once.
MODELS = Path(
    os.environ.get("EVERLOG_TEST_MODELS") or platformdirs.user_cache_path("everlog-tests")
)
CLIENT_VARIABLES = (
    *("CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "COPILOT_", "QWEN_", "PI_", "CLINE_"),
    *("XDG_", "EVERLOG_", "HF_HOME", "HF_HUB_CACHE"),
)


def isolate(patch, home):
    for name in [name for name in os.environ if name.startswith(CLIENT_VARIABLES)]:
        patch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        patch.setenv(name, str(home))
    patch.setenv("TZ", "UTC")


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    """Covers fixtures of wider scope, which are set up before `user_home`."""
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("user"))
        yield


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("user")
    isolate(monkeypatch, home)
    return home


class OutsideData:
    def __truediv__(self, name):
        if not (DATA / name).exists():
            pytest.skip(f"{name} is not in the data folder; see docs/data.md")
        return DATA / name


@pytest.fixture(scope="session")
def shared():
    """`shared / name` is a file of the data folder. Without that file, the test is skipped."""
    return OutsideData()


@pytest.fixture(scope="session")
def model_cache():
    return MODELS


@pytest.fixture
def remember(tmp_path):
    """Ingest sessions, and give the memory."""
    with Memory(tmp_path / "home", timezone="UTC") as memory:

        def ingest(*sessions):
            report = memory.ingest([session.save(tmp_path) for session in sessions])
            assert not report.problems
            return memory

        yield ingest
