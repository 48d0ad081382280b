import json
from datetime import UTC, datetime

import pytest

from everlog import Memory

NOW = datetime(2026, 3, 13, 12, tzinfo=UTC)  # a Friday


@pytest.fixture
def remember(tmp_path):
    """Make a memory from rows of time, role, text and, if wanted, more fields."""
    opened = []

    def make(*rows, timezone="UTC"):
        path = tmp_path / f"history-{len(opened)}.jsonl"
        lines = [
            {"ts": ts, "role": role, "text": text, "session": ts[:10]} | dict(*more)
            for ts, role, text, *more in rows
        ]
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        opened.append(Memory(tmp_path / f"home-{len(opened)}", timezone=timezone))
        opened[-1].ingest(path)
        return opened[-1]

    yield make
    for memory in opened:
        memory.close()


@pytest.fixture
def ask():
    def recall(memory, question, **choices):
        return memory.recall(question, **{"now": NOW, "mode": "words"} | choices)

    return recall
