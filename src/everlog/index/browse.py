"""Show a record among its neighbours, and count what the home holds."""

from collections import Counter
from datetime import datetime
from pathlib import Path

import msgspec

from everlog import paths
from everlog.errors import NotFound
from everlog.index import Index, blocks
from everlog.index.projects import Projects
from everlog.index.scope import Scope, record_number
from everlog.records import Record, from_micros

_PARTS = {
    "originals": f"{paths.ARCHIVE}/*/originals/*/*",
    "log": f"{paths.ARCHIVE}/*/log/*",
    "index": f"{paths.INDEX}/*.db*",
}


class Context(msgspec.Struct):
    record: Record
    before: list[Record]
    after: list[Record]
    project: str | None = None  # the name of the record's


class Stats(msgspec.Struct, kw_only=True):
    home: str
    records: int
    sessions: int
    first: datetime | None
    last: datetime | None
    types: dict[str, int]
    clients: dict[str, int]
    projects: dict[str, int]  # by root folder
    turns: int
    embedded: int  # turns
    embedder: str | None
    unparsed: int  # lines
    bytes: dict[str, int]
    notices: list[str]


def context(index: Index, id: str, around: int) -> Context:
    """A record, by its id or the start of it, between its session's neighbouring records."""
    if (n := record_number(index, id)) is None:
        raise NotFound(f"No record has the id {id!r}.")
    session, ts = index.value("SELECT session, ts FROM records WHERE n = ?", n)
    record = index.record(n, strict=True)
    assert record
    own = Scope().among("session", [session])
    before = own.where("(ts, n) < (?, ?)", ts, n).latest(index, around)
    after = own.where("(ts, n) > (?, ?)", ts, n).first(index, around)
    return Context(record, before[::-1], after, Projects(index).name_of(record.id))


def stats(index: Index, home: Path, unparsed: int) -> Stats:
    known = Projects(index).by_place
    types, clients, by_root = Counter[str](), Counter[str](), Counter[str]()
    for type, place, client, count in index.db.execute(
        """SELECT type, place, client, count(*) FROM records JOIN places ON places.n = place
        GROUP BY type, place"""
    ):
        types[type] += count
        clients[client] += count
        if place in known:
            by_root[known[place].root] += count
    first, last = index.value("SELECT min(ts), max(ts) FROM records")
    turns = index.value("SELECT count(*) FROM turns")
    model = blocks.model(index)
    return Stats(
        records=types.total(),
        sessions=index.value("SELECT count(DISTINCT session) FROM records"),
        first=None if first is None else from_micros(first),
        last=None if last is None else from_micros(last),
        types=dict(types.most_common()),
        clients=dict(clients.most_common()),
        projects=dict(by_root.most_common()),
        turns=turns,
        embedded=turns - blocks.waiting(index),
        embedder=model[0] if model else None,
        notices=index.take_notices(),
        home=str(home),
        unparsed=unparsed,
        bytes={name: sum(map(_size, home.glob(files))) for name, files in _PARTS.items()},
    )


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # another process has just closed its journal
        return 0
