import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from everlog import Memory

NOW = datetime(2026, 3, 20, 18, 0, tzinfo=UTC)


class Story:
    """Claude Code lines, each some time before `now`, and the memory that takes them in."""

    now = NOW

    def __init__(self, folder):
        self.folder, self.shop = folder, folder / "shop"
        self.shop.mkdir()
        self.memory = Memory(folder / "home", timezone="UTC")
        self._lines = []

    def say(self, content, role="user", *, session="s", cwd=None, branch="main", **ago):
        entry = {"type": role, "uuid": str(uuid4()), "sessionId": session, "gitBranch": branch}
        entry |= {"timestamp": (self.now - timedelta(**ago)).isoformat()}
        entry |= {"cwd": str(cwd or self.shop), "message": {"role": role, "content": content}}
        self._lines.append(json.dumps(entry))

    def use(self, tool, arguments, output, *, error=False, **where):
        call = {"type": "tool_use", "id": str(uuid4()), "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        self.say([call], "assistant", **where)
        self.say([result | {"is_error": error}], **where)

    def told(self):
        path = self.folder / f"{uuid4()}.jsonl"
        path.write_text("\n".join(self._lines) + "\n")
        self._lines = []
        self.memory.ingest(path)
        return self.memory

    def where(self):
        return self.told().now(cwd=self.shop, now=self.now)

    def brief(self, **options):
        return self.told().brief(cwd=self.shop, now=self.now, **options)

    @staticmethod
    def subject(n):
        """A sentence that shares no telling word with another."""
        tag = "".join(chr(97 + int(digit)) for digit in f"{n:04}")
        return f"Move the {tag}store rows into the {tag[::-1]}queue with {tag}sync."


@pytest.fixture
def story(tmp_path):
    made = Story(tmp_path.resolve())
    yield made
    made.memory.close()
