"""Recognise a whole forgotten record in the part of a kept entry that no record shows.

An edit's result, for one, carries the entire file. Files share lines by chance, so one is no proof.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime

from everlog.blanking.needles import Quotes, unlabelled
from everlog.records import EPOCH, Record

_SAMPLE = 8  # lines of each record
_SHORTEST = 12  # characters of a line that tells anything


class Copies:
    def __init__(self, quotes: Quotes) -> None:
        self._quotes = quotes
        self.calls: set[str] = set()  # that lost their action or their result
        self.latest = EPOCH  # when a record was last forgotten
        self._samples: dict[str, tuple[datetime, int]] = {}  # by id: when it went, and their size
        self._ids: dict[int, list[str]] = defaultdict(list)  # by the hash of a sampled line

    def add(self, record: Record, forgotten: datetime) -> None:
        self.latest = max(self.latest, forgotten)
        if record.call:
            self.calls.add(record.call)
        if record.id not in self._samples and (lines := _lines(record.text)):
            sample = lines[:: -(-len(lines) // _SAMPLE)]
            self._samples[record.id] = (forgotten, len(sample))
            for line in sample:
                self._ids[line].append(record.id)

    def among(self, values: Iterable[str], said: datetime) -> bool:
        """Whether a value has most of a record forgotten since it was `said`, or little else."""
        for value in values if said <= self.latest else ():
            if self._quotes.make_up(value):
                return True
            counts = Counter(id for line in _lines(value) for id in self._ids.get(line, ()))
            for id, count in counts.items():
                forgotten, size = self._samples[id]
                if said <= forgotten and 2 * count > size:
                    return True
        return False


def _lines(text: str) -> list[int]:
    lines = (unlabelled(line.strip()) for line in text.splitlines())
    return list(dict.fromkeys(hash(line) for line in lines if len(line) >= _SHORTEST))
