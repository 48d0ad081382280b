"""What there is to browse: active days, projects and clients, files, and a session by pages."""

from collections import Counter
from datetime import date, datetime

import msgspec

from everlog.index import Index, browse, projects
from everlog.index.activity import Shows
from everlog.index.browse import Session
from everlog.index.scope import Scope
from everlog.records import Record, from_micros

# Every zone's offset is a multiple of this, so no such stretch lies in two days.
_QUARTER_HOUR = 900_000_000


class Choices(msgspec.Struct):
    """The values that the filters can take."""

    projects: list[str]  # root folders
    clients: list[str]


class KnownFile(msgspec.Struct):
    path: str
    project: str | None  # the root folder of the one that changed it last
    changes: int  # calls that changed it
    ts: datetime  # of the last


class Conversation(msgspec.Struct):
    """One page of a session."""

    session: Session
    records: list[Record]
    page: int  # from 1
    pages: int
    notices: list[str]


def days(index: Index, scope: Scope) -> dict[date, int]:
    found = Counter[date]()
    for quarter, count in index.rows(
        f"SELECT ts / {_QUARTER_HOUR}, count(*) FROM records r WHERE {scope.sql} GROUP BY 1",
        *scope.values,
    ):
        found[from_micros(quarter * _QUARTER_HOUR).astimezone(index.zone).date()] += count
    return dict(sorted(found.items()))


def choices(index: Index) -> Choices:
    # Clones of one remote are one project, which goes by the root that was seen first.
    roots = {p.key: p.root for _, p in sorted(projects.by_place(index).items(), reverse=True)}
    return Choices(
        sorted(set(roots.values())), index.column("SELECT DISTINCT client FROM places ORDER BY 1")
    )


def files(index: Index, scope: Scope, text: str, limit: int, offset: int) -> list[KnownFile]:
    # With `max`, SQLite takes `place` from the row that has it.
    rows = index.rows(
        f"""SELECT path, place, count(*), max(ts) AS last
        FROM files f CROSS JOIN touches t ON t.file = f.n CROSS JOIN records r ON r.n = t.n
        WHERE changes AND {scope.sql} AND instr(lower(path), lower(?))
            AND NOT EXISTS (SELECT 1 FROM activity WHERE n = t.n AND shows & {Shows.ERROR:d})
        GROUP BY f.n ORDER BY last DESC, path LIMIT ? OFFSET ?""",
        *(*scope.values, text, limit, offset),
    )
    known = projects.by_place(index)
    return [
        KnownFile(path, known[place].root if place in known else None, count, from_micros(ts))
        for path, place, count, ts in rows
    ]


def knows_file(index: Index, path: str) -> bool:
    return bool(index.value("SELECT 1 FROM files WHERE path = ?", path))


def position(index: Index, id: str) -> tuple[int, int]:
    """A record's session, and how many of its records come before it."""
    n, session, ts = index.value("SELECT n, session, ts FROM records WHERE id = ?", id)
    return session, Scope().among("session", [session]).where("(ts, n) < (?, ?)", ts, n).count(
        index
    )


def conversation(index: Index, session: int, page: int, size: int) -> Conversation | None:
    """A page past the end is the last one. None if the session has no records."""
    scope = Scope().among("session", [session])
    if not (summaries := browse.sessions(index, scope, 1, 0)):
        return None
    pages = -(-summaries[0].records // size)
    page = min(page, pages)
    rows = scope.select(index, tail=f"ORDER BY ts, n LIMIT {size:d} OFFSET {(page - 1) * size:d}")
    return Conversation(
        session=summaries[0],
        records=[record for _, record in index.records(rows)],
        page=page,
        pages=pages,
        notices=index.take_notices(),
    )
