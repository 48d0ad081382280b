import pytest

from everlog import Memory


@pytest.fixture
def app(tmp_path):
    with Memory(tmp_path / "app", timezone="UTC") as memory:
        yield memory
