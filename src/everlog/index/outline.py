"""The records of project sessions as arrays, in order: what each is, and its exchange and session.

What was abandoned counts here as part of the exchange in which it stands.
"""

from enum import IntEnum
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from everlog.folders import portable
from everlog.index import Index, exchanges, numbers
from everlog.index.activity import Does
from everlog.index.schema import Tier
from everlog.index.scope import Scope
from everlog.origin import Origin
from everlog.records import OWN_TYPES

Rows = NDArray[np.intp]

# Only so many of the latest records are outlined, which bounds the cost of a first question.
LATEST = 250_000
_SOUGHT = 4


class Part(IntEnum):
    """The part that a record plays in a session."""

    PROMPT = 0
    REPLY = 1
    THINKING = 2
    REPORT = 3  # a subagent's
    PLAN = 4  # or a summary
    TITLE = 5
    COMMAND = 6
    EDIT = 7
    CALL = 8  # of any other tool
    OUTPUT = 9  # a tool's result, or a client's notice


_ROWS = f"""
SELECT r.n, r.session, r.ts, r.place, coalesce(8 * t.words, r.length - 450) AS size, CASE
    WHEN r.tier = {Tier.DIALOGUE} THEN iif(r.role = 'user', {Part.PROMPT}, {Part.REPLY})
    WHEN r.type = 'thinking' THEN {Part.THINKING}
    WHEN r.kind = 'title' THEN {Part.TITLE}
    WHEN r.tier = {Tier.PROSE} THEN iif(r.origin = '{Origin.AGENT}', {Part.REPORT}, {Part.PLAN})
    WHEN r.type != 'action' THEN {Part.OUTPUT}
    WHEN c.does & {Does.RUNS:d} THEN {Part.COMMAND}
    WHEN c.does & {Does.EDITS:d} THEN {Part.EDIT}
    ELSE {Part.CALL} END AS part, coalesce(c.does, 0) AS does,
    coalesce(t.traits, 0) AS traits, CAST(100 * coalesce(t.novelty, 0) AS INT) AS novelty,
    {exchanges.opens()} AS opens
FROM records r LEFT JOIN turns t ON t.n = r.n LEFT JOIN calls c ON c.n = r.n
WHERE r.tier != {Tier.ECHO} AND r.n > (SELECT max(n) FROM records) - {LATEST}
    AND r.type NOT IN {OWN_TYPES} AND r.place IN (SELECT n FROM places WHERE cwd != '')"""
_COLUMNS = ("n", "session", "ts", "place", "size", "part", "does", "traits", "novelty", "opens")


def _integers(listed: str | None) -> Rows:
    """Parse what `group_concat` gives, which is several times as fast as fetching rows."""
    return np.fromstring(listed or "", np.intp, sep=",")


class Outline:
    """Each array has one value for each record, unless it says otherwise."""

    def __init__(self, index: Index) -> None:
        self._index = index
        listed = ", ".join(f"group_concat({name})" for name in _COLUMNS)
        table = np.array(list(map(_integers, index.value(f"SELECT {listed} FROM ({_ROWS})"))))
        table = table.take(np.lexsort((table[0], table[2], table[1])), axis=1)
        self.n, sessions, _, self.place, size, self.part, self.does, self.traits = table[:-2]
        novelty, opens = table[-2:]
        self.novelty = novelty / 100
        self.size = np.maximum(size, 8)  # roughly, in bytes

        opens_session = np.diff(sessions, prepend=-1) != 0
        opens_exchange = opens_session | (opens == 1)
        self.session, self.exchange = np.cumsum(opens_session) - 1, np.cumsum(opens_exchange) - 1
        # The first row of each session, and of each exchange.
        self.sessions, self.exchanges = map(np.flatnonzero, (opens_session, opens_exchange))
        replies = np.flatnonzero(self.part == Part.REPLY)
        self.concludes = np.zeros(len(self.n), bool)  # it is its exchange's last reply
        self.concludes[replies[np.diff(self.exchange[replies], append=-1) != 0]] = True

        self._first = int(self.n.min()) if len(self.n) else 0
        self._row_of = np.full(self.n.max(initial=0) - self._first + 3, -1)
        self._row_of[self.n - self._first + 1] = np.arange(len(self.n))
        waiting = self.rows_of(index.column("SELECT n FROM turns WHERE block IS NULL"))
        self.waiting = np.zeros(len(self.n), bool)  # it is a turn that is not embedded yet
        self.waiting[waiting[waiting >= 0]] = True
        # The name of the repository or folder, by place.
        self.projects: dict[int, str] = {
            n: PurePosixPath(portable(folder)).name
            for n, folder in index.rows(
                "SELECT n, iif(repo != '', repo, cwd) FROM places WHERE cwd != ''"
            )
        }

    def rows_of(self, records: "Rows | NDArray[np.int32] | list[int]") -> Rows:
        """Where each of these records is in the arrays, or -1."""
        return self._row_of.take(np.asarray(records, np.intp) - self._first + 1, mode="clip")

    def inside(self, scope: Scope) -> NDArray[np.bool_]:
        """Whether each record is in a scope."""
        found = np.full(len(self.n) + 1, not scope)  # the last is for records elsewhere
        if scope:
            listed = scope.where("r.n >= ?", self._first).select(self._index, "group_concat(n)")
            found[self.rows_of(_integers(listed[0]))] = True
        return found[:-1]

    def matching(self, query: str, rows: Rows) -> Rows:
        """Those of a few rows that match a full-text query."""
        found, spoken = [], self.part[rows] <= Part.REPLY
        for table, records in (("talk", self.n[rows[spoken]]), ("work", self.n[rows[~spoken]])):
            if len(records):
                # For more than a few, reading all postings is quicker than seeking each.
                listed = numbers(records.tolist())
                chosen = f"rowid IN {listed}" if len(records) <= _SOUGHT else f"+rowid IN {listed}"
                found += self._index.column(f"SELECT rowid FROM {table}(?) WHERE {chosen}", query)
        return self.rows_of(found)

    def holding(self, query: str) -> Rows:
        """The rows that match a full-text query, in order."""
        sql = """SELECT group_concat(rowid) FROM (SELECT rowid FROM talk(?1) WHERE rowid >= ?2
            UNION ALL SELECT rowid FROM work(?1) WHERE rowid >= ?2)"""
        rows = self.rows_of(_integers(self._index.value(sql, query, self._first)))
        return np.sort(rows[rows >= 0])
