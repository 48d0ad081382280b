from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from everlog import Memory


@pytest.fixture
def memory(tmp_path):
    with Memory(tmp_path / "home", "UTC") as opened:
        yield opened


@pytest.fixture
def say(memory):
    """Say each text on a day of its own, from 1 March 2024 on, in the project `shop`."""
    days = count()

    def say(*texts, cwd="/work/shop", **labels):
        start = datetime(2024, 3, 1, 9, tzinfo=UTC)
        return [
            memory.add(text, cwd=cwd, ts=start + timedelta(days=next(days)), **labels)
            for text in texts
        ]

    return say


@pytest.fixture
def shown(memory):
    """The texts of the standing facts."""
    return lambda **choices: {fact.text for fact in memory.facts(**choices).facts}
