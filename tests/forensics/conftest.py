import pytest

from everlog import Memory


@pytest.fixture
def remember(tmp_path):
    """Ingest sessions, and give the memory."""
    with Memory(tmp_path / "home", timezone="UTC") as memory:

        def ingest(*sessions):
            report = memory.ingest([session.save(tmp_path) for session in sessions])
            assert not report.problems
            return memory

        yield ingest
