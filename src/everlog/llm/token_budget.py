"""The daily token cap, shared by every process that uses a home."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from everlog import disk


def estimate(text: str) -> int:
    """Tokens, on the high side: a third of an English word each, or one CJK character."""
    return len(text.encode(errors="replace")) // 3 + 1


class TokenBudget:
    def __init__(self, path: Path, cap: int) -> None:
        self._path, self._cap = path, cap

    def book(self, tokens: int, share: float) -> bool:
        """Count these tokens against today (UTC), unless they would pass that share of the cap."""
        return self._add(tokens, self._cap * share)

    def correct(self, tokens: int) -> None:
        self._add(tokens, float("inf"))

    def _add(self, tokens: int, cap: float) -> bool:
        today = datetime.now(UTC).date().isoformat()
        disk.make_folder(self._path.parent)
        with disk.lock(self._path.with_suffix(".lock")):
            spent: dict[str, int] = {}
            with suppress(FileNotFoundError, msgspec.DecodeError):
                spent = msgspec.json.decode(self._path.read_bytes(), type=dict[str, int])
            total = max(spent.get(today, 0) + tokens, 0)
            if total <= cap:
                disk.replace(self._path, msgspec.json.encode({today: total}))
            return total <= cap
