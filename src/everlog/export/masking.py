"""Mask every field of a record.

An export is read by others, so a credential that one record gives away is masked in all of them.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from msgspec import structs

from everlog import secrets
from everlog.records import Part, Record, Step, Value

_SHORTEST_KNOWN = 8  # characters


class Masker:
    def __init__(self, records: Iterable[Record]) -> None:
        found = set[str]()
        for record in records:
            found |= secrets.secret_lines(*_texts(record))
        # A password such as "postgres" is an ordinary word everywhere else.
        self._known = [
            line
            for line in found
            if len(line) >= _SHORTEST_KNOWN and not (line.isalpha() and line[1:].islower())
        ]
        self._field = lru_cache(1000)(self.text)  # most records repeat their folder, tool and so on

    def text(self, text: str, start: int = 0, end: int | None = None) -> str:
        """A text or a slice of it. Line numbers hold."""
        known = [line for line in self._known if line in text]
        return secrets.mask_slice(text, start, end, known=known)

    def record(self, record: Record) -> Record:
        changes: dict[str, Any] = {
            name: self.text(value) if name == "text" else self._field(value)
            for name, value in structs.asdict(record).items()
            if isinstance(value, str)
        }
        moved = changes["text"] != record.text  # so no span of it is true any more
        if record.steps:
            changes["steps"] = [self._step(step, record, moved) for step in record.steps]
        if record.part and moved:
            changes["part"] = Part(record.part.id, record.part.length, [])
        return structs.replace(record, data=self._data(record.data), **changes)

    def _step(self, step: Step, record: Record, moved: bool) -> Step:
        def masked(value: Value | None) -> Value | None:
            if isinstance(value, tuple):
                return self.text(record.text, *value) if moved else value
            return value and self.text(value)

        path = step.path and self._field(step.path)
        return Step(self._field(step.op), path, masked(step.text), masked(step.old), step.every)

    def _data(self, value: Any, name: str = "") -> Any:
        match value:
            case dict():
                return {self._field(key): self._data(one, key) for key, one in value.items()}
            case list() | tuple():
                return [self._data(one, name) for one in value]
            case str():
                named = _named(name, value)
                return self.text(named, len(named) - len(value) - 1, len(named) - 1)
        return value


def _named(name: str, value: str) -> str:
    """A value with its key, which may be all that shows it to be a credential."""
    return f'"{name}": "{value}"'


def _texts(record: Record) -> Iterator[str]:
    yield record.text
    for step in record.steps or ():
        yield from (value for value in (step.text, step.old) if isinstance(value, str))
    yield from _values(record.data)


def _values(value: Any, name: str = "") -> Iterator[str]:
    match value:
        case dict():
            for key, one in value.items():
                yield from _values(one, key)
        case list() | tuple():
            for one in value:
                yield from _values(one, name)
        case str():
            yield _named(name, value)
