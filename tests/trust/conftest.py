import pytest
from sources.writers import claude, lines, write
from trust.homes import SECRET

from everlog import Memory


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        yield opened


@pytest.fixture
def laptop(memory, tmp_path):
    talk = [claude(1, "user", f"My key is {SECRET}."), claude(2, "assistant", "Noted.")]
    memory.ingest(write(tmp_path / "laptop.jsonl", lines(*talk)))
    return memory
