"""List sessions, show a record among its neighbours, and count what the home holds."""

from collections import Counter
from datetime import datetime
from pathlib import Path

import msgspec

from everlog import paths
from everlog.errors import NotFound
from everlog.index import Index, blocks
from everlog.index.projects import Project, Projects
from everlog.index.schema import Tier
from everlog.index.scope import Scope, record_number
from everlog.records import Record, from_micros

_PARTS = {
    "originals": f"{paths.ARCHIVE}/*/originals/*/*",
    "log": f"{paths.ARCHIVE}/*/log/*",
    "index": f"{paths.INDEX}/*.db*",
}


class Session(msgspec.Struct):
    id: str | None
    client: str
    project: str | None
    start: datetime
    end: datetime
    records: int
    turns: int
    opening: str | None  # the first prompt, whole
    title: str | None  # as the client last named it
    undated: bool  # its times are only those of the file that held it


class Context(msgspec.Struct):
    record: Record
    before: list[Record]
    after: list[Record]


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


def sessions(index: Index, scope: Scope, limit: int, offset: int) -> list[Session]:
    """The sessions with a record in the scope, the latest first and the undated last."""
    rows = index.rows(
        f"""SELECT session, min(ts), max(ts) AS last, count(*), sum(tier = {Tier.DIALOGUE}),
            min(r.n IN undated) AS loose
        FROM records r WHERE {scope.sql}
        GROUP BY session ORDER BY loose, last DESC LIMIT ? OFFSET ?""",
        *scope.values,
        limit,
        offset,
    )
    known = Projects(index).by_place
    return [_session(index, known, row) for row in rows]


def _session(index: Index, known: dict[int, Project], row: tuple[int, ...]) -> Session:
    n, start, end, records, turns, undated = row

    def text(query: str) -> str | None:
        return next((record.text for _, record in index.records(index.column(query, n))), None)

    places = index.rows("SELECT n, client FROM places WHERE session = ? ORDER BY n", n)
    return Session(
        id=index.value("SELECT name FROM sessions WHERE n = ?", n) or None,
        client=places[0][1],
        project=next((known[place].name for place, _ in places if place in known), None),
        start=from_micros(start),
        end=from_micros(end),
        records=records,
        turns=turns,
        opening=text(
            "SELECT n FROM turns WHERE session = ? AND role = 'user' ORDER BY position LIMIT 1"
        ),
        title=text("""SELECT n FROM records WHERE session = ? AND kind = 'title'
            ORDER BY ts DESC, n DESC LIMIT 1"""),
        undated=bool(undated),
    )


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
    return Context(record, before[::-1], after)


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
