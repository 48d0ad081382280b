import pytest

from everlog import Memory


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "home", timezone="UTC") as opened:
        yield opened
