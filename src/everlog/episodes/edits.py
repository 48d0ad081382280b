"""Which files some edits touched, and whether later ones took them back."""

from collections.abc import Iterator
from typing import NamedTuple

from everlog.index import Index, numbers
from everlog.index.activity.calls import Call
from everlog.records import Record, command_of

_MOST = 0.75  # of its lines: a change of which less is gone was refined, not replaced
_RESTORES = ("git checkout", "git restore")


class _Edit(NamedTuple):
    path: str
    old: str | None  # None where the whole file is replaced
    new: str


class _Change(NamedTuple):
    command: str
    edits: list[_Edit]


def files(index: Index, changes: list[Call]) -> set[int]:
    rows = numbers(change.n for change in changes)
    return set(index.column(f"SELECT file FROM touches WHERE changes AND n IN {rows}"))


class Changes:
    """Compares changes with one another, and reads each of them only once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._known: dict[int, _Change] = {}

    def undone(self, changes: list[Call], later: list[Call]) -> bool:
        """Whether the `later` changes removed or replaced nearly all that `changes` did."""
        if not changes or not later:
            return False
        after = list(self._edits(later))
        commands = (self._read(call).command for call in later)
        restores = "\n".join(c for c in commands if any(words in c for words in _RESTORES))
        gone: list[bool] = []
        for edit in self._edits(changes):
            restored = edit.path.replace("\\", "/").rpartition("/")[2] in restores
            same_file = [other for other in after if other.path == edit.path]
            if added := _lines(edit.new, besides=edit.old or ""):
                gone += [restored or any(_removes(o, line) for o in same_file) for line in added]
            else:
                removed = _lines(edit.old or "", besides=edit.new)
                gone += [restored or any(_adds(o, line) for o in same_file) for line in removed]
        return bool(gone) and sum(gone) >= _MOST * len(gone)

    def reverts(self, change: Call, earlier: list[Call]) -> bool:
        """Whether a change is just the opposite of earlier ones."""
        opposites = {_Edit(edit.path, edit.new, edit.old or "") for edit in self._edits(earlier)}
        own = set(self._edits([change]))
        return bool(own) and own <= opposites

    def _edits(self, changes: list[Call]) -> Iterator[_Edit]:
        return (edit for change in changes for edit in self._read(change).edits)

    def _read(self, change: Call) -> _Change:
        if change.n not in self._known:
            record = self._index.record(change.n)
            self._known[change.n] = (
                _Change(command_of(record), [*_of_record(record)]) if record else _Change("", [])
            )
        return self._known[change.n]


def rewrite(index: Index, changes: list[Call], earlier: list[Call]) -> bool:
    """Whether the changes take out any line that the `earlier` ones wrote."""
    mended = list(_edits(index, changes))
    return any(
        _removes(other, line)
        for edit in _edits(index, earlier)
        for line in _lines(edit.new, besides=edit.old or "")
        for other in mended
        if other.path == edit.path
    )


def _removes(edit: _Edit, line: str) -> bool:
    return (edit.old is None or line in edit.old) and line not in edit.new


def _adds(edit: _Edit, line: str) -> bool:
    return line in edit.new and line not in (edit.old or "")


def _lines(text: str, besides: str) -> set[str]:
    """The lines that only `text` has. One of brackets alone could be any line."""
    lines = set(map(str.strip, text.splitlines())) - set(map(str.strip, besides.splitlines()))
    return {line for line in lines if any(map(str.isalnum, line))}


def _edits(index: Index, changes: list[Call]) -> Iterator[_Edit]:
    for _, record in index.records([change.n for change in changes]):
        yield from _of_record(record)


def _of_record(record: Record) -> Iterator[_Edit]:
    for step in record.steps or ():
        path, text = step.path or "", record.value(step.text)
        if step.op == "edit":
            yield _Edit(path, record.value(step.old), text)
        elif step.op in ("write", "delete"):
            yield _Edit(path, None, text)
        elif step.op == "patch":
            old, new = (
                "\n".join(line[1:] for line in text.splitlines() if line.startswith(sign))
                for sign in "-+"
            )
            yield _Edit(path, old, new)
