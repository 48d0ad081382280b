"""Follow a `forget` in the index by indexing only the records whose lines it has rewritten.

No byte of what they said stays in the file. Callers hold the write lock.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

import apsw

from everlog import disk
from everlog.archive import log
from everlog.index import Index, activity, blocks, fts, renew, schema, update
from everlog.origin import searchable
from everlog.records import Record
from everlog.text import words

_MOST_LINES = 20_000  # for more, a rebuild needs less memory, and is hardly slower
# The rows that outlive the records which they came from, and that hold words or names.
_LEFT_OVER = """
DELETE FROM places WHERE n NOT IN (SELECT place FROM records);
DELETE FROM sessions WHERE n NOT IN (SELECT session FROM places);
DELETE FROM speakers WHERE NOT turns;
DELETE FROM stems WHERE NOT turns
"""


class Changes:
    """The lines that a rewrite of the log replaces."""

    def __init__(self) -> None:
        self.count = 0
        self.ids: set[str] = set()
        self.words: set[bytes] = set()  # that some line loses
        self.lines = Counter[update.ParseKey]()  # how many each parse gains

    def add(self, old: bytes, new: bytes) -> None:
        self.count += 1
        if self.count <= _MOST_LINES:
            before, after = log.decode(old), log.decode(new)
            self.words |= _words(before) - _words(after)
            for record, gain in ((before, -1), (after, 1)):
                if record:
                    self.ids.add(record.id)
                    self.lines[update.parse_key(record)] += gain


def suffices(index: Index, changes: Changes) -> bool:
    """Whether `apply` can stand in for a rebuild. To be asked before the log is rewritten.

    The index may hold the words of lines that another machine or some damage has changed since
    they were read, and only a rebuild gets those out.
    """
    return changes.count <= _MOST_LINES and update.checksums(index) == {
        name: index.log.checksum(name) for name in index.log.sizes()
    }


def apply(index: Index, changes: Changes, rewritten: Iterable[str]) -> None:
    with index.db:
        ids = changes.ids | set(activity.results_of(index.db, changes.ids))
        update.redo(index, ids, changes.lines, rewritten)
        index.db.execute(_LEFT_OVER)
        activity.drop_unused(index.db)
        unused = "DELETE FROM vocabulary WHERE word = CAST(? AS TEXT)"
        index.db.executemany(unused, zip(_unused(index, changes.words)))
        blocks.drop_highlights(index)
        blocks.choose_highlights_again(index)
        for table in ("talk", "work"):
            # FTS5 keeps a deleted row's words until it merges them away. The first round may
            # only finish a merge that began before the row was deleted.
            for _ in range(2):
                index.db.execute(f"INSERT INTO {table}({table}) VALUES ('optimize')")
    _compact(index)


def _words(record: Record | None) -> set[bytes]:
    return words.distinct(words.fold(searchable(record))) if record else set()


def _unused(index: Index, candidates: set[bytes]) -> set[bytes]:
    """Those that no record has. The full-text tables know only stems, so the records are read."""
    unused, read = set(candidates), set[int]()
    for word in candidates:
        for n in _with_stem(index, word) if word in unused else ():
            if n not in read:
                read.add(n)
                unused -= _words(index.record(n))
            if word not in unused:
                break
    return unused


def _with_stem(index: Index, word: bytes) -> Iterator[int]:
    query = "SELECT rowid FROM talk(?1) UNION ALL SELECT rowid FROM work(?1)"
    return (n for (n,) in index.db.execute(query, (fts.phrase([word.decode()]),)))


def _compact(index: Index) -> None:
    """Write every page anew, since free space keeps old bytes. No copy leaves the home."""
    with disk.draft_for(index.path, "compact") as draft:
        draft.touch(0o600)
        index.db.execute("VACUUM INTO ?", (str(draft),))
        with closing(apsw.Connection(str(draft))) as compact:
            schema.copy(compact, index.db)
    renew.flush(index.db)
